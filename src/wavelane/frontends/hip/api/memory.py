"""Allocating memory, and asking about pointers."""

import struct

from wavelane.engine.address_space import Mapping
from wavelane.engine.state import round_up
from wavelane.frontends.hip import layouts
from wavelane.frontends.hip.allocations import Allocation, Kind
from wavelane.frontends.hip.description import PITCH_ALIGNMENT
from wavelane.frontends.hip.registry import Extent, Int, OnStream, Pointer, Size, UInt, api, query
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.runtime.queues.copies import migration
from wavelane.timing.homes import Side

_COHERENCE_FLAGS = 0xC000_0000  # coherent and non-coherent
_HOST_FLAGS = 0xF000_0007
_REGISTER_FLAGS = 0x8000_000F
_DEVICE_FLAGS = range(5)
_ATTACH_GLOBAL, _ATTACH_HOST, _ATTACH_SINGLE = 1, 2, 4
_HOST_DEVICE = -1
_ADVICE = (*range(1, 7), 100, 101)
_TYPES = {Kind.PINNED: 1, Kind.REGISTERED: 1, Kind.DEVICE: 2, Kind.MANAGED: 3}
_TYPES_OF_HIP_5 = {Kind.PINNED: 0, Kind.REGISTERED: 0, Kind.DEVICE: 1, Kind.MANAGED: 0}
_INT, _WORD = struct.Struct("<i"), struct.Struct("<Q")


def put_allocation(hip: Runtime, out: int, size: int, kind: Kind, flags: int = 0) -> None:
    hip.program.put_word(out, 0)  # what is left after a failure
    hip.program.put_word(out, hip.allocate(size, kind, flags))


def _holding(hip: Runtime, address: int, *kinds: Kind, size: int = 1) -> Allocation:
    allocation = hip.allocations.holding(address)
    if (
        allocation is None
        or allocation.kind not in (kinds or Kind)
        or address + size > allocation.mapping.end
    ):
        raise HipError(Status.INVALID_VALUE)
    return allocation


@api("hipMalloc")
def allocate(hip: Runtime, out: Pointer, size: Size) -> None:
    put_allocation(hip, out, size, Kind.DEVICE)


@api("hipExtMallocWithFlags")
def allocate_with_flags(hip: Runtime, out: Pointer, size: Size, flags: UInt) -> None:
    require(flags in _DEVICE_FLAGS)
    put_allocation(hip, out, size, Kind.DEVICE, flags)


@api("hipHostMalloc hipHostAlloc")
def allocate_pinned(hip: Runtime, out: Pointer, size: Size, flags: UInt) -> None:
    require(not flags & ~_HOST_FLAGS and flags & _COHERENCE_FLAGS != _COHERENCE_FLAGS)
    put_allocation(hip, out, size, Kind.PINNED, flags)


@api("hipMallocHost hipMemAllocHost")
def allocate_pinned_plainly(hip: Runtime, out: Pointer, size: Size) -> None:
    put_allocation(hip, out, size, Kind.PINNED)


@api("hipMallocManaged")
def allocate_managed(hip: Runtime, out: Pointer, size: Size, flags: UInt) -> None:
    require(size and flags in (_ATTACH_GLOBAL, _ATTACH_HOST))
    put_allocation(hip, out, size, Kind.MANAGED, flags)


@api("hipMallocPitch")
def allocate_rows(hip: Runtime, out: Pointer, pitch: Pointer, width: Size, height: Size) -> None:
    require(pitch)
    put_allocation(hip, out, round_up(width, PITCH_ALIGNMENT) * height, Kind.DEVICE)
    hip.program.put_word(pitch, round_up(width, PITCH_ALIGNMENT) if height else 0)


@api("hipMemAllocPitch")
def allocate_rows_of_elements(
    hip: Runtime, out: Pointer, pitch: Pointer, width: Size, height: Size, element: UInt
) -> None:
    require(element in (4, 8, 16))
    allocate_rows(hip, out, pitch, width, height)


@api("hipMalloc3D")
def allocate_slices(hip: Runtime, out: Pointer, extent: Extent) -> None:
    width, height, depth = extent
    require(out)
    allocate_rows(hip, out, out + _WORD.size, width, height * depth)
    hip.program.write(out + 2 * _WORD.size, _WORD.pack(width) + _WORD.pack(height))


@api("hipFree hipHostFree hipFreeHost", with_stream="hipFreeAsync")
def free(hip: Runtime, address: Pointer) -> None:
    """As in ROCm, each frees any kind of memory."""
    if address:
        allocation = _holding(hip, address, Kind.DEVICE, Kind.PINNED, Kind.MANAGED)
        require(allocation.mapping.start == address)
        hip.free(allocation)


@api("hipHostRegister")
def register(hip: Runtime, address: Pointer, size: Size, flags: UInt) -> None:
    require(address and size and not flags & ~_REGISTER_FLAGS)
    is_taken = any(each.start < address + size and address < each.end for each in hip.memory.space.mappings)
    require(not is_taken, Status.HOST_MEMORY_ALREADY_REGISTERED)
    hip.allocations.allocate(size, Kind.REGISTERED, hip.thread.device, flags, at=address)


