"""Streams and events."""

import struct

from wavelane.frontends.hip.api.copies import fill
from wavelane.frontends.hip.channel import Rows
from wavelane.frontends.hip.registry import Handle, Int, OnStream, Pointer, Size, UInt, api, query
from wavelane.frontends.hip.runtime import Event, Runtime
from wavelane.frontends.hip.status import Status, require
from wavelane.frontends.hip.timed_streams import NON_BLOCKING, Stream

_LOWEST_PRIORITY, _HIGHEST_PRIORITY = 1, -1
_DISABLE_TIMING, _INTERPROCESS, _EVENT_FLAGS = 2, 4, 0xE000_0007


@api("hipStreamCreate")
def create(hip: Runtime, out: Pointer) -> None:
    create_with_priority(hip, out, 0, 0)


@api("hipStreamCreateWithFlags")
def create_with_flags(hip: Runtime, out: Pointer, flags: UInt) -> None:
    create_with_priority(hip, out, flags, 0)


@api("hipStreamCreateWithPriority")
def create_with_priority(hip: Runtime, out: Pointer, flags: UInt, priority: Int) -> None:
    require(flags <= NON_BLOCKING)
    hip.create(out, Stream(hip.thread.device, flags, min(max(priority, _HIGHEST_PRIORITY), _LOWEST_PRIORITY)))


