"""A wave's wait counters. Each is a ring of its operations, from the earliest to end on.

An entry has the time of the end above the number of the operation, so that a wait knows what it waited for.
"""

from wavelane.native import lowest_one, native
from wavelane.timing.blocks.stalls import stall
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.compute import COUNTER_DEPTH, WEAVE
from wavelane.timing.records.operation import MOST_CAUSES, NUMBER_BITS, SLOTS, Reason, Tally


@native
def _place(slot: int, number: int) -> int:
    return (number & COUNTER_DEPTH - 1) * SLOTS * WEAVE + slot


@native
def _end_of(wave: Wave, slot: int, number: int) -> int:
    return wave.returns[_place(slot, number)] >> NUMBER_BITS if number >= 0 else 0


@native
def count_in_order(wave: Wave, slot: int, done: int) -> None:
    """Vector memory operations on one counter report in the order of their issue."""
    number = wave.issued[slot]
    done = max(done, _end_of(wave, slot, number - 1))
    wave.returns[_place(slot, number)] = done << NUMBER_BITS | wave.operation.number
    wave.issued[slot] += 1


@native
def count_out_of_order(wave: Wave, slot: int, done: int) -> None:
    """Scalar loads overtake each other, and the LDS operations that share their counter."""
    number, returns = wave.issued[slot], wave.returns
    oldest = max(0, number - COUNTER_DEPTH + 1)
    while number > oldest and _end_of(wave, slot, number - 1) > done:
        returns[_place(slot, number)] = returns[_place(slot, number - 1)]
        number -= 1
    returns[_place(slot, number)] = done << NUMBER_BITS | wave.operation.number
    wave.issued[slot] += 1


@native
def _note_cause(tally: Tally, number: int, cycles: int) -> None:
    for index in range(MOST_CAUSES):
        cause = tally.causes[index]
        if cause.number == number or cause.number == 0:
            cause.number = number
            cause.cycles += cycles
            return


@native
def _wait(gpu: Gpu, wave: Wave, slot: int, limit: int) -> None:
    """Until no more than `limit` are outstanding."""
    number, since = wave.issued[slot] - 1 - limit, wave.ready_at
    if _end_of(wave, slot, number) <= since:
        return
    stall(gpu, wave, _end_of(wave, slot, number), Reason.COUNTER + slot)
    until, oldest = wave.ready_at, wave.issued[slot] - COUNTER_DEPTH
    while True:
        before = _end_of(wave, slot, number - 1) if number > oldest else 0
        cause = wave.returns[_place(slot, number)] & (1 << NUMBER_BITS) - 1
        _note_cause(wave.operation.tally, cause, until - max(before, since))
        if before <= since:
            return
        until, number = before, number - 1


@native
def wait_for_counters(gpu: Gpu, wave: Wave) -> None:
    """An instruction also waits for room in the counters that it will raise."""
    operation = wave.operation
    slots = operation.waits | operation.counts
    while slots:
        slot = lowest_one(slots)
        slots &= slots - 1
        is_named = operation.waits >> slot & 1
        _wait(
            gpu, wave, slot, operation.wait_limits[slot] if is_named else gpu.design.counter_limits[slot] - 1
        )
