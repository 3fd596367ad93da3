"""Holds a wave back, and gives the lost cycles to its instruction and a reason."""

from wavelane.native import native
from wavelane.timing.blocks.recorder import record
from wavelane.timing.records import Gpu, Simd, Wave
from wavelane.timing.records.compute import Queue, SharedUnit


@native
def next_turn(gpu: Gpu, simd: Simd, time: int) -> int:
    """The first cycle from `time` on in which the scheduler serves a SIMD."""
    return time + (simd.turn - time & gpu.design.issue_interval - 1)


@native
def stall(gpu: Gpu, wave: Wave, until: int, reason: int) -> None:
    if until > wave.ready_at:
        until = next_turn(gpu, wave.simd, until)
        wave.operation.tally.cycles[reason] += until - wave.ready_at
        if wave.simd.is_traced:
            record(gpu, wave, reason, wave.ready_at, until)
        wave.ready_at = until


@native
def wake(wave: Wave) -> None:
    """Tell a SIMD that one of its waves has become ready outside its own turn."""
    simd, place = wave.simd, wave.simd.wave_count - 1
    while simd.waves[place] != wave:
        place -= 1
    simd.due[place], simd.wake_at = wave.ready_at, min(simd.wake_at, wave.ready_at)


@native
def pass_queue(queue: Queue, unit: SharedUnit, start: int, end: int) -> None:
    """An instruction leaves the queue at `start`, and holds the unit until `end`."""
    unit.free_at, queue.starts[queue.oldest] = end, start
    unit.busy += end - start
    queue.oldest = queue.oldest + 1 if queue.oldest + 1 < queue.depth else 0
    queue.entrance.free_at = queue.starts[queue.oldest]
