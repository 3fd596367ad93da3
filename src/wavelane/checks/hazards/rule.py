"""What a row of the tables is made of."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from wavelane.checks.hazards.registers import EVERYTHING, NO_REGISTER, Step
from wavelane.isa import Instruction, Unit

Selection = Callable[[Step], int]  # some of an instruction's registers


class Verb(NamedTuple):
    present: str
    past: str


READ = Verb("reads", "read")
WRITE = Verb("writes", "wrote")


@dataclass(frozen=True, eq=False)
class Class:
    """Instructions of these units, whose mnemonics start with the pattern, and that pass the test."""

    noun: str
    pattern: str = ""
    units: Sequence[Unit] = tuple(Unit)
    test: Callable[[Step], bool] | None = None

    def admits(self, instruction: Instruction) -> bool:
        """The part of the answer that the mnemonic decides."""
        return instruction.unit in self.units and re.match(self.pattern, instruction.mnemonic) is not None

    def holds(self, step: Step) -> bool:
        return self.admits(step.instruction) and (self.test is None or self.test(step))

    def reads(self, among: int = EVERYTHING, which: Selection = lambda step: step.reads) -> "Side":
        return Side(self, READ, which, among)

    def writes(self, among: int = EVERYTHING, which: Selection = lambda step: step.writes) -> "Side":
        return Side(self, WRITE, which, among)

    def runs(self) -> "Side":
        return Side(self, None, lambda step: NO_REGISTER, EVERYTHING)


class Side(NamedTuple):
    """One of the two instructions of a rule, and the registers that it must share with the other."""

    instructions: Class
    verb: Verb | None
    which: Selection
    among: int

    def registers(self, step: Step) -> int:
        """Of a step that the class admits."""
        test = self.instructions.test
        return self.which(step) & self.among if test is None or test(step) else 0


class Encounter(NamedTuple):
    earlier: Step
    between: Sequence[Step]  # the latest first
    later: Step


@dataclass(frozen=True, eq=False)
class Gap:
    """How the distance between two instructions is measured, and what ends a hazard at any distance."""

    cure: Callable[[int], str]  # from the distance that is missing
    length: Callable[[Step], int] = lambda step: 1
    unit: str | None = None  # None where distance is no remedy
    cleared_by: Callable[[Step], bool] = lambda step: False


@dataclass(frozen=True, eq=False)
class Primer:
    """A third instruction, any time before the other two, without which there is no hazard."""

    side: Side
    cleared_by: Callable[[Step], bool]
    description: str


@dataclass(frozen=True, eq=False)
class Rule:
    earlier: Side
    later: Side
    needs: int | Mapping[int, int]  # the distance, or that for each number of passes of the earlier one
    gap: Gap
    targets: frozenset[str]
    when: Callable[[Encounter], bool] | None = None
    primer: Primer | None = None
    only_wave64: bool = False

    @cached_property
    def reach(self) -> int:
        return self.needs if isinstance(self.needs, int) else max(self.needs.values())
