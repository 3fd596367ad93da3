"""The records that Python and native code share."""

from ctypes import Structure, c_int32, c_int64, c_uint8, c_uint32, c_uint64, c_void_p, sizeof
from enum import IntEnum

from wavelane.isa.operands import SCALAR_REGISTERS

CACHE_LINE = 64
MOST_LANES = 64
MOST_PIECES = 32
MOST_LOGGED_PIECES = 1 << 17
PIECE_BYTES = 16
OP_FIELDS = 9
MOST_MODES = 1024
MOST_TAGS = 4096
MOST_EXITS = 1 << 15
RECENT_WINDOWS = 64
MOST_ID_FIELDS = 6
MOST_NAMED_BARRIERS = 16
PAGE_BYTES = 4096
CYCLES_PER_INSTRUCTION = 4  # of the clock that a wave reads


def round_up(amount: int, unit: int) -> int:
    return -(-amount // unit) * unit


class Status(IntEnum):
    """Why a wave last returned from native code. From UNBOUND on, Python has to look at it."""

    READY = 0
    REDIRECTED = 1  # it jumped, or changed its mode
    GAVE_WAY = 2
    AT_BARRIER = 3
    DONE = 4
    UNBOUND = 5  # its next instruction has no handler yet
    STOPPED = 6
    BAD_ACCESS = 7
    CALLED_HOST = 8


class WaveState(Structure):
    """Followed by the VGPRs. It holds no host address, so a copy of its group works anywhere."""

    _fields_ = (
        ("sgprs", c_uint32 * SCALAR_REGISTERS),
        ("pc", c_uint64),
        ("scc", c_uint32),
        ("mode", c_uint32),
        ("status", c_uint32),
        ("arrivals", c_int32),  # barriers signalled but not yet complete
        ("awaited", c_int32),  # barriers that must complete before it may go on
        ("joined_barrier", c_uint32),  # a named one, or zero
        ("grid_arrivals", c_uint32),  # those that it awaits at the grid's barrier, or zero
        ("index", c_uint32),  # in its group
        ("group_waves", c_uint32),
        ("barrier_count", c_uint32),  # of its group's named barriers
        ("vgpr_block", c_uint32),  # the unit of s_alloc_vgpr, or zero where that is switched off
        ("lanes", c_uint32),
        ("vgpr_count", c_uint32),
        ("lds_size", c_uint32),
        ("scratch_size", c_uint32),  # per lane
        # Distances from the start of this record.
        ("group", c_int64),
        ("lds", c_int64),
        ("scratch", c_int64),
    )


VGPRS_START = round_up(sizeof(WaveState), CACHE_LINE)


class NamedBarrierState(Structure):
    """As `semantics.wave.NamedBarrier` describes it."""

    _fields_ = (("members", c_uint32), ("signals", c_uint32), ("listeners", c_uint32), ("notified", c_uint32))


class GroupState(Structure):
    """Followed by the waves, the LDS and the waves' scratch memory."""

    _fields_ = (
        ("number", c_uint64),  # in the order of dispatch
        ("place", c_uint64),  # among those that were chosen to run
        ("position", c_uint32 * 3),
        ("live_waves", c_uint32),
        ("most_arrivals", c_int32),
        ("named_barriers", NamedBarrierState * MOST_NAMED_BARRIERS),
    )


WAVES_START = round_up(sizeof(GroupState), CACHE_LINE)


class Op(Structure):
    """An instruction, ready to run. A table has one for each dword of the code."""

    _fields_ = (
        ("handler", c_void_p),
        ("target", c_void_p),  # the Op that a branch leads to, or the `RegionHead` of a region's first
        ("address", c_uint64),
        ("fields", c_uint32 * OP_FIELDS),  # register numbers, constants and offsets
        ("tag", c_uint32),  # stands for its mnemonic
    )


OP_BYTES = sizeof(Op)


class RegionHead(Structure):
    _fields_ = (("plain_handler", c_void_p), ("first_exit", c_uint64))  # the latter in `Context.exits`


class Code(Structure):
    """A kernel's tables of Ops, one for each value of MODE that its waves have had."""

    _fields_ = (
        ("start", c_uint64),
        ("size", c_uint64),
        ("mode_count", c_uint32),
        ("modes", c_uint32 * MOST_MODES),
        ("tables", c_void_p * MOST_MODES),
    )


class Window(Structure):
    """A range of device addresses, and the host memory behind it."""

    _fields_ = (
        ("start", c_uint64),
        ("size", c_uint64),
        ("writable_size", c_uint64),  # `size`, or zero
        ("host", c_void_p),
        ("is_shared", c_uint64),  # other groups can see it
    )


class Direction(IntEnum):
    LOAD = 1
    STORE = 2
    ATOMIC = 3


class Request(Structure):
    """A memory access, lane by lane. Observed handlers fill it in always, and others when it is irregular."""

    _fields_ = (
        ("direction", c_uint32),
        ("space", c_uint32),
        ("scope", c_uint32),
        ("size", c_uint32),
        ("pieces", c_uint32),
        ("lds_limit", c_uint32),
        ("pc", c_uint64),
        ("enabled", c_uint64 * MOST_PIECES),
        ("addresses", c_uint64 * (MOST_PIECES * MOST_LANES)),
        ("hosts", c_void_p * MOST_LANES),  # for an atomic
        ("data", c_uint8 * (MOST_PIECES * MOST_LANES * PIECE_BYTES)),
    )


class LoggedPiece(Structure):
    """One piece of a `Request`. The addresses of lanes that are not enabled mean nothing."""

    _fields_ = (
        ("direction", c_uint32),
        ("space", c_uint32),
        ("scope", c_uint32),
        ("size", c_uint32),
        ("enabled", c_uint64),
        ("_aligning", c_uint8 * (CACHE_LINE - 24)),
        ("addresses", c_uint64 * MOST_LANES),
    )


class AccessLog(Structure):
    """`count` goes on rising when the log is full."""

    _fields_ = (("pieces", LoggedPiece * MOST_LOGGED_PIECES), ("count", c_uint64))


class Mishap(IntEnum):
    """What can go wrong in an access. The first two are faults; chips tolerate the others."""

    UNMAPPED = 0
    MISALIGNED_ATOMIC = 1
    READ_PAST_END = 2
    READ_OUTSIDE_LDS = 3
    WRITE_OUTSIDE_LDS = 4


class Incident(Structure):
    """How often a mishap occurred, and where it first did."""

    _fields_ = (
        ("count", c_uint64),
        ("pc", c_uint64),
        ("address", c_uint64),
        ("position", c_uint32 * 3),
        ("wave", c_uint32),
        ("lane", c_uint32),
        ("space", c_uint32),
        ("direction", c_uint32),
        ("size", c_uint32),
    )


class Context(Structure):
    """What handlers need beside the wave. Each host thread has its own."""

    _fields_ = (
        ("owner", c_void_p),  # the record of whoever has replaced `resume` or `observe`; it must come first
        ("resume", c_void_p),  # gives a wave its turn
        ("code", c_void_p),
        ("windows", c_void_p),  # sorted by address
        ("window_count", c_uint64),
        ("search_windows", c_void_p),
        ("transfer", c_void_p),
        ("locate_atomics", c_void_p),
        ("observe", c_void_p),  # observed handlers call it before each access, which `request` then describes
        ("log", c_void_p),  # for `log_access`, which can be that observer
        ("grid_arrivals", c_void_p),  # that field of the `Grid`
        ("clock_offset", c_uint64),  # added to what a wave reads as its clock
        ("executed", c_uint64),  # while a handler runs, what it will be when the budget is spent
        ("wrote", c_uint64),  # non-zero once memory that other groups can see may have changed
        ("stop_reason", c_uint64),
        ("stop_detail", c_uint64),
        ("forgives", c_uint32),  # whether a wave goes on after an access to unmapped memory
        ("filler", c_uint32),  # what a byte with no memory behind it reads as
        ("runs_regions", c_uint64),  # the wave may stop short of its budget, and nobody looks at it there
        ("discard", c_uint64),  # the target of atomics outside the LDS
        ("own_window", Window),
        ("recent_windows", Window * RECENT_WINDOWS),
        ("incidents", Incident * len(Mishap)),
        ("reached", c_uint8 * MOST_TAGS),
        ("request", Request),
        ("exits", c_uint64 * MOST_EXITS),  # how often waves left regions at each place; it must come last
    )


class IdField(Structure):
    """Where a new wave finds one coordinate of its group: in an SGPR, or in each lane of a VGPR."""

    _fields_ = (("register", c_uint32), ("dimension", c_uint32), ("shift", c_uint32), ("is_vector", c_uint32))


class Grid(Structure):
    """One launch, shared by all host threads."""

    _fields_ = (
        ("groups", c_uint64 * 3),
        ("total", c_uint64),
        # Both null, unless only `total` groups run: their numbers, and their waves' instruction counts.
        ("chosen", c_void_p),
        ("wave_lengths", c_void_p),
        ("waves", c_uint32),  # in a group
        ("wave_bytes", c_uint32),
        ("images", c_void_p),  # how each wave of a group begins
        ("image_bytes", c_uint32),
        ("id_field_count", c_uint32),
        ("id_fields", IdField * MOST_ID_FIELDS),
        ("interrupted", c_uint32),
        ("_apart", c_uint8 * CACHE_LINE),
        ("claimed", c_uint64),
        ("arrivals", c_uint64),  # of waves at the grid's barrier, all told
    )


class Outcome(IntEnum):
    """Why a worker returned."""

    PAUSED = 0
    FINISHED = 1
    WAVE_NEEDS_HELP = 2
    AT_LIMIT = 3
    STUCK_AT_BARRIER = 4


class WorkerState(Structure):
    _fields_ = (
        ("slots", c_void_p),  # pointers to the groups that are resident
        ("slot_count", c_uint32),
        ("cursor", c_uint32),
        ("limit", c_uint64),  # of `context.executed`
        ("finished", c_uint64),  # groups
        ("polls", c_uint64),  # how often waves gave way
        ("next_claimed", c_uint64),
        ("claimed_end", c_uint64),
        ("batch", c_uint64),
        ("executed_at_claim", c_uint64),
        ("polls_at_claim", c_uint64),
        ("is_probing", c_uint32),
        ("outcome", c_uint32),
        ("current_wave", c_uint32),
        ("context", Context),
    )
