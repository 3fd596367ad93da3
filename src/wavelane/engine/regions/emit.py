"""Emits a region: a trace as one function, which takes the place of its first instruction's handler.

It keeps the registers that it changes to itself. Where a guess turns out wrong it writes back those of its
last checkpoint, and the handlers do the rest again. Each store and each fork is followed by a checkpoint.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, cast

from llvmlite import binding, ir

from wavelane.engine.codegen.handler import emit_instruction
from wavelane.engine.codegen.records import Array, Record
from wavelane.engine.codegen.routines import Routine, finish
from wavelane.engine.codegen.wave_core import hand_over, unbound
from wavelane.engine.regions.registers import Snapshot
from wavelane.engine.regions.trace import Hint, UnfitError
from wavelane.engine.regions.wave import RegionWave
from wavelane.engine.shape import Site, Variant
from wavelane.engine.state import OP_BYTES, Context, Op, RegionHead, Status, WaveState
from wavelane.semantics.language import U32, U64, Label, Pointer, Variable, when
from wavelane.semantics.language.emission import builder
from wavelane.semantics.language.main_line import MainLine, on_main_line
from wavelane.semantics.mode import in_mode
from wavelane.semantics.wave import Wave


class Leg(NamedTuple):
    """An instruction of a trace. Distances are in bytes from the first."""

    site: Site
    hint: Hint
    distance: int
    branch_distance: int | None


class Liveness(Protocol):
    """Of the code at a distance from the trace's start."""

    def ends_wave(self, distance: int) -> bool: ...

    def live_among(self, distance: int, is_full: bool, vgprs: set[int]) -> set[int]: ...


@dataclass
class _Checkpoint:
    executed: int
    distance: int
    registers: Snapshot
    label: Label | None = None


@functools.cache
def host_lanes() -> int:
    return 16 if binding.get_host_cpu_features().get("avx512bw") else 8


def emit_region(
    variant: Variant,
    legs: Sequence[Leg],
    liveness: Liveness,
    *,
    repeats: bool,
    inspect: Callable[[RegionWave], None] = lambda wave: None,
) -> ir.Module:
    """`inspect` sees the wave after the last instruction."""

    @Routine
    def handler(wave_at: Pointer, op_at: Pointer, budget: U64, context_at: Pointer) -> U64:
        records = Record(WaveState, wave_at), Record(Context, context_at), Record(Op, op_at)
        _Emitter(variant, legs, liveness, *records, budget).emit(inspect, repeats=repeats)
        return budget

    module = ir.Module()
    with in_mode(variant.mode):
        # Otherwise LLVM spills vectors across cache lines.
        handler.define_in(module).attributes.alignstack = 4 * host_lanes()
    return module


class _Emitter:
    def __init__(
        self,
        variant: Variant,
        legs: Sequence[Leg],
        liveness: Liveness,
        state: Record,
        context: Record,
        op: Record,
        budget: U64,
    ) -> None:
        self._variant, self._legs, self._liveness = variant, legs, liveness
        self._state, self._context, self._op, self._head = state, context, op, Record(RegionHead, op.target)
        self._budget, self._line = Variable(budget), MainLine(host_lanes(), self._give_up)
        self._wave = RegionWave(variant, state, context, self._line)
        self._exits: list[_Checkpoint] = []
        self._position, self._checkpoint = 0, self._new_checkpoint(0, 0)

    def emit(self, inspect: Callable[[RegionWave], None], *, repeats: bool) -> None:
        count, registers = len(self._legs), self._wave.registers
        self._enter()
        if repeats:
            before, first = builder().block, builder().append_basic_block()
            builder().branch(first)
            builder().position_at_end(first)
            Label().place()
            registers.begin_laps(before, first)
        with on_main_line(self._line):
            for leg in self._legs:
                distance = self._emit_leg(leg)
                self._position += 1
        inspect(self._wave)
        self._count_exit(count)
        end = self._new_checkpoint(count, distance)
        if repeats:
            with when(self._budget.value <= 2 * count, likely=False):
                self._leave_by(end)
            self._budget.value -= count
            last = builder().block
            builder().branch(first)
        else:
            self._leave_by(end)
            builder().unreachable()
        builder().position_at_end(builder().append_basic_block())
        for checkpoint in self._exits:
            self._emit_exit(checkpoint)
        if repeats:
            registers.end_laps(last)

    def _enter(self) -> None:
        """A turn that has no room for the whole trace ends here, so that the next begins with it."""
        with when(self._context.runs_regions == 0, likely=False):
            self._run_plain_handler()
        with when(self._budget.value <= len(self._legs), likely=False):
            self._state.pc, self._state.status = self._op.address, Status.READY
            finish(self._budget.value)

    def _emit_leg(self, leg: Leg) -> int:
        """Gives the distance of the instruction that follows."""
        wave, following = self._wave, leg.distance + leg.site.shape.size
        taken = Label() if leg.hint.is_taken else None

        def branch() -> None:
            if leg.branch_distance is None:
                raise UnfitError
            if taken:
                taken.jump()
            else:
                self._go_astray(leg.hint, leg.branch_distance)

        wave.begin(leg.hint, branch, lambda: cast(U64, self._op.address) + following)
        emit_instruction(cast(Wave, wave), self._variant, leg.site.shape, map(U32, leg.site.fields))
        if taken and leg.branch_distance is not None:
            self._go_astray(leg.hint, following)
            taken.place()
            following = leg.branch_distance
        if wave.has_stored or leg.hint.is_fork:
            self._checkpoint = self._new_checkpoint(self._position + 1, following)
        return following

    def _go_astray(self, hint: Hint, distance: int) -> None:
        if not hint.is_fork:
            self._give_up()
            return
        self._count_exit(self._position)
        self._leave_by(self._new_checkpoint(self._position + 1, distance))

    def _give_up(self) -> None:
        if self._wave.has_stored:
            raise UnfitError
        self._count_exit(self._position)
        self._leave_by(self._checkpoint)

    def _count_exit(self, position: int) -> None:
        exits: Array = self._context.exits
        exits[self._head.first_exit + position] += 1

    def _new_checkpoint(self, executed: int, distance: int) -> _Checkpoint:
        return _Checkpoint(executed, distance, self._wave.registers.snapshot())

    def _leave_by(self, checkpoint: _Checkpoint) -> None:
        if checkpoint.label is None:
            checkpoint.label = Label()
            self._exits.append(checkpoint)
        checkpoint.label.jump()

    def _emit_exit(self, checkpoint: _Checkpoint) -> None:
        """Some budget is always left, so the next instruction runs before anything looks at the wave."""
        assert checkpoint.label
        checkpoint.label.place()
        distance, registers = checkpoint.distance, checkpoint.registers
        if not self._liveness.ends_wave(distance):
            live_among = functools.partial(self._liveness.live_among, distance, registers.is_full)
            self._wave.registers.write_back(registers, live_among)
        if checkpoint.executed == 0:
            self._run_plain_handler()
        else:
            following = Record(Op, self._op.at + distance // 4 * OP_BYTES)
            hand_over(self._state, self._context, following, self._budget.value - checkpoint.executed)

    def _run_plain_handler(self) -> None:
        arguments = self._state.at, self._op.at, self._budget.value, self._context.at
        finish(unbound.call_at(self._head.plain_handler, *arguments, tail="musttail"))
