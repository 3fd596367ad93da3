"""Devices: choosing, describing and setting them up."""

import re

from wavelane.frontends.hip import layouts
from wavelane.frontends.hip.allocations import Kind
from wavelane.frontends.hip.description import attribute_of, describe
from wavelane.frontends.hip.registry import Int, Pointer, Size, UInt, api, query
from wavelane.frontends.hip.runtime import DeviceState, Event, Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.frontends.hip.timed_streams import Stream
from wavelane.runtime.launch_setup import MOST_SCRATCH
from wavelane.runtime.printing.formatting import MOST_BYTES as PRINTF_BYTES

_MINOR_VERSIONS = {5: 7, 6: 4, 7: 1}
_STACK_LIMIT, _PRINTF_LIMIT, _HEAP_LIMIT = range(3)
_SCHEDULING_FLAGS, _DEVICE_FLAGS = 0b111, 0b11111
_CACHE_CONFIGURATIONS, _BANK_CONFIGURATIONS = range(4), range(3)
_FOUR_BYTE_BANKS = 1
_PEER_ATTRIBUTES = (0, 1, 1, 0)  # performance rank, access, atomics, arrays


@query("hipInit")
def initialise(hip: Runtime, flags: UInt) -> None:
    require(flags == 0)


@query("hipRuntimeGetVersion hipDriverGetVersion")
def version(hip: Runtime, out: Pointer) -> None:
    hip.program.put_int(out, hip.major_version * 10_000_000 + _MINOR_VERSIONS[hip.major_version] * 100_000)


@query("hipGetDeviceCount")
def count(hip: Runtime, out: Pointer) -> None:
    hip.program.put_int(out, len(hip.devices))


@query("hipGetDevice hipCtxGetDevice")
def current(hip: Runtime, out: Pointer) -> None:
    hip.program.put_int(out, hip.thread.device)


@query("hipSetDevice")
def choose(hip: Runtime, index: Int) -> None:
    hip.thread.device = hip.device(index).index


