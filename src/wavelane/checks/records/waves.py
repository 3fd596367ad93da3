"""The checker's state of waves, of groups and of the launch."""

from enum import IntEnum, auto

from wavelane.checks.records.shadow import LINE_BYTES, Access, Node, Page, Region, Search, Span
from wavelane.checks.records.steps import CACHES, QUEUES, Report, Step, Use
from wavelane.engine.state import MOST_LANES, Context, GroupState, WaveState
from wavelane.native import Array, Bytes, Dwords, Refs, Struct, inline

# A wave's serial number has its index in these bits, below the number of its group.
WAVE_BITS = 5
QUEUE_DEPTH = 64
# With split barriers, waves can be signalling two barriers after the one that another wave passed last.
MEETINGS = 4
# A wave's knowledge has an entry for each cache: what it knew when it last invalidated that. Then this one.
KNOWN = CACHES
GATHERED_LINES = 256
MOST_REPORTS = 1 << 16
MOST_SPANS = 1 << 17
MOST_SPAN_BYTES = 1 << 22
MOST_ACCESSES_AT_ONCE = 2 * MOST_SPANS + MOST_SPAN_BYTES // LINE_BYTES


class Need(IntEnum):
    """What the checker has stopped a wave to ask Python for."""

    NOTHING = 0
    GROUP = auto()
    STEP = auto()
    ACCESSES = auto()
    TO_STOP = auto()


class Flight(Struct):
    """The operation that is yet to write a register, or to read it."""

    step: Step
    queues: int
    lanes: int
    bits: int


class Backlog(Struct):
    """One queue of a wave."""

    complete_before: int  # a time
    issued: int
    times: Array[int] = inline(QUEUE_DEPTH)  # a ring


class Arrival(Struct):
    time: int
    step: Step
    complete_before: Array[int] = inline(QUEUES)


class Meeting(Struct):
    """One use of a group's barrier."""

    number: int
    step: Step  # at which the first wave arrived
    first_wave: int
    passed_at: int
    has_stragglers: bool  # writes to the LDS, or transfers, that were in flight
    knowledge: Refs[Node] = inline(KNOWN + 1)
    arrivals: Array[Arrival]


class Wave(Struct):
    state: WaveState
    dwords: Dwords  # the same memory, with the VGPRs
    past_twin: int  # its distance from the twin, in bytes
    group: "Group"
    serial: int
    # By entry. `undefined` has the lanes of a vector register, and the bits of a scalar one.
    undefined: Array[int]
    origins: Refs[Report]  # none for a register that is undefined because nothing has written it
    due: Array[int]  # the time of its flight, or zero
    flights: Array[Flight]
    doubts: Dwords  # the undefined bits in each lane of a vector register that has an origin
    backlogs: Array[Backlog] = inline(QUEUES)
    knowledge: Refs[Node] = inline(KNOWN + 1)
    invalidated_at: int
    lds_changed_at: Array[int] = inline(QUEUES)
    signals: int
    last_signal: Step
    waits: int
    is_waiting: bool
    is_at_grid_barrier: bool
    has_written: bool  # anything that another wave could see
    held_race: Report = inline()  # of one of its reads, which counts only if it ever does
    passed: Meeting | None
    scratch: Region = inline()


class Group(Struct):
    state: GroupState
    number: int
    waves: Array[Wave]
    lds: Region = inline()
    meetings: Array[Meeting] = inline(MEETINGS)
    named_barriers: Node | None  # all that has been released at them
    written_back_at: int
    ended: int  # waves
    # Some waves took a barrier that others skipped, which may be meant to set them a phase apart.
    skew: Report = inline()


class Gathering(Struct):
    """The lanes of a scattered access that share a line."""

    line_number: int
    bytes: int
    lanes: int


class Walk(Struct):
    """The current access on its way through the earlier ones of a line. Each number is a mask of bytes."""

    span: Span
    line_number: int
    seen_writes: int
    kept_inside: int
    kept_outside: int
    doubtful: int  # in a race, unless excused
    excused: int
    culprit: Access = inline()
    order: int
    chain: Node | None  # the releases that an atomic passes on


class Checker(Struct):
    context: Context
    resume: int
    code_start: int
    code_size: int
    steps: Refs[Step]  # by dword
    need: int
    time: int

    # The launch
    lanes: int
    waves_per_group: int
    entries: int
    undefined_at_entry: Array[int]
    groups: Refs[Group]
    group_count: int
    last_slot: int
    regions: Array[Region]  # sorted, after an empty one at address zero
    region_count: int
    last_region: Region
    pages: Array[Page]
    page_count: int
    has_observers: bool
    bad_accesses: int
    grid_barrier: Node | None  # all that has been released at it

    # The chip
    queue_limits: Array[int] = inline(QUEUES)
    waits_by_itself: bool  # so every step has `wait_limits`
    can_index: bool
    flat_counts_in_order: bool
    stores_have_scope: bool
    needs_write_back: bool
    splits_groups: bool  # over vector caches

    # The current instruction
    wave: Wave
    step: Step
    active: int
    uses: Array[Use]
    indexed_uses: Array[Use]
    spans: Array[Span]
    span_count: int
    span_bytes: int
    is_too_large: bool
    reaches_lds: bool
    reaches_memory: bool
    release: Node | None
    walk: Walk = inline()
    gatherings: Array[Gathering] = inline(MOST_LANES)  # by their first lane
    first_lanes: Array[int] = inline(GATHERED_LINES)  # by line number, modulo their count; may be outdated
    before: Bytes
    after: Bytes
    doubts: Bytes

    # Its twin, which has every undefined bit flipped
    has_twin: bool
    origin: Report | None
    twin: WaveState
    twin_dwords: Dwords
    twin_context: Context

    search: Search = inline()
    free_access: Access | None
    spare_accesses: Array[Access]
    spare_access_count: int
    reports: Array[Report]
    report_count: int
    unwanted: Report = inline()  # takes the details of repeats


class Caller(Struct):
    """The engine's `Context`, as far as its first field."""

    checker: Checker
