"""Times launches on a device's cycle model."""

import weakref
from collections.abc import Callable
from typing import NamedTuple

from wavelane.chips import Chip
from wavelane.engine.program import Program
from wavelane.occupancy import Usage
from wavelane.results import Progress, RunResult
from wavelane.runtime.launch import Launch, instruction_limit
from wavelane.timing.launching import Job, TraceRequest
from wavelane.timing.machine import Experiment, Machine
from wavelane.timing.operations.table import OperationTable
from wavelane.timing.readings import Readings
from wavelane.timing.sampling.simulation import SampledSimulation, SampleRequest
from wavelane.timing.simulation import Simulation

_UNLIMITED = 1 << 62
NO_TRACE = TraceRequest((), 0, 0, 0)


class Timed(NamedTuple):
    """The readings hold until the profiler's next launch."""

    result: RunResult
    readings: Readings


class Profiler:
    """Its machine keeps the caches warm from one launch to the next."""

    def __init__(self, chip: Chip, experiment: Experiment | None = None) -> None:
        self.chip, self._experiment = chip, experiment or Experiment()
        self._machine: Machine | None = None
        self._tables = weakref.WeakKeyDictionary[Program, list[OperationTable]]()  # not in use

    @property
    def is_warm(self) -> bool:
        return self._machine is not None

    def flush_caches(self) -> None:
        self._machine = None

    def take_machine(self) -> Machine:
        """Work that fails can leave waves behind, so it is kept only once that has ended."""
        machine, self._machine = self._machine or Machine(self.chip), None
        return machine

    def keep_machine(self, machine: Machine) -> None:
        self._machine = None if machine.is_worn_out else machine

    def job_for(
        self, launch: Launch, usage: Usage, max_instructions: int | None, trace: TraceRequest = NO_TRACE
    ) -> Job:
        """Launches that run side by side each count in a table of their own, until it is given back."""
        program, limit = launch.dispatch.program, instruction_limit(max_instructions)
        idle = self._tables.setdefault(program, [])
        return Job(
            launch.dispatch,
            idle.pop() if idle else OperationTable(weakref.proxy(program), self.chip),
            usage,
            launch.constants,
            launch.array_addresses,
            _UNLIMITED if limit is None else min(limit, _UNLIMITED),
            trace,
            self._experiment,
            launch.launcher.device.memory.homes,
        )

    def give_back(self, job: Job) -> None:
        self._tables[job.dispatch.program].append(job.table)

    def time(
        self,
        launch: Launch,
        usage: Usage,
        max_instructions: int | None,
        progress: Callable[[Progress], None] | None,
        trace: TraceRequest = NO_TRACE,
        sample: SampleRequest | None = None,
    ) -> Timed:
        """A sample cannot tell how many pages the rest would fault on, so such a launch is timed whole."""
        job, machine = self.job_for(launch, usage, max_instructions, trace), self.take_machine()
        try:
            simulation = (
                SampledSimulation(machine, job, sample, launch.resident_groups)
                if sample and not job.homes.may_fault(launch.array_addresses)
                else Simulation(machine, job)
            )
            timed = Timed(launch.complete(simulation, progress), simulation.readings())
        finally:
            self.give_back(job)
        if simulation.has_drained:
            machine.busy_until(simulation.launch.drained_at)
            self.keep_machine(machine)
        return timed
