"""A timeline as Perfetto's own trace format: a `Trace` of `TracePacket`s with `TrackEvent`s in them.

Its timestamps are whole nanoseconds, and a cycle is shorter than one. So they count picoseconds here.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError
from wavelane.profiles.record import ProfileRecord
from wavelane.profiles.timeline import Timeline
from wavelane.report.protobuf import Fields, double, encoded, message, number, text
from wavelane.report.text import plain

_TIME_SCALE = "1 µs here is 1 ns on the chip"
_EVENTS_AT_ONCE = 1 << 14
_ARGUMENTS = ("instruction", "source", "pc", "wave", "cycle", "cycles")

# Field numbers and constants of perfetto_trace.proto.
_PACKET_OF_TRACE = 1
_IID, _INTERNED_TEXT = 1, 2
_STATE_CLEARED, _NEEDS_STATE = 1, 2
_SLICE_BEGIN, _SLICE_END, _COUNTER = 1, 2, 4
_EXPLICIT_ORDER = 3


class _Packet(IntEnum):
    TIMESTAMP = 8
    SEQUENCE = 10
    EVENT = 11
    INTERNED = 12
    FLAGS = 13
    TRACK = 60


class _Track(IntEnum):
    UUID = 1
    NAME = 2
    PARENT = 5
    COUNTER = 8
    CHILD_ORDER = 11
    RANK = 12


class _Event(IntEnum):
    CATEGORY_IID = 3
    ANNOTATION = 4
    TYPE = 9
    NAME_IID = 10
    TRACK = 11
    NAME = 23
    COUNT = 30
    VALUE = 44


class _Annotation(IntEnum):
    NAME_IID = 1
    NUMBER = 3
    POINTER = 7
    TEXT_IID = 17


class _Interned(IntEnum):
    CATEGORIES = 1
    NAMES = 2
    ANNOTATION_NAMES = 3
    ANNOTATION_TEXTS = 29


def trace_file(profile: ProfileRecord, timeline: Timeline) -> bytes:
    if not timeline.cus:
        raise InputError("this profile has no timeline: a saved one keeps none, nor one that traced no CU")
    return b"".join(map(encoded, _Trace(profile, timeline).packets()))


def _packet(*members: Fields) -> Fields:
    return message(_PACKET_OF_TRACE, number(_Packet.SEQUENCE, 1), *members)


def _annotation(name: str, field: _Annotation, values: NDArray[Any]) -> Fields:
    name_iid = number(_Annotation.NAME_IID, _ARGUMENTS.index(name) + 1)
    return message(_Event.ANNOTATION, name_iid, number(field, values))


class _Strings:
    """Events refer to a text by a number, its iid."""

    def __init__(self, table: _Interned) -> None:
        self._table = table
        self._iids: dict[str, int] = {}

    def iids(self, texts: Iterable[str]) -> NDArray[Any]:
        return np.array([self._iids.setdefault(plain(each), len(self._iids) + 1) for each in texts], np.int64)

    def entries(self) -> Iterator[Fields]:
        for each, iid in self._iids.items():
            yield message(self._table, number(_IID, iid), text(_INTERNED_TEXT, each))


class _Trace:
    def __init__(self, profile: ProfileRecord, timeline: Timeline) -> None:
        self._profile, self._timeline = profile, timeline
        self._descriptors: list[Fields] = []
        self._tables = {table: _Strings(table) for table in _Interned}
        self._tables[_Interned.ANNOTATION_NAMES].iids(_ARGUMENTS)

    def packets(self) -> Iterator[Fields]:
        """Tracks and texts are declared before the events that use them."""
        events = self._timeline.events
        overview = [*self._title(), *self._chip_occupancy()]
        tracks = np.zeros(len(events), np.int64)
        for cu in self._timeline.cus:
            own = np.flatnonzero(events["cu"] == cu)
            group = self._track(f"CU {cu}", number(_Track.CHILD_ORDER, _EXPLICIT_ORDER))
            overview.append(self._resident_waves(events[own], group))
            tracks[own] = self._tracks_of_cu(events[own], group)
        slices = self._slices(tracks)
        interned = [entry for table in self._tables.values() for entry in table.entries()]
        yield _packet(number(_Packet.FLAGS, _STATE_CLEARED), message(_Packet.INTERNED, *interned))
        yield from self._descriptors
        yield from overview
        yield from slices

    def _track(self, name: str, *members: Fields, parent: int | None = None) -> int:
        uuid = len(self._descriptors) + 1
        place = [] if parent is None else number(_Track.PARENT, parent) + number(_Track.RANK, uuid)
        descriptor = message(
            _Packet.TRACK, number(_Track.UUID, uuid), text(_Track.NAME, name), place, *members
        )
        self._descriptors.append(_packet(descriptor))
        return uuid

    def _event(self, cycles: Any, kind: int, track: int | NDArray[Any], *members: Fields) -> Fields:
        picoseconds = np.rint(np.multiply(cycles, 1e6 / self._profile.clock_mhz)).astype(np.int64)
        event = message(_Packet.EVENT, number(_Event.TYPE, kind), number(_Event.TRACK, track), *members)
        return _packet(number(_Packet.TIMESTAMP, picoseconds), number(_Packet.FLAGS, _NEEDS_STATE), event)

    def _title(self) -> Iterator[Fields]:
        profile, timeline = self._profile, self._timeline
        track = self._track(_TIME_SCALE)
        title = f"{profile.kernel} on {profile.gpu}, cycles {timeline.start:,} to {timeline.end:,}"
        if profile.sampling:
            title += f" of about {profile.cycles:,} ({profile.sampling})"
        yield self._event(timeline.start, _SLICE_BEGIN, track, text(_Event.NAME, plain(title)))
        yield self._event(timeline.end, _SLICE_END, track)

    def _chip_occupancy(self) -> Iterator[Fields]:
        over_time, timeline = self._profile.occupancy_over_time, self._timeline
        track = self._track("waves per SIMD, whole chip", message(_Track.COUNTER))
        for index, waves in enumerate(over_time.waves_per_simd):
            start = index * over_time.cycles_per_step
            if timeline.start - over_time.cycles_per_step < start < timeline.end:
                yield self._event(max(start, timeline.start), _COUNTER, track, double(_Event.VALUE, waves))

    def _resident_waves(self, events: NDArray[Any], group: int) -> Fields:
        """A wave's stretches have no gaps, so as many waves are resident as stretches are open."""
        track = self._track("resident waves", message(_Track.COUNTER), parent=group)
        is_wave = events["what"] < self._timeline.first_unit
        starts, ends = events["start"][is_wave], np.sort(events["end"][is_wave])
        cycles = np.union1d(starts, ends)
        counts = starts.searchsorted(cycles, "right") - ends.searchsorted(cycles, "right")
        changes = np.diff(counts, prepend=0) != 0
        return self._event(cycles[changes], _COUNTER, track, number(_Event.COUNT, counts[changes]))

    def _tracks_of_cu(self, events: NDArray[Any], group: int) -> NDArray[Any]:
        """Each SIMD's slots, then its pipes; last, the units that the SIMDs share."""
        timeline, simds = self._timeline, self._profile.chip.simds_per_cu
        slots, is_unit = self._profile.occupancy.wave_slots, events["what"] >= timeline.first_unit
        slots = max(slots, int(events["slot"].max(initial=0)) + 1)
        is_shared = is_unit & np.isin(timeline.names, timeline.cu_units)[events["what"]]
        rows_per_simd = slots + len(timeline.names)
        rows = np.where(is_unit, slots + events["what"], events["slot"])
        rows += np.where(is_shared, simds, events["simd"]) * rows_per_simd
        order, tracks = np.argsort(rows, kind="stable"), np.zeros(len(events), np.int64)
        used, firsts = np.unique(rows[order], return_index=True)
        for row, members in zip(used.tolist(), np.split(order, firsts)[1:], strict=True):
            simd, index = divmod(row, rows_per_simd)
            name = f"SIMD {simd} " * (simd < simds)
            name += f"slot {index}" if index < slots else timeline.names[index - slots]
            depth = _depth(events["start"][members], events["end"][members])
            uuids = np.array([self._track(name, parent=group) for _ in range(depth)])
            tracks[members] = uuids[np.arange(len(members)) % depth]
        return tracks

    def _slices(self, tracks: NDArray[Any]) -> Iterator[Fields]:
        """Interns its texts at once, and encodes as it is read."""
        timeline, instructions = (
            self._timeline,
            sorted(self._profile.by_instruction, key=lambda each: each.pc),
        )
        names, texts = self._tables[_Interned.NAMES], self._tables[_Interned.ANNOTATION_TEXTS]
        pcs = np.array([each.pc for each in instructions])
        mnemonics = names.iids(each.text.partition(" ")[0] for each in instructions)
        assembly = texts.iids(each.text for each in instructions)
        sources = texts.iids(each.source or "unknown" for each in instructions)
        reasons = names.iids(timeline.names)
        categories = self._tables[_Interned.CATEGORIES].iids(timeline.names)
        is_stall = np.array([name != "issuing" for name in timeline.names])
        is_stall[timeline.first_unit :] = False

        def begin_and_end(part: slice) -> Fields:
            events = timeline.events[part]
            what, row = events["what"], pcs.searchsorted(events["pc"])
            begin = self._event(
                events["start"],
                _SLICE_BEGIN,
                tracks[part],
                number(_Event.NAME_IID, np.where(is_stall[what], reasons[what], mnemonics[row])),
                number(_Event.CATEGORY_IID, categories[what]),
                _annotation("instruction", _Annotation.TEXT_IID, assembly[row]),
                _annotation("source", _Annotation.TEXT_IID, sources[row]),
                _annotation("pc", _Annotation.POINTER, events["pc"]),
                _annotation("wave", _Annotation.NUMBER, events["wave"]),
                _annotation("cycle", _Annotation.NUMBER, events["start"]),
                _annotation("cycles", _Annotation.NUMBER, events["end"] - events["start"]),
            )
            return begin + self._event(events["end"], _SLICE_END, tracks[part])

        firsts = range(0, len(tracks), _EVENTS_AT_ONCE)
        return (begin_and_end(slice(first, first + _EVENTS_AT_ONCE)) for first in firsts)


def _depth(starts: NDArray[Any], ends: NDArray[Any]) -> int:
    """Slices of a track may not overlap. This many tracks, taken in turn, keep them apart.

    Perfetto draws tracks of one name as one.
    """
    return int((starts.searchsorted(ends) - np.arange(len(starts))).max())