@api("hipHostUnregister")
def unregister(hip: Runtime, address: Pointer) -> None:
    require(address)
    allocation = hip.allocations.by_start.get(address)
    if allocation is None or allocation.kind is not Kind.REGISTERED:
        raise HipError(Status.HOST_MEMORY_NOT_REGISTERED)
    hip.free(allocation)


@api("hipHostGetDevicePointer")
def device_pointer(hip: Runtime, out: Pointer, address: Pointer, flags: UInt) -> None:
    require(flags == 0)
    _holding(hip, address, Kind.PINNED, Kind.REGISTERED, Kind.MANAGED).is_exposed = True
    hip.program.put_word(out, address)


@query("hipHostGetFlags")
def host_flags(hip: Runtime, out: Pointer, address: Pointer) -> None:
    hip.program.put_int(out, _holding(hip, address, Kind.PINNED, Kind.REGISTERED).flags)


@query("hipMemGetInfo")
def usage(hip: Runtime, free: Pointer, total: Pointer) -> None:
    for out, value in ((free, hip.chip.memory_bytes - hip.current.allocated), (total, hip.chip.memory_bytes)):
        if out:
            hip.program.put_word(out, value)


@query("hipMemGetAddressRange")
def address_range(hip: Runtime, start: Pointer, size: Pointer, address: Pointer) -> None:
    require(hip.allocations.holding(address), Status.NOT_FOUND)
    mapping = _holding(hip, address).mapping
    for out, value in ((start, mapping.start), (size, mapping.size)):
        if out:
            hip.program.put_word(out, value)


@query("hipMemPtrGetInfo")
def allocation_size(hip: Runtime, address: Pointer, out: Pointer) -> None:
    hip.program.put_word(out, _holding(hip, address).mapping.size if address else 0)


def _attributes(hip: Runtime, address: int) -> dict[str, int]:
    allocation, types = _holding(hip, address), _TYPES_OF_HIP_5 if hip.major_version == 5 else _TYPES
    return {
        "type": types[allocation.kind],
        "device": allocation.device,
        "devicePointer": address,
        "hostPointer": 0 if allocation.kind is Kind.DEVICE else address,
        "isManaged": allocation.kind is Kind.MANAGED,
        "allocationFlags": allocation.flags,
        "start": allocation.mapping.start,
        "size": allocation.mapping.size,
    }


@query("hipPointerGetAttributes")
def attributes(hip: Runtime, out: Pointer, address: Pointer) -> None:
    """From HIP 6, any other memory is of the type "unregistered", and no error."""
    require(address)
    is_unregistered = hip.major_version > 5 and not hip.allocations.holding(address)
    values = {"device": -2} if is_unregistered else _attributes(hip, address)
    hip.program.write(out, layouts.filled(layouts.PointerAttributes, values))


_POINTER_ATTRIBUTES = {
    2: ("type", _INT),
    3: ("devicePointer", _WORD),
    4: ("hostPointer", _WORD),
    8: ("isManaged", _INT),
    9: ("device", _INT),
    11: ("start", _WORD),
    12: ("size", _WORD),
}


@query("hipPointerGetAttribute")
def attribute(hip: Runtime, out: Pointer, which: Int, address: Pointer) -> None:
    if which not in _POINTER_ATTRIBUTES:
        raise HipError(Status.NOT_SUPPORTED, f"attribute {which} is not implemented")
    name, layout = _POINTER_ATTRIBUTES[which]
    hip.program.write(out, layout.pack(_attributes(hip, address)[name]))


@api("", with_stream="hipMemPrefetchAsync")
def prefetch(hip: Runtime, address: Pointer, size: Size, device: Int) -> None:
    mapping, stream = _movable(hip, address, size, device), hip.stream_of_call
    side = Side(mapping.start, mapping.size, address - mapping.start)
    move = migration(hip.memory.homes, side, size, to_host=device == _HOST_DEVICE)
    if stream and (streams := hip.timed(stream.device)):
        streams.submit(stream, lambda queue, after: queue.transfer("prefetch", move, after))
    else:
        move.commit()


def _movable(hip: Runtime, address: int, size: int, device: int) -> Mapping:
    require(size)
    mapping = _holding(hip, address, size=size).mapping
    require(device == _HOST_DEVICE or hip.device(device))
    return mapping


@api("hipMemAdvise")
def advise(hip: Runtime, address: Pointer, size: Size, advice: Int, device: Int) -> None:
    """Advice is checked, and not followed."""
    require(advice in _ADVICE)
    _movable(hip, address, size, device)


@api("hipStreamAttachMemAsync")
def attach(hip: Runtime, stream: OnStream, address: Pointer, size: Size, flags: UInt) -> None:
    require(flags in (_ATTACH_GLOBAL, _ATTACH_HOST, _ATTACH_SINGLE))
    _holding(hip, address, size=size)
