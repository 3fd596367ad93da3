"""Streams and events."""

import struct

from wavelane.frontends.hip.api.copies import fill
from wavelane.frontends.hip.channel import Rows
from wavelane.frontends.hip.registry import Handle, Int, OnStream, Pointer, Size, UInt, api, query
from wavelane.frontends.hip.runtime import Event, Runtime, Stream
from wavelane.frontends.hip.status import Status, require

_NON_BLOCKING = 1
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
    require(flags <= _NON_BLOCKING)
    hip.create(out, Stream(hip.thread.device, flags, min(max(priority, _HIGHEST_PRIORITY), _LOWEST_PRIORITY)))


@api("hipStreamDestroy")
def destroy(hip: Runtime, stream: Handle) -> None:
    hip.stream(stream)
    require(hip.objects.pop(stream, None), Status.INVALID_HANDLE)


@query("hipStreamSynchronize hipStreamQuery")
def synchronise(hip: Runtime, stream: OnStream) -> None:
    _require_sound(hip, stream.device)


def _require_sound(hip: Runtime, device: int) -> None:
    require(not hip.devices[device].fault, hip.devices[device].fault)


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
    hip.find(event, Event)
    require(flags == 0)


@api("hipStreamAddCallback")
def add_callback(hip: Runtime, stream: Handle, function: Pointer, data: Pointer, flags: UInt) -> None:
    hip.stream(stream)
    require(function and flags == 0)
    hip.program.call_back(function, stream, Status.SUCCESS, data)


@api("hipLaunchHostFunc")
def launch_on_host(hip: Runtime, stream: OnStream, function: Pointer, data: Pointer) -> None:
    require(function)
    hip.program.call_back(function, data)


@api("hipStreamWriteValue32")
def write_dword(hip: Runtime, stream: OnStream, to: Pointer, value: UInt) -> None:
    fill(hip, Rows(to), value, 4, 1)


@api("hipStreamWriteValue64")
def write_word(hip: Runtime, stream: OnStream, to: Pointer, value: Size) -> None:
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
    event.mark = hip.devices[event.device].stopwatch.mark() if event.is_timed else None


@query("hipEventSynchronize hipEventQuery")
def await_event(hip: Runtime, event: Handle) -> None:
    _require_sound(hip, hip.find(event, Event).device)


@api("hipEventElapsedTime")
def elapsed_time(hip: Runtime, out: Pointer, first: Handle, second: Handle) -> None:
    require(out)
    start, end = hip.find(first, Event), hip.find(second, Event)
    require(start.mark and end.mark and start.device == end.device, Status.INVALID_HANDLE)
    assert start.mark and end.mark
    if start.mark.launches != end.mark.launches:
        milliseconds = hip.devices[start.device].stopwatch.milliseconds(start.mark, end.mark)
    else:
        milliseconds = 1e3 * (end.mark.host_seconds - start.mark.host_seconds)
        if hip.settings.mode == "profile" and start is not end:
            hip.tell("no kernel ran between two events, so their time is this computer's and not the chip's")
    hip.program.write(out, struct.pack("<f", milliseconds))
