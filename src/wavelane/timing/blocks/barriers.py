"""Holds waves at their group's barrier. The engine keeps count of who has arrived."""

from wavelane.engine.state import Status
from wavelane.native import call, lowest_one, native
from wavelane.timing.blocks.sequencer import move_on
from wavelane.timing.blocks.stalls import stall, wake
from wavelane.timing.records import Gpu, Group, Wave
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.operation import Reason


@native
def release_barrier(gpu: Gpu, group: Group, now: int) -> None:
    """Let the group's waves go on, if all have arrived."""
    pending, launch = group.state.most_arrivals, group.launch
    if pending:
        call(launch.release_barrier, launch.grid, group.state, 0)
    if group.state.most_arrivals != pending:
        group.released_at = now + gpu.design.barrier_latency * (launch.grid.waves > 1)
        waves = group.running
        while waves:
            wave = group.waves[lowest_one(waves)]
            waves &= waves - 1
            if wave.blocked_at and wave.state.awaited <= 0:
                _let_pass(gpu, wave)


@native
def _let_pass(gpu: Gpu, wave: Wave) -> None:
    wave.ready_at, wave.blocked_at = wave.blocked_at, 0
    stall(gpu, wave, wave.group.released_at, Reason.BARRIER)
    move_on(gpu, wave, wave.ready_at)
    wake(wave)


@native
def meet_barrier(gpu: Gpu, wave: Wave, now: int) -> None:
    """Signal, wait, or both; and move on if nothing is in the way."""
    if wave.state.status == Status.AT_BARRIER:
        wave.blocked_at, wave.ready_at = wave.ready_at, NEVER
        if wave.state.awaited <= 0:
            _let_pass(gpu, wave)
    else:
        if wave.state.status == Status.GAVE_WAY:  # it will ask a named barrier again
            stall(gpu, wave, now + max(gpu.design.barrier_latency, gpu.design.taken_branch), Reason.BARRIER)
        move_on(gpu, wave, now)
    release_barrier(gpu, wave.group, now)
