"""What the debugger tells its user."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import Error
from wavelane.findings import Finding, Site


class WaveId(NamedTuple):
    group: int  # its number, counted with x fastest
    wave: int


@dataclass(frozen=True, kw_only=True)
class Position(Site):
    """A wave, before its next instruction. `lanes` are those that EXEC enables."""

    state: str  # "ready", "at a barrier" or "ended"


class Watched(NamedTuple):
    is_lds: bool
    address: int
    size: int


@dataclass
class Breakpoint:
    """Or a watchpoint. Without a group or a wave, any stops at it."""

    number: int
    kind: str  # "break", "watch", "rwatch" or "awatch"
    place: str
    group: int | None = None
    wave: int | None = None
    pcs: tuple[int, ...] = ()
    watched: Watched | None = None
    is_temporary: bool = False
    hits: int = 0

    def applies_to(self, wave: WaveId) -> bool:
        return self.group in (None, wave.group) and self.wave in (None, wave.wave)


@dataclass(frozen=True)
class Stop:
    """`reason` is step, breakpoint, watchpoint, finding, fault, hang, interrupt, wave-end, start or end."""

    reason: str
    breakpoint: Breakpoint | None = None
    findings: list[Finding] = field(default_factory=list)
    error: Error | None = None
    # For a watchpoint: the access, and the watched bytes before and after it.
    access: Site | None = None
    old: bytes = b""
    new: bytes = b""


@dataclass(frozen=True, kw_only=True)
class Executed(Site):
    """One line of a trace, with the new contents of the registers that the instruction wrote."""

    results: dict[str, NDArray[np.uint32]]
