"""The parts of a profile."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class LaunchShape:
    groups: tuple[int, ...]
    group_size: tuple[int, ...]
    wave_size: int


@dataclass(frozen=True)
class ChipFacts:
    title: str
    target: str
    cus: int
    cus_per_wgp: int
    simds_per_cu: int
    overrides: Mapping[str, str]  # the parameters that the user replaced


@dataclass(frozen=True)
class Lifetimes:
    """Of the waves, in cycles."""

    shortest: int
    mean: float
    longest: int


@dataclass(frozen=True)
class Sampling:
    """What the model ran of a launch whose time and counts are estimates."""

    error: float  # by which the full model's time may differ, as a share of the estimate
    groups: int
    instructions: int
    has_outputs: bool  # whether the engine ran all the rest

    def __str__(self) -> str:
        return f"sampled, \N{PLUS-MINUS SIGN}{self.error:.1%}"


@dataclass(frozen=True)
class Place:
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class Cause:
    """A memory instruction that was outstanding while another instruction waited."""

    pc: int
    cycles: int  # of the wait, after the earlier ones had returned


@dataclass(frozen=True)
class Bundle:
    """The slots of a VLIW instruction."""

    filled: int
    slots: int
    cause: str  # of the empty ones: "dependency", "scheduling", "LDS or barrier" or "end of clause"
    awaited: tuple[str, ...]  # its results that the next bundle needs

    @property
    def summary(self) -> str:
        cause = f"the next bundle needs {' and '.join(self.awaited)}" if self.awaited else self.cause
        return f"{self.filled} of {self.slots} slots filled" + f": {cause}" * bool(cause)


@dataclass(frozen=True)
class InstructionProfile:
    """Sums over all waves."""

    pc: int
    text: str
    unit: str  # a key of the profile's `utilisation`, or "branch", "scalar memory" or "control"
    place: Place | None  # code that was inlined from another file counts where it was called
    issues: int
    active_lanes: int  # of vector, LDS and vector memory instructions
    busy: int  # cycles of its unit
    lds_conflicts: int  # those of them that bank conflicts cost
    cache_lines: int
    fewest_lines: int  # that could have held the same data
    l2_misses: int
    latency: int  # cycles from the issue of a memory instruction to its answer
    cycles: Mapping[str, int]  # that waves spent at it, by reason
    waited_for: tuple[Cause, ...]
    scatter_cycles: int = 0  # of `busy`, those that the lines beyond the fewest cost
    chases: bool = False  # a load whose address comes from a chain of loads
    bundle: Bundle | None = None  # on TeraScale

    @property
    def source(self) -> str | None:
        return None if self.place is None else str(self.place)

    @property
    def total_cycles(self) -> int:
        return sum(self.cycles.values())


@dataclass(frozen=True)
class MemoryLevel:
    """What was asked of one kind of cache, or of DRAM, on the whole chip."""

    name: str  # a key of the profile's `utilisation`
    size: int  # of one
    count: int
    bytes_read: int
    bytes_written: int
    hits: int
    misses: int
    peak_bytes_per_second: float

    @property
    def hit_rate(self) -> float | None:
        requests = self.hits + self.misses
        return self.hits / requests if requests else None


@dataclass(frozen=True)
class Arithmetic:
    """Operations of active lanes in one precision, such as "FP32" or "matrix f16". A multiply-add is two."""

    name: str
    operations: int
    peak_per_second: float


@dataclass(frozen=True)
class CuLoad:
    die: int
    engine: int  # on its die
    waves: int
    # Shares of the launch's cycles.
    occupied: float  # of its wave slots
    vector_busy: float
    lds_busy: float
    memory_busy: float


@dataclass(frozen=True)
class OccupancyOverTime:
    cycles_per_step: int
    waves_per_simd: tuple[float, ...]  # the mean over the chip and the step


@dataclass(frozen=True)
class WhatIf:
    """The launch again, with one limit lifted. Both times are from cold caches."""

    change: str
    seconds: float
    baseline_seconds: float
    places: tuple[Place, ...]  # the lines that it is about, the most affected first
    pcs: tuple[int, ...]  # likewise

    @property
    def speed_up(self) -> float:
        return self.baseline_seconds / self.seconds


@dataclass(frozen=True)
class Problem:
    name: str
    sentence: str
    weight: float  # roughly the share of the time that it explains
    pc: int | None = None
    place: Place | None = None


@dataclass(frozen=True)
class Power:
    joules: float  # of one launch at the boost clock
    watts: float  # over its `seconds`
    limit_watts: float
    # Once the launch has been repeated back to back for long enough for the governor to settle.
    sustained_clock_mhz: float
    sustained_seconds: float
    sustained_watts: float
    is_estimate: bool  # no power was measured on this chip
    joules_by_part: Mapping[str, float]
    activity: Mapping[str, float]  # the events of the chip file's [energy]
