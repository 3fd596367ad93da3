"""What the model counted in a launch that has ended."""

import collections
import ctypes
import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.isa import Instruction, Unit
from wavelane.native.columns import column
from wavelane.native.structs import WORD_BYTES
from wavelane.timing.hierarchy import TICKS
from wavelane.timing.launching import PreparedLaunch
from wavelane.timing.machine import Machine
from wavelane.timing.operations.describe import counters_by_slot
from wavelane.timing.operations.loops import Described
from wavelane.timing.operations.table import OperationTable
from wavelane.timing.records.memory import Traffic
from wavelane.timing.records.operation import Kind, Reason, Resource, Tally

_FIRST_REASON, _FIRST_CAUSE = (Tally.FIELDS[name].offset // WORD_BYTES for name in ("cycles", "causes"))
_REASONS = {
    Reason.ISSUING: "issuing",
    Reason.DEPENDENCY: "dependency",
    Reason.BARRIER: "barrier",
    Reason.PIPE_BUSY: "busy pipe",
    Reason.ARBITRATION: "lost arbitration",
    Reason.FETCH: "fetch",
    Reason.SLEEP: "sleep",
}
SIMD_UNITS = {
    Resource.VECTOR_PORT: "vector ALU",
    Resource.SCALAR_PORT: "scalar ALU",
    Resource.TRANSCENDENTAL_PIPE: "transcendental",
    Resource.DOUBLE_PIPE: "FP64",
    Resource.MATRIX_PIPE: "matrix",
    Resource.INTEGER_PIPE: "integer ALU",
    Resource.ONLY_PORT: "issue port",
}
CU_UNITS = {Resource.LDS_QUEUE: "LDS", Resource.MEMORY_QUEUE: "vector cache"}
CACHES = {
    "instruction_cache": "instruction cache",
    "scalar_cache": "scalar cache",
    "array_cache": "array cache",
    "l2": "L2",
    "infinity_cache": "Infinity Cache",
}


class Reading(NamedTuple):
    """Of one instruction, over all waves."""

    instruction: Instruction
    kind: Kind
    resource: Resource  # which `busy` is about
    issues: int
    lanes: int
    busy: int
    conflicts: int
    lines: int
    fewest_lines: int
    scatter_cycles: int
    image_cycles: int
    l2_misses: int
    latency: int
    cycles: dict[str, int]
    causes: dict[int, int]  # cycles, by the address of what was waited for

    @property
    def image_unit(self) -> str | None:
        if self.instruction.unit is not Unit.IMAGE:
            return None
        return "ray accelerator" if "_bvh" in self.instruction.mnemonic else "texture unit"


class Extrapolation(NamedTuple):
    """How the counts of a sampled launch came about."""

    groups: int  # that went through the model
    timed_instructions: int
    instructions: int  # of the whole launch
    has_outputs: bool
    error_cycles: float
    # Times of the sample, in order, and where each falls in the whole launch.
    sampled_times: NDArray[np.int64]
    estimated_times: NDArray[np.float64]


class Readings:
    def __init__(
        self,
        machine: Machine,
        prepared: PreparedLaunch,
        table: OperationTable,
        extrapolation: Extrapolation | None = None,
    ) -> None:
        self.machine, self.launch, self.extrapolation = machine, prepared.launch, extrapolation
        self._prepared = prepared  # owns the record
        self.cycles = self.launch.last_end - self.launch.first_start
        counters = counters_by_slot(machine.chip.target)
        self.reasons: dict[int, str] = {**_REASONS} | {
            Reason.COUNTER + slot: f"{counter.name.lower()}cnt" for slot, counter in sorted(counters.items())
        }
        self.described = list(table.issued())
        self.instructions = [self._read(described, table) for described in self.described]

    def _read(self, described: Described, table: OperationTable) -> Reading:
        instruction, operation = described
        words = (ctypes.c_int64 * (Tally.SIZE // WORD_BYTES)).from_address(operation.tally.address)[:]
        counts, spent, causes = words[:_FIRST_REASON], words[_FIRST_REASON:_FIRST_CAUSE], words[_FIRST_CAUSE:]
        return Reading(
            instruction,
            Kind(operation.kind),
            Resource(operation.pipe or operation.port),
            **dict(zip(Tally.FIELDS, counts, strict=False)),
            cycles={name: spent[reason] for reason, name in self.reasons.items() if spent[reason]},
            causes={
                table.address_of(number): cycles
                for number, cycles in zip(causes[::2], causes[1::2], strict=True)
                if number
            },
        )

    @property
    def seconds(self) -> float:
        return self._with_overhead(self.machine.chip.hardware.launch.overhead_ns, is_drained=True)

    @property
    def queued_seconds(self) -> float:
        is_drained = self.launch.overflowed_l2 or not self.machine.keeps_dirty_lines
        return self._with_overhead(
            self.machine.chip.hardware.launch.queued_overhead_ns, is_drained=is_drained
        )

    def _with_overhead(self, nanoseconds: float, *, is_drained: bool) -> float:
        cycles = self.launch.drained_at - self.launch.first_start if is_drained else self.cycles
        return nanoseconds * 1e-9 + cycles / (self.machine.chip.clock_mhz * 1e6)

    def total(self, field: str, of: Callable[[Reading], object]) -> int:
        return sum(getattr(reading, field) for reading in self.instructions if of(reading))

    def traffic(self, level: str) -> Traffic | None:
        levels = self.machine.hierarchy.levels
        return levels[level].traffic if level in levels else None

    @functools.cached_property
    def cycles_by_reason(self) -> dict[str, int]:
        totals = collections.Counter[str]()
        for reading in self.instructions:
            totals.update(reading.cycles)
        return {name: totals[name] for name in self.reasons.values()}

    @property
    def used_cus(self) -> int:
        return int(np.count_nonzero(column(self.machine.cus, self.machine.chip.cus, "waves")))

    def _busiest_lds_half(self) -> int:
        """Over all WGPs. Groups that need little LDS leave the upper half idle."""
        per_wgp = self.machine.chip.hardware.cu.per_wgp
        return int(
            column(self.machine.cus, self.machine.chip.cus, "lds.busy").reshape(-1, per_wgp).sum(0).max()
        )

    @functools.cached_property
    def utilisation(self) -> dict[str, float]:
        """For how much of the launch each kind of unit was busy."""
        machine, launch, busy = self.machine, self.launch, collections.Counter[Resource]()
        for reading in self.instructions:
            busy[reading.resource] += reading.busy
        cus, hierarchy, dram = machine.chip.cus, machine.hierarchy, machine.gpu.memory.dram
        busy[Resource.ONLY_PORT] = sum(
            each.tally.issues * max(1, each.passes)
            for _, each in self.described
            if each.port == Resource.ONLY_PORT
        )
        shares = {name: busy[unit] / machine.simd_count / self.cycles for unit, name in SIMD_UNITS.items()}
        if not machine.chip.hardware.partition.single_issue:
            del shares["integer ALU"], shares["issue port"]
        shares |= {name: busy[unit] / cus / self.cycles for unit, name in CU_UNITS.items()}
        if machine.chip.hardware.cu.per_wgp > 1:
            shares["LDS"] = self._busiest_lds_half() / (cus // machine.chip.hardware.cu.per_wgp) / self.cycles
        link_share = hierarchy.levels["vector_cache"].traffic.link_ticks / TICKS / cus / self.cycles
        shares["vector cache"] = max(shares["vector cache"], link_share)
        for reading in self.instructions:
            if unit := reading.image_unit:
                shares[unit] = shares.get(unit, 0) + reading.image_cycles / cus / self.cycles
        # Memory goes on working until the last writes are out.
        ticks = (launch.drained_at - launch.first_start) * TICKS
        for key, name in CACHES.items():
            if level := hierarchy.levels.get(key):
                shares[name] = level.traffic.busy_ticks / (hierarchy.counts[key] * level.slices * ticks)
        working = 1 - dram.refresh_ticks / dram.refresh_interval_ticks
        shares["DRAM"] = dram.traffic.busy_ticks / (dram.channel_count * ticks * working)
        engines = sum(len(die.engines) for die in machine.dies)
        by_groups = launch.finished_groups * launch.group_ticks / len(machine.dies)
        shares["dispatch"] = (
            max(by_groups, launch.started_waves * launch.wave_ticks / engines) / TICKS / self.cycles
        )
        pcie, paging = machine.gpu.memory.pcie, machine.gpu.paging
        if link_ticks := max(pcie.inward.busy_ticks, pcie.outward.busy_ticks):
            shares["PCIe"] = link_ticks / ticks
        if paging.faults:
            shares["page faults"] = paging.busy_cycles / self.cycles
        return {name: min(1.0, share) for name, share in shares.items()}
