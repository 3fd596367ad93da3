"""Takes a request down the levels of cache until one can serve it.

Waiting and latency are kept apart on the way: `time` is when the request has passed every queue so far, and
the fixed latencies of the levels come on top.
"""

from wavelane.engine.state import Direction
from wavelane.native import count_ones, native
from wavelane.timing.memory import dram
from wavelane.timing.memory.links import reserve, spread
from wavelane.timing.memory.pcie import cross, is_on_host
from wavelane.timing.memory.tags import ARRIVAL_SHIFT, DIRTY_SECTORS, FETCHED, claim, forget
from wavelane.timing.records.memory import (
    ARGUMENTS_END,
    SECTOR_BYTES,
    SECTOR_SHIFT,
    TICK_SHIFT,
    Cache,
    Level,
    Line,
    Memory,
    Request,
    Slice,
)

_MISS = -1


@native
def _slice_of(cache: Cache, physical: int) -> Slice:
    count = cache.level.slices
    return cache.slices[spread(physical >> cache.level.line_shift, count, count) if count > 1 else 0]


@native
def _sectors_in(level: Level, physical: int, sectors: int) -> int:
    """The sectors of a shorter line, as those of this level's."""
    return sectors << ((physical & (1 << level.line_shift) - 1) >> SECTOR_SHIFT)


@native
def all_sectors(level: Level) -> int:
    return (1 << (1 << level.line_shift - SECTOR_SHIFT)) - 1


@native
def _occupy(memory: Memory, cache: Cache, part: Slice, ticks: int) -> int:
    cache.level.traffic.busy_ticks += ticks
    return reserve(part.port, memory.now, ticks)


@native
def _make_dirty(cache: Cache, line: Line, sectors: int) -> None:
    cache.dirty_lines += line.state & DIRTY_SECTORS == 0
    cache.level.traffic.dirtied_sectors += count_ones(sectors & ~line.state)
    line.state |= sectors


@native
def _write_back(memory: Memory, cache: Cache, line: Line) -> int:
    """Send a line's dirty sectors down, and with them whatever they replace. Gives when they are accepted."""
    time = memory.now
    while line.state & DIRTY_SECTORS:
        physical, sectors = line.number << cache.level.line_shift, line.state & DIRTY_SECTORS
        size, below = count_ones(sectors) * SECTOR_BYTES, cache.below
        line.state &= ~DIRTY_SECTORS
        cache.dirty_lines -= 1
        cache.level.traffic.write_backs += 1
        if not below:
            return max(time, dram.write(memory, physical, size))
        cache, level = below, below.level
        level.traffic.writes += 1
        level.traffic.bytes_written += size
        time = max(time, _occupy(memory, cache, _slice_of(cache, physical), size * level.write_ticks))
        _make_dirty(cache, claim(cache, physical, False), _sectors_in(level, physical, sectors))
        line = cache.evicted
    return time


@native
def clean(memory: Memory, cache: Cache) -> int:
    """Write all dirty lines back. Gives when the last is accepted."""
    time, place = memory.now, 0
    while cache.dirty_lines:
        if cache.lines[place].state & DIRTY_SECTORS:
            time = max(time, _write_back(memory, cache, cache.lines[place]))
        place += 1
    return time


@native
def _look_up(memory: Memory, cache: Cache, direction: int, sectors: int) -> int:
    """When the cache has what a request needs, or `_MISS`. It may leave a dirty line evicted."""
    request, level = memory.request, cache.level
    cache.waiting_line = None
    cache.evicted.state = 0
    if level.always_hits:
        return 0
    if request.scope > level.scope:
        if not level.writes_back:
            forget(cache, request.physical)
        return _MISS
    if direction != Direction.LOAD and not level.writes_back:
        if level.keeps_writes and direction == Direction.STORE and sectors == all_sectors(level):
            claim(cache, request.physical, request.is_streaming).state |= FETCHED
        else:
            forget(cache, request.physical)
        return _MISS
    line = claim(cache, request.physical, request.is_streaming)
    has_data = line.state & FETCHED != 0 or line.state & sectors == sectors
    if direction == Direction.STORE and line.state == 0:  # a miss, although nothing is fetched
        level.traffic.misses += 1
        level.traffic.hits -= 1
    if direction != Direction.LOAD:
        _make_dirty(cache, line, sectors)
    if direction == Direction.STORE:
        return 0
    if has_data:
        return line.state >> ARRIVAL_SHIFT
    cache.waiting_line = line
    level.traffic.fills += 1
    return _MISS


