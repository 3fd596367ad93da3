"""A launch that waits in a queue, and may then be under way beside others."""

import contextlib
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from wavelane.engine.address_space import Mapping
from wavelane.engine.dispatch import WaveError
from wavelane.engine.execution import Execution, Standstill, StandstillError
from wavelane.errors import Error
from wavelane.occupancy import Occupancy
from wavelane.results import RunResult
from wavelane.runtime.launch import Launch, instruction_limit

if TYPE_CHECKING:
    from wavelane.timing.launching import Job
    from wavelane.timing.simulation import Flight


class QueuedLaunch:
    def __init__(
        self,
        launch: Launch,
        occupancy: Occupancy,
        max_instructions: int | None,
        finished: Callable[[RunResult], None],
    ) -> None:
        self._launch, self._occupancy, self._finished = launch, occupancy, finished
        self._limit, self._device = instruction_limit(max_instructions), launch.launcher.device
        self._owners = self._device.memory.owners()  # a kernel can reach any of them
        self._freed: Sequence[Mapping] = self._device.memory.retired_mappings()
        self._runner: Execution | None = None
        self._job: Job | None = None
        self._entered = contextlib.ExitStack()

    def run(self, report_progress: Callable[[], None]) -> StandstillError | None:
        """Untimed. If its waves spin, this says so, and can be called again once memory has changed."""
        if self._runner is None:
            self._enter()
            self._runner = self._launch.execution(self._limit)
        try:
            self._runner.run(report_progress)
        except StandstillError as standstill:
            if standstill.reason is not Standstill.SPINNING:
                raise
            return standstill
        self._finish(self._launch.result(self._runner))
        return None

    @property
    def has_written(self) -> bool:
        """In the latest `run`."""
        return self._runner is not None and self._runner.has_written

    def open(self) -> "Job":
        self._enter()
        self._job = self._device.profiler.job_for(self._launch, self._occupancy.usage, self._limit)
        return self._job

    def conclude(self, flight: "Flight", *, is_comparable: bool) -> None:
        from wavelane.runtime.profiling import NO_TRACE, Timed
        from wavelane.runtime.summary import summarise

        launch, result = self._launch, self._launch.result(flight)
        flight.job.table.require_timings()
        if is_comparable:
            timed = Timed(result, flight.readings())
            result = summarise(timed, launch.launcher.code, launch.shape, self._occupancy, NO_TRACE)
        self._finish(result)

    def explain(self, failure: Exception) -> Error:
        try:
            if isinstance(failure, StandstillError):
                return self._launch.hang(failure, self._limit or 0)
            if isinstance(failure, WaveError):
                return self._launch.explain(failure)
            assert isinstance(failure, Error)
            return failure
        finally:
            self.close()

    def close(self) -> None:
        self._entered.close()
        if self._job:
            self._device.profiler.give_back(self._job)
        self._job = self._runner = None

    def _enter(self) -> None:
        self._entered.enter_context(self._launch.beside_others(self._freed))

    def _finish(self, result: RunResult) -> None:
        self.close()
        self._finished(result)
