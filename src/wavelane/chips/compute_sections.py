"""The sections of a chip file that describe compute units, and how work reaches them."""

from dataclasses import dataclass

from wavelane.chips.fields import count, cycles, flag, nanoseconds, power_of_two, size

MOST_WAVE_SLOTS = 64
WARP_SIZE = 32
LONGEST_QUEUE = 32
_MOST_PASSES = 1024
_MOST_OPERATIONS = 1 << 24


@dataclass(frozen=True)
class Launch:
    overhead_ns: float = nanoseconds()  # as a pair of events sees it
    queued_overhead_ns: float = nanoseconds()  # between launches that are queued back to back
    argument_latency_ns: float = nanoseconds()  # from the L2 to where the host put the arguments


@dataclass(frozen=True)
class Dispatch:
    cycles_per_group: float = cycles()  # for each die
    cycles_per_wave: float = cycles()  # for each shader engine
    latency: int = cycles()  # from room on a CU to the start of a new wave there


@dataclass(frozen=True)
class Group:
    max_size: int = count(most=1024)  # work-item IDs have ten bits


@dataclass(frozen=True)
class ComputeUnit:
    simds: int = count(most=64)
    barriers: int = count(most=1024)  # a group of more than one wave holds one
    per_wgp: int = count(most=16)  # CUs that pool their resources in WGP mode
    barrier_latency: int = cycles()


@dataclass(frozen=True)
class Simd:
    wave_slots: int = count(most=MOST_WAVE_SLOTS)
    vgpr_file: int = size(most=16 << 20)
    vgpr_granule: int = count(most=1024)  # registers of the target's default wave size
    sgprs: int = count(most=1 << 16)
    sgpr_granule: int = count(most=1024)
    lanes: int = power_of_two(most=64)
    issue_interval: int = power_of_two(most=16)  # the scheduler comes to a SIMD this often
    vgpr_banks: int = count(most=64)
    bank_ports: int = count(most=16)
    dual_issue: bool = flag()
    side_pipes: bool = flag()  # transcendentals and doubles run beside the other lanes


@dataclass(frozen=True)
class Partition:
    """A SIMD as NVIDIA builds it: one instruction of any kind in a cycle, into pipes of their own."""

    single_issue: bool = flag()  # otherwise the rest has no effect
    float_lanes: int = power_of_two(most=64)
    integer_lanes: int = power_of_two(most=64)


@dataclass(frozen=True)
class Latency:
    """From the issue of a full-rate instruction to that of one which needs its result."""

    vector: int = cycles(least=1)
    side_pipe: int = cycles(least=1)
    scalar: int = cycles(least=1)
    scalar_float: int = cycles(least=1)
    vector_to_scalar: int = cycles(least=1)
    vector_to_memory: int = cycles(least=1)
    scalar_to_memory: int = cycles(least=1)  # or to a branch
    saveexec: int = cycles(least=1)
    taken_branch: int = cycles(least=1)


@dataclass(frozen=True)
class Slowdown:
    """How many times as long as a full-rate instruction each kind holds its pipe."""

    fma32: int = count(most=_MOST_PASSES)
    packed32: int = count(most=_MOST_PASSES)
    int_multiply: int = count(most=_MOST_PASSES)
    int64: int = count(most=_MOST_PASSES)
    transcendental: int = count(most=_MOST_PASSES)
    add64: int = count(most=_MOST_PASSES)
    fma64: int = count(most=_MOST_PASSES)
    transcendental64: int = count(most=_MOST_PASSES)


@dataclass(frozen=True)
class Matrix:
    """A CU's dense operations a cycle, by the type of the inputs. Zero if it has no such instruction."""

    f64: int = count(least=0, most=_MOST_OPERATIONS)
    f32: int = count(least=0, most=_MOST_OPERATIONS)
    xf32: int = count(least=0, most=_MOST_OPERATIONS)
    f16: int = count(least=0, most=_MOST_OPERATIONS)
    bf16: int = count(least=0, most=_MOST_OPERATIONS)
    fp8: int = count(least=0, most=_MOST_OPERATIONS)
    fp4: int = count(least=0, most=_MOST_OPERATIONS)  # and fp6
    int8: int = count(least=0, most=_MOST_OPERATIONS)
    int4: int = count(least=0, most=_MOST_OPERATIONS)
    issue_cycles: int = cycles(least=1)  # for which even an overlapping instruction holds the vector lanes
    overlaps: bool = flag()
    overlaps_f32: bool = flag()


@dataclass(frozen=True)
class Lds:
    per_cu: int = size(most=16 << 20)
    per_group: int = size(most=16 << 20)
    granule: int = size(most=1 << 20)
    banks: int = power_of_two(least=4, most=256)
    bus_bytes_per_cycle: int = count(most=4096)  # addresses and data on their way in
    pairs_quads: bool = flag()  # 16-byte reads take lanes 0-3 with 20-23, and so on
    latency: int = cycles()
    queue: int = count(most=LONGEST_QUEUE)  # instructions of each SIMD that can wait for it
