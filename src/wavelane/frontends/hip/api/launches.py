"""The ways to launch a kernel."""

import ctypes
import math
import operator

from wavelane.frontends.hip import layouts
from wavelane.frontends.hip.api.modules import kernel_at, resident_groups
from wavelane.frontends.hip.api.streams import record
from wavelane.frontends.hip.code import Function
from wavelane.frontends.hip.launching import Shape, arguments_in_buffer, arguments_pointed_at, launch
from wavelane.frontends.hip.registry import Dim3, Handle, OnStream, Pointer, Size, ThreeUInts, UInt, api
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.frontends.hip.timed_streams import Stream
from wavelane.runtime import Kernel

_COOPERATIVE = 2  # among the attributes of a launch
_MODULE_LAUNCH = "P18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_"  # C++ parameters


@api("hipLaunchKernel")
def launch_stub(
    hip: Runtime, stub: Pointer, groups: Dim3, size: Dim3, args: Pointer, lds: Size, stream: OnStream
) -> None:
    kernel = kernel_at(hip, stub, hip.devices[stream.device])
    launch(hip, kernel, Shape(groups, size, lds), arguments_pointed_at(hip, kernel, args), stream)


@api("hipExtLaunchKernel")
def launch_between_events(
    hip: Runtime,
    stub: Pointer,
    groups: Dim3,
    size: Dim3,
    args: Pointer,
    lds: Size,
    stream: OnStream,
    start: Handle,
    stop: Handle,
) -> None:
    _record(hip, start, stream)
    launch_stub(hip, stub, groups, size, args, lds, stream)
    _record(hip, stop, stream)


def _record(hip: Runtime, event: int, stream: Stream) -> None:
    if event:
        record(hip, event, stream)


@api("hipLaunchCooperativeKernel")
def launch_cooperatively(
    hip: Runtime, stub: Pointer, groups: Dim3, size: Dim3, args: Pointer, lds: UInt, stream: OnStream
) -> None:
    kernel = kernel_at(hip, stub, hip.devices[stream.device])
    _require_all_resident(hip, kernel, Shape(groups, size, lds))
    launch_stub(hip, stub, groups, size, args, lds, stream)


def _require_all_resident(hip: Runtime, kernel: Kernel, shape: Shape) -> None:
    most = (
        resident_groups(hip, kernel, math.prod(shape.group_size), shape.lds) if all(shape.group_size) else 0
    )
    if 0 < most < math.prod(shape.groups):
        reason = f"{hip.chip.name} holds at most {most:,} groups of {kernel.name} at once"
        raise HipError(Status.COOPERATIVE_LAUNCH_TOO_LARGE, reason)


@api("hipLaunchKernelExC")
def launch_with_attributes(hip: Runtime, configuration: Pointer, stub: Pointer, args: Pointer) -> None:
    """The other attributes are hints."""
    wanted, step = (
        hip.program.read_record(configuration, layouts.LaunchConfiguration),
        ctypes.sizeof(layouts.LaunchAttribute),
    )
    addresses = range(wanted.attributes, wanted.attributes + wanted.attributeCount * step, step)
    attributes = [hip.program.read_record(address, layouts.LaunchAttribute) for address in addresses]
    is_cooperative = any(each.id == _COOPERATIVE and each.value for each in attributes)
    way = launch_cooperatively if is_cooperative else launch_stub
    way(hip, stub, tuple(wanted.grid), tuple(wanted.block), args, wanted.lds, hip.stream(wanted.stream))


@api("hipModuleLaunchKernel")
def launch_function(
    hip: Runtime,
    function: Handle,
    groups: ThreeUInts,
    size: ThreeUInts,
    lds: UInt,
    stream: OnStream,
    args: Pointer,
    extra: Pointer,
) -> None:
    found = hip.find(function, Function)
    require(found.device == stream.device, Status.INVALID_HANDLE)
    require(not (args and extra))
    values = (
        arguments_in_buffer(hip, found.kernel, extra)
        if extra
        else arguments_pointed_at(hip, found.kernel, args)
    )
    shape = Shape(groups, size, lds)
    launch(hip, found.kernel, shape, values, stream, refusal=Status.INVALID_VALUE)


@api("hipModuleLaunchCooperativeKernel")
def launch_function_cooperatively(
    hip: Runtime,
    function: Handle,
    groups: ThreeUInts,
    size: ThreeUInts,
    lds: UInt,
    stream: OnStream,
    args: Pointer,
) -> None:
    shape = Shape(groups, size, lds)
    _require_all_resident(hip, hip.find(function, Function).kernel, shape)
    launch_function(hip, function, groups, size, lds, stream, args, 0)


@api(
    f"hipExtModuleLaunchKernel _Z24hipExtModuleLaunchKernel{_MODULE_LAUNCH}j "
    f"_Z24hipHccModuleLaunchKernel{_MODULE_LAUNCH}"
)
def launch_work_items(
    hip: Runtime,
    function: Handle,
    items: ThreeUInts,
    size: ThreeUInts,
    lds: Size,
    stream: OnStream,
    args: Pointer,
    extra: Pointer,
    start: Handle,
    stop: Handle,
) -> None:
    """Its grid counts work-items."""
    require(all(size))
    if any(map(operator.mod, items, size)):
        raise HipError(Status.NOT_SUPPORTED, "a grid that is no whole number of groups is not implemented")
    _record(hip, start, stream)
    launch_function(hip, function, tuple(map(operator.floordiv, items, size)), size, lds, stream, args, extra)
    _record(hip, stop, stream)
