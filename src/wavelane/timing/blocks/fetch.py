"""Instruction fetch. A wave has the line that it is in, and asks for the next as it enters."""

from wavelane.native import native
from wavelane.timing.blocks.stalls import stall
from wavelane.timing.memory.caches import read_line
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.operation import Reason

NO_LINE = -2


@native
def _request(gpu: Gpu, wave: Wave, line: int, time: int) -> int:
    cache = wave.simd.cu.instruction_cache
    level = cache.level
    misses = level.traffic.misses
    arrival = read_line(gpu.memory, cache, line << level.line_shift, time)
    if level.traffic.misses != misses:
        for ahead in range(1, gpu.design.prefetch + 1):
            read_line(gpu.memory, cache, line + ahead << level.line_shift, time)
    return arrival


@native
def fetch(gpu: Gpu, wave: Wave, since: int) -> None:
    """Wait for the wave's instruction. After a jump, it has been known from `since` on."""
    operation, shift = wave.operation, wave.simd.cu.instruction_cache.level.line_shift
    physical = operation.address_on_device - wave.launch.code_start + wave.launch.code_physical
    last_line = physical + operation.size - 1 >> shift
    if wave.fetched_line == NO_LINE:
        wave.fetched_line = (physical >> shift) - 1
        wave.next_line_at = _request(gpu, wave, wave.fetched_line + 1, since)
    while wave.fetched_line < last_line:
        wave.fetched_line += 1
        arrival = wave.next_line_at
        wave.next_line_at = _request(gpu, wave, wave.fetched_line + 1, since)
        stall(gpu, wave, arrival, Reason.FETCH)