@query("hipDeviceGet")
def by_ordinal(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.put_int(out, hip.device(index).index)


@query("hipChooseDevice hipChooseDeviceR0600")
def closest(hip: Runtime, out: Pointer, properties: Pointer) -> None:
    """All are alike."""
    require(properties)
    hip.program.put_int(out, 0)


@query("hipGetDeviceProperties")
def properties_of_hip_5(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.write(out, layouts.filled(layouts.PropertiesOfHip5, describe(hip, index)))


@query("hipGetDevicePropertiesR0600")
def properties(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.write(out, layouts.filled(layouts.Properties, describe(hip, index)))


@query("hipDeviceGetAttribute")
def attribute(hip: Runtime, out: Pointer, number: Int, index: Int) -> None:
    if (value := attribute_of(hip, index, number)) is None:
        raise HipError(Status.INVALID_VALUE)
    hip.program.put_int(out, value)


@query("hipDeviceGetName")
def name(hip: Runtime, out: Pointer, room: Int, index: Int) -> None:
    hip.program.put_text(out, room, hip.device(index).device.chip.title)


@query("hipDeviceGetUuid")
def uuid(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.write(out, describe(hip, index)["uuid"])


@query("hipDeviceComputeCapability")
def capability(hip: Runtime, major: Pointer, minor: Pointer, index: Int) -> None:
    values = describe(hip, index)
    require(major and minor)
    hip.program.put_int(major, values["major"])
    hip.program.put_int(minor, values["minor"])


@query("hipDeviceTotalMem")
def total_memory(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.put_word(out, hip.device(index).device.chip.memory_bytes)


@query("hipDeviceGetPCIBusId")
def bus_id(hip: Runtime, out: Pointer, room: Int, index: Int) -> None:
    text = f"0000:{describe(hip, index)['pciBusID']:02x}:00.0"
    hip.program.put_text(out, room, text)
    require(room > len(text))


@query("hipDeviceGetByPCIBusId")
def by_bus_id(hip: Runtime, out: Pointer, text: Pointer) -> None:
    bus = re.fullmatch(r"(?:0+:)?([0-9a-fA-F]{1,2}):0+(?:\.0)?", hip.program.read_string(text))
    index = int(bus[1], 16) - 1 if bus else -1
    require(0 <= index < len(hip.devices))
    hip.program.put_int(out, index)


@api("hipDeviceSynchronize hipCtxSynchronize")
def synchronise(hip: Runtime) -> None:
    if streams := hip.timed(hip.thread.device):
        streams.wait()
    hip.require_sound(hip.thread.device)


@query("hipDeviceReset")
def reset(hip: Runtime) -> None:
    reset_device(hip, hip.current)


def reset_device(hip: Runtime, device: DeviceState) -> None:
    hip.settle()
    variables = {address for binary in hip.binaries.values() for address in binary.managed.values()}
    for start, allocation in list(hip.allocations.by_start.items()):
        if allocation.device == device.index and (
            allocation.kind is not Kind.MANAGED or start not in variables
        ):
            hip.free(allocation)
    for handle, thing in list(hip.objects.items()):
        if isinstance(thing, Stream | Event) and thing.device == device.index:
            del hip.objects[handle]
    for binary in hip.binaries.values():
        binary.modules.pop(device.index, None)
    hip.devices[device.index] = DeviceState(
        device.index, device.device, context=device.context, pool=device.pool
    )
    hip.thread.last_error = Status.SUCCESS


@query("hipSetDeviceFlags")
def set_flags(hip: Runtime, flags: UInt) -> None:
    require(flags <= _DEVICE_FLAGS and (flags & _SCHEDULING_FLAGS).bit_count() <= 1)
    hip.current.settings["flags"] = flags


@query("hipGetDeviceFlags")
def flags(hip: Runtime, out: Pointer) -> None:
    hip.program.put_int(out, hip.current.settings.get("flags", 0))


@query("hipDeviceGetLimit")
def limit(hip: Runtime, out: Pointer, which: Int) -> None:
    limits = {_STACK_LIMIT: hip.current.stack, _PRINTF_LIMIT: PRINTF_BYTES, _HEAP_LIMIT: 0}
    require(out)
    require(which in limits, Status.UNSUPPORTED_LIMIT)
    hip.program.put_word(out, limits[which])


@query("hipDeviceSetLimit")
def set_limit(hip: Runtime, which: Int, value: Size) -> None:
    if which == _HEAP_LIMIT:
        raise HipError(Status.UNSUPPORTED_LIMIT, "a heap for malloc in kernels is not implemented")
    require(
        which == _STACK_LIMIT or (which == _PRINTF_LIMIT and value <= PRINTF_BYTES), Status.UNSUPPORTED_LIMIT
    )
    if which == _STACK_LIMIT:
        require(value <= MOST_SCRATCH)
        hip.current.stack = value


@query("hipDeviceSetCacheConfig")
def set_cache_configuration(hip: Runtime, configuration: Int) -> None:
    """A hint that AMD's chips have no use for, like the next."""
    require(configuration in _CACHE_CONFIGURATIONS)


@query("hipDeviceSetSharedMemConfig")
def set_bank_configuration(hip: Runtime, configuration: Int) -> None:
    require(configuration in _BANK_CONFIGURATIONS)


@query("hipDeviceGetCacheConfig")
def cache_configuration(hip: Runtime, out: Pointer) -> None:
    hip.program.put_int(out, 0)


@query("hipDeviceGetSharedMemConfig")
def bank_configuration(hip: Runtime, out: Pointer) -> None:
    hip.program.put_int(out, _FOUR_BYTE_BANKS)


@query("hipDeviceCanAccessPeer")
def can_access_peer(hip: Runtime, out: Pointer, index: Int, peer: Int) -> None:
    hip.program.put_int(out, hip.device(index) is not hip.device(peer))


@query("hipDeviceGetP2PAttribute")
def peer_attribute(hip: Runtime, out: Pointer, which: Int, index: Int, peer: Int) -> None:
    require(hip.device(index) is not hip.device(peer), Status.INVALID_DEVICE)
    require(0 <= which < len(_PEER_ATTRIBUTES))
    hip.program.put_int(out, _PEER_ATTRIBUTES[which])


@api("hipDeviceEnablePeerAccess")
def enable_peer(hip: Runtime, peer: Int, flags: UInt) -> None:
    require(hip.device(peer) is not hip.current, Status.INVALID_DEVICE)
    require(flags == 0)
    require(peer not in hip.current.peers, Status.PEER_ACCESS_ALREADY_ENABLED)
    hip.current.peers.add(peer)


@api("hipDeviceDisablePeerAccess")
def disable_peer(hip: Runtime, peer: Int) -> None:
    require(hip.device(peer).index in hip.current.peers, Status.PEER_ACCESS_NOT_ENABLED)
    hip.current.peers.remove(peer)
