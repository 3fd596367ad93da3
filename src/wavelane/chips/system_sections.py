"""The sections of a chip file that describe what lies around the compute units."""

from dataclasses import dataclass

from wavelane.chips.fields import count, flag, fraction, nanoseconds, power_of_two, rate

# Of one lane in one direction, after the line code.
_PCIE_GB_PER_S = (0.25, 0.5, 0.985, 1.969, 3.938, 7.563, 15.125)
_MOST_WATTS = 1_000_000
_MOST_PICOJOULES = 1_000_000


@dataclass(frozen=True)
class Queues:
    engines: int = count(most=64)  # asynchronous compute engines
    slots: int = count(most=64)  # queues that each has mapped
    packet_ns: float = nanoseconds()  # for which a dispatch holds its engine
    map_ns: float = nanoseconds()  # to give a slot to another queue
    quantum_ns: float = nanoseconds()  # for which a queue with work keeps its slot from its equals


@dataclass(frozen=True)
class Dma:
    engines: int = count(most=64)
    gb_per_s: float = rate()  # of each, to or from the host
    latency_ns: float = nanoseconds()  # of a copy, beyond the time of its bytes


@dataclass(frozen=True)
class Pcie:
    generation: int = count(most=len(_PCIE_GB_PER_S))
    lanes: int = count(most=256)
    payload: int = power_of_two(least=64, most=4096, is_size=True)
    header: int = count(least=0, most=256)  # bytes that each packet adds
    latency_ns: float = nanoseconds()  # from the L2 to the host's memory and back
    shares_memory: bool = flag()  # with the CPU, so that nothing crosses the link

    @property
    def gb_per_s(self) -> float:
        return _PCIE_GB_PER_S[self.generation - 1] * self.lanes


@dataclass(frozen=True)
class Paging:
    recovers: bool = flag()  # from a page fault, so that managed memory can move when it is touched
    page: int = power_of_two(least=4096, most=1 << 30, is_size=True)  # that moves as one
    fault_ns: float = nanoseconds()  # of the driver, beyond the copy


@dataclass(frozen=True)
class Power:
    measured: bool = flag()  # on this very chip
    limit_watts: float = count(most=_MOST_WATTS)
    idle_watts: float = count(least=0, most=_MOST_WATTS)
    long_idle_watts: float = count(least=0, most=_MOST_WATTS)
    long_idle_after_ms: float = count(least=0, most=1_000_000)
    wake_ns: float = nanoseconds()  # from the long idle
    interval_ns: float = count(least=100, most=1_000_000_000)  # of the governor
    steepest_fall: float = fraction()  # of the clock, in one interval
    knee: float = count(least=1, most=16)  # how sharply a load turns from memory's pace to the clock's
    # Voltage falls in a straight line between these two clocks.
    full_voltage_mhz: float = count(least=1, most=1_000_000)
    lowest_mhz: float = count(least=1, most=1_000_000)
    lowest_voltage: float = fraction()


@dataclass(frozen=True)
class Energy:
    """Picojoules. Those up to the L2 are at full voltage, and are multiplied by `core_scale`."""

    core_scale: float = count(most=1000)
    cu_cycle: float = count(least=0, most=_MOST_PICOJOULES)  # of one that has waves
    instruction: float = count(least=0, most=_MOST_PICOJOULES)
    lane_result: float = count(least=0, most=_MOST_PICOJOULES)  # 32 bits of vector arithmetic
    matrix_cycle: float = count(least=0, most=_MOST_PICOJOULES)  # of a SIMD's
    lds_cycle: float = count(least=0, most=_MOST_PICOJOULES)
    cache_byte: float = count(least=0, most=_MOST_PICOJOULES)  # of any above the L2
    l2_byte: float = count(least=0, most=_MOST_PICOJOULES)
    infinity_cache_byte: float = count(least=0, most=_MOST_PICOJOULES)
    dram_byte: float = count(least=0, most=_MOST_PICOJOULES)
    pcie_byte: float = count(least=0, most=_MOST_PICOJOULES)