@api("hipExtStreamCreateWithCUMask")
def create_with_mask(hip: Runtime, out: Pointer, words: UInt, mask: Pointer) -> None:
    """A bit stands for what HIP counts as a multiprocessor. With none set, the stream gets them all."""
    require(words and mask)
    each = _cus_of_a_bit(hip)
    bits = int.from_bytes(hip.program.read(mask, 4 * min(words, _mask_words(hip))), "little")
    cus = frozenset(cu for cu in range(hip.chip.cus) if bits >> cu // each & 1)
    hip.create(out, Stream(hip.thread.device, cus=cus or None))


@query("hipExtStreamGetCUMask")
def mask_of(hip: Runtime, stream: OnStream, words: UInt, out: Pointer) -> None:
    require(out and words >= _mask_words(hip))
    bits = sum({1 << cu // _cus_of_a_bit(hip) for cu in stream.cus or range(hip.chip.cus)})
    hip.program.write(out, bits.to_bytes(4 * _mask_words(hip), "little"))


def _cus_of_a_bit(hip: Runtime) -> int:
    return hip.chip.cus // hip.properties.multi_processor_count


def _mask_words(hip: Runtime) -> int:
    return -(-hip.properties.multi_processor_count // 32)


@api("hipStreamDestroy")
def destroy(hip: Runtime, stream: Handle) -> None:
    hip.stream(stream)
    require(hip.objects.pop(stream, None), Status.INVALID_HANDLE)


@query("hipStreamSynchronize hipStreamQuery")
def synchronise(hip: Runtime, stream: OnStream) -> None:
    """A query waits too, so that time passes."""
    hip.synchronise(stream)
    hip.require_sound(stream.device)


@query("hipDeviceGetStreamPriorityRange")
def priority_range(hip: Runtime, lowest: Pointer, highest: Pointer) -> None:
    for out, value in ((lowest, _LOWEST_PRIORITY), (highest, _HIGHEST_PRIORITY)):
        if out:
            hip.program.put_int(out, value)


@query("hipStreamGetFlags")
def flags(hip: Runtime, stream: OnStream, out: Pointer) -> None:
    hip.program.put_int(out, stream.flags)


@query("hipStreamGetPriority")
def priority(hip: Runtime, stream: OnStream, out: Pointer) -> None:
    hip.program.put_int(out, stream.priority)


@query("hipStreamGetDevice")
def device(hip: Runtime, stream: OnStream, out: Pointer) -> None:
    hip.program.put_int(out, stream.device)


@query("hipGetStreamDeviceId")
def device_id(hip: Runtime, stream: OnStream) -> int:
    return stream.device


@query("hipStreamIsCapturing hipStreamGetCaptureInfo hipStreamGetCaptureInfo_v2")
def capture_status(hip: Runtime, stream: OnStream, out: Pointer) -> None:
    """None ever is, as graphs are not implemented."""
    hip.program.put_int(out, 0)


@api("hipStreamWaitEvent")
def wait_for_event(hip: Runtime, stream: OnStream, event: Handle, flags: UInt) -> None:
    awaited, streams = hip.find(event, Event), hip.timed(stream.device)
    require(flags == 0)
    if streams and (operation := awaited.operation):
        if awaited.device == stream.device:
            streams.submit(stream, lambda queue, after: queue.wait_for(operation, *after))
        else:
            await_event(hip, event)


@api("hipStreamAddCallback")
def add_callback(hip: Runtime, stream: Handle, function: Pointer, data: Pointer, flags: UInt) -> None:
    hip.synchronise(hip.stream(stream))
    require(function and flags == 0)
    hip.program.call_back(function, stream, Status.SUCCESS, data)


@api("hipLaunchHostFunc")
def launch_on_host(hip: Runtime, stream: OnStream, function: Pointer, data: Pointer) -> None:
    require(function)
    hip.synchronise(stream)
    hip.program.call_back(function, data)


@api("hipStreamWriteValue32")
def write_dword(hip: Runtime, stream: OnStream, to: Pointer, value: UInt) -> None:
    hip.stream_of_call = stream
    fill(hip, Rows(to), value, 4, 1)


@api("hipStreamWriteValue64")
def write_word(hip: Runtime, stream: OnStream, to: Pointer, value: Size) -> None:
    hip.stream_of_call = stream
    fill(hip, Rows(to), value, 8, 1)


@api("hipEventCreate")
def create_event(hip: Runtime, out: Pointer) -> None:
    create_event_with_flags(hip, out, 0)


@api("hipEventCreateWithFlags")
def create_event_with_flags(hip: Runtime, out: Pointer, flags: UInt) -> None:
    require(not flags & ~_EVENT_FLAGS and (flags & _DISABLE_TIMING or not flags & _INTERPROCESS))
    hip.create(out, Event(hip.thread.device, is_timed=not flags & _DISABLE_TIMING))


@api("hipEventDestroy")
def destroy_event(hip: Runtime, event: Handle) -> None:
    hip.find(event, Event)
    del hip.objects[event]


@api("hipEventRecord hipEventRecordWithFlags")
def record(hip: Runtime, handle: Handle, stream: OnStream) -> None:
    event = hip.find(handle, Event)
    require(event.device == stream.device, Status.INVALID_HANDLE)
    if streams := hip.timed(event.device):
        event.operation = streams.mark(stream)
    elif event.is_timed:
        event.mark = hip.devices[event.device].stopwatch.mark()


@query("hipEventSynchronize hipEventQuery")
def await_event(hip: Runtime, handle: Handle) -> None:
    event = hip.find(handle, Event)
    if event.operation and (streams := hip.timed(event.device)):
        streams.wait(event.operation)
    hip.require_sound(event.device)


@api("hipEventElapsedTime")
def elapsed_time(hip: Runtime, out: Pointer, first: Handle, second: Handle) -> None:
    require(out)
    start, end = hip.find(first, Event), hip.find(second, Event)
    are_recorded = all(each.is_timed and (each.mark or each.operation) for each in (start, end))
    require(are_recorded and start.device == end.device, Status.INVALID_HANDLE)
    await_event(hip, first)
    await_event(hip, second)
    hip.program.write(out, struct.pack("<f", _milliseconds(hip, start, end)))


def _milliseconds(hip: Runtime, start: Event, end: Event) -> float:
    if start.operation and end.operation:
        return 1e3 * ((end.operation.end or 0) - (start.operation.end or 0))
    assert start.mark and end.mark
    if start.mark.launches != end.mark.launches:
        return hip.devices[start.device].stopwatch.milliseconds(start.mark, end.mark)
    if hip.settings.mode == "profile" and start is not end:
        hip.tell("no kernel ran between two events, so their time is this computer's and not the chip's")
    return 1e3 * (end.mark.host_seconds - start.mark.host_seconds)
