"""Builds a chip's units from its parameters. They last from one launch to the next, with their caches."""

import ctypes
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.chips import Chip
from wavelane.engine.state import round_up
from wavelane.isa import Feature
from wavelane.isa.units import counter_limits
from wavelane.native import Arena, Refs, Struct
from wavelane.native.columns import addresses_of, fill
from wavelane.native.structs import WORD_BYTES
from wavelane.timing.footprint import require_room_for
from wavelane.timing.hierarchy import TICKS, Hierarchy, log2, ticks_for_a_byte
from wavelane.timing.homes import Homes
from wavelane.timing.operations.describe import counters_by_slot
from wavelane.timing.operations.hazards import VGPR_BANK_SIZE, tracks_vgprs
from wavelane.timing.placement import PhysicalMemory
from wavelane.timing.records import Cu, Gpu, Launch, Simd, Wave, Wgp
from wavelane.timing.records.compute import COUNTER_DEPTH, LINE_WORDS, NEVER, WEAVE, Placer, Port, Queue
from wavelane.timing.records.memory import Cache
from wavelane.timing.records.operation import FIRST_VGPR_ENTRY, SLOTS, Resource
from wavelane.timing.records.system import MOST_LOGGED_FAULTS, Fault, Transfer

# The cycles for which a WGP runs on its own.
STRIDE = 32
# Idleness counts as so many cycles, which is enough for nothing to be under way any more.
_IDLE_CYCLES = 1 << 22
_LATEST_CYCLE = 1 << 39  # the clock runs on from launch to launch, and must not overflow
_REAL_TIME_MHZ = 100
_MOST_VGPR_BANKS = 4
# A matrix operand can begin at the last register.
_SPARE_ENTRIES = 32


class Experiment(NamedTuple):
    has_no_bank_conflicts: bool = False
    coalesces_perfectly: bool = False
    always_hits_l2: bool = False


class Layout(NamedTuple):
    """Which WGPs each shader engine of a die has."""

    engines: list[list[int]]


