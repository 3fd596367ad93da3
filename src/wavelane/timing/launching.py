"""Describes one launch to the model: where its groups can go, and the memory for their state."""

import ctypes
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.chips import Limiter, Placement, sgprs_taken, usable_hosts, vgpr_bytes, waves_per_simd
from wavelane.engine.dispatch import Dispatch
from wavelane.engine.groups import Group as GroupView
from wavelane.engine.groups import GroupLayout
from wavelane.engine.host_memory import Block
from wavelane.engine.library import library
from wavelane.engine.state import CACHE_LINE, AccessLog, Context, round_up
from wavelane.native import Arena, Array
from wavelane.native.columns import addresses_of, fill, words_of
from wavelane.occupancy import Usage
from wavelane.timing.hierarchy import TICKS
from wavelane.timing.homes import Homes
from wavelane.timing.machine import Experiment, Machine
from wavelane.timing.operations.table import OperationTable
from wavelane.timing.placement import SCRATCH_START
from wavelane.timing.records import Die, Engine, Group, Host, Launch
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.recording import Event

_LARGEST_BLOCK = 256 << 20
_SPARE_EVENTS = 4096  # for each CU
_ARGUMENTS_APART = 1 << 18  # of launches that run side by side
_SCRATCH_APART = 1 << 44
_RESERVED_VGPR_BLOCKS = 7
# A group's state is kept until its last wave ends, while others already use the room of the rest.
_MOST_GROUPS_OVER_RESIDENT = 2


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
    homes: Homes


