"""What the checker knows about an instruction, and what it has found there."""

from enum import IntEnum, auto

from wavelane.isa.operands import SCALAR_REGISTERS
from wavelane.native import Array, Refs, Struct, inline

# All of a wave's registers have an entry in one row.
SCC_ENTRY = SCALAR_REGISTERS
FIRST_VGPR_ENTRY = SCC_ENTRY + 1
WHOLE_DWORD = 0xFFFF_FFFF
EVERY_LANE = -1
INDEXED_DESTINATION = 1 << 3  # after the three sources, as in M0


class Role(IntEnum):
    ARITHMETIC = auto()
    BRANCH = auto()
    MEMORY = auto()
    WAIT = auto()
    CACHE_CONTROL = auto()
    BARRIER = auto()
    SIGNAL = auto()
    AWAIT_BARRIER = auto()
    NAMED_SIGNAL = auto()
    AWAIT_NAMED = auto()
    GRID_BARRIER = auto()
    END = auto()


class Queue(IntEnum):
    """Operations that a counter counts. Those of one queue complete in order, except the scalar ones."""

    LOADS = 0  # before RDNA, stores too
    STORES = 1
    LDS = 2
    SCALAR = 3
    ASYNC = 4
    TENSOR = 5
    STORE_DATA = 6  # GCN 1 reads a store's registers late
    SAMPLES = 7
    RAYS = 8


QUEUES = len(Queue)


class Reach(IntEnum):
    """For whom an access is atomic and coherent."""

    NONE = 0
    GROUP = 1
    DEVICE = 2


class Cache(IntEnum):
    """Those that only an instruction invalidates."""

    VECTOR = 0
    ARRAY = 1
    SCALAR = 2


CACHES = len(Cache)


class Cause(IntEnum):
    """`checks/wording.py` says what each means."""

    OUTSIDE = auto()
    UNSET_ADDRESS = auto()
    UNSET_BRANCH = auto()
    UNSET_STORED = auto()
    READS_PENDING = auto()
    OVERWRITES_PENDING = auto()
    OVERWRITES_STORE_DATA = auto()
    TRANSFER_IN_FLIGHT = auto()
    WRITE_CROSSES_BARRIER = auto()
    HAZARD = auto()
    RACE = auto()
    UNFENCED = auto()
    NARROW_ATOMIC = auto()
    OTHER_BARRIER = auto()
    SIGNALS_TWICE = auto()
    WAITS_UNSIGNALLED = auto()
    NEVER_WAITS = auto()
    NOT_WRITTEN_BACK = auto()
    NOT_INVALIDATED = auto()
    NOT_INVALIDATED_IN_GROUP = auto()
    POLLS_CACHE = auto()
    FLAG_STAYS_IN_CACHE = auto()
    # Where undefined values come from. These are no findings by themselves.
    FROM_REGISTER = auto()
    FROM_MEMORY = auto()
    FROM_PAST_END = auto()
    COMPUTED = auto()  # from another origin, and not just moved


class Use(Struct):
    """One register that an instruction reads or writes."""

    entry: int
    also_lanes: int  # beyond the active ones; a scalar register has all
    bits: int  # the half of it that is used, or both
    # If one of these bits of a source is undefined, then so are these bits (or lanes, of a mask) of a result.
    spreads: int
    is_address: bool
    is_kept: bool  # a destination that is read only because parts of it stay
    position: int  # a bit for its place among the operands that M0 can index


class Manner(Struct):
    """How an instruction reads or writes one space of memory."""

    step: "Step"
    reads: bool  # an atomic that changes memory does both
    writes: bool
    accumulates: bool  # an atomic that all who can reach the memory see as one, and that returns nothing
    reach: int
    queue: int
    observes: bool  # what it reads can order the wave after the writer
    polls: bool
    swaps: bool
    compares: bool  # and swaps
    may_be_flag: bool  # a plain store that is small enough to have been an atomic one in the source
    is_transfer: bool  # between memory and the LDS
    caches: int  # a bit for each that it could hit in


class Step(Struct):
    """An instruction, or a run of them that touches only registers."""

    pc: int
    count: int
    role: int
    uses: Array[Use]  # the reads, then the writes
    read_count: int
    use_count: int
    run: "Step | None"  # that starts here
    reports: "Report | None"
    queues: int  # a bit for each that it joins
    is_flat: bool
    spreads: bool
    only_moves: bool
    is_hazard: bool
    indexed: int  # the positions that M0 always indexes
    has_two_indices: bool
    wait_limits: Array[int]  # by queue; negative for those that it does not wait for
    manners: Refs[Manner] = inline(4)  # a read and a write of global memory, then of the LDS
    invalidates: int  # a bit for each cache
    invalidates_for_group: bool
    writes_back: bool
    is_optional: bool  # a barrier that a branch skips, and nothing else


class Report(Struct):
    """The first time that a cause came up at an instruction, and how often it has."""

    cause: int
    step: Step
    next: "Report | None"
    count: int
    first_time: int
    last_time: int
    wave: int  # a serial number
    lanes: int
    entry: int
    space: int
    accessed: int  # an address
    size: int
    writes: bool
    other: Step | None
    other_wave: int
    other_writes: bool
    origin: "Report | None"
    computed: "Report | None"
    queues: int  # that a wait is missing for
    later: int  # operations, which it need not wait for
