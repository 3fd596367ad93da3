"""The stream-ordered allocator. A pool keeps nothing back, so it only says which device to allocate on."""

from dataclasses import dataclass, field

from wavelane.frontends.hip import layouts
from wavelane.frontends.hip.allocations import Kind
from wavelane.frontends.hip.registry import Handle, Int, OnStream, Pointer, Size, api
from wavelane.frontends.hip.runtime import DeviceState, Runtime
from wavelane.frontends.hip.status import HipError, Status, require

_PINNED = _ON_DEVICE = 1
_SWITCHES, _RELEASE_THRESHOLD = (1, 2, 3), 4


@dataclass
class _Pool:
    device: int
    attributes: dict[int, bytes] = field(
        default_factory=lambda: {
            **dict.fromkeys(_SWITCHES, (1).to_bytes(4, "little")),
            _RELEASE_THRESHOLD: bytes(8),
        }
    )

    def attribute(self, which: int) -> bytes:
        if which not in self.attributes:
            raise HipError(Status.NOT_SUPPORTED, f"attribute {which} is not implemented")
        return self.attributes[which]


def _pool(hip: Runtime, handle: int) -> _Pool:
    return hip.find(handle, _Pool, Status.INVALID_VALUE)


def _default_of(hip: Runtime, device: DeviceState) -> int:
    device.pool = device.pool or hip.handle_for(_Pool(device.index))
    return device.pool


@api("hipMallocAsync")
def allocate(hip: Runtime, out: Pointer, size: Size, stream: OnStream) -> None:
    allocate_from(hip, out, size, _default_of(hip, hip.devices[stream.device]))


@api("", with_stream="hipMallocFromPoolAsync")
def allocate_from(hip: Runtime, out: Pointer, size: Size, pool: Handle) -> None:
    require(out)
    hip.program.put_word(out, hip.allocate(size, Kind.DEVICE, device=hip.devices[_pool(hip, pool).device]))


@api("hipDeviceGetDefaultMemPool")
def default(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.put_word(out, _default_of(hip, hip.device(index)))


@api("hipDeviceGetMemPool")
def chosen(hip: Runtime, out: Pointer, index: Int) -> None:
    handle = hip.device(index).settings.get("pool")
    hip.program.put_word(
        out, handle if handle and handle in hip.objects else _default_of(hip, hip.device(index))
    )


@api("hipDeviceSetMemPool")
def choose(hip: Runtime, index: Int, pool: Handle) -> None:
    require(hip.device(index).index == _pool(hip, pool).device)
    hip.device(index).settings["pool"] = pool


@api("hipMemPoolCreate")
def create(hip: Runtime, out: Pointer, properties: Pointer) -> None:
    wanted = hip.program.read_record(properties, layouts.PoolProperties)
    require(wanted.allocationType == _PINNED and wanted.locationType == _ON_DEVICE)
    require(0 <= wanted.device < len(hip.devices))
    hip.create(out, _Pool(wanted.device))


@api("hipMemPoolDestroy")
def destroy(hip: Runtime, pool: Handle) -> None:
    require(hip.devices[_pool(hip, pool).device].pool != pool)
    del hip.objects[pool]


@api("hipMemPoolTrimTo")
def trim(hip: Runtime, pool: Handle, size: Size) -> None:
    _pool(hip, pool)


@api("hipMemPoolGetAttribute")
def attribute(hip: Runtime, pool: Handle, which: Int, out: Pointer) -> None:
    hip.program.write(out, _pool(hip, pool).attribute(which))


@api("hipMemPoolSetAttribute")
def set_attribute(hip: Runtime, handle: Handle, which: Int, value: Pointer) -> None:
    pool = _pool(hip, handle)
    pool.attributes[which] = hip.program.read(value, len(pool.attribute(which)))
