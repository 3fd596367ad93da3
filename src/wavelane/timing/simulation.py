"""Runs a launch through the model, in slices between which Python sees to the waves, progress and Ctrl-C."""

import ctypes
import functools
import time
from collections.abc import Callable
from typing import NamedTuple

from wavelane.engine.dispatch import Worker
from wavelane.engine.execution import Standstill, StandstillError
from wavelane.engine.groups import Group
from wavelane.engine.state import MOST_LOGGED_PIECES, Status
from wavelane.errors import Unsupported
from wavelane.native.loading import compiled
from wavelane.timing.blocks.clock import advance
from wavelane.timing.launching import Job, PreparedLaunch
from wavelane.timing.machine import Machine
from wavelane.timing.memory.placeholders import add_placeholders
from wavelane.timing.readings import Readings
from wavelane.timing.records import Outcome, Wave

# In instructions.
_FIRST_SLICE = 2_000
_LONGEST_SLICE = 200_000
_FIRST_STALL = 200_000
_SLICE_SECONDS = 0.05
_STANDSTILLS = {
    Outcome.AT_LIMIT: Standstill.LIMIT,
    Outcome.STUCK_AT_BARRIER: Standstill.BARRIER,
    Outcome.SPINNING: Standstill.SPINNING,
}


class Model(NamedTuple):
    """Native code, which takes the addresses of records. Calling it releases the GIL."""

    advance: Callable[[int, int], None]
    add_placeholders: Callable[[int, int, int], None]


@functools.cache
def compiled_model() -> Model:
    sources = ("timing/blocks/*.py", "timing/memory/*.py", "timing/records/*.py")
    addresses = compiled((advance, add_placeholders), "the cycle model", *sources)
    record, number = ctypes.c_void_p, ctypes.c_int64
    return Model(
        ctypes.CFUNCTYPE(None, record, number)(addresses[0]),
        ctypes.CFUNCTYPE(None, record, number, number)(addresses[1]),
    )


class Simulation:
    """A machine whose launch has not run to its end cannot be used again."""

    def __init__(self, machine: Machine, job: Job) -> None:
        self._advance, self._machine, self._job = compiled_model().advance, machine, job
        self.workers = [Worker(job.dispatch)]
        self._prepared = PreparedLaunch(machine, job, self.workers[0].context)
        self._launch = machine.gpu.launch
        self._slice = _FIRST_SLICE
        self._finished_at_last_look, self._stall_start, self._tolerated_stall = 0, 0, _FIRST_STALL

    @property
    def instructions(self) -> int:
        return int(self.workers[0].context.executed)

    @property
    def finished_groups(self) -> int:
        return self._launch.finished_groups

    def run(self, report_progress: Callable[[], None]) -> None:
        while self._launch.outcome != Outcome.FINISHED:
            self._run_slice()
            self._attend(Outcome(self._launch.outcome))
            self._look_for_stall()
            report_progress()

    @property
    def has_drained(self) -> bool:
        return self._launch.outcome == Outcome.FINISHED

    def readings(self) -> Readings:
        return Readings(self._machine, self._job.table)

    def _run_slice(self) -> None:
        start = time.perf_counter()
        self._advance(self._machine.gpu.address, self._slice)
        if time.perf_counter() - start > _SLICE_SECONDS:
            self._slice = max(self._slice // 4, 1)
        elif self._launch.outcome == Outcome.RUNNING:
            self._slice = min(self._slice * 2, _LONGEST_SLICE)

    def _attend(self, outcome: Outcome) -> None:
        if outcome in _STANDSTILLS:
            groups = self._live_groups()
            unstarted = self._job.dispatch.grid.total - self.finished_groups - len(groups)
            raise StandstillError(_STANDSTILLS[outcome], groups, unstarted)
        if outcome is Outcome.LOG_OVERFLOW:
            raise Unsupported(f"cannot time an instruction that makes over {MOST_LOGGED_PIECES:,} accesses")
        if outcome in (Outcome.WAVE_NEEDS_HELP, Outcome.UNKNOWN_CODE):
            self._help(is_lost=outcome is Outcome.UNKNOWN_CODE)
            self._launch.outcome = Outcome.RUNNING

    def _help(self, *, is_lost: bool) -> None:
        wave, groups = self._launch.stopped_wave, self._launch.groups
        if is_lost and self._job.table.holds(wave.state.pc):
            self._job.table.at(wave.state.pc)
            return
        if is_lost:  # the engine knows what to say about that
            wave.state.status = Status.UNBOUND
        group = self._prepared.pool.view((wave.group.address - groups.address) // wave.group.SIZE)
        self._worker_of(wave).help(group, group.waves[wave.state.index])

    def _worker_of(self, wave: Wave) -> Worker:
        return self.workers[0]

    def _live_groups(self) -> list[Group]:
        launch = self._launch
        live = [
            self._prepared.pool.view(index)
            for index in range(launch.group_count)
            if launch.groups[index].running
        ]
        return sorted(live, key=lambda group: group.state.number)

    def _look_for_stall(self) -> None:
        if self.finished_groups != self._finished_at_last_look:
            self._finished_at_last_look = self.finished_groups
            self._stall_start, self._tolerated_stall = self.instructions, _FIRST_STALL
        elif self.instructions - self._stall_start > self._tolerated_stall and not self._launch.suspects:
            self._tolerated_stall *= 2
            self._launch.is_suspicious = True
