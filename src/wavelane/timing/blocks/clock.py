"""Moves the whole chip through time, and skips the cycles in which nothing happens.

The SIMDs of a WGP take their turns in the exact order of time. WGPs meet only in caches that are much further
away than the few cycles of a stride, so each runs that long on its own.
"""

from wavelane.native import native
from wavelane.timing.blocks.dispatcher import dispatch
from wavelane.timing.blocks.dma import run_transfers
from wavelane.timing.blocks.launches import finish_one
from wavelane.timing.blocks.lookahead import look_ahead
from wavelane.timing.blocks.scheduler import serve
from wavelane.timing.blocks.skipping import skip_next_group
from wavelane.timing.blocks.standstill import suspect_spinning
from wavelane.timing.records import Gpu, Launch, Outcome, Wgp
from wavelane.timing.records.compute import NEVER


@native
def _run_wgp(gpu: Gpu, wgp: Wgp, end: int) -> int:
    """Gives when it next has something to do."""
    while True:
        simd = wgp.simds[0]
        for index in range(1, wgp.simd_count):
            if wgp.simds[index].wake_at < simd.wake_at:
                simd = wgp.simds[index]
        if simd.wake_at >= end or gpu.outcome != Outcome.RUNNING:
            return simd.wake_at
        serve(gpu, simd, simd.wake_at)


@native
def _next_stride(gpu: Gpu) -> None:
    gpu.memory.now, sampled = gpu.next_stride, gpu.sampled
    gpu.next_wgp, gpu.next_stride = 0 if gpu.launch_count else gpu.wgp_count, NEVER
    if sampled:
        sampled.sample.next_parked = 0
    dispatch(gpu)
    if gpu.running_transfers:
        run_transfers(gpu)


@native
def _run_stride(gpu: Gpu, goal: int) -> None:
    end, sampled = gpu.memory.now + gpu.stride, gpu.sampled
    while gpu.next_wgp < gpu.wgp_count and gpu.work < goal:
        index = gpu.next_wgp
        if gpu.wake_times[index] < end:
            look_ahead(gpu, index, end)
            before = gpu.work
            gpu.wake_times[index] = _run_wgp(gpu, gpu.wgps[index], end)
            if sampled:
                sampled.dies[index % sampled.die_count].timed += gpu.work - before
            if gpu.outcome != Outcome.RUNNING:
                return
            gpu.next_stride = end  # the dispatcher may now have room
        gpu.next_stride = min(gpu.next_stride, gpu.wake_times[index] & -gpu.stride)
        gpu.next_wgp += 1


@native
def _is_at_checkpoint(launch: Launch) -> bool:
    for index in range(launch.die_count):
        if launch.dies[index].next_place >= launch.sample.checkpoint_place:
            return True
    return bool(launch.context.executed >= launch.sample.checkpoint_instructions)


@native
def advance(gpu: Gpu, work: int) -> None:
    """Simulate about so many instructions and bursts, or until the outcome says why not."""
    gpu.outcome, goal, sampled = Outcome.RUNNING, gpu.work + work, gpu.sampled
    if gpu.is_suspicious:
        gpu.is_suspicious = False
        suspect_spinning(gpu)
    while gpu.outcome == Outcome.RUNNING and gpu.work < goal:
        if gpu.next_wgp < gpu.wgp_count:
            _run_stride(gpu, goal)
        elif sampled and sampled.sample.next_parked < sampled.sample.parked_count:
            skip_next_group(gpu, sampled.sample)
        elif sampled and _is_at_checkpoint(sampled):
            gpu.outcome = Outcome.CHECKPOINT
        elif gpu.completed_launches:
            finish_one(gpu)
        elif gpu.next_stride >= NEVER:
            gpu.outcome = Outcome.STUCK_AT_BARRIER
        elif gpu.next_stride >= gpu.alarm_at:
            gpu.outcome = Outcome.ALARM
        else:
            _next_stride(gpu)
