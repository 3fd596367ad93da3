"""Waves, and the units that they run on."""

from enum import IntEnum
from typing import TYPE_CHECKING

from wavelane.chips.compute_sections import LONGEST_QUEUE, MOST_WAVE_SLOTS
from wavelane.engine.state import GroupState, WaveState
from wavelane.native import Array, Refs, Struct, inline
from wavelane.timing.records.memory import Cache, Link
from wavelane.timing.records.operation import SLOTS, Operation, Resource
from wavelane.timing.records.sampling import Laps, Visit

if TYPE_CHECKING:
    from wavelane.timing.records.launch import Launch

NEVER = 1 << 62
MOST_GROUP_WAVES = 32
COUNTER_DEPTH = 64
HINT_DEPTH = 4
# The rings and scoreboards of so many waves take turns line by line, so that those in use share host pages.
WEAVE = 32
LINE_WORDS = 8


class Design(Struct):
    """The parameters of a CU, as its chip file has them."""

    issue_interval: int
    taken_branch: int
    barrier_latency: int
    vector_to_scalar: int  # these three are beyond the producer's own latency
    vector_to_memory: int
    scalar_to_memory: int
    has_delay_hints: bool
    prefetch: int
    scalar_ticks: int  # of the scalar cache, for each byte
    lds_banks: int
    lds_bus_bytes: int
    lds_pairs_quads: bool
    lds_latency: int
    window: int
    coalesced_lanes: int
    dword_lanes: int
    wide_lanes: int
    tag_banks: int
    row_bytes: int
    texel_addresses: int
    filtered_samples: int
    filter_bytes: int
    filter_latency: int
    box_tests: int
    triangle_tests: int
    ray_latency: int
    returns_in_order: bool
    real_time_ticks: int  # of the 100 MHz clock, in a cycle
    wave_slots: int
    sgprs: int
    cu_simds: int
    cu_lds_bytes: int
    cu_barriers: int
    counter_limits: Array[int] = inline(SLOTS)


class Port(Struct):
    free_at: int
    taken_at: int


class Queue(Struct):
    """A SIMD's instructions that wait for a unit which it shares with others."""

    entrance: Port = inline()
    depth: int
    oldest: int
    starts: Array[int] = inline(LONGEST_QUEUE)  # a ring


class SharedUnit(Struct):
    free_at: int
    busy: int  # cycles, in this launch


class Cu(Struct):
    lds: SharedUnit = inline()
    coalescer: SharedUnit = inline()
    number: int
    lds_bytes: int  # of the groups whose share of the LDS begins in this CU's part
    barriers: int
    freed_at: int  # when a wave of the host that begins here last gave something back
    last_return: int
    waves: int  # in this launch
    wave_cycles: int
    vector_cache: Cache
    scalar_cache: Cache
    instruction_cache: Cache
    tlb: Cache


class Wave(Struct):
    """Fields that are used together lie together."""

    ready_at: int
    port: Port
    pipe: Port
    lost: int  # cycles for which others have had the port since it was ready
    lds: SharedUnit
    launch: "Launch"
    state: WaveState
    returns: Array[int]  # see `counters.py`
    scoreboard: Array[int]

    operation: Operation  # the next to issue
    ahead: int  # instructions that have been executed but not issued
    landing: Operation | None  # where they lead
    exec: int  # while they ran
    simd: "Simd"
    group: "Group"
    fetched_line: int
    next_line_at: int

    operands_at: int
    all_results_at: int
    vector_results_at: int
    lane_masks_at: int
    scalar_results_at: int
    hint: int  # for an instruction to come
    hint_distance: int
    last_scalar_at: int

    issued: Array[int] = inline(SLOTS)

    age: int  # the order in which waves started
    priority: int
    has_ended: bool
    length: int  # the instructions that it has executed
    blocked_at: int  # by a barrier; or zero
    vgpr_bytes: int
    vector_count: int
    transcendental_count: int

    vector_results: Array[int] = inline(HINT_DEPTH)
    transcendental_results: Array[int] = inline(HINT_DEPTH)

    started_at: int
    slot: int  # on the whole chip
    number: int  # in the order of their starts
    laps: int
    fingerprint: int
    repeats: bool
    way: Laps = inline()


class Simd(Struct):
    wake_at: int
    turn: int  # in the scheduler's rotation
    wave_count: int
    is_untidy: bool
    is_traced: bool
    vector_cycles: int  # in this launch
    unserved: int  # a bit for each wave that an interrupted turn has yet to see
    lanes_free_at: int
    free_vgpr_bytes: int
    cu: Cu
    due: Array[int] = inline(MOST_WAVE_SLOTS)  # for each wave, a time before which it cannot issue
    waves: Refs[Wave] = inline(MOST_WAVE_SLOTS)  # those that run, the most urgent first; then the free slots
    resources: Refs[Port] = inline(len(Resource))
    ports: Array[Port] = inline(len(Resource))
    lds_queue: Queue = inline()
    memory_queue: Queue = inline()
    reserve_holder: Wave | None  # the wave that may use the last dynamic VGPRs


class Wgp(Struct):
    """SIMDs whose waves can meet at a barrier: one CU's, or on RDNA two CUs'."""

    simds: Array[Simd]
    simd_count: int


class Placer(Struct):
    """A shader engine's part in launching waves."""

    link: Link = inline()
    releases: int  # how often its waves have given something back


class Host(Struct):
    """What one group of a launch stays within: a CU, or a WGP."""

    simds: Array[Simd]
    simd_count: int
    next_simd: int
    wgp: int
    die: int  # among the launch's
    placer: Placer
    groups: int
    waves: int


class Watch(IntEnum):
    """What is known of a group that may spin."""

    NONE = 0
    SUSPECT = 1
    STUCK = 2


class Group(Struct):
    state: GroupState
    words: Array[int]  # the same
    states: Refs[WaveState]
    launch: "Launch"
    host: Host
    lds_owner: Cu
    released_at: int  # from its latest barrier
    waves: Refs[Wave] = inline(MOST_GROUP_WAVES)
    running: int  # a bit for each of those
    watch: int
    watched_since: int
    laps: int
    fingerprint: int  # of what its waves share
    visit: Visit | None  # in a sampled launch
    is_listed: bool  # among those with parked waves
