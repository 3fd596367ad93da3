"""Records the timeline of chosen CUs, and how many waves the chip holds over time."""

from wavelane.native import native
from wavelane.timing.records import Gpu, Launch, Wave
from wavelane.timing.records.operation import REASONS
from wavelane.timing.records.recording import STEPS


@native
def record(gpu: Gpu, wave: Wave, what: int, start: int, end: int) -> None:
    """Call it only for a SIMD that is traced."""
    trace, origin = wave.launch.trace, wave.launch.first_start
    if (
        end <= start
        or end - origin <= trace.start
        or start - origin >= trace.end
        or trace.count == trace.capacity
    ):
        return
    event = trace.events[trace.count]
    event.wave, event.slot, event.pc = wave.number, wave.slot, wave.operation.address_on_device
    event.what, event.start, event.end = what, start, end
    trace.count += 1
    closing = gpu.memory.now + gpu.stride - origin
    if trace.count == trace.limit and closing < trace.end:
        trace.end, trace.is_cut_short = max(closing, trace.start + 1), True


@native
def record_unit(gpu: Gpu, wave: Wave, resource: int, start: int, end: int) -> None:
    if wave.simd.is_traced:
        record(gpu, wave, REASONS + resource, start, end)


@native
def count_wave(launch: Launch, time: int, change: int) -> None:
    census, time = launch.census, time - launch.begun_at - launch.dispatch_latency
    while time >> census.step_shift >= STEPS:
        census.step_shift += 1
        for step in range(STEPS):
            is_used = 2 * step < STEPS
            census.changes[step] = census.changes[2 * step] + census.changes[2 * step + 1] if is_used else 0
            census.moments[step] = census.moments[2 * step] + census.moments[2 * step + 1] if is_used else 0
    census.changes[time >> census.step_shift] += change
    census.moments[time >> census.step_shift] += change * time
