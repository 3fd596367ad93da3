"""Profiles side by side, and what differs most from the first."""

import collections
import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from wavelane.errors import InputError
from wavelane.profiles.lines import blame, is_counter
from wavelane.profiles.parts import Place, Sampling
from wavelane.profiles.record import ProfileRecord
from wavelane.profiles.source_lines import shared_lines

COMPARISON_FORMAT = 1
_LEAST_WEIGHT = 0.02
_PERCENT_DIGITS = 9  # beyond them lies the rounding of floats
_MOST_CHANGES = 8  # for each entry

Kind = Literal["seconds", "ratio", "share", "bytes", "count", "text"]

# Generations divide their wait counters differently, so a wait is named after the access that it was for.
_WAITS_BY_UNIT = {
    **dict.fromkeys(("vector cache", "texture unit", "ray accelerator"), "vector memory"),
    "LDS": "LDS",
    "scalar memory": "scalar memory",
}
_WAITS_BY_COUNTER = {
    **dict.fromkeys(("vmcnt", "vscnt", "loadcnt", "storecnt", "samplecnt", "bvhcnt"), "vector memory"),
    "dscnt": "LDS",
    "kmcnt": "scalar memory",
}
# Each with the unit whose load tells how much it matters.
_COUNTERS = {
    "SQ_INSTS_VALU": ("vector instructions", "vector ALU"),
    "SQ_INSTS_MFMA": ("matrix instructions", "matrix"),
    "SQ_INSTS_SALU": ("scalar instructions", "scalar ALU"),
    "SQ_INSTS_BRANCH": ("branches", "scalar ALU"),
    "SQ_INSTS_VMEM": ("vector memory instructions", "vector cache"),
    "SQ_INSTS_SMEM": ("scalar memory instructions", "scalar cache"),
    "SQ_INSTS_LDS": ("LDS instructions", "LDS"),
    "SQ_LDS_BANK_CONFLICT": ("bank conflict cycles", "LDS"),
}
_SECTIONS = ("summary", "share of peak", "waves' time", "memory", "instructions")


@dataclass(frozen=True)
class Entry:
    label: str
    kernel: str
    gpu: str
    seconds: float
    cycles: int
    speed: float  # the first entry's time over this one's
    bottleneck: str
    sentence: str  # about the bottleneck
    place: Place | None  # likewise
    notes: tuple[str, ...]  # warnings too
    sampling: Sampling | None

    @property
    def percent_slower(self) -> float:
        """Than the first entry."""
        return 100 * (1 / self.speed - 1)


@dataclass(frozen=True)
class Figure:
    """A row of the table."""

    section: str
    name: str
    kind: Kind
    values: tuple[float | str | None, ...]  # by entry; None where it does not apply


@dataclass(frozen=True)
class Difference:
    """Between the first entry and another."""

    entry: int
    name: str  # a phrase that stands alone; for a source line, its text
    kind: Kind
    before: float
    after: float
    weight: float  # roughly the share of the slower one's time that it bears on
    place: Place | None = None  # of a source line, in the other entry


@dataclass(frozen=True)
class Comparison:
    entries: tuple[Entry, ...]
    figures: tuple[Figure, ...]  # section by section
    changes: tuple[Difference, ...]  # entry by entry, the weightiest first

    def changes_of(self, entry: int) -> list[Difference]:
        return [change for change in self.changes if change.entry == entry]

    def slower_than(self, percent: float) -> list[Entry]:
        """The entries that take over so many percent longer than the first."""
        return [each for each in self.entries if round(each.percent_slower, _PERCENT_DIGITS) > percent]

    def to_dict(self) -> dict[str, Any]:
        return {"format": COMPARISON_FORMAT, **dataclasses.asdict(self)}


class _Reading(NamedTuple):
    section: str
    name: str
    kind: Kind
    value: float | str | None
    relevance: float = 0  # how much of the time it can bear on; 0 keeps it out of the ranking
    phrase: str = ""  # where the name says too little outside its section


