"""What the model knows about an instruction before it runs, and what it counts for it."""

from enum import IntEnum

from wavelane.isa.operands import SCALAR_REGISTERS
from wavelane.native import Array, Struct, inline
from wavelane.timing.records.sampling import Loop


class Kind(IntEnum):
    # These two need no unit, so they pass without the scheduler.
    PAUSE = 0  # waits and no-ops
    DELAY_HINT = 1

    VECTOR = 2
    SCALAR = 3
    BRANCH = 4
    LDS = 5
    VECTOR_MEMORY = 6
    SCALAR_MEMORY = 7
    CACHE_CONTROL = 8
    BARRIER = 9
    PRIORITY = 10
    SLEEP = 11
    ALLOCATE_VGPRS = 12
    RELEASE_VGPRS = 13
    END = 14


class Resource(IntEnum):
    """An instruction takes an issue port, and may need a pipe behind it too."""

    NONE = 0
    VECTOR_PORT = 1
    SCALAR_PORT = 2
    BRANCH_PORT = 3
    LDS_PORT = 4
    MEMORY_PORT = 5
    TRANSCENDENTAL_PIPE = 6
    DOUBLE_PIPE = 7
    MATRIX_PIPE = 8
    LDS_QUEUE = 9
    MEMORY_QUEUE = 10
    # A partition has one port for all kinds. The vector and scalar ports then stand for pipes behind it.
    ONLY_PORT = 11
    INTEGER_PIPE = 12


class Slot(IntEnum):
    """The wait counters, by what they count. Older targets count several kinds in LOAD and in LDS."""

    LOAD = 0
    STORE = 1
    LDS = 2
    SCALAR = 3
    EXPORT = 4
    TRANSLATION = 5
    ASYNC = 6
    TENSOR = 7
    SAMPLE, BVH = ASYNC, TENSOR  # no target has both pairs


class ImageWork(IntEnum):
    NONE = 0
    TEXELS = 1  # that are not filtered
    SAMPLE = 2
    RAY = 3
    WIDE_RAY = 4  # its nodes have eight boxes or two triangles


class Reason(IntEnum):
    """What a wave does with a cycle."""

    ISSUING = 0
    DEPENDENCY = 1
    BARRIER = 2
    PIPE_BUSY = 3
    ARBITRATION = 4
    FETCH = 5
    SLEEP = 6
    COUNTER = 7  # plus its slot


SLOTS = len(Slot)
MOST_CAUSES = 32
NUMBER_BITS = 22
REASONS = Reason.COUNTER + SLOTS

# A wave's scoreboard has its SGPRs and SCC twice, as vector and as scalar instructions see them.
SCC_ENTRY = SCALAR_REGISTERS
SCALAR_VIEW = SCC_ENTRY + 1
FIRST_VGPR_ENTRY = 2 * SCALAR_VIEW

# What can be in flight, and must have landed before an instruction issues.
VECTOR_RESULTS, LANE_MASKS, SCALAR_RESULTS = 1, 2, 4


class Clock(IntEnum):
    NONE = 0
    CYCLES = 1
    REAL_TIME = 2


class Control(IntEnum):
    """Bits that say what a cache instruction does."""

    INVALIDATE_VECTOR = 1
    INVALIDATE_ARRAY = 2
    INVALIDATE_SCALAR = 4
    INVALIDATE_INSTRUCTIONS = 8
    WRITE_BACK = 16


class Cause(Struct):
    number: int  # of an operation that was waited for
    cycles: int


class Tally(Struct):
    issues: int
    lanes: int  # that were active
    busy: int  # cycles of its pipe, or of its port if it needs no pipe
    conflicts: int  # cycles of the LDS beyond the fewest possible
    lines: int  # of cache that it asked for
    fewest_lines: int
    scatter_cycles: int
    image_cycles: int  # of the texture units or the ray accelerator
    l2_misses: int
    latency: int
    cycles: Array[int] = inline(REASONS)
    causes: Array[Cause] = inline(MOST_CAUSES)


class Operation(Struct):
    kind: int
    number: int  # in its table, from one on
    address_on_device: int
    size: int
    following: "Operation"
    tally: Tally
    # How many instructions from here on can be executed at once, because only this one touches anything
    # outside the wave, and only the last changes EXEC or branches.
    run: int
    is_milestone: bool  # a wave that gets here has gone a lap of its loop, or passed a barrier in it

    port: int
    pipe: int
    # For a vector instruction, these three are for each pass over the SIMD's lanes.
    port_cycles: int
    pipe_cycles: int
    wave_cycles: int  # until the wave can issue again
    passes: int
    skips_idle_pass: bool
    latency: int

    awaits: int
    produces: int
    read_count: int
    write_count: int
    late_write_count: int  # results that reach scalar instructions from the vector unit
    entries: Array[int]  # of the scoreboard, in the order of those counts

    counts: int  # a bit for each slot
    waits: int  # likewise
    wait_limits: Array[int]  # by slot

    amount: int  # what its kind needs to know: a priority, a hint, bits of `Control`, dwords that it moves
    amount_register: int  # the SGPR that holds the amount instead, or -1
    scope: int  # of a cache instruction
    is_in_clause: bool  # it follows another vector memory instruction
    is_streaming: bool  # its data is not expected to be used again
    image_work: int
    clock: int

    loop: Loop | None
    stretch: int  # how many instructions from here on a wave can skip before it needs a look
