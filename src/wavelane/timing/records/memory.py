"""Caches and DRAM."""

from wavelane.engine.state import MOST_LANES, LoggedPiece
from wavelane.native import Array, Bytes, Struct, inline

TICK_SHIFT = 16  # a cycle has 2^16 ticks, for units whose rate is no whole number of cycles
SECTOR_SHIFT = 5
SECTOR_BYTES = 1 << SECTOR_SHIFT
PATTERNS = 512
MOST_LEVELS = 4
# Physical memory begins with the kernel's arguments, which the host has just written.
ARGUMENTS_END = 1 << 30
HOST_SHIFT = 52
HOST_START = 1 << HOST_SHIFT  # of the memory across the link


class Link(Struct):
    """Serves one request after another."""

    free_tick: int


class Traffic(Struct):
    reads: int
    writes: int
    atomics: int
    hits: int
    misses: int
    fills: int  # lines read from below
    write_backs: int
    claims: int  # lines that were given a place
    dirtied_sectors: int
    bytes_read: int
    bytes_written: int
    busy_ticks: int
    link_ticks: int


class Level(Struct):
    """What all the caches of one kind share."""

    line_shift: int
    sets: int
    ways: int
    way_words: int  # that hold a byte for each way
    index_words: int  # for each set
    stretch: int  # so many consecutive lines fall into consecutive sets; zero if all do
    slices: int
    most_misses: int
    latency: int
    read_ticks: int  # for each byte
    write_ticks: int
    link_ticks: int
    least_ticks: int  # for a request
    partial_write_ticks: int
    write_latency: int  # beyond that of a read
    atomic_ticks: int  # for each operation on one address
    scope: int  # the widest for which it is coherent
    writes_back: bool
    keeps_writes: bool
    always_hits: bool  # in an experiment
    placeholders: int  # that sampled launches have put into its caches
    traffic: Traffic = inline()


class Line(Struct):
    number: int
    state: int  # from the top: when its data arrives, whether it was fetched, and its dirty sectors


class Slice(Struct):
    port: Link = inline()
    next_miss: int
    misses: Array[int]  # a ring of the times at which they end


class Cache(Struct):
    level: Level
    below: "Cache | None"
    index: Array[int]  # see `tags.py`
    index_bytes: Bytes  # the same
    lines: Array[Line]
    slices: Array[Slice]
    link: Link = inline()  # to the level below
    holds_lines: bool
    dirty_lines: int
    accepted_at: int  # when it had room for the latest miss
    # The miss that is on its way down.
    waiting_slice: Slice
    waiting_line: Line | None
    evicted: Line = inline()


class Channel(Struct):
    free_tick: int
    queued_writes: int  # bytes
    has_read: bool  # since it last wrote


class Dram(Struct):
    channels: Array[Channel]
    channel_count: int
    interleave_shift: int
    read_ticks: int  # for each byte
    write_ticks: int
    latency: int
    refresh_interval_ticks: int
    refresh_ticks: int
    write_batch: int
    turnaround_ticks: int
    traffic: Traffic = inline()


class Way(Struct):
    """One direction of the link to the host."""

    link: Link = inline()
    bytes: int
    busy_ticks: int


class Pcie(Struct):
    inward: Way = inline()
    outward: Way = inline()
    ticks: int  # for each byte
    payload: int
    header: int
    latency: int  # there and back


class Request(Struct):
    """For one line of a CU's cache."""

    physical: int
    direction: int
    sectors: int  # of that line
    is_partial: bool  # it leaves bytes of those untouched
    repeats: int  # atomic operations on one address
    scope: int
    is_streaming: bool


class WantedLine(Struct):
    number: int  # counted from that of the first lane
    sectors: int
    size: int  # of all the lanes' accesses to it
    repeats: int
    # Of the access that is under way.
    physical: int
    sets: Array[int] = inline(MOST_LEVELS)


class Pattern(Struct):
    """The lanes' addresses relative to a base, and what they cost. Most accesses repeat an earlier one."""

    fingerprint: int
    enabled: int
    is_new: bool
    cycles: int
    conflicts: int
    line_count: int
    useful_bytes: int
    sector_bytes: int
    lines: Array[WantedLine] = inline(2 * MOST_LANES)  # a lane can straddle two
    offsets: Array[int] = inline(MOST_LANES)


class Banks(Struct):
    """Room to sort accesses into banks."""

    count: int
    units: Array[int] = inline(2 * MOST_LANES)
    earlier: Array[int] = inline(2 * MOST_LANES)  # in the same bank, or -1
    latest: Array[int] = inline(256)  # by bank


class Memory(Struct):
    # Shared units are reserved as of this cycle, which never goes back, so that a request which is held up on
    # its way does not block those that overtake it.
    now: int
    epoch: int  # when the chip last woke from idleness
    dram: Dram = inline()
    argument_latency: int
    atomic_wait: int  # the longest that a line of the latest atomic instruction queued where it was done
    pcie: Pcie = inline()
    shared_tlb: Cache
    fragment_shift: int
    host_fragment_shift: int
    request: Request = inline()
    patterns: Array[Pattern]
    ideal_pattern: Pattern = inline()
    image_pattern: Pattern = inline()
    banks: Banks = inline()
    lane_factors: Array[int]  # random, for fingerprints
    private_piece: LoggedPiece = inline()
