"""The whole chip, and one launch on it."""

from enum import IntEnum

from wavelane.engine.state import AccessLog, Context, Grid
from wavelane.native import Array, Refs, Struct, inline
from wavelane.timing.records.compute import Design, Group, Host, Placer, Wave, Wgp
from wavelane.timing.records.memory import Cache, Link, Memory
from wavelane.timing.records.operation import Operation
from wavelane.timing.records.recording import Census, Ideals, Trace
from wavelane.timing.records.sampling import Visit


class Outcome(IntEnum):
    """Why the model returned to Python."""

    NOT_STARTED = 0
    RUNNING = 1
    FINISHED = 2
    WAVE_NEEDS_HELP = 3
    UNKNOWN_CODE = 4
    AT_LIMIT = 5
    STUCK_AT_BARRIER = 6
    SPINNING = 7
    LOG_OVERFLOW = 8
    CHECKPOINT = 9


class Engine(Struct):
    placer: Placer = inline()
    hosts: Array[Host]
    host_count: int


class Die(Struct):
    link: Link = inline()
    engines: Array[Engine]
    engine_count: int
    next_engine: int
    next_place: int  # among the planned groups
    timed: int  # instructions
    skipped: int
    added: int  # the time that those would have taken, in the unit of a pace


class Sample(Struct):
    """All zeros in a launch that is simulated in full."""

    visits: Array[Visit]  # one for each planned group
    # Python has a look once a die gets to this place, or so many instructions have been timed.
    checkpoint_place: int
    checkpoint_instructions: int

    context: Context  # for skipped laps
    skipped_windows: int  # after each that is timed
    shortest_window: int  # in instructions
    unshortened_length: int  # a wave skips nothing before it has executed so many
    first_skip_at: int
    parked: Refs[Group]
    parked_count: int
    next_parked: int


class Launch(Struct):
    # The engine, and the addresses of its routines.
    context: Context
    log: AccessLog
    grid: Grid
    resume: int
    start_group: int
    release_barrier: int
    instruction_limit: int

    code_start: int
    code_size: int
    code_physical: int
    operations: Refs[Operation]  # for each dword and two more; null where no wave was expected
    entry: Operation
    wave_size: int

    planned_groups: int
    dies: Array[Die]
    die_count: int
    group_ticks: int
    wave_ticks: int
    dispatch_latency: int
    most_waves: int  # on a SIMD
    most_groups: int  # on a host
    lds_groups: int  # that begin in one CU's part of the LDS; zero if they use none
    vgpr_bytes: int  # with which a wave starts
    vgpr_block: int  # registers; or zero if they are not dynamic
    reserved_vgpr_bytes: int
    argument_bytes: int
    scratch_physical: int
    scratch_bytes: int  # of a wave

    groups: Array[Group]
    group_count: int
    free_groups: Refs[Group]
    free_count: int

    outcome: int
    stopped_wave: Wave
    next_wgp: int
    next_stride: int
    is_suspicious: bool  # no group has ended for a long time
    suspects: int  # groups that are being watched for spinning

    started_waves: int
    finished_groups: int
    first_start: int
    last_end: int
    drained_at: int
    overflowed_l2: bool
    atomic_waits: int
    wave_cycles: int
    shortest_life: int
    longest_life: int
    sample: Sample = inline()
    ideals: Ideals = inline()
    trace: Trace = inline()
    census: Census = inline()


class Gpu(Struct):
    launch: Launch = inline()
    design: Design = inline()
    stride: int  # a power of two
    wgps: Array[Wgp]
    wgp_count: int
    wake_times: Array[int]  # by WGP
    upper_caches: Refs[Cache]  # which each launch finds empty
    upper_cache_count: int
    l2s: Refs[Cache]
    l2_count: int
    memory: Memory = inline()
