"""The waves of one launch.

Perfetto's timestamps are whole nanoseconds, and a cycle is shorter than one. So they count picoseconds here.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError
from wavelane.profiles.record import ProfileRecord
from wavelane.profiles.timeline import Timeline
from wavelane.report.perfetto.packets import (
    COUNTER,
    EXPLICIT_ORDER,
    IID,
    INTERNED_TEXT,
    SLICE_BEGIN,
    SLICE_END,
    STATE_CLEARED,
    Annotation,
    Event,
    Interned,
    Packet,
    Track,
    Tracks,
    event_at,
    packet,
)
from wavelane.report.protobuf import Fields, double, encoded, message, number, text
from wavelane.report.text import plain

_TIME_SCALE = "1 µs here is 1 ns on the chip"
_EVENTS_AT_ONCE = 1 << 14
_ARGUMENTS = ("instruction", "source", "pc", "wave", "cycle", "cycles")


def trace_file(profile: ProfileRecord, timeline: Timeline) -> bytes:
    if not timeline.cus:
        raise InputError("this profile has no timeline: a saved one keeps none, nor one that traced no CU")
    return b"".join(map(encoded, _Trace(profile, timeline).packets()))


def _annotation(name: str, field: Annotation, values: NDArray[Any]) -> Fields:
    name_iid = number(Annotation.NAME_IID, _ARGUMENTS.index(name) + 1)
    return message(Event.ANNOTATION, name_iid, number(field, values))


class _Strings:
    """Events refer to a text by a number, its iid."""

    def __init__(self, table: Interned) -> None:
        self._table = table
        self._iids: dict[str, int] = {}

    def iids(self, texts: Iterable[str]) -> NDArray[Any]:
        return np.array([self._iids.setdefault(plain(each), len(self._iids) + 1) for each in texts], np.int64)

    def entries(self) -> Iterator[Fields]:
        for each, iid in self._iids.items():
            yield message(self._table, number(IID, iid), text(INTERNED_TEXT, each))


class _Trace:
    def __init__(self, profile: ProfileRecord, timeline: Timeline) -> None:
        self._profile, self._timeline = profile, timeline
        self._tracks = Tracks()
        self._tables = {table: _Strings(table) for table in Interned}
        self._tables[Interned.ANNOTATION_NAMES].iids(_ARGUMENTS)

    def packets(self) -> Iterator[Fields]:
        """Tracks and texts are declared before the events that use them."""
        events = self._timeline.events
        overview = [*self._title(), *self._chip_occupancy()]
        tracks = np.zeros(len(events), np.int64)
        for cu in self._timeline.cus:
            own = np.flatnonzero(events["cu"] == cu)
            group = self._tracks.add(f"CU {cu}", number(Track.CHILD_ORDER, EXPLICIT_ORDER))
            overview.append(self._resident_waves(events[own], group))
            tracks[own] = self._tracks_of_cu(events[own], group)
        slices = self._slices(tracks)
        interned = [entry for table in self._tables.values() for entry in table.entries()]
        yield packet(number(Packet.FLAGS, STATE_CLEARED), message(Packet.INTERNED, *interned))
        yield from self._tracks.descriptors
        yield from overview
        yield from slices

    def _event(self, cycles: Any, kind: int, track: int | NDArray[Any], *members: Fields) -> Fields:
        picoseconds = np.rint(np.multiply(cycles, 1e6 / self._profile.clock_mhz)).astype(np.int64)
        return event_at(picoseconds, kind, track, *members)

    def _title(self) -> Iterator[Fields]:
        profile, timeline = self._profile, self._timeline
        track = self._tracks.add(_TIME_SCALE)
        title = f"{profile.kernel} on {profile.gpu}, cycles {timeline.start:,} to {timeline.end:,}"
        if profile.caveat:
            title = f"{profile.caveat}. {title}"
        if profile.sampling:
            title += f" of about {profile.cycles:,} ({profile.sampling})"
        yield self._event(timeline.start, SLICE_BEGIN, track, text(Event.NAME, plain(title)))
        yield self._event(timeline.end, SLICE_END, track)

    def _chip_occupancy(self) -> Iterator[Fields]:
        over_time, timeline = self._profile.occupancy_over_time, self._timeline
        track = self._tracks.add("waves per SIMD, whole chip", message(Track.COUNTER))
        for index, waves in enumerate(over_time.waves_per_simd):
            start = index * over_time.cycles_per_step
            if timeline.start - over_time.cycles_per_step < start < timeline.end:
                yield self._event(max(start, timeline.start), COUNTER, track, double(Event.VALUE, waves))

    def _resident_waves(self, events: NDArray[Any], group: int) -> Fields:
        """A wave's stretches have no gaps, so as many waves are resident as stretches are open."""
        track = self._tracks.add("resident waves", message(Track.COUNTER), parent=group)
        is_wave = events["what"] < self._timeline.first_unit
        starts, ends = events["start"][is_wave], np.sort(events["end"][is_wave])
        cycles = np.union1d(starts, ends)
        counts = starts.searchsorted(cycles, "right") - ends.searchsorted(cycles, "right")
        changes = np.diff(counts, prepend=0) != 0
        return self._event(cycles[changes], COUNTER, track, number(Event.COUNT, counts[changes]))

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
            uuids = np.array([self._tracks.add(name, parent=group) for _ in range(depth)])
            tracks[members] = uuids[np.arange(len(members)) % depth]
        return tracks

    def _slices(self, tracks: NDArray[Any]) -> Iterator[Fields]:
        """Interns its texts at once, and encodes as it is read."""
        timeline, instructions = (
            self._timeline,
            sorted(self._profile.by_instruction, key=lambda each: each.pc),
        )
        names, texts = self._tables[Interned.NAMES], self._tables[Interned.ANNOTATION_TEXTS]
        pcs = np.array([each.pc for each in instructions])
        mnemonics = names.iids(each.text.partition(" ")[0] for each in instructions)
        assembly = texts.iids(each.text for each in instructions)
        sources = texts.iids(each.source or "unknown" for each in instructions)
        reasons = names.iids(timeline.names)
        categories = self._tables[Interned.CATEGORIES].iids(timeline.names)
        is_stall = np.array([name != "issuing" for name in timeline.names])
        is_stall[timeline.first_unit :] = False

        def begin_and_end(part: slice) -> Fields:
            events = timeline.events[part]
            what, row = events["what"], pcs.searchsorted(events["pc"])
            begin = self._event(
                events["start"],
                SLICE_BEGIN,
                tracks[part],
                number(Event.NAME_IID, np.where(is_stall[what], reasons[what], mnemonics[row])),
                number(Event.CATEGORY_IID, categories[what]),
                _annotation("instruction", Annotation.TEXT_IID, assembly[row]),
                _annotation("source", Annotation.TEXT_IID, sources[row]),
                _annotation("pc", Annotation.POINTER, events["pc"]),
                _annotation("wave", Annotation.NUMBER, events["wave"]),
                _annotation("cycle", Annotation.NUMBER, events["start"]),
                _annotation("cycles", Annotation.NUMBER, events["end"] - events["start"]),
            )
            return begin + self._event(events["end"], SLICE_END, tracks[part])

        firsts = range(0, len(tracks), _EVENTS_AT_ONCE)
        return (begin_and_end(slice(first, first + _EVENTS_AT_ONCE)) for first in firsts)


def _depth(starts: NDArray[Any], ends: NDArray[Any]) -> int:
    """Slices of a track may not overlap. This many tracks, taken in turn, keep them apart.

    Perfetto draws tracks of one name as one.
    """
    return int((starts.searchsorted(ends) - np.arange(len(starts))).max())
