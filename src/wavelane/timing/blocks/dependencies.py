"""When the results of a wave's arithmetic can be used: its scoreboard, and the hints of s_delay_alu."""

from wavelane.native import native
from wavelane.timing.blocks.stalls import stall
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.compute import HINT_DEPTH
from wavelane.timing.records.operation import (
    LANE_MASKS,
    SCALAR_RESULTS,
    VECTOR_RESULTS,
    Kind,
    Reason,
    Resource,
)

# A hint names the nth latest vector or transcendental instruction, or cycles after the latest scalar one.
_VECTOR_HINTS, _TRANSCENDENTAL_HINTS, _ACCUMULATOR_HINT, _SCALAR_HINTS = 1, 5, 8, 9


@native
def _hinted_time(wave: Wave, hint: int) -> int:
    if hint >= _SCALAR_HINTS:
        return wave.last_scalar_at + 2 + hint - _SCALAR_HINTS
    if hint == 0 or hint == _ACCUMULATOR_HINT:
        return 0
    if hint >= _TRANSCENDENTAL_HINTS:
        number = wave.transcendental_count - 1 - (hint - _TRANSCENDENTAL_HINTS)
        return wave.transcendental_results[number & HINT_DEPTH - 1]
    return wave.vector_results[wave.vector_count - 1 - (hint - _VECTOR_HINTS) & HINT_DEPTH - 1]


@native
def take_hint(gpu: Gpu, wave: Wave) -> None:
    """s_delay_alu holds back the next instruction, and one of the five from there on."""
    bits = wave.operation.amount
    stall(gpu, wave, _hinted_time(wave, bits & 15), Reason.DEPENDENCY)
    wave.hint_distance, wave.hint = bits >> 4 & 7, bits >> 7 & 15


@native
def wait_for_operands(gpu: Gpu, wave: Wave) -> None:
    """Where hints exist, a vector instruction that lacks one issues at once and then blocks the pipe."""
    operation, ready = wave.operation, 0
    if wave.all_results_at > wave.ready_at:
        for index in range(operation.read_count):
            ready = max(ready, wave.scoreboard[operation.entries[index]])
    wave.operands_at = ready
    if gpu.design.has_delay_hints and operation.kind == Kind.VECTOR:
        ready = 0
    if wave.hint and operation.kind != Kind.DELAY_HINT:
        if wave.hint_distance == 0:
            ready, wave.hint = max(ready, _hinted_time(wave, wave.hint)), 0
        wave.hint_distance -= 1
    if operation.awaits & VECTOR_RESULTS:
        ready = max(ready, wave.vector_results_at)
    if operation.awaits & LANE_MASKS:
        ready = max(ready, wave.lane_masks_at)
    if operation.awaits & SCALAR_RESULTS:
        ready = max(ready, wave.scalar_results_at)
    stall(gpu, wave, ready, Reason.DEPENDENCY)


@native
def _post(wave: Wave, first: int, count: int, time: int) -> None:
    if time <= wave.ready_at:
        return
    wave.all_results_at = max(wave.all_results_at, time)
    for index in range(first, first + count):
        wave.scoreboard[wave.operation.entries[index]] = time


@native
def post_scalar_result(gpu: Gpu, wave: Wave, now: int) -> None:
    operation = wave.operation
    _post(wave, operation.read_count, operation.write_count, now + operation.latency)
    wave.last_scalar_at = now
    if operation.produces:
        wave.scalar_results_at = now + operation.latency + gpu.design.scalar_to_memory


@native
def post_vector_result(gpu: Gpu, wave: Wave, done: int) -> None:
    operation, design = wave.operation, gpu.design
    _post(wave, operation.read_count, operation.write_count, done)
    if operation.produces & VECTOR_RESULTS:
        wave.vector_results_at = max(wave.vector_results_at, done + design.vector_to_memory)
    if operation.produces & LANE_MASKS:
        wave.lane_masks_at = done + design.vector_to_scalar
        late_writes = operation.read_count + operation.write_count
        _post(wave, late_writes, operation.late_write_count, wave.lane_masks_at)
    if not design.has_delay_hints:
        return
    if operation.pipe == Resource.TRANSCENDENTAL_PIPE:
        wave.transcendental_results[wave.transcendental_count & HINT_DEPTH - 1] = done
        wave.transcendental_count += 1
    else:
        wave.vector_results[wave.vector_count & HINT_DEPTH - 1] = done
        wave.vector_count += 1
