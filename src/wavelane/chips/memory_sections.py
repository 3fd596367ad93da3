"""The sections of a chip file that describe the way to memory. Each latency adds to those above it."""

from dataclasses import dataclass

from wavelane.chips.compute_sections import LONGEST_QUEUE
from wavelane.chips.fields import count, cycles, flag, fraction, nanoseconds, power_of_two, rate, size


@dataclass(frozen=True)
class Coalescer:
    queue: int = count(most=LONGEST_QUEUE)  # instructions of each SIMD that can wait for it
    window: int = power_of_two(most=64)  # lanes that are checked together for conflicts
    # Lanes a cycle: of dwords where each quad stays within 16 bytes, of other dwords, and of the rest.
    coalesced_lanes: int = power_of_two(least=4, most=64)
    dword_lanes: int = power_of_two(most=64)
    wide_lanes: int = power_of_two(most=64)
    tag_banks: int = power_of_two(most=256)


@dataclass(frozen=True)
class Texture:
    """Of one CU, in a cycle."""

    addresses: int = count(most=64)  # of texels that are loaded or stored
    samples: int = count(most=64)
    filter_bytes: int = count(most=16)  # a larger texel takes more passes of the filter
    latency: int = cycles()  # after the cache's


@dataclass(frozen=True)
class Rays:
    """Likewise."""

    box_tests: int = count(most=1024)
    triangle_tests: int = count(most=1024)
    latency: int = cycles()


@dataclass(frozen=True)
class Tlb:
    entries: int = count(most=1024)  # of each CU's
    fragment: int = power_of_two(least=4096, most=1 << 30, is_size=True)  # that an entry covers
    host_fragment: int = power_of_two(least=4096, most=1 << 30, is_size=True)  # in the host's memory
    miss_latency: int = cycles()  # to the TLB that the CUs share
    shared_entries: int = count(most=1 << 20)
    shared_ways: int = count(most=256)
    walkers: int = count(most=4096)
    walk_ns: float = nanoseconds()  # through the page table


@dataclass(frozen=True)
class Tags:
    size: int = size(least=0, most=4 << 30)
    line: int = power_of_two(least=32, most=256, is_size=True)
    ways: int = count(most=256)
    misses: int = count(most=4096)  # that can be outstanding, for each slice


@dataclass(frozen=True)
class ScalarCache(Tags):
    shared_by: int = count(most=64)  # CUs
    latency: int = cycles()
    bytes_per_cycle: float = rate()


@dataclass(frozen=True)
class InstructionCache(ScalarCache):
    prefetch: int = count(least=0, most=16)  # lines, after a miss


@dataclass(frozen=True)
class VectorCache(Tags):
    latency: int = cycles()
    bytes_per_cycle: int = power_of_two(least=16, most=1024)
    link_bytes_per_cycle: float = rate()  # to the next level
    keeps_writes: bool = flag()  # of whole lines
    returns_in_order: bool = flag()  # across all waves
    shares_lds: bool = flag()  # `size` includes the LDS, and the cache has what a kernel's groups leave


@dataclass(frozen=True)
class SlicedCache(Tags):
    slices: int = count(most=1024)
    latency: int = cycles()
    bytes_per_cycle: float = rate()  # of each slice


@dataclass(frozen=True)
class ArrayCache(SlicedCache):
    per_engine: int = count(most=16)


@dataclass(frozen=True)
class L2(SlicedCache):
    """`size` is the whole chip's, and `slices` one die's."""

    per_die: bool = flag()
    survives_launches: bool = flag()  # otherwise the driver empties it after each
    scatters: bool = flag()  # lines fall into sets at random, so some sets overflow before the cache is full
    write_latency: int = cycles()  # beyond that of a read
    partial_write_cycles: float = cycles()  # of a slice, for a write that fills its 32-byte sectors in part
    atomic_cycles: float = cycles()  # between atomics on one address


@dataclass(frozen=True)
class InfinityCache(Tags):
    slices: int = count(most=1024)
    latency_ns: float = nanoseconds()
    read_gb_per_s: float = rate()
    write_gb_per_s: float = rate()


@dataclass(frozen=True)
class Memory:
    capacity: int = size(most=1 << 44)
    channels: int = count(most=4096)
    interleave: int = power_of_two(least=32, most=1 << 20, is_size=True)
    gb_per_s: float = rate()
    read_efficiency: float = fraction()  # between refreshes
    write_efficiency: float = fraction()
    latency_ns: float = nanoseconds()
    refresh_interval_ns: float = nanoseconds()
    refresh_ns: float = nanoseconds()
    write_batch: int = size(most=1 << 20)  # a channel collects so much before it turns to writing
    turnaround_ns: float = nanoseconds()  # there and back