def compare(profiles: Sequence[ProfileRecord], labels: Sequence[str] | None = None) -> Comparison:
    if not isinstance(profiles, Sequence) or not all(isinstance(each, ProfileRecord) for each in profiles):
        raise InputError("compare takes a list of profiles, from kernel.profile or wl.Profile.load")
    if len(profiles) < 2:
        raise InputError(f"a comparison needs at least two profiles, but got {len(profiles)}")
    if labels is None:
        labels = labels_from([[each.kernel, each.gpu] for each in profiles])
    if isinstance(labels, str) or not isinstance(labels, Sequence) or len(labels) != len(profiles):
        raise InputError(f"labels must be a list of {len(profiles)}, one for each profile")
    first, *others = profiles
    entries = [_entry(each, str(label), first) for each, label in zip(profiles, labels, strict=True)]
    changes = [change for index, each in enumerate(others, 1) for change in _changes(first, each, index)]
    return Comparison(tuple(entries), tuple(_figures(profiles)), tuple(changes))


def labels_from(descriptions: Sequence[Sequence[str]]) -> list[str]:
    """Each entry is described by the same parts, such as kernel and chip. Keeps those that tell it apart."""
    kept: list[Sequence[str]] = []
    for part in zip(*descriptions, strict=True):
        if len(set(zip(*kept, part, strict=True))) > max(1, len(set(zip(*kept, strict=True)))):
            kept.append(part)
    labels = [" ".join(parts) for parts in zip(*kept, strict=True)] or [each[0] for each in descriptions]
    return [f"{each} #{index}" if labels.count(each) > 1 else each for index, each in enumerate(labels, 1)]


def time_by_activity(profile: ProfileRecord) -> dict[str, float]:
    """Shares of the waves' time, the largest first, under names that are the same on every generation."""
    blamed, cycles = blame(profile.by_instruction), collections.Counter[str]()
    for each in profile.by_instruction:
        for reason, count in blamed[each.pc].items():
            awaited = _WAITS_BY_COUNTER.get(reason) or _WAITS_BY_UNIT.get(each.unit, "other")
            cycles[f"{awaited} wait" if is_counter(reason) else reason] += count
    return {name: count / profile.wave_cycles for name, count in cycles.most_common() if count}


def overheads(profile: ProfileRecord) -> dict[str, float]:
    """The seconds in which no wave runs."""
    launch = profile.seconds - profile.kernel_seconds - profile.write_back_seconds
    return {"launch overhead": max(0, launch), "L2 write-back": profile.write_back_seconds}


def _entry(profile: ProfileRecord, label: str, first: ProfileRecord) -> Entry:
    problem = profile.problems[0]
    return Entry(
        label=label,
        kernel=profile.kernel,
        gpu=profile.gpu,
        seconds=profile.seconds,
        cycles=profile.cycles,
        speed=first.seconds / profile.seconds,
        bottleneck=problem.name,
        sentence=problem.sentence,
        place=problem.place,
        notes=(*profile.notes, *profile.warnings),
        sampling=profile.sampling,
    )


def _figures(profiles: Sequence[ProfileRecord]) -> list[Figure]:
    rows: dict[tuple[str, str, Kind], list[float | str | None]] = {}
    for index, profile in enumerate(profiles):
        for each in _readings(profile, profiles[0]):
            absent = 0 if each.section == "waves' time" else None
            rows.setdefault((each.section, each.name, each.kind), [absent] * len(profiles))[index] = (
                each.value
            )
    figures = [
        Figure(section, name, kind, tuple(values))
        for (section, name, kind), values in rows.items()
        if any(values) or (kind == "share" and section == "memory" and 0 in values)
    ]
    return sorted(figures, key=lambda figure: _SECTIONS.index(figure.section))


