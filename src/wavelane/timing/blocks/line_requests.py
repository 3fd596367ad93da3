"""Takes the lines that an access wants through the TLB and the vector cache."""

from wavelane.native import count_ones, native
from wavelane.semantics.wave import SCRATCH_ADDRESS
from wavelane.timing.blocks.lookahead import look_up_ahead
from wavelane.timing.blocks.milestones import die_of
from wavelane.timing.blocks.paging import touch
from wavelane.timing.memory.caches import access
from wavelane.timing.memory.translation import fragment_of, region_of, translated_at
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.memory import SECTOR_BYTES, Pattern

LOW_DWORD = 0xFFFF_FFFF


@native
def locate(gpu: Gpu, wave: Wave, address: int) -> int:
    """Every wave sees its scratch memory at one address, but each slot has its own."""
    if address >> 32 == SCRATCH_ADDRESS >> 32:
        return wave.launch.scratch_physical + wave.slot * wave.launch.scratch_bytes + (address & LOW_DWORD)
    region = region_of(wave.launch.page_table, address)
    if region.pages:
        return touch(gpu, wave.launch.page_table, region, address)
    return address - region.start + region.physical


@native
def locate_lines(gpu: Gpu, wave: Wave, pattern: Pattern, base: int) -> None:
    shift, gpu.paging.awaited = wave.simd.cu.vector_cache.level.line_shift, 0
    for index in range(pattern.line_count):
        line = pattern.lines[index]
        line.physical = locate(gpu, wave, base + (line.number << shift))


@native
def request_lines(gpu: Gpu, wave: Wave, pattern: Pattern, first: int, is_idealised: bool) -> int:
    """`first` is the first line's true physical address. Gives when the last is answered."""
    memory, cu = gpu.memory, wave.simd.cu
    cache, unit, request = cu.vector_cache, cu.coalescer, memory.request
    look_up_ahead(cache, pattern)
    start, done, fragment = unit.free_at, 0, fragment_of(memory, first)
    translated = translated_at(memory, cu.tlb, fragment, start)
    for index in range(pattern.line_count):
        line = pattern.lines[index]
        request.physical, request.sectors, request.repeats = line.physical, line.sectors, line.repeats
        request.is_partial = line.size < count_ones(line.sectors) * SECTOR_BYTES
        progress = (index + 1) * pattern.cycles // pattern.line_count - 1
        time = start + progress
        if fragment_of(memory, request.physical) != fragment and not is_idealised:
            fragment = fragment_of(memory, request.physical)
            translated = translated_at(memory, cu.tlb, fragment, time)
        # A line that waits for its translation lets others pass. One that waits for room among the misses
        # stops the pipe.
        done = max(done, access(memory, cache, time) + max(0, max(translated, gpu.paging.awaited) - time))
        start = cache.accepted_at - progress
    unit.free_at = start + pattern.cycles
    wave.operation.tally.lines += pattern.line_count
    visit = wave.group.visit
    if visit:
        visit.lines += pattern.line_count
        die_of(wave).lines += pattern.line_count
    return done
