"""A wave's wait counters. Each is a ring of the times at which its operations end, from the earliest on."""

from wavelane.timing.blocks.stalls import stall
from wavelane.timing.native import lowest_one, native
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.compute import COUNTER_DEPTH, WEAVE
from wavelane.timing.records.operation import SLOTS, Reason


@native
def _place(slot: int, number: int) -> int:
    return (number & COUNTER_DEPTH - 1) * SLOTS * WEAVE + slot


@native
def _falls_to(wave: Wave, slot: int, limit: int) -> int:
    """When no more than `limit` are outstanding."""
    number = wave.issued[slot] - 1 - limit
    return wave.returns[_place(slot, number)] if number >= 0 else 0


@native
def count_in_order(wave: Wave, slot: int, done: int) -> None:
    """Vector memory operations on one counter report in the order of their issue."""
    wave.returns[_place(slot, wave.issued[slot])] = max(done, _falls_to(wave, slot, 0))
    wave.issued[slot] += 1


@native
def count_out_of_order(wave: Wave, slot: int, done: int) -> None:
    """Scalar loads overtake each other, and the LDS operations that share their counter."""
    number, returns = wave.issued[slot], wave.returns
    oldest = max(0, number - COUNTER_DEPTH + 1)
    while number > oldest and returns[_place(slot, number - 1)] > done:
        returns[_place(slot, number)] = returns[_place(slot, number - 1)]
        number -= 1
    returns[_place(slot, number)] = done
    wave.issued[slot] += 1


@native
def wait_for_counters(gpu: Gpu, wave: Wave) -> None:
    """An instruction also waits for room in the counters that it will raise."""
    operation = wave.operation
    slots = operation.waits | operation.counts
    while slots:
        slot = lowest_one(slots)
        slots &= slots - 1
        is_named = operation.waits >> slot & 1
        limit = operation.wait_limits[slot] if is_named else gpu.design.counter_limits[slot] - 1
        stall(gpu, wave, _falls_to(wave, slot, limit), Reason.COUNTER + slot)
