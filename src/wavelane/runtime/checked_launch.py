"""One call of `Kernel.check`."""

import contextlib
import dataclasses
import weakref
from collections.abc import Callable, Sequence

from wavelane.checks.describe.table import StepTable
from wavelane.checks.records.shadow import MOST_NODES
from wavelane.checks.records.waves import MOST_REPORTS, MOST_SPANS, WAVE_BITS
from wavelane.checks.session import Session, Stopped, Subject
from wavelane.checks.suppression import Suppression
from wavelane.checks.wording import DEADLOCK, MISALIGNED
from wavelane.engine.dispatch import WaveError, Worker
from wavelane.engine.execution import Execution, Standstill, StandstillError
from wavelane.engine.program import Program
from wavelane.engine.state import Direction, Mishap, Status
from wavelane.errors import Error, Unsupported
from wavelane.findings import CheckResult, Finding
from wavelane.results import Progress
from wavelane.runtime.check_findings import Narrator
from wavelane.runtime.launch import Launch, instruction_limit
from wavelane.semantics.wave import Space

_tables = weakref.WeakKeyDictionary[Program, StepTable]()


def start_checker(launch: Launch, worker: Worker) -> tuple[Session, Narrator]:
    dispatch, device = launch.dispatch, launch.launcher.device
    if dispatch.program not in _tables:
        entry = dispatch.entry_waves[0].state.pc
        _tables[dispatch.program] = StepTable(weakref.proxy(dispatch.program), entry)
    table, descriptor = _tables[dispatch.program], launch.launcher.kernel.descriptor
    subject = Subject(device.chip, descriptor, launch.lds_size, device.memory.space.mappings, table)
    return Session(subject, dispatch, worker), Narrator(launch, table)


class CheckedLaunch:
    """The runner of a launch that has been entered. A finding that stops the kernel is its normal end."""

    def __init__(self, launch: Launch, max_instructions: int | None) -> None:
        self._launch, self._name = launch, launch.launcher.kernel.name
        self._execution = Execution(
            launch.dispatch,
            tiering=None,
            threads=1,
            resident_groups=launch.resident_groups,
            max_instructions=instruction_limit(max_instructions),
        )
        self.workers = self._execution.workers
        self.session, self.narrator = start_checker(launch, self.workers[0])
        self._last_findings: list[Finding] = []
        self._notes: list[str] = []

    @property
    def instructions(self) -> int:
        return self._execution.instructions

    @property
    def finished_groups(self) -> int:
        return self._execution.finished_groups

    def findings(self) -> list[Finding]:
        return self.narrator.findings(self.session.reports()) + self._last_findings

    def result(
        self, progress: Callable[[Progress], None] | None, suppressions: Sequence[Suppression]
    ) -> CheckResult:
        with contextlib.closing(self.session):
            ran, found = self._launch.complete(self, progress), self.findings()
        kept = [each for each in found if not any(suppression.covers(each) for suppression in suppressions)]
        is_complete = self.finished_groups == self._launch.dispatch.grid.total
        if not is_complete:
            self._notes.append(f"{self._name} did not run to its end, so its outputs are incomplete")
        fields = {field.name: getattr(ran, field.name) for field in dataclasses.fields(ran)}
        fields["warnings"] = [*ran.warnings, *self._notes, *self._limits_met()]
        return CheckResult(
            **fields, findings=kept, suppressed=len(found) - len(kept), is_complete=is_complete
        )

    def run(self, report_progress: Callable[[], None]) -> None:
        """A fault or a hang that follows a finding is probably its doing, and must not hide it."""
        try:
            self._execution.run(report_progress)
        except Stopped:
            if self.session.checker.is_too_large:
                raise Unsupported(
                    f"cannot check an instruction that makes over {MOST_SPANS:,} accesses"
                ) from None
        except StandstillError as standstill:
            if not self._note_deadlock(standstill):
                if standstill.reason is Standstill.LIMIT or not self.findings():
                    raise
                self._note(self._launch.diagnosis.hang(standstill, self.instructions))
        except WaveError as stopped:
            if not self._note_misaligned(stopped):
                error = self._launch.explain(stopped)
                if isinstance(error, Unsupported) or not self.findings():
                    raise
                self._note(error)
        for incident in self.workers[0].context.incidents:  # those that matter are findings
            incident.count = 0

    def _note(self, error: Error) -> None:
        self._notes.append(" ".join(line.strip() for line in str(error).splitlines()))

    def _note_deadlock(self, standstill: StandstillError) -> bool:
        flow = _tables[self._launch.dispatch.program].flow
        for group in standstill.groups if standstill.reason is not Standstill.LIMIT else ():
            waves = [wave for wave in group.waves if wave.status is not Status.DONE]
            places = [flow.instructions.get(wave.state.pc) for wave in waves]
            places = [
                each if wave.can_run or not each else flow.previous(each)
                for wave, each in zip(waves, places, strict=True)
            ]
            barriers = [each for each in places if each and each.mnemonic.startswith("s_barrier")]
            if len(barriers) == len(waves):
                if not any(each.kind == DEADLOCK.kind for each in self.findings()):
                    site = self.narrator.site(
                        barriers[0].address, group.state.number << WAVE_BITS | waves[0].state.index
                    )
                    self._last_findings.append(self.narrator.worded(DEADLOCK, {}, **site))
                return True
        return False

    def _note_misaligned(self, stopped: WaveError) -> bool:
        if stopped.wave.status is not Status.BAD_ACCESS:
            return False
        incident, state = stopped.context.incidents[Mishap.MISALIGNED_ATOMIC], stopped.wave.state
        access = self._launch.diagnosis.access(
            Direction.ATOMIC, Space(incident.space), incident.address, incident.size
        )
        site = self.narrator.site(state.pc, stopped.group.state.number << WAVE_BITS | state.index)
        self._last_findings.append(
            self.narrator.worded(MISALIGNED, {"access": access}, **site, lanes=(incident.lane,))
        )
        return True

    def _limits_met(self) -> list[str]:
        checker, notes = self.session.checker, []
        if checker.search.is_overwhelmed:
            notes.append(
                f"after {MOST_NODES:,} synchronisations, {self._name} was no longer checked for races and "
                "stale reads in waves that synchronise; check a smaller launch"
            )
        if _tables[self._launch.dispatch.program].misses_stale_reads:
            notes.append(f"{self._name} may read what it stored; on TeraScale, stale reads are not checked")
        if checker.report_count == MOST_REPORTS:
            notes.append(f"only the first {MOST_REPORTS:,} places with findings were kept")
        return notes
