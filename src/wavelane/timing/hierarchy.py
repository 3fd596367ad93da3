"""Builds a chip's caches and DRAM from its parameters."""

import random

from wavelane.chips import Chip
from wavelane.chips.memory_sections import SlicedCache, Tags
from wavelane.engine.state import CACHE_LINE, MOST_LANES, round_up
from wavelane.native import Arena
from wavelane.native.columns import addresses_of, fill
from wavelane.native.structs import WORD_BYTES
from wavelane.semantics.wave import Scope
from wavelane.timing.operations.kinds import BEYOND_THE_L2
from wavelane.timing.records.memory import (
    PATTERNS,
    TICK_SHIFT,
    Cache,
    Channel,
    Level,
    Line,
    Memory,
    Pattern,
    Slice,
)

TICKS = 1 << TICK_SHIFT
_MOST_WAYS = 256
_SCATTERED_BYTES = 4096
_LEAST_REQUEST = 64  # bytes, for which even a smaller request holds a slice


def ticks_for_a_byte(bytes_per_cycle: float) -> int:
    """Rounded up, so that no unit is faster than its peak."""
    return -int(-TICKS // bytes_per_cycle)


def log2(number: int) -> int:
    return number.bit_length() - 1


class Hierarchy:
    """`levels` has the chip file's names."""

    def __init__(self, chip: Chip, memory: Memory, arena: Arena) -> None:
        self._hardware, self._arena = chip.hardware, arena
        self._memory = memory
        self.levels: dict[str, Level] = {}
        self.counts: dict[str, int] = {}
        self._add_cu_levels()
        self._add_shared_levels()
        self._add_translation()
        self._describe_dram()
        self.set_clock(chip.clock_mhz)
        memory.patterns = arena.array(Pattern, PATTERNS)
        bits = random.Random(0).getrandbits
        memory.lane_factors = arena.numbers([bits(63) | 1 for _ in range(MOST_LANES)])

    def new_cache(self, name: str, below: Cache | None) -> Cache:
        level, arena = self.levels[name], self._arena
        self.counts[name] = self.counts.get(name, 0) + 1
        slices, rings = arena.array(Slice, level.slices), arena.array(int, level.slices * level.most_misses)
        fill(
            slices,
            level.slices,
            misses=addresses_of(rings, level.slices * level.most_misses)[:: level.most_misses],
        )
        index, lines = (
            arena.array(int, level.sets * level.index_words),
            arena.array(Line, level.sets * level.ways),
        )
        return arena.new(
            Cache, level=level, below=below, index=index, index_bytes=index, lines=lines, slices=slices
        )

    def cycles(self, nanoseconds: float) -> int:
        return round(nanoseconds * self._cycles_per_ns)

    def _add_level(self, name: str, tags: Tags, latency: int, copies: int = 1, **more: object) -> Level:
        way_words = -(-tags.ways // WORD_BYTES)
        self.levels[name] = self._arena.new(
            Level,
            line_shift=log2(tags.line),
            sets=tags.size // copies // (tags.line * tags.ways),
            ways=tags.ways,
            way_words=way_words,
            index_words=round_up(1 + 3 * way_words, CACHE_LINE // WORD_BYTES if way_words > 1 else 1),
            slices=1,
            most_misses=tags.misses,
            latency=latency,
        ).set(**more)
        return self.levels[name]

    def _add_cu_levels(self) -> None:
        hardware = self._hardware
        instructions, scalars, vectors = (
            hardware.instruction_cache,
            hardware.scalar_cache,
            hardware.vector_cache,
        )
        read_ticks = ticks_for_a_byte(instructions.bytes_per_cycle)
        self._add_level("instruction_cache", instructions, instructions.latency, read_ticks=read_ticks)
        self._add_level("scalar_cache", scalars, scalars.latency)
        self._add_level(
            "vector_cache",
            vectors,
            vectors.latency,
            link_ticks=ticks_for_a_byte(vectors.link_bytes_per_cycle),
            scope=Scope.GROUP if hardware.cu.per_wgp == 1 else Scope.CU,
            keeps_writes=vectors.keeps_writes,
        )

    def _add_translation(self) -> None:
        """A TLB is a cache whose lines are the numbers of fragments."""
        tlb = self._hardware.tlb
        ways = tlb.entries // -(-tlb.entries // _MOST_WAYS)
        self._add_level("tlb", Tags(tlb.entries, 1, ways, 1), tlb.miss_latency)
        level = self._add_level("shared_tlb", Tags(tlb.shared_entries, 1, tlb.shared_ways, tlb.walkers), 0)
        level.stretch = level.sets
        self._memory.set(
            shared_tlb=self.new_cache("shared_tlb", None),
            fragment_shift=log2(tlb.fragment),
            host_fragment_shift=log2(tlb.host_fragment),
        )

    def _add_sliced(self, name: str, cache: SlicedCache, copies: int, scope: int) -> Level:
        ticks = ticks_for_a_byte(cache.bytes_per_cycle)
        level = self._add_level(name, cache, cache.latency, copies, slices=cache.slices, scope=scope)
        return level.set(
            read_ticks=ticks,
            write_ticks=ticks,
            least_ticks=min(_LEAST_REQUEST, cache.line) * ticks,
            stretch=level.sets,
        )

    def _add_shared_levels(self) -> None:
        hardware = self._hardware
        l2, last = hardware.l2, hardware.infinity_cache
        atomic_ticks = round(l2.atomic_cycles * TICKS)
        if hardware.array_cache.size:
            self._add_sliced("array_cache", hardware.array_cache, 1, Scope.GROUP)
        copies = hardware.dies if l2.per_die else 1
        level = self._add_sliced("l2", l2, copies, Scope.SYSTEM if copies == 1 else Scope.GROUP)
        level.set(
            writes_back=True,
            atomic_ticks=atomic_ticks,
            write_latency=l2.write_latency,
            partial_write_ticks=round(l2.partial_write_cycles * TICKS),
        )
        if l2.scatters:
            level.stretch = min(level.sets, _SCATTERED_BYTES // l2.line)
        if last.size:
            level = self._add_level("infinity_cache", last, 0, slices=last.slices)
            level.set(stretch=level.sets, atomic_ticks=atomic_ticks, scope=BEYOND_THE_L2, writes_back=True)

    def _describe_dram(self) -> None:
        dram, pcie = self._hardware.memory, self._hardware.pcie
        self._memory.dram.set(
            channels=self._arena.array(Channel, dram.channels),
            channel_count=dram.channels,
            interleave_shift=log2(dram.interleave),
            write_batch=dram.write_batch,
        )
        self._memory.pcie.set(payload=pcie.payload, header=pcie.header)

    def ticks_at(self, gb_per_s: float) -> int:
        """For a byte."""
        return ticks_for_a_byte(gb_per_s / self._cycles_per_ns)

    def set_clock(self, mhz: float) -> None:
        """Of the CUs and the L2. What lies beyond has clocks of its own, so its times in cycles change."""
        self._cycles_per_ns = mhz / 1000
        hardware, memory, ticks_per_ns = self._hardware, self._memory, self._cycles_per_ns * TICKS
        dram, last = hardware.memory, hardware.infinity_cache
        memory.argument_latency = self.cycles(hardware.launch.argument_latency_ns)
        memory.pcie.set(
            ticks=self.ticks_at(hardware.pcie.gb_per_s), latency=self.cycles(hardware.pcie.latency_ns)
        )
        self.levels["shared_tlb"].latency = self.cycles(hardware.tlb.walk_ns)
        if last.size:
            self.levels["infinity_cache"].set(
                latency=self.cycles(last.latency_ns),
                read_ticks=self.ticks_at(last.read_gb_per_s / last.slices),
                write_ticks=self.ticks_at(last.write_gb_per_s / last.slices),
            )
        refresh_ticks = round(dram.refresh_ns * ticks_per_ns)
        memory.dram.set(
            read_ticks=self.ticks_at(dram.gb_per_s * dram.read_efficiency / dram.channels),
            write_ticks=self.ticks_at(dram.gb_per_s * dram.write_efficiency / dram.channels),
            latency=self.cycles(dram.latency_ns),
            refresh_interval_ticks=max(refresh_ticks + 1, round(dram.refresh_interval_ns * ticks_per_ns)),
            refresh_ticks=refresh_ticks,
            turnaround_ticks=round(dram.turnaround_ns * ticks_per_ns),
        )
