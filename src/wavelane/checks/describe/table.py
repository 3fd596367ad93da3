"""The `Step` of each instruction that a kernel's waves have come near."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wavelane.binary.control_flow import ControlFlow
from wavelane.checks import records
from wavelane.checks.describe import coherence, terascale
from wavelane.checks.describe.uses import Uses, merged, spreads_doubt, uses_of
from wavelane.checks.hazards import Hazard, HazardFinder
from wavelane.checks.records import Manner, Queue, Reach, Role, Step
from wavelane.checks.records.steps import INDEXED_DESTINATION
from wavelane.engine.program import Program
from wavelane.isa import Counter, Feature, Instruction, Unit
from wavelane.isa.instruction import ACCESS_UNITS
from wavelane.isa.operands import EXEC, MODE
from wavelane.native import Arena, Array, Refs

QUEUES_OF = {
    Counter.VM: [Queue.LOADS],
    Counter.LOAD: [Queue.LOADS],
    Counter.VS: [Queue.STORES],
    Counter.STORE: [Queue.STORES],
    Counter.LGKM: [Queue.LDS, Queue.SCALAR],
    Counter.DS: [Queue.LDS],
    Counter.KM: [Queue.SCALAR],
    Counter.ASYNC: [Queue.ASYNC],
    Counter.TENSOR: [Queue.TENSOR],
    Counter.SAMPLE: [Queue.SAMPLES],
    Counter.BVH: [Queue.RAYS],
    Counter.EXP: [Queue.STORE_DATA],
}
_GROUP_BARRIER = (-1, 0xFFFF)
_LONGEST_STRETCH = 128
_LONGEST_RUN = 48
_RUNNING_ROLES = (Role.ARITHMETIC, Role.BRANCH)
_MOVES_BY_M0 = re.compile(r"[sv]_(?:mov|swap)rel(s?d?)(_2)?")
_MOVE = re.compile(r"[sv]_(dual_|pk_)?(mov|cndmask|cselect|accvgpr|swap|read|writelane|perm)")
_FIRST_SOURCE = 1


class _Described(NamedTuple):
    instruction: Instruction
    step: Step
    uses: Uses


class StepTable:
    def __init__(self, program: Program, entry: int) -> None:
        self._program, self._target, self._arena = program, program.target, Arena()
        self.by_dword: Refs[Step] = Refs(self._arena.array(int, program.code.size // 4).address, Step)
        self.flow = ControlFlow(program.decode)
        self._hazard_finder = HazardFinder(program.target, program.wave_size)
        self.hazards: dict[int, Hazard] = {}
        found = self.flow.explore(entry)
        self._has_clauses = self._target.has(Feature.CLAUSES)
        if self._has_clauses:
            terascale.require_checkable(self.flow)
        self.misses_stale_reads = self._has_clauses and terascale.may_read_stale_lines(self.flow)
        self.has_observers = any(coherence.may_observe(each, self.flow, self._target) for each in found)

    def describe_from(self, address: int) -> None:
        self.flow.explore(address)
        stretch = itertools.islice(self.flow.onwards(address), _LONGEST_STRETCH)
        new = itertools.takewhile(lambda each: not self.by_dword[self._dword(each)], stretch)
        described = [self._describe(instruction) for instruction in new]
        for run in self._runs(described):
            self._offer(run)
        for each in described:
            self.by_dword[self._dword(each.instruction)] = each.step

    def _offer(self, run: Sequence[_Described]) -> None:
        """Its later half is a run too, and so on, lest one undefined register make all of it go by steps."""
        head = run[0].step
        if len(run) == 1:
            head.run = head
            return
        head.run = self._with_uses(merged(each.uses for each in run), count=len(run))
        self._offer(run[len(run) // 2 :])

    def _dword(self, instruction: Instruction) -> int:
        return int(instruction.address - self._program.code.start) // 4

    def _with_uses(self, uses: Uses, **fields: object) -> Step:
        words = self._arena.numbers([word for use in uses.reads + uses.writes for word in use])
        return self._arena.new(
            Step,
            uses=Array(words.address, records.Use),
            read_count=len(uses.reads),
            use_count=len(uses.reads) + len(uses.writes),
            **fields,
        )

    def _describe_for_terascale(self, instruction: Instruction) -> _Described:
        uses, role = terascale.uses_of(instruction), terascale.role_of(instruction)
        step = self._with_uses(uses, pc=instruction.address, count=1, role=role)
        step.wait_limits = self._arena.numbers([0] * len(Queue))
        step.only_moves = role is Role.MEMORY or all(part.mnemonic == "MOV" for part in instruction.parts)
        if role is Role.MEMORY:
            self._add_manners(step, instruction, ())
        return _Described(instruction, step, uses)

    def _describe(self, instruction: Instruction) -> _Described:
        if self._has_clauses:
            return self._describe_for_terascale(instruction)
        uses = uses_of(instruction, self._program.registers, self.flow.banks[instruction.address])
        control = coherence.cache_control(instruction, self._target)
        role, queues = Role.CACHE_CONTROL if control else _role_of(instruction), _queues_of(instruction)
        step = self._with_uses(
            uses, pc=instruction.address, count=1, role=role, spreads=spreads_doubt(instruction)
        )
        step.only_moves = role is Role.MEMORY or bool(_MOVE.match(instruction.mnemonic))
        step.queues = sum(1 << queue for queue in queues)
        if hazard := next(iter(self._hazard_finder.before(instruction, self.flow)), None):
            self.hazards[instruction.address], step.is_hazard = hazard, True
        if control:
            step.set(**control._asdict())
        elif role is Role.WAIT:
            limits = {
                queue: limit for each, limit in instruction.waits.items() for queue in QUEUES_OF.get(each, ())
            }
            step.wait_limits = self._arena.numbers([limits.get(queue, -1) for queue in Queue])
        elif role is Role.MEMORY:
            self._add_manners(step, instruction, queues)
        elif role in (Role.BARRIER, Role.SIGNAL):
            step.is_optional = self._is_optional(instruction)
        elif moves := _MOVES_BY_M0.match(instruction.mnemonic):
            moved = moves[1] or "sd"
            step.indexed = _FIRST_SOURCE * ("s" in moved) | INDEXED_DESTINATION * ("d" in moved)
            step.has_two_indices = bool(moves[2]) or not moves[1]
        return _Described(instruction, step, uses)

    def _add_manners(self, step: Step, instruction: Instruction, queues: Sequence[Queue]) -> None:
        step.is_flat = instruction.mnemonic.startswith("flat_")
        traits, is_atomic = (
            coherence.traits_of(instruction, self.flow, self._target),
            coherence.is_atomic(instruction),
        )
        is_transfer = instruction.unit is Unit.VMEM and not step.is_flat
        for index, (is_lds, writes) in enumerate(itertools.product((False, True), repeat=2)):
            step.manners[index] = self._arena.new(
                Manner,
                step=step,
                reads=is_atomic or not writes,
                writes=writes,
                accumulates=is_atomic
                and not traits["observes"]
                and (is_lds or traits["reach"] == Reach.DEVICE),
                queue=Queue.LDS if is_lds and not is_transfer else min(queues, default=Queue.LOADS),
                is_transfer=is_lds and is_transfer,
                **({} if is_lds and is_transfer else traits),
            )

    def _is_optional(self, barrier: Instruction) -> bool:
        branch = self.flow.previous(barrier)
        if branch is None or not branch.mnemonic.startswith("s_cbranch"):
            return False
        skipped = itertools.takewhile(
            lambda each: each.address != branch.branch_target, (barrier, *self.flow.after(barrier, 2))
        )
        return all(each.mnemonic.startswith("s_barrier") for each in skipped)

    def _runs(self, described: Iterable[_Described]) -> Iterator[list[_Described]]:
        """A run can begin with a wait, and ends with whatever changes the pc, EXEC or MODE."""
        run: list[_Described] = []
        for each in described:
            step, instruction = each.step, each.instruction
            is_plain = not (step.is_hazard or step.indexed or step.queues)
            goes_on = is_plain and step.role in _RUNNING_ROLES
            if run and (not goes_on or self.flow.is_jumped_to(instruction) or len(run) == _LONGEST_RUN):
                yield run
                run = []
            if goes_on or (is_plain and step.role == Role.WAIT):
                run.append(each)
            sets_exec = any(use.entry in (EXEC, EXEC + 1) for use in each.uses.writes)
            if run and (step.role == Role.BRANCH or sets_exec or MODE in instruction.writes):
                yield run
                run = []
        if run:
            yield run


def _role_of(instruction: Instruction) -> Role:
    mnemonic = instruction.mnemonic
    if instruction.waits:
        return Role.WAIT
    if mnemonic.startswith(("s_barrier_signal", "s_barrier_wait")):
        is_named = instruction.operands[-1].value not in _GROUP_BARRIER
        if mnemonic == "s_barrier_wait":
            return Role.AWAIT_NAMED if is_named else Role.AWAIT_BARRIER
        return Role.NAMED_SIGNAL if is_named else Role.SIGNAL
    if mnemonic == "ds_gws_barrier":
        return Role.GRID_BARRIER
    if mnemonic == "s_barrier":
        return Role.BARRIER
    if mnemonic.startswith("s_endpgm"):
        return Role.END
    if instruction.unit in ACCESS_UNITS:
        return Role.MEMORY
    return Role.BRANCH if instruction.unit is Unit.BRANCH else Role.ARITHMETIC


def _queues_of(instruction: Instruction) -> list[Queue]:
    queues = [queue for counter in instruction.counters for queue in QUEUES_OF.get(counter, ())]
    if Counter.LGKM in instruction.counters:
        is_scalar = instruction.unit in (Unit.SMEM, Unit.INTERNAL)
        queues.remove(Queue.LDS if is_scalar else Queue.SCALAR)
    return queues
