"""What the chip does when a launch begins and ends."""

from wavelane.native import lowest_one, native
from wavelane.timing.blocks.dispatcher import free_group, free_wave
from wavelane.timing.blocks.scheduler import tidy
from wavelane.timing.memory.caches import clean
from wavelane.timing.memory.dram import finish_writes
from wavelane.timing.memory.tags import forget, invalidate
from wavelane.timing.records import Gpu, Launch, Outcome


@native
def begin(gpu: Gpu, launch: Launch) -> None:
    """It acquires what others have written, and goes behind the launches that are at least as urgent."""
    for index in range(gpu.upper_cache_count):
        invalidate(gpu.upper_caches[index])
    for index in range(gpu.l2_count):
        l2 = gpu.l2s[index]
        for line in range((launch.argument_bytes >> l2.level.line_shift) + 1):
            forget(l2, launch.argument_physical + (line << l2.level.line_shift))
    place = gpu.launch_count
    while place and gpu.launches[place - 1].priority < launch.priority:
        gpu.launches[place] = gpu.launches[place - 1]
        place -= 1
    gpu.launches[place] = launch
    gpu.launch_count += 1
    launch.write_backs_before = gpu.l2s[0].level.traffic.write_backs
    gpu.next_stride = min(gpu.next_stride, launch.begun_at + gpu.stride - 1 & -gpu.stride)


@native
def _remove(gpu: Gpu, launch: Launch) -> None:
    kept = 0
    for index in range(gpu.launch_count):
        if gpu.launches[index] != launch:
            gpu.launches[kept] = gpu.launches[index]
            kept += 1
    gpu.launch_count = kept
    gpu.completed_launches -= launch.finished_groups == launch.planned_groups


@native
def finish_one(gpu: Gpu) -> None:
    """Of those whose groups have all ended. Its results are visible once the L2 has been written back."""
    index, memory, now = 0, gpu.memory, gpu.memory.now
    while gpu.launches[index].finished_groups < gpu.launches[index].planned_groups:
        index += 1
    launch = gpu.ended_launch = gpu.launches[index]
    _remove(gpu, launch)
    launch.drained_at = memory.now = launch.last_end
    launch.overflowed_l2 = gpu.l2s[0].level.traffic.write_backs > launch.write_backs_before
    if launch.overflowed_l2 or not launch.may_leave_dirty_lines:
        for index in range(gpu.l2_count):
            launch.drained_at = max(launch.drained_at, clean(memory, gpu.l2s[index]))
        launch.drained_at = max(launch.drained_at, finish_writes(memory))
    memory.now, gpu.outcome = now, Outcome.LAUNCH_ENDED


@native
def abandon(gpu: Gpu, launch: Launch) -> None:
    """Take a failed launch's waves off the chip, so that the others can go on."""
    _remove(gpu, launch)
    for index in range(launch.group_count):
        group = launch.groups[index]
        if group.running:
            free_group(launch, group)
        while group.running:
            wave = group.waves[lowest_one(group.running)]
            free_wave(wave, gpu.memory.now)
            wave.blocked_at = wave.simd.unserved = 0
            tidy(wave.simd)
    gpu.suspects, gpu.next_stride = 0, min(gpu.next_stride, gpu.memory.now + gpu.stride)
