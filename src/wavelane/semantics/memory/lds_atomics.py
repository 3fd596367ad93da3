"""Atomic operations on the local data share."""

import functools
from collections.abc import Callable, Sequence

from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.language import (
    I32,
    U32,
    U64,
    Integer,
    Lanes,
    for_lanes,
    from_dwords,
    join,
    select,
    to_dwords,
)
from wavelane.semantics.memory import lds
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.transfers import Staging, Transfer, aligned, into_registers, one_address
from wavelane.semantics.registry import Definition, define, instruction
from wavelane.semantics.wave import Access, Deliver, Piece, Space, Step, Supply, Wave

# A barrier in the LDS has a pending count this wide, its phase above that, and its initial count at bit 32.
_PENDING_BITS = 29


def _returned(wave: Wave, step: Step, size: int) -> Deliver | None:
    result = step.get("vdst")
    return into_registers(wave, result, Transfer(size)) if result else None


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    change = atomic.applied(wave, Space.LDS, lds.data_of(wave, step))
    wave.update(lds.access_of(wave, step, atomic.size), change, _returned(wave, step, atomic.size))


def _with_second_source(atomic: Atomic, wave: Wave, step: Step) -> None:
    """The operand is in the LDS too, a number of dwords away that the offset or the address's top gives."""
    offset, read = step.offsets["offset"], wave.vgpr(step["vaddr"].number).read
    is_per_lane, operands = offset.bit(15), Staging(wave, atomic.size // 4)

    def first(lanes: Lanes) -> U32:
        return select(is_per_lane, read(lanes).field(0, 17), read(lanes))

    def second(lanes: Lanes) -> U32:
        distance = select(is_per_lane, read(lanes).to(I32) >> 17, offset.field(0, 15))
        return first(lanes) + distance.to(U32) * 4

    def access(address: Callable[[Lanes], U32]) -> Access:
        return Access(Space.LDS, atomic.size, [aligned(Piece(U64(0), wave.exec, address), atomic.size)])

    wave.load(access(second), operands.deliver)
    wave.update(access(first), atomic.applied(wave, Space.LDS, operands.supply), None)


@instruction(
    """ds_wrxchg2_rtn_b32 ds_wrxchg2_rtn_b64 ds_wrxchg2st64_rtn_b32 ds_wrxchg2st64_rtn_b64
    ds_storexchg_2addr_rtn_b32 ds_storexchg_2addr_rtn_b64 ds_storexchg_2addr_stride64_rtn_b32
    ds_storexchg_2addr_stride64_rtn_b64""",
    offsets=lds.TWO_ADDRESSES,
)
def exchange_two(wave: Wave, step: Step) -> None:
    access = lds.access_of(wave, step, 4 * step["vdata"].dwords)

    def exchange(piece: Piece, data: Supply) -> Supply:
        old = Staging(wave, access.size // 4)
        wave.update(
            access._replace(pieces=[piece]),
            lambda lanes, value: from_dwords(type(value), data(lanes)),
            old.deliver,
        )
        return old.supply

    first = exchange(access.pieces[0], dwords_of(wave, step["vdata"]))
    second = exchange(access.pieces[1], dwords_of(wave, step["vdata1"]))
    is_one_place = step.offsets["offset0"] == step.offsets["offset1"]

    def body(lanes: Lanes) -> None:
        others = [select(is_one_place, a, b) for a, b in zip(first(lanes), second(lanes), strict=True)]
        write_dwords(wave, step["vdst"], lanes, [*first(lanes), *others])

    for_lanes(wave.size, wave.exec, body)


@instruction(offsets=lds.ONE_ADDRESS)
def ds_condxchg32_rtn_b64(wave: Wave, step: Step) -> None:
    """Each dword of the data is stored, without its top bit, if that bit is set."""
    access, data = lds.access_of(wave, step, 8), dwords_of(wave, step["vdata"])

    def change(lanes: Lanes, old: Integer) -> U64:
        pairs = zip(data(lanes), to_dwords(old), strict=True)
        return join(*(select(new.bit(31), new.field(0, 31), kept) for new, kept in pairs))

    wave.update(access._replace(pieces=[aligned(access.pieces[0], 8)]), change, _returned(wave, step, 8))


@instruction("ds_append ds_consume", offsets=lds.ONE_ADDRESS)
def count_lanes(wave: Wave, step: Step) -> None:
    """One counter moves by the number of active lanes, which all get its old value."""
    active = wave.exec
    count = active.count_ones().to(U32) * (1 if step.mnemonic == "ds_append" else -1)
    counter = one_address(step.offsets["offset"].to(U64) & ~3, (active != 0).to(U64))

    def deliver(_: Lanes, old: Sequence[U32]) -> None:
        for_lanes(wave.size, active, lambda lanes: write_dwords(wave, step["vdst"], lanes, [old[0]]))

    wave.update(Access(Space.LDS, 4, [counter]), lambda _, old: old.to(U32) + count, deliver)


def after_arrivals(barrier: Integer, count: U32) -> U64:
    """When the pending count passes zero it borrows from the phase, and starts again."""
    state, initial = to_dwords(barrier)
    state -= count
    restarted = state.with_field(0, _PENDING_BITS, initial.field(0, 16))
    return join(select(state.bit(_PENDING_BITS - 1), restarted, state), initial)


@instruction("ds_atomic_barrier_arrive_rtn_b64 ds_atomic_async_barrier_arrive_b64", offsets=lds.ONE_ADDRESS)
def arrive(wave: Wave, step: Step) -> None:
    counts = step.get("vdata")

    def change(lanes: Lanes, old: Integer) -> U64:
        return after_arrivals(old, wave.vgpr(counts.number).read(lanes) if counts else U32(1))

    wave.update(lds.access_of(wave, step, 8), change, _returned(wave, step, 8))


for _each in ATOMICS:
    _name = "write" if _each.name == "swap" else _each.name
    define(
        f"ds_{_each.name}{_each.suffix} ds_{_each.name}_rtn{_each.suffix}",
        Definition(functools.partial(_atomic, _each), offsets=lds.ONE_ADDRESS),
    )
    define(
        f"ds_{_name}_src2{_each.suffix}",
        Definition(functools.partial(_with_second_source, _each), offsets=lds.ONE_ADDRESS),
    )
