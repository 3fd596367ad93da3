"""The plain record of a timed launch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wavelane.occupancy import Occupancy
from wavelane.results import RunResult

UNCALIBRATED = (
    "{} is uncalibrated: its latencies and rates are assumed, and were not fitted to measurements of it"
)
# Below this share of its peak, no unit is taken to be the limit.
_SATURATED = 0.6
_STALLS_SHOWN = 4


class Lifetimes(NamedTuple):
    """Of the waves, in cycles."""

    shortest: int
    mean: float
    longest: int


class InstructionProfile(NamedTuple):
    """Sums over all waves."""

    pc: int
    text: str
    source: str | None
    issues: int
    active_lanes: int  # of vector instructions
    lds_conflicts: int  # cycles
    cache_lines: int
    cycles: Mapping[str, int]  # by reason


@dataclass(frozen=True, kw_only=True)
class Profile(RunResult):
    cycles: int  # from the first wave's start to the last wave's end
    seconds: float  # as a pair of events around the launch would report
    queued_seconds: float  # for each of many launches that are queued back to back
    clock_mhz: float
    is_calibrated: bool
    occupancy: Occupancy = field(repr=False)
    utilisation: Mapping[str, float] = field(repr=False)  # each unit's share of its peak
    counters: Mapping[str, float] = field(repr=False)
    wave_cycles: int  # the sum of the waves' lifetimes
    wave_lifetimes: Lifetimes = field(repr=False)
    stalls: Mapping[str, int] = field(repr=False)  # those cycles by reason, issuing included
    by_instruction: Sequence[InstructionProfile] = field(repr=False)

    @property
    def bottleneck(self) -> str:
        """A key of `utilisation`, or "launch" or "latency"."""
        if self.cycles / (self.clock_mhz * 1e6) < self.queued_seconds / 2:
            return "launch"
        busiest = max(self.utilisation, key=self.utilisation.__getitem__)
        return busiest if self.utilisation[busiest] >= _SATURATED else "latency"

    @property
    def notes(self) -> list[str]:
        return [] if self.is_calibrated else [UNCALIBRATED.format(self.gpu)]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "cycles": self.cycles,
            "seconds": self.seconds,
            "queued_seconds": self.queued_seconds,
            "clock_mhz": self.clock_mhz,
            "is_calibrated": self.is_calibrated,
            "notes": self.notes,
            "bottleneck": self.bottleneck,
            "occupancy": self.occupancy.to_dict(),
            "utilisation": dict(self.utilisation),
            "counters": dict(self.counters),
            "wave_cycles": self.wave_cycles,
            "wave_lifetimes": self.wave_lifetimes._asdict(),
            "stalls": dict(self.stalls),
            "by_instruction": [each._asdict() for each in self.by_instruction],
        }

    def __str__(self) -> str:
        stalls = sorted(self.stalls.items(), key=lambda item: -item[1])[:_STALLS_SHOWN]
        lines = [
            f"{self.kernel} on {self.gpu}: {self.seconds * 1e6:,.2f} µs with the launch; "
            f"{self.cycles:,} cycles at {self.clock_mhz:g} MHz",
            f"bottleneck: {self.bottleneck}",
            "waves' time: " + ", ".join(f"{name} {cycles / self.wave_cycles:.0%}" for name, cycles in stalls),
        ]
        return "\n".join([*lines, *self.notes, *self.warnings])
