"""Times launches on a device's cycle model."""

import weakref
from collections.abc import Callable
from typing import NamedTuple

from wavelane.chips import Chip
from wavelane.engine.program import Program
from wavelane.occupancy import Usage
from wavelane.results import Progress, RunResult
from wavelane.runtime.launch import Launch, instruction_limit
from wavelane.timing.launching import Experiment, Job, TraceRequest
from wavelane.timing.machine import Machine
from wavelane.timing.operations.table import OperationTable
from wavelane.timing.readings import Readings
from wavelane.timing.sampling.simulation import SampledSimulation, SampleRequest
from wavelane.timing.simulation import Simulation

_UNLIMITED = 1 << 62
_LATEST_CYCLE = 1 << 39  # a machine's clock runs on from launch to launch, and must not overflow
NO_TRACE = TraceRequest((), 0, 0, 0)


class Timed(NamedTuple):
    """The readings hold until the profiler's next launch."""

    result: RunResult
    readings: Readings
    simulation: Simulation  # owns their memory


class Profiler:
    """Its machine keeps the caches warm from one launch to the next."""

    def __init__(self, chip: Chip, experiment: Experiment | None = None) -> None:
        self.chip, self._experiment = chip, experiment or Experiment()
        self._machine: Machine | None = None
        self._tables = weakref.WeakKeyDictionary[Program, OperationTable]()

    @property
    def is_warm(self) -> bool:
        return self._machine is not None

    def flush_caches(self) -> None:
        self._machine = None

    def time(
        self,
        launch: Launch,
        usage: Usage,
        max_instructions: int | None,
        progress: Callable[[Progress], None] | None,
        trace: TraceRequest = NO_TRACE,
        sample: SampleRequest | None = None,
    ) -> Timed:
        program, limit = launch.dispatch.program, instruction_limit(max_instructions)
        if program not in self._tables:
            self._tables[program] = OperationTable(weakref.proxy(program), self.chip)
        table, limit = self._tables[program], _UNLIMITED if limit is None else min(limit, _UNLIMITED)
        job = Job(
            launch.dispatch,
            table,
            usage,
            launch.constants,
            launch.array_addresses,
            limit,
            trace,
            self._experiment,
        )
        # A launch that fails leaves waves behind, so the machine is kept only after one that ends.
        machine, self._machine = self._machine or Machine(self.chip), None
        simulation = (
            SampledSimulation(machine, job, sample, launch.resident_groups)
            if sample
            else Simulation(machine, job)
        )
        timed = Timed(launch.complete(simulation, progress), simulation.readings(), simulation)
        if simulation.has_drained and machine.gpu.launch.drained_at < _LATEST_CYCLE:
            self._machine = machine
        return timed