@native
def _count(level: Level, direction: int, size: int) -> None:
    traffic = level.traffic
    traffic.reads += direction == Direction.LOAD
    traffic.writes += direction == Direction.STORE
    traffic.atomics += direction == Direction.ATOMIC
    traffic.bytes_read += size * (direction != Direction.STORE)
    traffic.bytes_written += size * (direction != Direction.LOAD)


@native
def _ticks_for(request: Request, level: Level, direction: int, size: int) -> int:
    if direction == Direction.LOAD:
        return max(level.least_ticks, size * level.read_ticks)
    ticks = max(level.least_ticks, size * level.write_ticks)
    if direction == Direction.STORE:
        return max(ticks, level.partial_write_ticks * request.is_partial)
    return max(ticks, request.repeats * level.atomic_ticks * (request.scope <= level.scope))


@native
def _end_misses(first: Cache, count: int, done: int) -> int:
    """Tell the caches that a request has passed when it is answered."""
    cache = first
    for _ in range(count):
        part, line, below = cache.waiting_slice, cache.waiting_line, cache.below
        part.misses[part.next_miss] = done
        part.next_miss = part.next_miss + 1 if part.next_miss + 1 < cache.level.most_misses else 0
        if line:
            line.state = done << ARRIVAL_SHIFT | FETCHED | line.state & DIRTY_SECTORS
        if below:
            cache = below
    return done


@native
def _reach_host(memory: Memory, direction: int, size: int) -> int:
    pcie, time = memory.pcie, memory.now
    if direction != Direction.STORE:
        time = max(time, cross(memory, pcie.inward, size))
    if direction != Direction.LOAD:
        time = max(time, cross(memory, pcie.outward, size))
    return time + pcie.latency


@native
def access(memory: Memory, first: Cache, time: int) -> int:
    """When `memory.request`, which reaches a CU's cache at `time`, is answered."""
    request = memory.request
    physical, direction, sectors = request.physical, request.direction, request.sectors
    size = count_ones(sectors) * SECTOR_BYTES
    cache, latency, passed = first, 0, 0
    first.accepted_at = time
    while True:
        level, part = cache.level, _slice_of(cache, physical)
        latency += level.latency + level.write_latency * (direction == Direction.STORE)
        if level.writes_back and is_on_host(physical):  # the host would not see what stayed here
            return _end_misses(first, passed, max(time, _reach_host(memory, direction, size)) + latency)
        _count(level, direction, size)
        ticks = _ticks_for(request, level, direction, size)
        if ticks:
            served_at = _occupy(memory, cache, part, ticks)
            if direction == Direction.ATOMIC and request.scope <= level.scope:
                memory.atomic_wait = max(memory.atomic_wait, served_at + (ticks >> TICK_SHIFT) - memory.now)
            time = max(time, served_at)
        arrival = _look_up(memory, cache, direction, _sectors_in(level, physical, sectors))
        if cache.evicted.state & DIRTY_SECTORS:
            time = max(time, _write_back(memory, cache, cache.evicted))
        if arrival != _MISS:
            level.traffic.hits += 1
            return _end_misses(first, passed, max(time + latency, arrival))

        level.traffic.misses += 1
        if cache.waiting_line:  # from here on, the whole line is wanted
            size, sectors, direction = 1 << level.line_shift, all_sectors(level), Direction.LOAD.value
            physical &= -size
        time = max(time, part.misses[part.next_miss] - latency + level.latency)
        if level.link_ticks:
            level.traffic.link_ticks += size * level.link_ticks
            time = max(time, reserve(cache.link, memory.now, size * level.link_ticks))
        cache.waiting_slice, cache.accepted_at = part, time
        passed += 1
        below = cache.below
        if level.writes_back and physical < ARGUMENTS_END:
            return _end_misses(first, passed, time + latency + memory.argument_latency)
        if not below:
            break
        cache = below
    if direction != Direction.STORE:
        time = max(time, dram.read(memory, physical, size))
    if direction != Direction.LOAD:
        time = max(time, dram.write(memory, physical, size))
    return _end_misses(first, passed, time + latency + memory.dram.latency)


@native
def read_line(memory: Memory, cache: Cache, physical: int, time: int) -> int:
    request = memory.request
    request.physical, request.sectors = physical & -1 << cache.level.line_shift, all_sectors(cache.level)
    request.direction, request.scope, request.is_streaming = Direction.LOAD, 0, False
    return access(memory, cache, time)
