"""One launch: its arguments, running it in the chosen mode, and what a failure means to the program."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from wavelane.binary import Parameter
from wavelane.errors import Error, InputError
from wavelane.frontends.hip.allocations import Allocation
from wavelane.frontends.hip.reporting import report_error, report_result
from wavelane.frontends.hip.runtime import DeviceState, Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.frontends.hip.timed_streams import Stream, TimedStreams
from wavelane.results import RunResult
from wavelane.runtime import Kernel

# `extra` is a list of these tags, each but the last with a value.
_BUFFER, _BUFFER_SIZE, _END = 1, 2, 3
_WORD_BYTES = 8


class Shape(NamedTuple):
    groups: tuple[int, ...]
    group_size: tuple[int, ...]
    lds: int


def _parameters(kernel: Kernel) -> Sequence[Parameter]:
    if kernel.parameters is None:
        raise HipError(Status.INVALID_KERNEL_FILE, f"{kernel.name} has no metadata that lists its parameters")
    return kernel.parameters


def arguments_pointed_at(hip: Runtime, kernel: Kernel, pointers: int) -> list[bytes]:
    sizes = [parameter.size for parameter in _parameters(kernel)]
    require(pointers or not sizes)
    joined = hip.program.gather(pointers, sizes) if sizes else b""
    return [joined[start:end] for start, end in itertools.pairwise(itertools.accumulate(sizes, initial=0))]


def arguments_in_buffer(hip: Runtime, kernel: Kernel, extra: int) -> list[bytes]:
    values: dict[int, int] = {}
    while (tag := hip.program.read_word(extra)) not in (_END, 0):
        require(tag in (_BUFFER, _BUFFER_SIZE) and tag not in values)
        values[tag], extra = hip.program.read_word(extra + _WORD_BYTES), extra + 2 * _WORD_BYTES
    require(len(values) == 2)
    size = hip.program.read_word(values[_BUFFER_SIZE])
    if kernel.parameters is None:
        return [hip.program.read(values[_BUFFER], size)]
    needed = max((each.offset + each.size for each in kernel.parameters), default=0)
    if size < needed:
        raise HipError(Status.INVALID_VALUE, f"{kernel.name} takes {needed} bytes of arguments, not {size}")
    buffer = hip.program.read(values[_BUFFER], needed)
    return [buffer[each.offset :][: each.size] for each in kernel.parameters]


def launch(
    hip: Runtime,
    kernel: Kernel,
    shape: Shape,
    arguments: list[bytes],
    stream: Stream,
    refusal: Status = Status.INVALID_CONFIGURATION,
) -> None:
    """As on a chip, a launch that starts has succeeded, and a fault is the next call's error."""
    device, streams = hip.devices[stream.device], hip.timed(stream.device)
    require(not device.fault, device.fault)
    require(all(shape.groups) and all(shape.group_size), refusal)
    if hip.allocations.registered:  # it is copied around the launch, so nothing else may be under way
        hip.settle()
    copied = [
        (each, hip.allocations.copy_in(each))
        for each in hip.allocations.registered
        if _may_reach(each, arguments)
    ]
    hidden = [each.mapping for each in hip.allocations.registered if not _may_reach(each, arguments)]
    try:
        with hip.memory.space.hiding(hidden):
            if streams:
                _enqueue(streams, stream, device, kernel, shape, arguments)
            else:
                report_result(hip, device, _execute(hip, device, kernel, shape, arguments))
            if hip.allocations.registered:
                hip.settle()
    except InputError as error:
        raise HipError(Status.INVALID_VALUE if "LDS" in str(error) else refusal, str(error)) from None
    except Error as error:
        report_error(hip, device, error)
    for allocation, before in copied:
        hip.allocations.copy_out(allocation, before)


def _enqueue(
    streams: TimedStreams,
    stream: Stream,
    device: DeviceState,
    kernel: Kernel,
    shape: Shape,
    arguments: list[bytes],
) -> None:
    groups, group_size, lds = shape
    streams.submit(
        stream,
        lambda queue, after: queue.launch(
            kernel, groups, group_size, arguments, lds=lds, stack=device.stack, after=after
        ),
    )


def _may_reach(registered: Allocation, arguments: Sequence[bytes]) -> bool:
    """Most such memory is registered only for quicker copies, and need not be copied for each kernel."""
    words = (value[start : start + _WORD_BYTES] for value in arguments for start in range(0, len(value), 4))
    mapping = registered.mapping
    registered.is_exposed |= any(
        mapping.start <= int.from_bytes(word, "little") <= mapping.end for word in words
    )
    return registered.is_exposed


def _execute(
    hip: Runtime, device: DeviceState, kernel: Kernel, shape: Shape, arguments: list[bytes]
) -> RunResult:
    groups, group_size, lds = shape
    if hip.settings.mode == "check":
        return kernel.check(groups, group_size, arguments, lds=lds, stack=device.stack)
    if hip.settings.mode == "run":
        return kernel.run(groups, group_size, arguments, lds=lds, stack=device.stack)
    profile = kernel.profile(
        groups, group_size, arguments, lds=lds, stack=device.stack, sample=hip.settings.sample, trace_cus=()
    )
    device.stopwatch.add(profile.seconds, profile.queued_seconds)
    return profile
