"""Turns the addresses of a wave's lanes into cache lines, and says how long the vector cache takes over them.

Lanes go through a few at a time. Those that go together conflict if they want different lines from one bank
of tags, or different words from one bank of data.
"""

from wavelane.engine.state import LoggedPiece
from wavelane.native import count_ones, lowest_one, native
from wavelane.timing.memory.banks import add_unit, busiest_bank, granule_shift, recall
from wavelane.timing.records import Gpu
from wavelane.timing.records.memory import SECTOR_SHIFT, Pattern, WantedLine

_QUAD = 4
_IDEAL_START = 1 << 60


@native
def _is_coalesced(pattern: Pattern, first: int, lanes: int, size: int) -> bool:
    """Whether the lanes of each quad stay as close as consecutive ones."""
    for lane in range(first, first + lanes):
        for other in range(lane & -_QUAD, lane):
            are_enabled = pattern.enabled >> lane & pattern.enabled >> other & 1
            if are_enabled and abs(pattern.offsets[lane] - pattern.offsets[other]) >= _QUAD * size:
                return False
    return True


@native
def _conflicts(gpu: Gpu, pattern: Pattern, lanes: int, size: int, line_shift: int) -> int:
    """The cycles that the lanes of a mask need together."""
    banks, design, shift = gpu.memory.banks, gpu.design, granule_shift(size)
    remaining = lanes
    while remaining:
        add_unit(banks, pattern.offsets[lowest_one(remaining)] >> line_shift)
        remaining &= remaining - 1
    tag_cycles = busiest_bank(banks, design.tag_banks, True)
    while lanes:
        add_unit(banks, pattern.offsets[lowest_one(lanes)] >> shift)
        lanes &= lanes - 1
    return max(tag_cycles, busiest_bank(banks, design.row_bytes >> shift, True))


@native
def _lanes_from(first: int, count: int, step: int) -> int:
    mask = 0
    for index in range(count):
        mask |= 1 << first + index * step
    return mask


@native
def _cycles(gpu: Gpu, wave_size: int, pattern: Pattern, size: int, line_shift: int) -> int:
    design, total = gpu.design, 0
    stretch = min(wave_size, max(design.coalesced_lanes, design.window))
    window = min(design.window, stretch)
    windows = stretch // window
    for number in range(wave_size // stretch):
        first = number * stretch
        if size <= 4 and _is_coalesced(pattern, first, stretch, size):
            lanes = _lanes_from(first, stretch, 1) & pattern.enabled
            total += max(stretch // design.coalesced_lanes, _conflicts(gpu, pattern, lanes, size, line_shift))
            continue
        least = window // (design.dword_lanes if size <= 4 else design.wide_lanes)
        for index in range(windows):
            # Dwords go as one lane of each quad, and wider accesses as whole quads.
            start, step = (first + index, windows) if size <= 4 else (first + index * window, 1)
            lanes = _lanes_from(start, window, step) & pattern.enabled
            if lanes:
                total += max(least, _conflicts(gpu, pattern, lanes, size, line_shift))
    return total


@native
def add_sector(pattern: Pattern, offset: int, line_shift: int) -> WantedLine:
    number, index = offset >> line_shift, pattern.line_count - 1
    while index >= 0 and pattern.lines[index].number != number:
        index -= 1
    line = pattern.lines[pattern.line_count if index < 0 else index]
    if index < 0:
        line.number, line.sectors, line.size, line.repeats = number, 0, 0, 1
        pattern.line_count += 1
    line.sectors |= 1 << ((offset & (1 << line_shift) - 1) >> SECTOR_SHIFT)
    return line


@native
def _list_lines(pattern: Pattern, size: int, line_shift: int) -> None:
    pattern.line_count, pattern.useful_bytes, lanes = 0, 0, pattern.enabled
    while lanes:
        lane = lowest_one(lanes)
        lanes &= lanes - 1
        offset = pattern.offsets[lane]
        line = add_sector(pattern, offset, line_shift)
        add_sector(pattern, offset + size - 1, line_shift)
        line.size += size
        repeats = 1
        if line.size > size:
            for other in range(lane):
                repeats += pattern.enabled >> other & (pattern.offsets[other] == offset)
        line.repeats = max(line.repeats, repeats)
        pattern.useful_bytes += size * (repeats == 1)
    pattern.sector_bytes = 0
    for index in range(pattern.line_count):
        pattern.sector_bytes += count_ones(pattern.lines[index].sectors) << SECTOR_SHIFT


@native
def coalesce(
    gpu: Gpu, wave_size: int, piece: LoggedPiece, enabled: int, base: int, line_shift: int
) -> Pattern:
    """The lines that some lanes want, counted from that at `base`."""
    size = piece.size
    pattern = recall(gpu.memory, piece, enabled, base, wave_size << 8 | size)
    if pattern.is_new:
        pattern.cycles = _cycles(gpu, wave_size, pattern, size, line_shift)
        _list_lines(pattern, size, line_shift)
    return pattern


@native
def fewest_lines(pattern: Pattern, line_shift: int) -> int:
    """An access counts as perfect if it only straddles a line more, or takes whole halves of lines."""
    fewest = (pattern.useful_bytes - 1 >> line_shift) + 1
    is_dense = pattern.line_count == fewest + 1 and abs(pattern.lines[fewest].number) == fewest
    takes_halves = pattern.line_count <= 2 * fewest and pattern.useful_bytes == pattern.sector_bytes
    return pattern.line_count if is_dense or takes_halves else min(fewest, pattern.line_count)


@native
def fewest_cycles(gpu: Gpu, wave_size: int, pattern: Pattern, size: int) -> int:
    lanes_a_cycle = gpu.design.coalesced_lanes if size <= 4 else gpu.design.wide_lanes
    return min(pattern.cycles, max(1, wave_size // lanes_a_cycle))


@native
def idealise(gpu: Gpu, wave_size: int, pattern: Pattern, size: int, first: int, line_shift: int) -> Pattern:
    """The same data in consecutive lines, at a place that stands for the physical address `first`.

    Accesses that began an item apart then follow each other, as they would in a transposed array.
    """
    ideal, items = gpu.memory.ideal_pattern, pattern.useful_bytes // size
    ideal.cycles = fewest_cycles(gpu, wave_size, pattern, size)
    ideal.line_count = fewest_lines(pattern, line_shift)
    for index in range(ideal.line_count):
        line = ideal.lines[index]
        line.size = min(1 << line_shift, pattern.useful_bytes - (index << line_shift))
        line.sectors, line.repeats = (2 << (line.size - 1 >> SECTOR_SHIFT)) - 1, 1
        line.physical = _IDEAL_START + (first * items & -1 << line_shift) + (index << line_shift)
    return ideal
