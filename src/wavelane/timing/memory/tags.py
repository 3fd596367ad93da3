"""Which lines a cache holds. Each set replaces its least recently used."""

from wavelane.timing.memory.links import spread
from wavelane.timing.native import native, prefetch
from wavelane.timing.records.memory import Cache, Line

DIRTY_SECTORS = 0xFF
FETCHED = 0x100
ARRIVAL_SHIFT = 9


@native
def _set_start(cache: Cache, number: int) -> int:
    level = cache.level
    return (spread(number, level.stretch, level.sets) if level.stretch else number % level.sets) * level.ways


@native
def _way_of(cache: Cache, start: int, tag: int) -> int:
    """The way that holds a tag, or else the first that is empty, or else the last."""
    lines, last = cache.lines, cache.level.ways - 1
    way = 0
    while way < last and lines[start + way].tag != tag and lines[start + way].tag:
        way += 1
    return way


@native
def claim(cache: Cache, physical: int, is_streaming: bool) -> Line:
    """The line for an address. A new one has no state, and leaves what it replaces in `cache.evicted`.

    A streaming access leaves the line as the next to be replaced.
    """
    number = physical >> cache.level.line_shift
    lines, start = cache.lines, _set_start(cache, number)
    place = start + _way_of(cache, start, number + 1)
    state = lines[place].state
    cache.evicted.state = 0
    if lines[place].tag != number + 1:
        cache.evicted.tag, cache.evicted.state, state = lines[place].tag, state, 0
        cache.holds_lines = True
    while place > start and not is_streaming:
        lines[place].tag, lines[place].state = lines[place - 1].tag, lines[place - 1].state
        place -= 1
    lines[place].tag, lines[place].state = number + 1, state
    return lines[place]


@native
def prefetch_sets(first: Cache, physical: int) -> None:
    """Have the host load the tags that a request may look at, on all levels at once."""
    cache: Cache | None = first
    while cache:
        prefetch(cache.lines[_set_start(cache, physical >> cache.level.line_shift)], 0)
        cache = cache.below


@native
def forget(cache: Cache, physical: int) -> None:
    """Drop a clean line, if the cache has it."""
    number = physical >> cache.level.line_shift
    lines, start = cache.lines, _set_start(cache, number)
    place, last = start + _way_of(cache, start, number + 1), start + cache.level.ways - 1
    if lines[place].tag == number + 1:
        while place < last and lines[place].tag:
            lines[place].tag, lines[place].state = lines[place + 1].tag, lines[place + 1].state
            place += 1
        lines[place].tag = lines[place].state = 0


@native
def invalidate(cache: Cache) -> None:
    """Empty a cache that writes through."""
    if cache.holds_lines:
        lines = cache.lines
        for place in range(cache.level.sets * cache.level.ways):
            lines[place].tag = lines[place].state = 0
        cache.holds_lines = False
