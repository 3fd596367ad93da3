"""Plain records of what a launch produced."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

RESULT_FORMAT = 1


@dataclass(frozen=True)
class RunResult:
    kernel: str
    gpu: str
    instructions: int  # wave-instructions executed
    printed: str = ""
    warnings: list[str] = field(default_factory=list)
    # The mnemonics that were executed and may differ from the chip in the last bits, each with the reason.
    inexact: Mapping[str, str] = field(default_factory=dict)
    mnemonics: frozenset[str] = field(default=frozenset(), repr=False)  # all that were executed
    caveat: str = ""  # that the chip is a what-if

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": RESULT_FORMAT,
            "kernel": self.kernel,
            "gpu": self.gpu,
            "instructions": self.instructions,
            "printed": self.printed,
            "warnings": list(self.warnings),
            "inexact": dict(self.inexact),
        } | ({"caveat": self.caveat} if self.caveat else {})


class Progress(NamedTuple):
    finished_groups: int
    total_groups: int
    instructions: int


class Launched(NamedTuple):
    """One of a program's launches. Only a profile has the last three."""

    kernel: str
    seconds: float | None
    bottleneck: str | None
    is_sampled: bool
