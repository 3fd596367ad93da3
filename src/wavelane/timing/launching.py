"""Describes one launch to the model: where its groups can go, and the memory for their state."""

import ctypes
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.chips import Limiter, Placement, vgpr_bytes, waves_per_simd
from wavelane.engine.dispatch import Dispatch
from wavelane.engine.groups import Group as GroupView
from wavelane.engine.groups import GroupLayout
from wavelane.engine.host_memory import Block
from wavelane.engine.library import library
from wavelane.engine.state import CACHE_LINE, AccessLog, Context, round_up
from wavelane.native import Arena, Array, Struct
from wavelane.native.columns import addresses_of, fill, words_of
from wavelane.occupancy import Usage
from wavelane.timing.hierarchy import TICKS
from wavelane.timing.machine import Machine
from wavelane.timing.operations.table import OperationTable
from wavelane.timing.placement import SCRATCH_START
from wavelane.timing.records import Die, Engine, Group, Host, Launch
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.recording import Event

_LARGEST_BLOCK = 256 << 20
_SPARE_EVENTS = 4096  # for each CU
# Launches lie far enough apart in time for nothing of one to be under way in the next.
_LAUNCH_GAP = 1 << 22
_RESERVED_VGPR_BLOCKS = 7
# A group's state is kept until its last wave ends, while others already use the room of the rest.
_MOST_GROUPS_OVER_RESIDENT = 2


class Experiment(NamedTuple):
    has_no_bank_conflicts: bool = False
    coalesces_perfectly: bool = False
    always_hits_l2: bool = False


class TraceRequest(NamedTuple):
    cus: Sequence[int]
    start: int  # in cycles since the first wave's start
    end: int
    most_events: int


class Job(NamedTuple):
    dispatch: Dispatch
    table: OperationTable
    usage: Usage
    constants: int  # the address of the allocation that has the arguments
    arrays: Sequence[int]  # the addresses of those that were passed
    instruction_limit: int
    trace: TraceRequest
    experiment: Experiment


