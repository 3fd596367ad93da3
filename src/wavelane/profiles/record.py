"""The record of a timed launch."""

import collections
import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wavelane.occupancy import Occupancy
from wavelane.profiles.lines import LineProfile, by_line
from wavelane.profiles.parts import (
    Arithmetic,
    ChipFacts,
    CuLoad,
    InstructionProfile,
    LaunchShape,
    Lifetimes,
    MemoryLevel,
    OccupancyOverTime,
    Power,
    Problem,
    Sampling,
    WhatIf,
)
from wavelane.results import RunResult

PROFILE_FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class Measurements(RunResult):
    """What the model counted."""

    cycles: int  # from the first wave's start to the last wave's end
    seconds: float  # as a pair of events around the launch would report
    queued_seconds: float  # for each of many launches that are queued back to back
    write_back_seconds: float = field(repr=False)  # of `seconds`: emptying the L2 after the last wave
    clock_mhz: float
    is_calibrated: bool
    chip: ChipFacts = field(repr=False)
    launch: LaunchShape = field(repr=False)
    occupancy: Occupancy = field(repr=False)
    utilisation: Mapping[str, float] = field(repr=False)  # each unit's share of its peak
    counters: Mapping[str, float] = field(repr=False)
    wave_cycles: int = field(repr=False)  # the sum of the waves' lifetimes
    wave_lifetimes: Lifetimes = field(repr=False)
    stalls: Mapping[str, int] = field(repr=False)  # those cycles by reason, issuing included
    by_instruction: tuple[InstructionProfile, ...] = field(repr=False)
    memory: tuple[MemoryLevel, ...] = field(repr=False)  # from the CU down
    arithmetic: tuple[Arithmetic, ...] = field(repr=False)
    by_cu: tuple[CuLoad, ...] = field(repr=False)
    occupancy_over_time: OccupancyOverTime = field(repr=False)
    sampling: Sampling | None = None  # None if the whole launch was simulated
    power: Power | None = field(default=None, repr=False)  # a stored profile may have none

    @property
    def lane_utilisation(self) -> float:
        """The share of lanes that were active in vector arithmetic."""
        return self.counters.get("VALUUtilization", 0) / 100

    @property
    def slots_filled(self) -> float | None:
        """In the mean bundle that a wave executed. None on a chip without bundles."""
        bundles = [(each.issues, each.bundle.filled) for each in self.by_instruction if each.bundle]
        issues = sum(count for count, _ in bundles)
        return sum(count * filled for count, filled in bundles) / issues if issues else None

    @property
    def empty_slots(self) -> dict[str, float]:
        """Their shares by cause, the largest first."""
        causes = collections.Counter[str]()
        for each in self.by_instruction:
            if bundle := each.bundle:
                causes[bundle.cause] += each.issues * (bundle.slots - bundle.filled)
        return {cause: count / causes.total() for cause, count in (+causes).most_common()}

    @property
    def slots_summary(self) -> str:
        if self.slots_filled is None:
            return ""
        causes = ", ".join(
            f"{share:.0%} {cause}" for cause, share in self.empty_slots.items() if share >= 0.005
        )
        return f"{self.slots_filled:.2f} slots filled per bundle" + f"; the empty ones: {causes}" * bool(
            causes
        )

    @property
    def kernel_seconds(self) -> float:
        """`cycles`, without the launch."""
        return self.cycles / (self.clock_mhz * 1e6)

    @cached_property
    def by_line(self) -> list[LineProfile]:
        """The hottest first."""
        return by_line(self.by_instruction)


@dataclass(frozen=True, kw_only=True)
class ProfileRecord(Measurements):
    problems: tuple[Problem, ...] = field(repr=False)  # the weightiest first; there is always one
    what_if: tuple[WhatIf, ...] = field(default=(), repr=False)  # the largest gain first
    # The lines of the source files that the instructions come from, where they could be read.
    sources: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)

    @property
    def bottleneck(self) -> str:
        return self.problems[0].name

    @property
    def notes(self) -> list[str]:
        notes = []
        if sampling := self.sampling:
            notes.append(
                f"sampled: the time is an estimate, to within about {sampling.error:.1%}. Counters and the "
                f"figures by line are scaled up from {sampling.instructions:,} instructions in "
                f"{sampling.groups:,} of {math.prod(self.launch.groups):,} groups"
            )
            if not sampling.has_outputs:
                notes.append("not all groups were run, so the outputs are incomplete")
        if self.caveat:
            notes.append(self.caveat)
        elif not self.is_calibrated:
            notes.append(
                f"{self.gpu} is uncalibrated: its latencies and bandwidths are assumed, not measured"
            )
        return notes

    def to_dict(self) -> dict[str, Any]:
        stored = {each.name: _plain(getattr(self, each.name)) for each in dataclasses.fields(ProfileRecord)}
        return (
            stored
            | RunResult.to_dict(self)
            | {
                "format": PROFILE_FORMAT,
                "mnemonics": sorted(self.mnemonics),
                "occupancy": self.occupancy.to_dict(),
                "bottleneck": self.bottleneck,
                "notes": self.notes,
                "lane_utilisation": self.lane_utilisation,
                "slots_filled": self.slots_filled,
                "empty_slots": self.empty_slots,
                "by_line": _plain(self.by_line),
            }
        )


def fields_of(record: Any) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in dataclasses.fields(record)}


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return _plain(fields_of(value))
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
