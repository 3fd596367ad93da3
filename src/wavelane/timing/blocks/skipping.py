"""Has the engine take parked waves through laps of their loops in no time, and notes what that saved."""

from wavelane.engine.state import Status
from wavelane.native import call, lowest_one, native
from wavelane.timing.blocks.barriers import release_barrier
from wavelane.timing.blocks.execution import operation_at, stop
from wavelane.timing.blocks.fetch import NO_LINE
from wavelane.timing.blocks.milestones import die_of, open_window
from wavelane.timing.blocks.sequencer import prepare
from wavelane.timing.blocks.stalls import stall, wake
from wavelane.timing.records import Gpu, Group, Outcome, Wave
from wavelane.timing.records.launch import Sample
from wavelane.timing.records.operation import Operation, Reason


@native
def _unpark(gpu: Gpu, wave: Wave, operation: Operation) -> None:
    laps = wave.way
    wave.ready_at, laps.parked_at = laps.parked_at, 0
    stall(gpu, wave, gpu.memory.now + gpu.stride, Reason.ARBITRATION)
    if operation != wave.operation:
        wave.operation, wave.fetched_line = operation, NO_LINE
        prepare(gpu, wave, wave.ready_at)
    open_window(wave)
    wake(wave)


@native
def _skip(gpu: Gpu, wave: Wave) -> None:
    """Until the wave has to wait at a barrier, or is timed again, or needs Python."""
    launch, state, laps = wave.launch, wave.state, wave.way
    context, die = launch.sample.context, die_of(wave)
    while state.awaited <= 0 and gpu.outcome == Outcome.RUNNING:
        operation, before = operation_at(gpu, wave), context.executed
        if not operation:
            return
        loop, left = operation.loop, launch.instruction_limit - launch.context.executed - before
        if not loop or loop != laps.loop or laps.to_skip == 0 or laps.allowance <= 0:
            _unpark(gpu, wave, operation)
            return
        if left <= 0:
            stop(gpu, wave, Outcome.AT_LIMIT)
            return
        call(launch.resume, state, context, min(operation.stretch, left))
        count = context.executed - before
        wave.length += count
        gpu.work += count
        loop.skipped += count
        die.skipped += count
        die.added += count * laps.pace
        laps.allowance -= count
        if state.status >= Status.UNBOUND:
            stop(gpu, wave, Outcome.WAVE_NEEDS_HELP)
            return
        landing = operation_at(gpu, wave)
        if landing and landing.is_milestone:
            laps.to_skip -= 1


@native
def _skip_group(gpu: Gpu, group: Group) -> bool:
    """Gives whether waves are still parked. They then wait at a barrier for others that are being timed."""
    while True:
        waves, can_go_on, has_parked = group.running, False, False
        while waves:
            wave = group.waves[lowest_one(waves)]
            waves &= waves - 1
            if wave.way.parked_at:
                _skip(gpu, wave)
        if gpu.outcome != Outcome.RUNNING:
            return True
        release_barrier(gpu, group, gpu.memory.now + gpu.stride)
        waves = group.running
        while waves:
            wave = group.waves[lowest_one(waves)]
            waves &= waves - 1
            has_parked |= wave.way.parked_at > 0
            can_go_on |= wave.way.parked_at > 0 and wave.state.awaited <= 0
        if not can_go_on:
            return has_parked


@native
def skip_next_group(gpu: Gpu, sample: Sample) -> None:
    """Between two strides, each group with parked waves has a turn."""
    group = sample.parked[sample.next_parked]
    if not _skip_group(gpu, group):
        sample.parked_count -= 1
        sample.parked[sample.next_parked], group.is_listed = sample.parked[sample.parked_count], False
    elif gpu.outcome == Outcome.RUNNING:
        sample.next_parked += 1
    wake_at = gpu.wake_times[group.host.wgp]
    for index in range(group.host.simd_count):
        wake_at = min(wake_at, group.host.simds[index].wake_at)
    gpu.wake_times[group.host.wgp] = wake_at
    gpu.next_stride = min(gpu.next_stride, max(wake_at & -gpu.stride, gpu.memory.now + gpu.stride))
