"""The part that each instruction can play in a target's rules."""

from typing import NamedTuple

from wavelane.checks.hazards.registers import Step
from wavelane.checks.hazards.rule import Gap, Primer, Rule
from wavelane.checks.hazards.tables import RULES
from wavelane.isa import Instruction, Target


class Search(NamedTuple):
    """The rules of one gap that have an instruction as their later one, with its registers for each."""

    gap: Gap
    rules: dict[Rule, int]
    registers: int
    reach: int


class Priming(NamedTuple):
    registers: int
    clears: bool


class Role:
    def __init__(self, step: Step, opens: dict[Rule, int], searches: list[Search]) -> None:
        self.step = step
        self.opens = opens  # the rules that have it as their earlier instruction, with its registers
        self.searches = searches
        self.matters = step.writes  # the registers whose search it can affect
        for registers in opens.values():
            self.matters |= registers
        self._lengths: dict[Gap, int | None] = {}
        self._primings: dict[Primer, Priming] = {}

    def length(self, gap: Gap) -> int | None:
        """None if it clears the gap's hazards."""
        if gap not in self._lengths:
            self._lengths[gap] = None if gap.cleared_by(self.step) else gap.length(self.step)
        return self._lengths[gap]

    def primes(self, primer: Primer) -> Priming:
        if primer not in self._primings:
            side, step = primer.side, self.step
            registers = side.registers(step) if side.instructions.admits(step.instruction) else 0
            self._primings[primer] = Priming(registers, primer.cleared_by(step))
        return self._primings[primer]


class _Candidates(NamedTuple):
    as_earlier: list[Rule]
    as_later: dict[Gap, list[Rule]]


class Roles:
    """Programs repeat their mnemonics and many of their instructions, so each is worked out once."""

    def __init__(self, target: Target, wave_size: int) -> None:
        self._rules = [
            rule
            for rule in RULES
            if target.name in rule.targets and (wave_size == 64 or not rule.only_wave64)
        ]
        self._by_mnemonic: dict[str, _Candidates] = {}
        self._by_encoding: dict[tuple[bytes, int], Role] = {}

    def of(self, instruction: Instruction, banks: int) -> Role:
        key = instruction.encoded, banks
        if key not in self._by_encoding:
            step, candidates = Step(instruction, banks), self._candidates(instruction)
            opens = {rule: found for rule in candidates.as_earlier if (found := rule.earlier.registers(step))}
            searches = (_search(step, gap, rules) for gap, rules in candidates.as_later.items())
            self._by_encoding[key] = Role(step, opens, [search for search in searches if search.rules])
        return self._by_encoding[key]

    def _candidates(self, instruction: Instruction) -> _Candidates:
        if instruction.mnemonic not in self._by_mnemonic:
            candidates = self._by_mnemonic[instruction.mnemonic] = _Candidates([], {})
            for rule in self._rules:
                if rule.earlier.instructions.admits(instruction):
                    candidates.as_earlier.append(rule)
                if rule.later.instructions.admits(instruction):
                    candidates.as_later.setdefault(rule.gap, []).append(rule)
        return self._by_mnemonic[instruction.mnemonic]


def _search(step: Step, gap: Gap, candidates: list[Rule]) -> Search:
    rules, registers, reach = {}, 0, 0
    for rule in candidates:
        if found := rule.later.registers(step):
            rules[rule] = found
            registers |= found
            reach = max(reach, rule.reach)
    return Search(gap, rules, registers, reach)