class Setting(NamedTuple):
    """What a launch's queue decides."""

    begun_at: int
    slot: int = 0  # no other launch that is under way has the same
    priority: int = 0
    cus: Collection[int] | None = None  # those that it may use
    may_leave_dirty_lines: bool = False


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
    """Owns `launch`, and the memory that it points at."""

    def __init__(self, machine: Machine, job: Job, setting: Setting, context: Context) -> None:
        self._machine, self._job, self._setting, self._arena = machine, job, setting, Arena()
        self._log = Block(ctypes.sizeof(AccessLog))
        self._pages = list(job.homes.managed.values())  # a buffer may be freed meanwhile
        launch = self.launch = self._arena.new(Launch, first_start=NEVER, shortest_life=NEVER)
        launch.set(begun_at=setting.begun_at, priority=setting.priority)
        launch.may_leave_dirty_lines = setting.may_leave_dirty_lines
        job.table.clear_tallies()
        machine.count_pages(job.homes)
        self._connect_engine(launch, context)
        self._place_memory(launch)
        self._set_limits(launch)
        self._provide_groups(launch, self._build_dispatcher(launch))
        self._start_recording(launch)

    def _start_recording(self, launch: Launch) -> None:
        trace = self._job.trace
        capacity = trace.most_events + _SPARE_EVENTS * len(trace.cus)
        launch.trace.set(
            events=self._arena.array(Event, capacity), limit=trace.most_events, capacity=capacity
        )
        launch.trace.set(start=trace.start, end=trace.end)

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
        code = max((each for each in windows if each.start <= launch.code_start), key=lambda each: each.start)
        arguments, first = self._setting.slot * _ARGUMENTS_APART, [code.start, *job.arrays]
        physical.describe(
            launch.page_table, windows, (job.constants, arguments), first, job.homes, self._arena
        )
        launch.set(
            code_physical=physical.place_of(code.start, code.size) + launch.code_start - code.start,
            argument_physical=arguments,
            argument_bytes=next(window.size for window in windows if window.start == job.constants),
            scratch_physical=SCRATCH_START + self._setting.slot * _SCRATCH_APART,
            scratch_bytes=layout.scratch_size * layout.wave_size,
        )

    def _set_limits(self, launch: Launch) -> None:
        chip, usage = self._machine.chip, self._job.usage
        block = usage.vgprs if usage.dynamic_vgprs else 0
        rates, groups = chip.hardware.dispatch, Placement(chip, usage).group_limits
        waves = waves_per_simd(chip, usage.wave_size, usage.vgprs, usage.sgprs)
        held_to_the_end = [groups[each] for each in (Limiter.LDS, Limiter.BARRIERS) if each in groups]
        wave_bytes = vgpr_bytes(chip, usage.wave_size, usage.vgprs)
        spare_bytes = chip.hardware.simd.vgpr_file - wave_bytes * min(waves.values())
        launch.set(
            group_ticks=round(rates.cycles_per_group * TICKS),
            wave_ticks=round(rates.cycles_per_wave * TICKS),
            dispatch_latency=rates.latency,
            most_waves=min(waves.values()),
            most_groups=min(*held_to_the_end, _MOST_GROUPS_OVER_RESIDENT * min(groups.values()), NEVER),
            resident_waves=min(groups.values()) * self._job.dispatch.layout.waves,
            lds_bytes=self._job.dispatch.layout.lds_size,
            barriers=int(Limiter.BARRIERS in groups),
            sgprs=sgprs_taken(chip, usage.sgprs),
            vgpr_bytes=wave_bytes,
            vgpr_block=block,
            reserved_vgpr_bytes=min(spare_bytes, _RESERVED_VGPR_BLOCKS * wave_bytes) if block else 0,
        )

    def _build_dispatcher(self, launch: Launch) -> int:
        """Gives the number of hosts."""
        machine, arena, cu = self._machine, self._arena, self._machine.chip.hardware.cu
        host_cus = cu.per_wgp if self._job.usage.wgp_mode else 1
        dies = self._usable_engines(host_cus)
        placers, first_cus = zip(*(engine for die in dies for engine in die), strict=True)
        firsts = np.concatenate(first_cus)
        host_counts, engine_counts = np.array(list(map(len, first_cus))), np.array(list(map(len, dies)))
        hosts, engines = arena.array(Host, len(firsts)), arena.array(Engine, len(placers))
        fill(
            hosts,
            len(firsts),
            simds=addresses_of(machine.simds, machine.simd_count)[firsts * cu.simds],
            simd_count=host_cus * cu.simds,
            wgp=firsts // cu.per_wgp,
            die=np.arange(len(dies)).repeat(engine_counts).repeat(host_counts),
            placer=np.repeat(placers, host_counts),
        )
        fill(engines, len(placers), placer=np.array(placers), full_at=-1)
        fill(engines, len(placers), hosts=_shares(hosts, host_counts), host_count=host_counts)
        by_cu = np.zeros(machine.chip.cus, np.int64)
        by_cu[firsts[:, None] + np.arange(host_cus)] = addresses_of(hosts, len(firsts))[:, None]
        launch.set(dies=arena.array(Die, len(dies)), die_count=len(dies), hosts_by_cu=self._table(by_cu))
        fill(launch.dies, len(dies), engines=_shares(engines, engine_counts), engine_count=engine_counts)
        fill(launch.dies, len(dies), next_place=np.arange(len(dies)))
        self.cus = host_cus * min(len(firsts), self._job.dispatch.grid.total)  # that get work
        return len(firsts)

    def _usable_engines(self, host_cus: int) -> list[list[tuple[int, list[int]]]]:
        """For each shader engine of each die: its placer's address, and the first CU of each host."""
        machine, per_wgp = self._machine, self._machine.chip.hardware.cu.per_wgp
        usable = set(usable_hosts(machine.chip.cus, host_cus, self._setting.cus))

        def first_cus(wgps: list[int]) -> list[int]:
            """An engine comes to each of its WGPs before it comes to a WGP's second CU."""
            cus = (wgp * per_wgp + place for place in range(0, per_wgp, host_cus) for wgp in wgps)
            return [cu for cu in cus if cu in usable]

        dies = (
            [
                (placer.address, firsts)
                for placer, firsts in zip(placers, map(first_cus, die.engines), strict=True)
                if firsts
            ]
            for die, placers in zip(machine.dies, machine.placers, strict=True)
        )
        return list(filter(None, dies))

    def _provide_groups(self, launch: Launch, hosts: int) -> None:
        layout, arena = self._job.dispatch.layout, self._arena
        count = min(self._job.dispatch.grid.total, hosts * launch.most_groups)
        self.pool = GroupPool(layout, count)
        groups, starts = arena.array(Group, count), self.pool.addresses
        states = self._table(starts[:, None] + [layout.wave_start(index) for index in range(layout.waves)])
        rows = addresses_of(states, count * layout.waves)[:: layout.waves]
        fill(groups, count, launch=launch.address, state=starts, words=starts, states=rows)
        free = self._table(addresses_of(groups, count)[::-1])
        launch.set(groups=groups, group_count=count, free_groups=free, free_count=count)

    def _table(self, values: np.ndarray) -> Array[int]:
        table = self._arena.array(int, values.size)
        words_of(table, values.size)[:, 0] = values.ravel()
        return table


def _shares(array: Array[Any], counts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of some owners' items begin."""
    firsts: NDArray[np.int64] = counts.cumsum() - counts
    return addresses_of(array, int(counts.sum()))[firsts]
