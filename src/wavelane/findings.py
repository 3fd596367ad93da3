"""Plain records of what the checker found."""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from wavelane.results import RunResult

KINDS = {
    "out-of-bounds": "An access outside a buffer, LDS or scratch, after a free, or a write to constants.",
    "uninitialized": "A value that was never set decides a branch or an address, or reaches global memory.",
    "missing-wait": "A register or LDS location is used before the wait that guarantees it.",
    "hazard": "Two instructions lack the wait states that the hardware leaves to software.",
    "lds-race": "Two waves access an LDS location, one of them writing, with nothing to order them.",
    "global-race": "Two waves access global memory, one of them writing, with nothing to order them.",
    "barrier-divergence": "The waves of a group do not meet at the same barrier.",
    "stale-read": "Data passes between CUs or dies without the cache control that the chip needs.",
}


@dataclass(frozen=True, kw_only=True)
class Site:
    """An instruction, and as far as is known the wave that executed it."""

    pc: int
    instruction: str
    file: str | None = None
    line: int | None = None
    group: tuple[int, ...] | None = None
    wave: int | None = None
    lanes: tuple[int, ...] = ()  # none for a scalar instruction

    @property
    def code(self) -> str:
        return f"{self.pc:#x}: {self.instruction}" + (f" ({self.file}:{self.line})" if self.file else "")

    @property
    def actor(self) -> str:
        parts = [f"group {self.group}"] * (self.group is not None)
        parts += [f"wave {self.wave}"] * (self.wave is not None)
        parts += [f"lane{'s' * (len(self.lanes) > 1)} {_ranges(self.lanes)}"] * bool(self.lanes)
        return ", ".join(parts)


@dataclass(frozen=True, kw_only=True)
class Related(Site):
    """The other access of a race, the load that is not yet complete, or where a value came from."""

    role: str


@dataclass(frozen=True, kw_only=True)
class Finding(Site):
    """The place is that of the first occurrence."""

    kind: str
    kernel: str
    message: str
    cure: str
    buffer: str | None = None
    offset: int | None = None  # in bytes, from the start of the buffer
    related: Related | None = None
    count: int = 1  # of wave-instructions

    def __str__(self) -> str:
        repeats = f" ({self.count:,} times)" * (self.count > 1)
        lines = [f"{self.kind}: {self.kernel} {self.message}{repeats}", f"  at {self.code}"]
        lines += [f"  in {self.actor}"] * bool(self.actor)
        if self.related:
            lines.append(f"  {self.related.role} {self.related.code}")
            lines += [f"  in {self.related.actor}"] * bool(self.related.actor)
        return "\n".join([*lines, f"  cure: {self.cure}"])

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class CheckResult(RunResult):
    findings: list[Finding] = field(default_factory=list)
    suppressed: int = 0  # findings
    is_complete: bool = True  # false if a finding ended the launch early

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "findings": [finding.to_dict() for finding in self.findings],
            "suppressed": self.suppressed,
            "is_complete": self.is_complete,
        }


def _ranges(numbers: Sequence[int]) -> str:
    runs = [
        [number for _, number in run]
        for _, run in itertools.groupby(enumerate(numbers), lambda item: item[1] - item[0])
    ]
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
