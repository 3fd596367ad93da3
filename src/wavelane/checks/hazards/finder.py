"""Walks backwards from an instruction, looking for those that it follows too closely."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from wavelane.binary.control_flow import ControlFlow
from wavelane.checks.hazards.gaps import UNTIL_CLEARED
from wavelane.checks.hazards.nodes import Node, Nodes
from wavelane.checks.hazards.passes import passes_of
from wavelane.checks.hazards.registers import Step, first_name
from wavelane.checks.hazards.roles import Roles, Search
from wavelane.checks.hazards.rule import Encounter, Rule
from wavelane.isa import Instruction, Target


class Hazard(NamedTuple):
    earlier: Instruction
    message: str  # continues after the kernel's name
    cure: str


class _Breach(NamedTuple):
    rule: Rule
    earlier: Node
    registers: int
    distance: int
    needed: int

    @property
    def missing(self) -> int:
        return self.needed - self.distance


class HazardFinder:
    def __init__(self, target: Target, wave_size: int) -> None:
        self._roles = Roles(target, wave_size)
        self._nodes: Nodes | None = None

    def before(self, instruction: Instruction, flow: ControlFlow) -> list[Hazard]:
        """The hazards that end at `instruction`: for each kind of cure, the one that lacks most first."""
        if self._nodes is None or not self._nodes.describe(flow):
            self._nodes = Nodes(flow, self._roles)
        later, hazards = self._nodes.of(instruction), list[Hazard]()
        for search in later.role.searches:
            worst: dict[Node, _Breach] = {}
            for breach in sorted(_breaches(later, search), key=lambda breach: -breach.missing):
                if _is_primed(breach, self._nodes):
                    worst.setdefault(breach.earlier, breach)
            hazards += map(_worded, worst.values())
        return hazards


def _breaches(later: Node, search: Search) -> Iterator[_Breach]:
    """Only the last use of a register counts: whatever came before is that instruction's concern."""
    between: tuple[Step, ...] = ()
    waiting = deque((node, 0, search.registers, between) for node in later.before)
    nearest: dict[tuple[Node, int], int] = {}
    while waiting:
        node, distance, wanted, between = waiting.popleft()
        if nearest.get((node, wanted), search.reach) <= distance:
            continue
        nearest[node, wanted] = distance
        role = node.role
        if role.matters & wanted:
            settled, encounter = role.step.writes, Encounter(role.step, between, later.role.step)
            for rule, registers in role.opens.items():
                if shared := registers & wanted & search.rules.get(rule, 0):
                    settled |= shared
                    breach = _Breach(rule, node, shared, distance, _needed(rule, node.instruction))
                    if breach.missing > 0 and (rule.when is None or rule.when(encounter)):
                        yield breach
            wanted &= ~settled
        length = role.length(search.gap)
        if wanted and length is not None and len(between) < UNTIL_CLEARED:
            between += (role.step,)
            for earlier in node.before:
                waiting.append((earlier, distance + length, wanted, between))


def _needed(rule: Rule, earlier: Instruction) -> int:
    return rule.needs if isinstance(rule.needs, int) else rule.needs[passes_of(earlier)]


def _is_primed(breach: _Breach, nodes: Nodes) -> bool:
    primer = breach.rule.primer
    return primer is None or nodes.is_primed(breach.earlier, primer, breach.registers)


def _worded(breach: _Breach) -> Hazard:
    return Hazard(breach.earlier.instruction, _message(breach), breach.rule.gap.cure(breach.missing))


def _message(breach: _Breach) -> str:
    rule, unit = breach.rule, breach.rule.gap.unit
    this, that = rule.later.instructions.noun, rule.earlier.instructions.noun
    if rule.later.verb and rule.earlier.verb:
        this = f"{rule.later.verb.present} {first_name(breach.registers)} in {this}"
        that = f"{that} {rule.earlier.verb.past} it"
    else:
        this = f"runs {this}"
    if unit:
        distance = f"{breach.distance} {unit}{'' if breach.distance == 1 else 's'}"
        return f"{this} {distance} after {that}; the chip needs {breach.needed}"
    reason = f", because {rule.primer.description}" if rule.primer else ""
    return f"{this} after {that}; the chip needs a wait between them{reason}"