def dies_of(chip: Chip) -> list[Layout]:
    """WGPs are dealt to the dies, and then to their shader engines. Those that get none are left out."""
    hardware = chip.hardware
    wgps, engines = (
        range(hardware.cus // hardware.cu.per_wgp),
        max(1, hardware.shader_engines // hardware.dies),
    )
    on_dies = [wgps[die :: hardware.dies] for die in range(min(hardware.dies, len(wgps)))]
    return [
        Layout([list(own[engine::engines]) for engine in range(min(engines, len(own)))]) for own in on_dies
    ]


class Machine:
    def __init__(self, chip: Chip, stride: int = STRIDE) -> None:
        require_room_for(chip)
        hardware, self._arena, self._sparse_arena = chip.hardware, Arena(is_dense=True), Arena()
        self.chip, self.dies, self.physical = chip, dies_of(chip), PhysicalMemory()
        self.gpu = self._arena.new(Gpu, stride=stride, wgp_count=hardware.cus // hardware.cu.per_wgp)
        self.hierarchy = Hierarchy(chip, self.gpu.memory, self._arena)
        self.simd_count = hardware.cus * hardware.cu.simds
        self.wave_slots = self.simd_count * hardware.simd.wave_slots
        self.cus, self.simds = self._arena.array(Cu, hardware.cus), self._arena.array(Simd, self.simd_count)
        self._upper_caches: list[Cache] = []
        self._describe_design()
        self._connect_caches()
        self._build_simds()
        self._build_system()

    @property
    def is_worn_out(self) -> bool:
        return self.gpu.memory.now >= _LATEST_CYCLE

    @property
    def keeps_dirty_lines(self) -> bool:
        """Between queued launches, written data can stay in an L2 that all CUs share, if it fits."""
        return self.gpu.l2_count == 1 and self.chip.hardware.l2.survives_launches

    def set_clock(self, mhz: float) -> None:
        self.hierarchy.set_clock(mhz)
        self.gpu.paging.fault_cycles = self.hierarchy.cycles(self.chip.hardware.paging.fault_ns)

    def wake(self, homes: Homes, traced: Sequence[int] = (), experiment: Experiment | None = None) -> None:
        """Start on new work after a time with none. What is counted for the whole chip starts from zero."""
        gpu, memory, experiment = self.gpu, self.gpu.memory, experiment or Experiment()
        memory.now = memory.epoch = round_up(memory.now, _IDLE_CYCLES) + _IDLE_CYCLES
        gpu.set(next_wgp=gpu.wgp_count, next_stride=NEVER, alarm_at=NEVER, started_waves=0, sampled=None)
        gpu.paging.set(faults=0, evictions=0, busy_cycles=0, logged=0)
        homes.settle()
        levels = self.hierarchy.levels.values()
        for counts in (memory.dram.traffic, memory.pcie.inward, memory.pcie.outward):
            _clear(counts)
        for level in levels:
            _clear(level.traffic)
        cus, simds = self.chip.cus, self.chip.hardware.cu.simds
        fill(self.cus, cus, **dict.fromkeys(("lds.busy", "coalescer.busy", "waves", "wave_cycles"), 0))
        is_traced = np.isin(np.arange(cus), traced).repeat(simds).astype(np.int64)
        fill(self.simds, self.simd_count, is_traced=is_traced, vector_cycles=0)
        gpu.ideals.has_no_bank_conflicts = experiment.has_no_bank_conflicts
        gpu.ideals.coalesces_perfectly = experiment.coalesces_perfectly
        self.hierarchy.levels["l2"].always_hits = experiment.always_hits_l2

    def busy_until(self, cycle: int) -> None:
        """Once nothing runs any more: when the last of it ends."""
        self.gpu.memory.now = max(self.gpu.memory.now, cycle)

    def carve_out_lds(self, size: int) -> None:
        """From vector caches that share their memory with the LDS, and that a launch has just emptied."""
        cache, level = self.chip.hardware.vector_cache, self.hierarchy.levels["vector_cache"]
        if cache.shares_lds:
            sets = (cache.size - size) // (cache.line * cache.ways)
            level.sets = min(sets, level.sets) if self.gpu.launch_count > 1 else sets

    def count_pages(self, homes: Homes) -> None:
        """After Python has moved some, or allocated."""
        self.gpu.paging.set(free_pages=homes.free_pages, latest_order=homes.latest_order)

    def _build_system(self) -> None:
        hardware, arena, gpu = self.chip.hardware, self._arena, self.gpu
        self.placers = [[arena.new(Placer) for _ in die.engines] for die in self.dies]
        slots = hardware.queues.engines * hardware.queues.slots
        gpu.launches = Refs(arena.array(int, slots).address, Launch)
        gpu.set(transfers=arena.array(Transfer, hardware.dma.engines), transfer_count=hardware.dma.engines)
        gpu.paging.set(shift=log2(hardware.paging.page), recovers=hardware.paging.recovers)
        gpu.paging.log = self._sparse_arena.array(Fault, MOST_LOGGED_FAULTS)
        self.set_clock(hardware.clock_mhz)

    def _describe_design(self) -> None:
        hardware, design = self.chip.hardware, self.gpu.design
        latency, lds, coalescer = hardware.latency, hardware.lds, hardware.coalescer
        design.set(
            issue_interval=hardware.simd.issue_interval,
            taken_branch=latency.taken_branch,
            barrier_latency=hardware.cu.barrier_latency,
            vector_to_scalar=latency.vector_to_scalar - latency.vector,
            vector_to_memory=latency.vector_to_memory - latency.vector,
            scalar_to_memory=latency.scalar_to_memory - latency.scalar,
            has_delay_hints=self.chip.target.has(Feature.DELAY_HINTS) and not hardware.partition.single_issue,
            prefetch=hardware.instruction_cache.prefetch,
            scalar_ticks=ticks_for_a_byte(hardware.scalar_cache.bytes_per_cycle),
            lds_banks=lds.banks,
            lds_bus_bytes=lds.bus_bytes_per_cycle,
            lds_pairs_quads=lds.pairs_quads,
            lds_latency=lds.latency,
            window=coalescer.window,
            coalesced_lanes=coalescer.coalesced_lanes,
            dword_lanes=coalescer.dword_lanes,
            wide_lanes=coalescer.wide_lanes,
            tag_banks=coalescer.tag_banks,
            row_bytes=hardware.vector_cache.bytes_per_cycle,
            texel_addresses=hardware.texture.addresses,
            filtered_samples=hardware.texture.samples,
            filter_bytes=hardware.texture.filter_bytes,
            filter_latency=hardware.texture.latency,
            box_tests=hardware.rays.box_tests,
            triangle_tests=hardware.rays.triangle_tests,
            ray_latency=hardware.rays.latency,
            returns_in_order=hardware.vector_cache.returns_in_order,
            real_time_ticks=round(TICKS * _REAL_TIME_MHZ / hardware.clock_mhz),
            wave_slots=hardware.simd.wave_slots,
            sgprs=hardware.simd.sgprs,
            cu_simds=hardware.cu.simds,
            cu_lds_bytes=lds.per_cu,
            cu_barriers=hardware.cu.barriers,
        )
        limits = counter_limits(self.chip.target)
        for slot, counter in counters_by_slot(self.chip.target).items():
            design.counter_limits[slot] = limits[counter]

    def _connect_caches(self) -> None:
        hardware, hierarchy = self.chip.hardware, self.hierarchy
        last = hierarchy.new_cache("infinity_cache", None) if hardware.infinity_cache.size else None
        l2s = [hierarchy.new_cache("l2", last) for _ in range(len(self.dies) if hardware.l2.per_die else 1)]
        arrays = hardware.array_cache.per_engine if hardware.array_cache.size else 1
        for index, die in enumerate(self.dies):
            for wgps in die.engines:
                for array in range(min(arrays, len(wgps))):
                    self._connect_array(wgps[array::arrays], l2s[index % len(l2s)])
        self.gpu.set(l2s=self._arena.refs(Cache, l2s), l2_count=len(l2s))
        upper = self._upper_caches + ([] if hardware.l2.survives_launches else l2s)
        self.gpu.set(upper_caches=self._arena.refs(Cache, upper), upper_cache_count=len(upper))

    def _connect_array(self, wgps: list[int], l2: Cache) -> None:
        hardware, per_wgp = self.chip.hardware, self.chip.hardware.cu.per_wgp
        below = self._upper_cache("array_cache", l2) if hardware.array_cache.size else l2
        for place, number in enumerate(wgp * per_wgp + half for wgp in wgps for half in range(per_wgp)):
            if place % hardware.scalar_cache.shared_by == 0:
                scalars = self._upper_cache("scalar_cache", below)
            if place % hardware.instruction_cache.shared_by == 0:
                instructions = self.hierarchy.new_cache("instruction_cache", below)
            self.cus[number].set(
                number=number,
                scalar_cache=scalars,
                instruction_cache=instructions,
                vector_cache=self._upper_cache("vector_cache", below),
                tlb=self.hierarchy.new_cache("tlb", None),
            )

    def _upper_cache(self, name: str, below: Cache) -> Cache:
        self._upper_caches.append(self.hierarchy.new_cache(name, below))
        return self._upper_caches[-1]

    def _add_queues(self, field: str, depth: int) -> NDArray[np.int64]:
        """Gives the addresses of their entrances."""
        count, offset = self.simd_count, Simd.FIELDS[field].offset
        fill(self.simds, count, **{f"{field}.depth": depth})
        return addresses_of(self.simds, count) + offset + Queue.FIELDS["entrance"].offset

    def _build_simds(self) -> None:
        hardware, arena, count = self.chip.hardware, self._arena, self.simd_count
        numbers, simds = np.arange(count), addresses_of(self.simds, count)
        cus = addresses_of(self.cus, hardware.cus).repeat(hardware.cu.simds)
        fill(
            self.simds,
            count,
            wake_at=NEVER,
            turn=numbers % hardware.cu.simds % hardware.simd.issue_interval,
            waves=self._new_waves(),
            free_vgpr_bytes=hardware.simd.vgpr_file,
            cu=cus,
        )
        resources = simds[:, None] + Simd.FIELDS["ports"].offset + Port.SIZE * np.arange(len(Resource))
        resources[:, Resource.LDS_QUEUE] = self._add_queues("lds_queue", hardware.lds.queue)
        resources[:, Resource.MEMORY_QUEUE] = self._add_queues("memory_queue", hardware.coalescer.queue)
        fill(self.simds, count, resources=resources)

        wgps, simds_each = self.gpu.wgp_count, hardware.cu.per_wgp * hardware.cu.simds
        self.gpu.set(wgps=arena.array(Wgp, wgps), wake_times=arena.numbers([NEVER] * wgps))
        fill(self.gpu.wgps, wgps, simds=simds[::simds_each], simd_count=simds_each)

    def _new_waves(self) -> NDArray[np.int64]:
        """The addresses of all the wave slots."""
        count, arena = self.wave_slots, self._arena
        banks = _MOST_VGPR_BANKS if self.chip.target.has(Feature.VGPR_MSB) else int(tracks_vgprs(self.chip))
        entries = FIRST_VGPR_ENTRY + banks * VGPR_BANK_SIZE + _SPARE_ENTRIES
        waves, returns = arena.array(Wave, count), self._woven(SLOTS * COUNTER_DEPTH)
        fill(waves, count, slot=np.arange(count), scoreboard=self._woven(entries), returns=returns)
        return addresses_of(waves, count)

    def _woven(self, words: int) -> NDArray[np.int64]:
        """The address of so many words for each wave."""
        words = round_up(words, LINE_WORDS)
        start = self._arena.array(int, round_up(self.wave_slots, WEAVE) * words).address
        bundles, places = np.divmod(np.arange(self.wave_slots), WEAVE)
        return np.asarray(start + WORD_BYTES * (bundles * WEAVE * words + places * LINE_WORDS))


def _clear(record: Struct) -> None:
    ctypes.memset(record.address, 0, record.SIZE)