class GroupPool:
    """Memory for the engine's state of the groups that can be resident."""

    def __init__(self, layout: GroupLayout, count: int) -> None:
        self._layout, self._stride = layout, round_up(layout.size, CACHE_LINE)
        self._per_block = max(1, _LARGEST_BLOCK // self._stride)
        counts = [min(self._per_block, count - first) for first in range(0, count, self._per_block)]
        self._blocks = [Block(each * self._stride, is_dense=not layout.scratch_size) for each in counts]
        self.addresses = np.concatenate(
            [
                block.address + self._stride * np.arange(each)
                for block, each in zip(self._blocks, counts, strict=True)
            ]
        )

    def view(self, index: int) -> GroupView:
        block, place = divmod(index, self._per_block)
        return GroupView(self._layout, self._blocks[block], place * self._stride)


class PreparedLaunch:
    """Owns the memory that the machine's `launch` record points at."""

    def __init__(self, machine: Machine, job: Job, context: Context) -> None:
        self._machine, self._job, self._arena = machine, job, Arena()
        self._log = Block(ctypes.sizeof(AccessLog))
        launch, memory = machine.gpu.launch, machine.gpu.memory
        memory.now = memory.epoch = round_up(launch.drained_at, _LAUNCH_GAP) + _LAUNCH_GAP
        _clear(launch)
        for traffic in (memory.dram.traffic, *(level.traffic for level in machine.hierarchy.levels.values())):
            _clear(traffic)
        job.table.clear_tallies()
        launch.set(first_start=NEVER, shortest_life=NEVER)
        self._connect_engine(launch, context)
        self._place_memory(launch)
        self._set_limits(launch)
        self._provide_groups(launch, self._build_dispatcher(launch))
        self._start_recording(launch)

    def _start_recording(self, launch: Launch) -> None:
        machine, trace, experiment = self._machine, self._job.trace, self._job.experiment
        cus, simds = machine.chip.cus, machine.chip.hardware.cu.simds
        fill(machine.cus, cus, **dict.fromkeys(("lds.busy", "coalescer.busy", "waves", "wave_cycles"), 0))
        is_traced = np.isin(np.arange(cus), trace.cus).repeat(simds).astype(np.int64)
        fill(machine.simds, machine.simd_count, is_traced=is_traced, vector_cycles=0)
        capacity = trace.most_events + _SPARE_EVENTS * len(trace.cus)
        launch.trace.set(
            events=self._arena.array(Event, capacity), limit=trace.most_events, capacity=capacity
        )
        launch.trace.set(start=trace.start, end=trace.end)
        launch.ideals.has_no_bank_conflicts = experiment.has_no_bank_conflicts
        launch.ideals.coalesces_perfectly = experiment.coalesces_perfectly
        machine.hierarchy.levels["l2"].always_hits = experiment.always_hits_l2

    def _connect_engine(self, launch: Launch, context: Context) -> None:
        job, routines = self._job, library()
        program = job.dispatch.program
        context.log, context.observe = self._log.address, routines.address("log_access")
        launch.set(
            **{name: routines.address(name) for name in ("resume", "start_group", "release_barrier")},
            context=context,
            log=self._log.address,
            grid=job.dispatch.grid,
            planned_groups=job.dispatch.grid.total,
            instruction_limit=job.instruction_limit,
            code_start=program.code.start,
            code_size=program.code.size,
            operations=job.table.by_dword,
            entry=job.table.at(job.dispatch.entry_waves[0].state.pc),
            wave_size=program.wave_size,
        )

    def _place_memory(self, launch: Launch) -> None:
        job, physical, layout = self._job, self._machine.physical, self._job.dispatch.layout
        windows = list(job.dispatch.windows)
        code = max(window.start for window in windows if window.start <= launch.code_start)
        physical.describe(self._machine.gpu.memory, windows, job.constants, [code, *job.arrays], self._arena)
        launch.set(
            code_physical=physical.address_of(launch.code_start),
            argument_bytes=next(window.size for window in windows if window.start == job.constants),
            scratch_physical=SCRATCH_START,
            scratch_bytes=layout.scratch_size * layout.wave_size,
        )

    def _set_limits(self, launch: Launch) -> None:
        chip, usage = self._machine.chip, self._job.usage
        block = usage.vgprs if usage.dynamic_vgprs else 0
        rates, groups = chip.hardware.dispatch, Placement(chip, usage).group_limits
        waves = waves_per_simd(chip, usage.wave_size, usage.vgprs, usage.sgprs)
        held_to_the_end = [groups[each] for each in (Limiter.LDS, Limiter.BARRIERS) if each in groups]
        wave_bytes = vgpr_bytes(chip, usage.wave_size, usage.vgprs)
        lds_bytes = self._job.dispatch.layout.lds_size
        spare_bytes = chip.hardware.simd.vgpr_file - wave_bytes * min(waves.values())
        launch.set(
            group_ticks=round(rates.cycles_per_group * TICKS),
            wave_ticks=round(rates.cycles_per_wave * TICKS),
            dispatch_latency=rates.latency,
            most_waves=min(waves.values()),
            most_groups=min(*held_to_the_end, _MOST_GROUPS_OVER_RESIDENT * min(groups.values()), NEVER),
            lds_groups=-(-chip.hardware.lds.per_cu // lds_bytes) if lds_bytes else 0,
            vgpr_bytes=wave_bytes,
            vgpr_block=block,
            reserved_vgpr_bytes=min(spare_bytes, _RESERVED_VGPR_BLOCKS * wave_bytes) if block else 0,
        )

    def _build_dispatcher(self, launch: Launch) -> int:
        """Gives the number of hosts."""
        dies, arena, cu = self._machine.dies, self._arena, self._machine.chip.hardware.cu
        each = 1 if self._job.usage.wgp_mode else cu.per_wgp
        wgps = [own for die in dies for own in die.engines]
        # An engine comes to each of its WGPs before it comes to a WGP's second CU.
        numbers = np.array([wgp * each + place for own in wgps for place in range(each) for wgp in own])
        host_counts, engine_counts = (
            np.array([each * len(own) for own in wgps]),
            np.array([len(die.engines) for die in dies]),
        )
        hosts, engines = arena.array(Host, len(numbers)), arena.array(Engine, len(wgps))
        launch.set(dies=arena.array(Die, len(dies)), die_count=len(dies))
        simd_count, placers = (
            cu.simds * cu.per_wgp // each,
            addresses_of(engines, len(wgps)) + Engine.FIELDS["placer"].offset,
        )
        simds = addresses_of(self._machine.simds, self._machine.simd_count)[numbers * simd_count]
        fill(
            hosts,
            len(numbers),
            simds=simds,
            simd_count=simd_count,
            wgp=numbers // each,
            placer=placers.repeat(host_counts),
        )
        fill(engines, len(wgps), hosts=_shares(hosts, host_counts), host_count=host_counts)
        fill(engines, len(wgps), **{"placer.may_have_room": True})
        fill(launch.dies, len(dies), engines=_shares(engines, engine_counts), engine_count=engine_counts)
        fill(launch.dies, len(dies), next_place=np.arange(len(dies)))
        return len(numbers)

    def _provide_groups(self, launch: Launch, hosts: int) -> None:
        layout, arena = self._job.dispatch.layout, self._arena
        count = min(self._job.dispatch.grid.total, hosts * launch.most_groups)
        self.pool = GroupPool(layout, count)
        groups, starts = arena.array(Group, count), self.pool.addresses
        states = self._table(starts[:, None] + [layout.wave_start(index) for index in range(layout.waves)])
        rows = addresses_of(states, count * layout.waves)[:: layout.waves]
        fill(groups, count, state=starts, words=starts, states=rows)
        free = self._table(addresses_of(groups, count)[::-1])
        launch.set(groups=groups, group_count=count, free_groups=free, free_count=count)

    def _table(self, values: np.ndarray) -> Array[int]:
        table = self._arena.array(int, values.size)
        words_of(table, values.size)[:, 0] = values.ravel()
        return table


def _clear(record: Struct) -> None:
    ctypes.memset(record.address, 0, record.SIZE)


def _shares(array: Array[Any], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of some owners' items begin."""
    firsts: NDArray[np.int64] = counts.cumsum() - counts
    return addresses_of(array, int(counts.sum()))[firsts]
