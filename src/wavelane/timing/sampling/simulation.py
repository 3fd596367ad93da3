"""Takes a sample through the model, and the other groups through the engine. No group runs twice."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wavelane.engine.dispatch import Worker
from wavelane.engine.execution import Execution, Standstill, StandstillError
from wavelane.engine.groups import Group
from wavelane.engine.program import Program
from wavelane.engine.regions.tiering import Tiering
from wavelane.engine.state import round_up
from wavelane.errors import Unsupported
from wavelane.native import Arena, Refs
from wavelane.timing import records
from wavelane.timing.launching import Job
from wavelane.timing.machine import Machine
from wavelane.timing.readings import Extrapolation, Readings
from wavelane.timing.records import Outcome, Wave
from wavelane.timing.records.compute import NEVER
from wavelane.timing.sampling.estimate import estimate, pace_of_long_waves
from wavelane.timing.sampling.plan import FEWEST_ROUNDS, Plan, most_groups
from wavelane.timing.sampling.scaling import scale_counts
from wavelane.timing.sampling.survey import Survey
from wavelane.timing.sampling.unseen_traffic import UnseenTraffic
from wavelane.timing.sampling.visits import Numbers, Visits
from wavelane.timing.simulation import Simulation

_SKIPPED_WINDOWS = 10  # with the timed one an odd number, so that windows meet every phase of an inner loop
_MEMORY_LEVELS = ("vector cache", "array cache", "L2", "Infinity Cache", "DRAM", "PCIe")
# In instructions.
_SHORTEST_WINDOW = 256
_CHECKPOINT_INTERVAL = 100_000
_ALWAYS_TIMED = 2_000_000  # by all waves together, before any lap is skipped
_UNSHORTENED_LENGTH, _UNSHORTENED_LENGTH_AMONG_MANY = 1024, 4096


class SampleRequest(NamedTuple):
    program: Program  # the one that `run` uses
    tiering: Tiering | None
    threads: int
    needs_outputs: bool


class SampledSimulation(Simulation):
    def __init__(self, machine: Machine, job: Job, request: SampleRequest, resident_groups: int) -> None:
        super().__init__(machine, job)
        self._request, self._total, self._sample = request, job.dispatch.grid.total, self.launch.sample
        machine.gpu.sampled, dies = self.launch, len(machine.dies)
        round_size = round_up(resident_groups, dies)
        self._visits = Visits(most_groups(self._total, round_size), dies, round_size)
        footprint = sum(window.size for window in job.dispatch.windows)
        self._traffic, self._timed_before, self._executed_before = UnseenTraffic(machine, footprint), 0, 0
        self._plan = Plan(
            self._visits, self.launch, self._total, self._traffic.filled_share, may_wait=job.table.may_wait
        )
        self._steps = self._plan.steps()
        self._executions: list[Execution] = []
        self._waiting: Sequence[Group] = ()
        self._arena = Arena()
        self.workers.append(Worker(job.dispatch.part(request.program, 0, 0, 0)))
        self._prepare_skipping(has_many_groups=self._total >= FEWEST_ROUNDS * round_size)
        self._extend_plan()

    def _prepare_skipping(self, *, has_many_groups: bool) -> None:
        """Leaving groups out disturbs a launch less than shortening them does, so it comes first."""
        length = _UNSHORTENED_LENGTH_AMONG_MANY if has_many_groups else _UNSHORTENED_LENGTH
        self._sample.set(
            visits=self._visits.records,
            checkpoint_instructions=_CHECKPOINT_INTERVAL,
            context=self.workers[1].context,
            skipped_windows=0 if self._plan.may_wait else _SKIPPED_WINDOWS,
            shortest_window=_SHORTEST_WINDOW,
            unshortened_length=max(length, _ALWAYS_TIMED // (self._total * self.launch.grid.waves)),
            first_skip_at=NEVER,
            parked=Refs(self._arena.array(int, self.launch.group_count).address, records.Group),
        )

    @property
    def instructions(self) -> int:
        in_model = self.launch.context.executed + self._sample.context.executed
        return int(in_model) + sum(each.instructions for each in self._executions)

    @property
    def finished_groups(self) -> int:
        return self.launch.finished_groups + sum(each.finished_groups for each in self._executions)

    def run(self, report_progress: Callable[[], None]) -> None:
        try:
            super().run(report_progress)
        except StandstillError as standstill:
            if standstill.reason is not Standstill.SPINNING or not self._plan.blocks:
                raise
            self._waiting = standstill.groups  # perhaps for groups that were left out
        started = self._visits["number"][self._visits["started_at"] > 0]
        survey = self._survey = Survey(started, self._total, self._visits.dies)
        may_wait = self._plan.may_wait or bool(self._waiting)
        if self._request.needs_outputs or may_wait:
            batches = survey.all_groups(self.launch.grid.waves, at_once=may_wait)
        else:
            batches = survey.some_groups()
        for numbers in batches:
            self._execute(numbers, report_progress)
        if self._waiting and not (self._plan.may_wait and len(started) == self._visits.count):
            raise Unsupported("cannot sample a launch whose groups wait in this way; time it in full")

    def _execute(self, numbers: Numbers, report_progress: Callable[[], None]) -> None:
        """Groups that were waiting in the model go on from where they are."""
        request, dispatch, waiting = self._request, self.job.dispatch, self._waiting
        chosen = np.concatenate([np.zeros(len(waiting), np.int64), numbers])
        lengths = np.zeros((len(chosen), dispatch.layout.waves), np.int64)
        part = dispatch.part(request.program, len(chosen), chosen.ctypes.data, lengths.ctypes.data)
        part.grid.claimed = len(waiting)
        execution = Execution(
            part,
            request.tiering,
            threads=1 if self._plan.may_wait else request.threads,  # how long waves poll must not vary
            resident_groups=self._visits.round_size + len(waiting),
            max_instructions=self.job.instruction_limit - self.instructions,
        )
        execution.workers[0].add_slots(len(waiting))
        for slot, group in zip(execution.workers[0].groups, waiting, strict=False):
            slot.restore(group.snapshot())
        self._executions.append(execution)
        execution.run(report_progress)
        self.workers += execution.workers
        self._survey.add(numbers, lengths[len(waiting) :])

    def _worker_of(self, wave: Wave) -> Worker:
        return self.workers[1 if wave.way.parked_at else 0]

    def attend(self, outcome: Outcome) -> None:
        if outcome is not Outcome.CHECKPOINT:
            super().attend(outcome)
            return
        timed, executed = self.launch.context.executed, self.instructions
        if timed > self._timed_before:
            shortening = (executed - self._executed_before) / (timed - self._timed_before)
            self._traffic.account(self._plan.weight * shortening)
            self._timed_before, self._executed_before = timed, executed
        if self._furthest_place() >= self._sample.checkpoint_place:
            self._extend_plan()
        self._sample.checkpoint_instructions = timed + _CHECKPOINT_INTERVAL

    def _furthest_place(self) -> int:
        return max(self.launch.dies[index].next_place for index in range(self.launch.die_count))

    def _extend_plan(self) -> None:
        if not self._plan.blocks:  # by now, waves have found the functions that they call
            self._plan.may_wait |= self.job.table.may_wait
        is_open = next(self._steps, False) is None
        self.launch.planned_groups = self._visits.count
        self._sample.checkpoint_place = (
            self._visits.count - self._visits.round_size // 8 if is_open else NEVER
        )

    def readings(self) -> Readings:
        launch, visits, survey = self.launch, self._visits, self._survey
        if not survey.left_out and not self._sample.context.executed:
            return super().readings()
        if self._waiting:
            self._end_waiting_groups()
        issued = list(self.job.table.issued())
        long_pace = pace_of_long_waves([each.operation for each in issued])
        shares = super().readings().utilisation
        busiest = max(shares.get(level, 0) for level in _MEMORY_LEVELS)
        memory_share = max(0, 2 * busiest - 1)  # a level that is idle half of the time does not set the pace
        found = estimate(
            visits, self._plan.blocks, survey, long_pace, memory_share, may_wait=self._plan.may_wait
        )
        self._close_timeline()
        scale_counts(self._machine, launch, issued, self._traffic, self._total, found.work)
        self._traffic.settle()
        launch.set(last_end=found.last_end, drained_at=found.last_end + launch.drained_at - launch.last_end)
        extrapolation = Extrapolation(
            groups=visits.count,
            timed_instructions=launch.context.executed,
            instructions=self.instructions if survey.is_complete else round(found.work),
            has_outputs=survey.is_complete,
            error_cycles=float(found.error),
            sampled_times=np.sort(np.concatenate([visits["started_at"], visits["ended_at"]])),
            estimated_times=np.sort(np.concatenate([found.starts, found.ends])),
        )
        return Readings(self._machine, self._prepared, self.job.table, extrapolation)

    def _end_waiting_groups(self) -> None:
        """They are taken to live as long as the others."""
        launch, visits = self.launch, self._visits
        is_waiting = np.isin(visits["number"], [group.state.number for group in self._waiting])
        lives = (visits["ended_at"] - visits["started_at"])[~is_waiting]
        visits["ended_at"][is_waiting] = visits["started_at"][is_waiting] + int(np.median(lives))
        launch.drained_at = launch.last_end

    def _close_timeline(self) -> None:
        """From the first thing that is skipped on, the sample's cycles are not the launch's."""
        launch, places = self.launch, self._survey.places
        later_starts = self._visits["started_at"][places[0] :] if len(places) else np.zeros(0, np.int64)
        end = min(self._sample.first_skip_at, later_starts.min(initial=launch.last_end)) - launch.first_start
        if end < launch.trace.end:
            launch.trace.set(end=int(end), is_cut_short=True)
