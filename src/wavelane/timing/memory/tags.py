"""Which lines a cache holds. Each set replaces its least recently used.

A set's lines form a ring in the order of use. Its index has a word for the oldest way, and then three rows
with a byte for each way: a signature of its tag, so that eight are searched at once, and its two neighbours.
"""

from wavelane.native import lowest_one, native, prefetch
from wavelane.native.structs import WORD_BYTES
from wavelane.timing.memory.links import spread
from wavelane.timing.records.memory import Cache, Line

DIRTY_SECTORS = 0xFF
FETCHED = 0x100
ARRIVAL_SHIFT = 9

_LOW_BITS = 0x0101_0101_0101_0101
_SEVEN_BITS = 0x7F * _LOW_BITS
_SIGNATURES, _OLDER, _NEWER = range(3)
_MIXER = 0x2545_F491_4F6C_DD1D


@native
def _set_of(cache: Cache, number: int) -> int:
    level = cache.level
    return spread(number, level.stretch, level.sets) if level.stretch else number % level.sets


@native
def _signature(number: int) -> int:
    """Never zero, which marks an empty way."""
    return number * _MIXER >> 56 & 0xFF | 1


@native
def _byte(cache: Cache, row: int, part: int, way: int) -> int:
    level = cache.level
    return (row * level.index_words + 1 + part * level.way_words) * WORD_BYTES + way


@native
def _matches(cache: Cache, row: int, word: int, number: int) -> int:
    """The top bit of each byte that has a line's signature."""
    differences = cache.index[row * cache.level.index_words + 1 + word] ^ _signature(number) * _LOW_BITS
    return ~((differences & _SEVEN_BITS) + _SEVEN_BITS | differences | _SEVEN_BITS)


@native
def _way_of(cache: Cache, row: int, number: int) -> int:
    level = cache.level
    for word in range(level.way_words):
        matches = _matches(cache, row, word, number)
        while matches:
            way = word << 3 | lowest_one(matches) >> 3
            if cache.lines[row * level.ways + way].number == number:
                return way
            matches &= matches - 1
    return -1


@native
def _older(cache: Cache, row: int, way: int) -> int:
    """Links are kept as differences from the neighbouring ways, so that zeros make a ring."""
    link: int = cache.index_bytes[_byte(cache, row, _OLDER, way)]
    return link ^ (way or cache.level.ways) - 1


@native
def _newer(cache: Cache, row: int, way: int) -> int:
    link: int = cache.index_bytes[_byte(cache, row, _NEWER, way)]
    return link ^ (way + 1 if way + 1 < cache.level.ways else 0)


@native
def _link(cache: Cache, row: int, older: int, newer: int) -> None:
    ways = cache.level.ways
    cache.index_bytes[_byte(cache, row, _OLDER, newer)] = older ^ (newer or ways) - 1
    cache.index_bytes[_byte(cache, row, _NEWER, older)] = newer ^ (older + 1 if older + 1 < ways else 0)


@native
def _make_newest(cache: Cache, row: int, way: int) -> None:
    """In a ring, the oldest follows the newest."""
    head = row * cache.level.index_words
    oldest, newer = cache.index[head], _newer(cache, row, way)
    if way == oldest:
        cache.index[head] = newer
    elif newer != oldest:
        _link(cache, row, _older(cache, row, way), newer)
        _link(cache, row, _older(cache, row, oldest), way)
        _link(cache, row, way, oldest)


@native
def claim(cache: Cache, physical: int, is_streaming: bool) -> Line:
    """The line for an address. A new one has no state, and leaves what it replaces in `cache.evicted`.

    A streaming access does not make its line recent.
    """
    level = cache.level
    number = physical >> level.line_shift
    row = _set_of(cache, number)
    head, way = row * level.index_words, _way_of(cache, row, number)
    cache.evicted.state = 0
    if way < 0:
        way = cache.index[head]
        line = cache.lines[row * level.ways + way]
        cache.evicted.number, cache.evicted.state = line.number, line.state
        line.number, line.state, cache.holds_lines = number, 0, True
        level.traffic.claims += 1
        cache.index_bytes[_byte(cache, row, _SIGNATURES, way)] = _signature(number)
    if not is_streaming:
        _make_newest(cache, row, way)
    return cache.lines[row * level.ways + way]


@native
def prefetch_index(cache: Cache, physical: int) -> int:
    """Have the host load the index that a request will search. Gives its set."""
    row = _set_of(cache, physical >> cache.level.line_shift)
    prefetch(cache.index, WORD_BYTES * row * cache.level.index_words)
    return row


@native
def prefetch_line(cache: Cache, physical: int, row: int) -> None:
    """Then the line that it will most likely find or replace."""
    level = cache.level
    way = cache.index[row * level.index_words]
    for word in range(level.way_words):
        matches = _matches(cache, row, word, physical >> level.line_shift)
        way = word << 3 | lowest_one(matches) >> 3 if matches else way
    prefetch(cache.lines[row * level.ways + way], 0)


@native
def forget(cache: Cache, physical: int) -> None:
    """Drop a clean line, if the cache has it."""
    number = physical >> cache.level.line_shift
    row = _set_of(cache, number)
    way = _way_of(cache, row, number)
    if way >= 0:
        cache.index_bytes[_byte(cache, row, _SIGNATURES, way)] = 0
        _make_newest(cache, row, way)
        cache.index[row * cache.level.index_words] = way


@native
def invalidate(cache: Cache) -> None:
    """Empty a cache that has no dirty lines."""
    if cache.holds_lines:
        for word in range(cache.level.sets * cache.level.index_words):
            cache.index[word] = 0
        cache.holds_lines = False
