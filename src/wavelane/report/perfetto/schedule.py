"""Queues, page faults, clock and power, in the trace's own nanoseconds."""

from collections.abc import Iterator

from wavelane.profiles.schedule import Schedule
from wavelane.report.perfetto.packets import (
    COUNTER,
    EXPLICIT_ORDER,
    SLICE_BEGIN,
    SLICE_END,
    STATE_CLEARED,
    Event,
    Packet,
    Track,
    Tracks,
    event_at,
    packet,
)
from wavelane.report.protobuf import Fields, double, encoded, message, number, text
from wavelane.report.schedule import fault_label, span_label
from wavelane.report.text import plain


def schedule_trace(schedule: Schedule) -> bytes:
    tracks = Tracks()
    events = list(_events(schedule, tracks))
    return b"".join(map(encoded, [packet(number(Packet.FLAGS, STATE_CLEARED)), *tracks.descriptors, *events]))


def _events(schedule: Schedule, tracks: Tracks) -> Iterator[Fields]:
    chip = tracks.add(plain(schedule.title), number(Track.CHILD_ORDER, EXPLICIT_ORDER))
    queues = {name: tracks.add(plain(name), parent=chip) for name in schedule.queues}
    for span in schedule.spans:
        yield from _slice(queues[span.queue], span_label(span), span.start, span.end)
    if schedule.faults:
        driver, free_at = tracks.add("page faults", parent=chip), 0.0
        for fault in schedule.faults:
            yield from _slice(driver, fault_label(fault), max(free_at, fault.start), max(free_at, fault.end))
            free_at = max(free_at, fault.end)
    clock = tracks.add("clock, MHz", message(Track.COUNTER), parent=chip)
    title = "power, W" + " (estimate)" * schedule.is_power_estimated
    power = tracks.add(title, message(Track.COUNTER), parent=chip)
    for step in schedule.power:
        for track, value in ((clock, step.clock_mhz), (power, step.watts)):
            yield event_at(round(step.start * 1e9), COUNTER, track, double(Event.VALUE, value))


def _slice(track: int, name: str, start: float, end: float) -> Iterator[Fields]:
    yield event_at(round(start * 1e9), SLICE_BEGIN, track, text(Event.NAME, plain(name)))
    yield event_at(round(end * 1e9), SLICE_END, track)
