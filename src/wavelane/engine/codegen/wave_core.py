"""Emits an instruction's use of its wave's registers and control state."""

from dataclasses import replace
from typing import cast

from wavelane.engine.codegen.records import Record
from wavelane.engine.codegen.routines import Routine, finish
from wavelane.engine.codegen.synchronise import fetch_and_add, load_atomically
from wavelane.engine.shape import Variant
from wavelane.engine.state import (
    CYCLES_PER_INSTRUCTION,
    MOST_NAMED_BARRIERS,
    OP_BYTES,
    VGPRS_START,
    WAVES_START,
    GroupState,
    Op,
    Status,
    WaveState,
)
from wavelane.errors import Unsupported
from wavelane.isa import Kind
from wavelane.isa.operands import EXEC, SCALAR_REGISTERS
from wavelane.semantics.language import (
    U32,
    U64,
    Bool,
    Integer,
    LaneArray,
    Pointer,
    V,
    Value,
    Variable,
    counting,
    select,
    when,
)
from wavelane.semantics.wave import Allocation, NamedBarrier, Place, Stop


@Routine
def unbound(wave_at: Pointer, op_at: Pointer, budget: U64, context_at: Pointer) -> U64:
    """The handler of an instruction that has none yet. All handlers have its type.

    A handler runs its instruction and then, while the budget of instructions lasts, tail-calls the next
    one's. The last sets the wave's pc and status, and returns what is left of the budget.
    """
    wave = Record(WaveState, wave_at)
    wave.pc, wave.status = Record(Op, op_at).address, Status.UNBOUND
    return budget


