"""A launch in the model: what Python does for its waves, and running one that has the chip to itself."""

from collections.abc import Callable

from wavelane.engine.dispatch import Worker
from wavelane.engine.execution import Standstill, StandstillError
from wavelane.engine.groups import Group
from wavelane.engine.state import MOST_LOGGED_PIECES, Status
from wavelane.errors import Unsupported
from wavelane.timing.launching import Job, PreparedLaunch, Setting
from wavelane.timing.machine import Machine
from wavelane.timing.model import Slices, compiled_model
from wavelane.timing.readings import Readings
from wavelane.timing.records import Outcome, Wave

_STANDSTILLS = {
    Outcome.AT_LIMIT: Standstill.LIMIT,
    Outcome.STUCK_AT_BARRIER: Standstill.BARRIER,
    Outcome.SPINNING: Standstill.SPINNING,
}


class Flight:
    """A launch that is under way on a machine."""

    def __init__(self, machine: Machine, job: Job, setting: Setting) -> None:
        self._machine, self.job = machine, job
        self.workers = [Worker(job.dispatch)]
        self._prepared = PreparedLaunch(machine, job, setting, self.workers[0].context)
        self.launch, self.cus = self._prepared.launch, self._prepared.cus
        compiled_model().begin(machine.gpu.address, self.launch.address)
        groups = self.launch.resident_waves // self.launch.grid.waves
        machine.carve_out_lds(min(groups * self.launch.lds_bytes, machine.chip.hardware.lds.per_cu))

    @property
    def instructions(self) -> int:
        return int(self.workers[0].context.executed)

    @property
    def finished_groups(self) -> int:
        return self.launch.finished_groups

    def readings(self) -> Readings:
        """The counts of memory and CUs are the whole chip's, since it last woke."""
        return Readings(self._machine, self._prepared, self.job.table)

    def attend(self, outcome: Outcome) -> None:
        """Give a wave of this launch what the model has stopped for, or raise."""
        if outcome in _STANDSTILLS:
            groups = self._live_groups()
            unstarted = self.job.dispatch.grid.total - self.finished_groups - len(groups)
            raise StandstillError(_STANDSTILLS[outcome], groups, unstarted)
        if outcome is Outcome.LOG_OVERFLOW:
            raise Unsupported(f"cannot time an instruction that makes over {MOST_LOGGED_PIECES:,} accesses")
        if outcome in (Outcome.WAVE_NEEDS_HELP, Outcome.UNKNOWN_CODE):
            self._help(is_lost=outcome is Outcome.UNKNOWN_CODE)

    def _help(self, *, is_lost: bool) -> None:
        wave, groups = self._machine.gpu.stopped_wave, self.launch.groups
        if is_lost and self.job.table.holds(wave.state.pc):
            self.job.table.at(wave.state.pc)
            return
        if is_lost:  # the engine knows what to say about that
            wave.state.status = Status.UNBOUND
        group = self._prepared.pool.view((wave.group.address - groups.address) // wave.group.SIZE)
        self._worker_of(wave).help(group, group.waves[wave.state.index])

    def _worker_of(self, wave: Wave) -> Worker:
        return self.workers[0]

    def _live_groups(self) -> list[Group]:
        launch = self.launch
        live = [
            self._prepared.pool.view(index)
            for index in range(launch.group_count)
            if launch.groups[index].running
        ]
        return sorted(live, key=lambda group: group.state.number)


class Simulation(Flight):
    """A machine whose launch has not run to its end cannot be used again."""

    def __init__(self, machine: Machine, job: Job) -> None:
        machine.wake(job.homes, job.trace.cus, job.experiment)
        super().__init__(machine, job, Setting(begun_at=machine.gpu.memory.now))
        self.has_drained = False

    def run(self, report_progress: Callable[[], None]) -> None:
        slices = Slices(self._machine.gpu)
        while not self.has_drained:
            outcome = slices.run()
            self.has_drained = outcome is Outcome.LAUNCH_ENDED
            self.attend(outcome)
            slices.look_for_stall(self.finished_groups)
            report_progress()
