"""Times launches on a device's cycle model, and turns what it counted into a profile."""

import dataclasses
import weakref
from collections.abc import Callable

from wavelane.chips import Chip
from wavelane.engine.program import Program
from wavelane.occupancy import Occupancy
from wavelane.profile import InstructionProfile, Lifetimes, Profile
from wavelane.results import Progress, RunResult
from wavelane.runtime.launch import Launch, instruction_limit
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.timing.launching import Job
from wavelane.timing.machine import Machine
from wavelane.timing.operations.table import OperationTable
from wavelane.timing.readings import Reading, Readings
from wavelane.timing.rocprof import counters_of
from wavelane.timing.simulation import Simulation

_UNLIMITED = 1 << 62
_LATEST_CYCLE = 1 << 45  # a machine's clock runs on from launch to launch, and must not overflow


class Profiler:
    """Its machine keeps the caches warm from one launch to the next."""

    def __init__(self, chip: Chip) -> None:
        self._chip = chip
        self._machine: Machine | None = None
        self._tables = weakref.WeakKeyDictionary[Program, OperationTable]()

    def flush_caches(self) -> None:
        self._machine = None

    def profile(
        self,
        launch: Launch,
        code: LoadedCode,
        occupancy: Occupancy,
        max_instructions: int | None,
        progress: Callable[[Progress], None] | None,
    ) -> Profile:
        program, limit = launch.dispatch.program, instruction_limit(max_instructions)
        if program not in self._tables:
            self._tables[program] = OperationTable(weakref.proxy(program), self._chip)
        job = Job(
            launch.dispatch,
            self._tables[program],
            occupancy.usage,
            launch.constants,
            launch.array_addresses,
            _UNLIMITED if limit is None else min(limit, _UNLIMITED),
        )
        # A launch that fails leaves waves behind, so the machine is kept only after one that ends.
        machine, self._machine = self._machine or Machine(self._chip), None
        simulation = Simulation(machine, job)
        result = launch.complete(simulation, progress)
        self._machine = machine if machine.gpu.launch.drained_at < _LATEST_CYCLE else None
        return self._summarise(result, Readings(machine, job.table), code, occupancy)

    def _summarise(
        self, result: RunResult, readings: Readings, code: LoadedCode, occupancy: Occupancy
    ) -> Profile:
        launch, hardware = readings.launch, self._chip.hardware
        hertz, until_drained = hardware.clock_mhz * 1e6, launch.drained_at - launch.first_start
        # Between queued launches, written data can stay in an L2 that all CUs share, if it fits.
        is_drained = launch.overflowed_l2 or readings.machine.gpu.l2_count > 1
        return Profile(
            **{field.name: getattr(result, field.name) for field in dataclasses.fields(result)},
            cycles=readings.cycles,
            seconds=hardware.launch.overhead_ns * 1e-9 + until_drained / hertz,
            queued_seconds=hardware.launch.queued_overhead_ns * 1e-9
            + (until_drained if is_drained else readings.cycles) / hertz,
            clock_mhz=hardware.clock_mhz,
            is_calibrated=hardware.calibrated,
            occupancy=occupancy,
            utilisation=readings.utilisation(),
            counters=counters_of(readings),
            wave_cycles=launch.wave_cycles,
            wave_lifetimes=Lifetimes(
                launch.shortest_life, launch.wave_cycles / launch.started_waves, launch.longest_life
            ),
            stalls=readings.cycles_by_reason(),
            by_instruction=[_instruction_profile(reading, code) for reading in readings.instructions],
        )


def _instruction_profile(reading: Reading, code: LoadedCode) -> InstructionProfile:
    pc = reading.instruction.address - code.base
    line = code.code_object.source_line(pc)
    return InstructionProfile(
        pc=pc,
        text=reading.instruction.text,
        source=str(line.call_site or line) if line else None,
        issues=reading.issues,
        active_lanes=reading.lanes,
        lds_conflicts=reading.conflicts,
        cache_lines=reading.lines,
        cycles=reading.cycles,
    )