def _readings(profile: ProfileRecord, first: ProfileRecord) -> Iterator[_Reading]:
    load = collections.defaultdict(float, profile.utilisation)
    yield from _summary(profile, first)
    for unit, share in profile.utilisation.items():
        # A load follows from the time, so it ranks below its causes.
        yield _Reading("share of peak", unit, "share", share, 0.5, f"{unit}, share of peak")
    for activity, share in time_by_activity(profile).items():
        yield _Reading("waves' time", activity, "share", share)
    for level in profile.memory:
        traffic, relevance = level.bytes_read + level.bytes_written, load[level.name]
        yield _Reading("memory", f"{level.name} traffic", "bytes", traffic, relevance)
        yield _Reading("memory", f"{level.name} hit rate", "share", level.hit_rate, relevance)
    yield _Reading("instructions", "all instructions", "count", profile.instructions)
    for counter, (name, unit) in _COUNTERS.items():
        yield _Reading("instructions", name, "count", profile.counters.get(counter), load[unit])


def _summary(profile: ProfileRecord, first: ProfileRecord) -> Iterator[_Reading]:
    occupancy, load = profile.occupancy, profile.utilisation
    headroom = 1 - max(load.values(), default=0)
    working = sum(each.waves > 0 for each in profile.by_cu) / max(1, len(profile.by_cu))
    yield _Reading("summary", "time", "seconds", profile.seconds)
    yield _Reading("summary", "estimate", "text", str(profile.sampling) if profile.sampling else None)
    yield _Reading("summary", "speed", "ratio", first.seconds / profile.seconds)
    yield _Reading("summary", "cycles", "count", profile.cycles)
    yield _Reading("summary", "bottleneck", "text", profile.bottleneck)
    yield _Reading(
        "summary", "waves per SIMD", "text", f"{occupancy.waves_per_simd} of {occupancy.wave_slots}"
    )
    yield _Reading("summary", "limited by", "text", occupancy.limiter)
    filled = occupancy.waves_per_simd / max(1, occupancy.wave_slots)
    yield _Reading("summary", "occupancy", "share", filled, headroom * working)
    yield _Reading("summary", "CUs with work", "share", working, 1)
    yield _Reading("summary", "lanes active", "share", profile.lane_utilisation, load.get("vector ALU", 0))
    slots = profile.slots_filled
    yield _Reading("summary", "slots filled per bundle", "text", None if slots is None else f"{slots:.2f}")


def _changes(first: ProfileRecord, other: ProfileRecord, entry: int) -> list[Difference]:
    changes = [*_changed_times(first, other, entry), *_changed_readings(first, other, entry)]
    weighty = [change for change in changes if change.weight >= _LEAST_WEIGHT]
    return sorted(weighty, key=lambda change: -change.weight)[:_MOST_CHANGES]


def _changed_readings(first: ProfileRecord, other: ProfileRecord, entry: int) -> Iterator[Difference]:
    earlier = {(each.section, each.name): each for each in _readings(first, first)}
    for new in _readings(other, first):
        old = earlier.get((new.section, new.name))
        if old and isinstance(old.value, int | float) and isinstance(new.value, int | float):
            scale = 1 if new.kind == "share" else max(1, old.value, new.value)
            weight = abs(new.value - old.value) / scale * max(old.relevance, new.relevance)
            yield Difference(entry, new.phrase or new.name, new.kind, old.value, new.value, weight)


def _changed_times(first: ProfileRecord, other: ProfileRecord, entry: int) -> Iterator[Difference]:
    """A share that stays the same hides a time that halves, so these are compared in seconds."""

    def difference(name: str, before: float, after: float, place: Place | None = None) -> Difference:
        weight = abs(after - before) / max(first.seconds, other.seconds)
        return Difference(entry, name, "seconds", before, after, weight, place)

    before, after = _seconds_by_activity(first), _seconds_by_activity(other)
    for name in before | after:
        yield difference(name, before.get(name, 0), after.get(name, 0))
    for old, new in shared_lines(first, other):
        yield difference(new.text, old.seconds, new.seconds, new.place)


def _seconds_by_activity(profile: ProfileRecord) -> dict[str, float]:
    seconds = {name: share * profile.kernel_seconds for name, share in time_by_activity(profile).items()}
    return seconds | overheads(profile)
