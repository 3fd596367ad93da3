"""One launch on the chip."""

from wavelane.engine.state import AccessLog, Context, Grid
from wavelane.native import Array, Refs, Struct, inline
from wavelane.timing.records.compute import Group, Host, Placer
from wavelane.timing.records.memory import Link
from wavelane.timing.records.operation import Operation
from wavelane.timing.records.recording import Census, Trace
from wavelane.timing.records.sampling import Visit
from wavelane.timing.records.system import PageTable


class Engine(Struct):
    """A shader engine, as one launch sees it."""

    placer: Placer
    full_at: int  # the placer's count of releases when there was last no room
    next_host: int
    hosts: Array[Host]
    host_count: int


class Die(Struct):
    link: Link = inline()
    engines: Array[Engine]
    engine_count: int
    next_engine: int
    next_place: int  # among the planned groups
    timed: int  # instructions
    lines: int  # of cache that those asked for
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
    page_table: PageTable = inline()

    priority: int
    begun_at: int
    planned_groups: int
    dies: Array[Die]  # those with CUs that it may use
    die_count: int
    hosts_by_cu: Refs[Host]  # null for the others
    group_ticks: int
    wave_ticks: int
    dispatch_latency: int
    most_waves: int  # on a SIMD
    most_groups: int  # on a host
    resident_waves: int  # on a host that it has to itself
    lds_bytes: int  # of a group
    barriers: int
    sgprs: int  # of a wave
    vgpr_bytes: int  # with which a wave starts
    vgpr_block: int  # registers; or zero if they are not dynamic
    reserved_vgpr_bytes: int
    argument_physical: int
    argument_bytes: int
    scratch_physical: int
    scratch_bytes: int  # of a wave
    may_leave_dirty_lines: bool  # in an L2 that the next launch shares

    groups: Array[Group]
    group_count: int
    free_groups: Refs[Group]
    free_count: int

    started_waves: int
    finished_groups: int
    first_start: int
    last_end: int
    drained_at: int
    write_backs_before: int
    overflowed_l2: bool
    atomic_waits: int
    wave_cycles: int
    shortest_life: int
    longest_life: int
    sample: Sample = inline()
    trace: Trace = inline()
    census: Census = inline()
