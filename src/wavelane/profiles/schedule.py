"""What a timeline has measured. Times are seconds since its start."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

SCHEDULE_FORMAT = 1


@dataclass(frozen=True)
class Span:
    """An operation."""

    queue: str
    kind: str  # "launch", "copy", "fill", "prefetch", "event" or "wait"
    name: str
    start: float
    end: float
    size: int = 0  # bytes
    has_failed: bool = False


@dataclass(frozen=True)
class PageFault:
    start: float
    end: float
    address: int
    evicts: bool


@dataclass(frozen=True)
class PowerStep:
    start: float
    end: float
    clock_mhz: float  # zero in the long idle
    watts: float


@dataclass(frozen=True)
class Schedule:
    gpu: str
    title: str
    seconds: float
    boost_mhz: float
    limit_watts: float
    is_power_estimated: bool
    spans: tuple[Span, ...] = field(repr=False)
    faults: tuple[PageFault, ...] = field(repr=False)
    power: tuple[PowerStep, ...] = field(repr=False)

    @property
    def joules(self) -> float:
        return sum(step.watts * (step.end - step.start) for step in self.power)

    @property
    def queues(self) -> list[str]:
        """In the order of their first operations."""
        return list(dict.fromkeys(span.queue for span in self.spans))

    def to_dict(self) -> dict[str, Any]:
        return {"format": SCHEDULE_FORMAT, **dataclasses.asdict(self), "joules": self.joules}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Schedule":
        plain = {each.name: stored[each.name] for each in dataclasses.fields(cls)}
        for name, kind in (("spans", Span), ("faults", PageFault), ("power", PowerStep)):
            plain[name] = tuple(kind(**each) for each in plain[name])
        return cls(**plain)
