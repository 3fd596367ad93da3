"""Moves the whole chip through time, and skips the cycles in which nothing happens.

The SIMDs of a WGP take their turns in the exact order of time. WGPs meet only in caches that are much further
away than the few cycles of a stride, so each runs that long on its own.
"""

from wavelane.native import native
from wavelane.timing.blocks.dispatcher import dispatch
from wavelane.timing.blocks.lookahead import look_ahead
from wavelane.timing.blocks.milestones import die_of
from wavelane.timing.blocks.scheduler import serve
from wavelane.timing.blocks.skipping import skip_next_group
from wavelane.timing.blocks.standstill import suspect_spinning
from wavelane.timing.memory.caches import clean
from wavelane.timing.memory.dram import finish_writes
from wavelane.timing.memory.tags import forget, invalidate
from wavelane.timing.records import Gpu, Launch, Outcome, Wgp
from wavelane.timing.records.compute import NEVER


@native
def _begin(gpu: Gpu) -> None:
    launch = gpu.launch
    for index in range(gpu.upper_cache_count):
        invalidate(gpu.upper_caches[index])
    for index in range(gpu.l2_count):
        l2 = gpu.l2s[index]
        for line in range((launch.argument_bytes >> l2.level.line_shift) + 1):
            forget(l2, line << l2.level.line_shift)
    launch.next_wgp, launch.outcome = gpu.wgp_count, Outcome.RUNNING
    launch.next_stride = gpu.memory.now


@native
def _finish(gpu: Gpu) -> None:
    """The results are visible once the L2 has been written back."""
    launch, memory = gpu.launch, gpu.memory
    launch.drained_at = memory.now = launch.last_end
    launch.overflowed_l2 = gpu.l2s[0].level.traffic.write_backs > 0
    for index in range(gpu.l2_count):
        launch.drained_at = max(launch.drained_at, clean(memory, gpu.l2s[index]))
    launch.drained_at, launch.outcome = max(launch.drained_at, finish_writes(memory)), Outcome.FINISHED


@native
def _run_wgp(gpu: Gpu, wgp: Wgp, end: int) -> int:
    """Gives when it next has something to do."""
    while True:
        simd = wgp.simds[0]
        for index in range(1, wgp.simd_count):
            if wgp.simds[index].wake_at < simd.wake_at:
                simd = wgp.simds[index]
        if simd.wake_at >= end or gpu.launch.outcome != Outcome.RUNNING:
            return simd.wake_at
        serve(gpu, simd, simd.wake_at)


@native
def _next_stride(gpu: Gpu) -> None:
    launch, memory = gpu.launch, gpu.memory
    memory.now = launch.next_stride
    launch.next_wgp, launch.next_stride, launch.sample.next_parked = 0, NEVER, 0
    for index in range(launch.die_count):
        if dispatch(gpu, launch.dies[index], max(memory.epoch, memory.now - gpu.stride)):
            launch.next_stride = memory.now + gpu.stride


@native
def _run_stride(gpu: Gpu, goal: int) -> None:
    launch, end = gpu.launch, gpu.memory.now + gpu.stride
    while launch.next_wgp < gpu.wgp_count and launch.context.executed < goal:
        index = launch.next_wgp
        if gpu.wake_times[index] < end:
            look_ahead(gpu, index, end)
            before = launch.context.executed
            gpu.wake_times[index] = _run_wgp(gpu, gpu.wgps[index], end)
            die_of(gpu, index).timed += launch.context.executed - before
            if launch.outcome != Outcome.RUNNING:
                return
            launch.next_stride = end  # the dispatcher may now have room
        launch.next_stride = min(launch.next_stride, gpu.wake_times[index] & -gpu.stride)
        launch.next_wgp += 1


@native
def _is_at_checkpoint(launch: Launch) -> bool:
    for index in range(launch.die_count):
        if launch.dies[index].next_place >= launch.sample.checkpoint_place:
            return True
    return bool(launch.context.executed >= launch.sample.checkpoint_instructions)


@native
def advance(gpu: Gpu, instructions: int) -> None:
    """Simulate about so many instructions, or until the launch's outcome says why not."""
    launch, sample = gpu.launch, gpu.launch.sample
    if launch.outcome == Outcome.NOT_STARTED:
        _begin(gpu)
    if launch.is_suspicious:
        launch.is_suspicious = False
        suspect_spinning(gpu)
    goal = launch.context.executed + instructions
    while launch.outcome == Outcome.RUNNING and launch.context.executed < goal:
        if launch.next_wgp < gpu.wgp_count:
            _run_stride(gpu, goal)
        elif sample.next_parked < sample.parked_count:
            skipped = sample.context.executed
            skip_next_group(gpu)
            goal -= sample.context.executed - skipped
        elif sample.visits and _is_at_checkpoint(launch):
            launch.outcome = Outcome.CHECKPOINT
        elif launch.finished_groups == launch.planned_groups:
            _finish(gpu)
        elif launch.next_stride < NEVER:
            _next_stride(gpu)
        else:
            launch.outcome = Outcome.STUCK_AT_BARRIER