class WaveCore:
    def __init__(
        self, variant: Variant, state: Record, context: Record, op: Record, budget: U64, size: int | None
    ) -> None:
        """Without a `size`, the next instruction is the Op's target."""
        self.target, self.size, self.is_observed = variant.target, variant.wave_size, variant.is_observed
        self.state, self.context = state, context
        self._op, self._budget, self._instruction_bytes = op, budget, size
        self._gives_way = Variable(Bool(False))

    def read_sgpr(self, number: U32 | int, kind: type[V]) -> V:
        return self.state.sgprs.place_of(number).load(kind)  # type: ignore[no-any-return]

    def write_sgpr(self, number: U32 | int, value: Value) -> None:
        self.state.sgprs.place_of(number).store(value)

    def read_mask(self, number: U32 | int) -> U64:
        return self.read_sgpr(number, U64) if self.size == 64 else self.read_sgpr(number, U32).to(U64)

    def write_mask(self, number: U32 | int, mask: U64) -> None:
        self.write_sgpr(number, mask if self.size == 64 else mask.to(U32))

    @property
    def exec(self) -> U64:
        return self.read_mask(EXEC)

    @property
    def scc(self) -> Bool:
        return self.state.scc != 0  # type: ignore[no-any-return]

    @scc.setter
    def scc(self, value: Bool) -> None:
        self.state.scc = value.to(U32)

    def vgpr(self, number: U32) -> LaneArray:
        return LaneArray(self.state.at + VGPRS_START + number.to(U64) * (4 * self.size))

    def indexed(self, place: Place, index: U32) -> Place:
        if place.kind not in (Kind.VGPR, Kind.SGPR):
            raise Unsupported("indexing an operand that is no register")
        count = self.state.vgpr_count if place.kind is Kind.VGPR else U32(SCALAR_REGISTERS)
        number = place.number + index
        with when((number >= count) | (number + place.dwords > count), likely=False):
            self.stop(Stop.REGISTER_INDEX, number)
        return replace(place, number=number)

    @property
    def address(self) -> U64:
        return self._op.address  # type: ignore[no-any-return]

    @property
    def next_address(self) -> U64:
        if self._instruction_bytes is None:
            return self._following().address  # type: ignore[no-any-return]
        return self.address + self._instruction_bytes

    @property
    def clock(self) -> U64:
        self.context.wrote = 1  # a wave that waits for the clock is not stuck
        executed: U64 = self.context.executed - self._budget
        return executed * CYCLES_PER_INSTRUCTION + cast(U64, self.context.clock_offset)

    @property
    def index_in_group(self) -> U32:
        return self.state.index  # type: ignore[no-any-return]

    @property
    def group_number(self) -> U64:
        return self._group.number  # type: ignore[no-any-return]

    @property
    def _group(self) -> Record:
        return Record(GroupState, self.state.at + self.state.group)

    @property
    def allocation(self) -> Allocation:
        return cast(Allocation, self.state)

    @property
    def mode_register(self) -> U32:
        return self.state.mode  # type: ignore[no-any-return]

    def set_mode(self, bits: U32, then: U64 | None = None) -> None:
        self.state.mode = bits
        self.jump(self.next_address if then is None else then)

    def retry(self) -> None:
        self._leave(Status.GAVE_WAY, self.address)

    def branch(self) -> None:
        target = Record(Op, self._op.target)
        self._leave_if_spent(target)
        hand_over(self.state, self.context, target, self._budget - 1)

    def jump(self, address: U64) -> None:
        self._leave(Status.REDIRECTED, address)

    def end(self) -> None:
        self._leave(Status.DONE, self.address)

    def stop(self, reason: Stop, detail: Integer | int = 0) -> None:
        self.context.stop_reason = reason
        self.context.stop_detail = detail if isinstance(detail, int) else detail.to(U64)
        self.abandon(Status.STOPPED)

    def signal_barrier(self) -> Bool:
        group, arrivals = self._group, self.state.arrivals + 1
        is_first: Bool = arrivals > group.most_arrivals
        self.state.arrivals, group.most_arrivals = arrivals, arrivals.max(group.most_arrivals)
        return is_first

    def barrier_counts(self) -> tuple[U32, U32]:
        members, signals = Variable(U32(0)), Variable(U32(0))
        wave_bytes = self.state.vgpr_count * (4 * self.size) + VGPRS_START
        with counting(self.state.group_waves) as index:
            wave = Record(WaveState, self._group.at + WAVES_START + index * wave_bytes)
            with when(wave.status != Status.DONE):
                members.value += 1
                signals.value += (wave.arrivals > 0).to(U32)
        # A barrier that has just completed keeps its signals until the end of the group's round.
        return members.value, select(signals.value < members.value, signals.value, 0)

    def named_barrier(self, number: U32) -> NamedBarrier:
        return cast(NamedBarrier, self._group.named_barriers[(number - 1).min(MOST_NAMED_BARRIERS - 1)])

    @property
    def joined_barrier(self) -> U32:
        return self.state.joined_barrier  # type: ignore[no-any-return]

    @joined_barrier.setter
    def joined_barrier(self, number: U32) -> None:
        self.state.joined_barrier = number

    def wait_at_barrier(self) -> None:
        self.state.awaited += 1
        self._leave(Status.AT_BARRIER, self.next_address)

    def wait_for_grid(self, members: U32) -> None:
        with when(self.state.grid_arrivals == 0):
            ticket = fetch_and_add(self.context.grid_arrivals, U64(1)).to(U32)
            self.state.grid_arrivals, self.context.wrote = (ticket // members + 1) * members, 1
        with when(load_atomically(self.context.grid_arrivals, U64).to(U32) < self.state.grid_arrivals):
            self.retry()
        self.state.grid_arrivals = 0

    def interrupt_host(self) -> None:
        self._leave(Status.CALLED_HOST, self.next_address)

    def give_way(self) -> None:
        self._gives_way.value = Bool(True)

    def complete(self) -> Record:
        """End an instruction that falls through, and give the Op of the next."""
        with when(self._gives_way.value):
            self._leave(Status.GAVE_WAY, self.next_address)
        following = self._following()
        self._leave_if_spent(following)
        return following

    def _following(self) -> Record:
        size = self._instruction_bytes
        return Record(Op, self._op.target if size is None else self._op.at + size // 4 * OP_BYTES)

    def abandon(self, status: Status) -> None:
        """Leave with the instruction not executed."""
        self.state.pc, self.state.status = self.address, status
        finish(self._budget)

    def _leave_if_spent(self, following: Record) -> None:
        with when(self._budget - 1 == 0, likely=False):
            self._leave(Status.READY, following.address)

    def _leave(self, status: Status, address: U64) -> None:
        self.state.pc, self.state.status = address, status
        finish(self._budget - 1)


def hand_over(state: Record, context: Record, op: Record, budget: U64) -> None:
    finish(unbound.call_at(op.handler, state.at, op.at, budget, context.at, tail="musttail"))
