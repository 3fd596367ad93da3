"""Follows a group's waves through its barriers, and sees that they meet at the same ones."""

from wavelane.checks.records import Cause, Checker, Group, Meeting, Step, Wave
from wavelane.checks.records.steps import QUEUES
from wavelane.checks.records.waves import KNOWN, MEETINGS
from wavelane.checks.tracking.ordering import join
from wavelane.checks.tracking.reporting import report
from wavelane.native import native


@native
def _report_apart(checker: Checker, step: Step, wave: int, other: Step | None, other_wave: int) -> None:
    details = report(checker, step, Cause.OTHER_BARRIER, 0)
    details.wave, details.other, details.other_wave = wave, other, other_wave


@native
def _note_apart(checker: Checker, wave: Wave, step: Step, meeting: Meeting) -> None:
    """Ping-pong schedules put half of the waves one barrier behind, and let them catch up at the end."""
    skew = wave.group.skew
    if skew.other:
        return
    if step.is_optional == meeting.step.is_optional:
        _report_apart(checker, step, wave.serial, meeting.step, meeting.first_wave)
    else:
        skew.step, skew.wave, skew.other, skew.other_wave = (
            step,
            wave.serial,
            meeting.step,
            meeting.first_wave,
        )


@native
def signal(checker: Checker, wave: Wave, step: Step) -> None:
    if wave.signals > wave.waits:
        details = report(checker, step, Cause.SIGNALS_TWICE, 0)
        details.other, details.other_wave = wave.last_signal, wave.serial
    wave.signals += 1
    wave.last_signal = step
    meeting = wave.group.meetings[wave.signals % MEETINGS]
    is_first = meeting.number != wave.signals
    if is_first:
        meeting.number, meeting.step, meeting.first_wave, meeting.passed_at = (
            wave.signals,
            step,
            wave.serial,
            0,
        )
        meeting.has_stragglers = False
    elif meeting.step != step:
        _note_apart(checker, wave, step, meeting)
    for entry in range(KNOWN + 1):
        known = wave.knowledge[entry]
        meeting.knowledge[entry] = known if is_first else join(checker, meeting.knowledge[entry], known)
    arrival = meeting.arrivals[wave.state.index]
    arrival.time, arrival.step = checker.time, step
    for queue in range(QUEUES):
        arrival.complete_before[queue] = wave.backlogs[queue].complete_before
        meeting.has_stragglers |= wave.lds_changed_at[queue] >= wave.backlogs[queue].complete_before


@native
def await_barrier(checker: Checker, wave: Wave, step: Step) -> None:
    if wave.waits >= wave.signals:
        report(checker, step, Cause.WAITS_UNSIGNALLED, 0)
    wave.waits += 1
    wave.is_waiting = True


@native
def _begin_epoch(checker: Checker, group: Group, meeting: Meeting) -> None:
    """The LDS can forget its history unless a wave is between its signal and its wait."""
    meeting.passed_at = checker.time + 1
    group.lds.epoch += 1
    waiting = 0
    for index in range(checker.waves_per_group):
        waiting += group.waves[index].is_waiting
    if waiting + group.ended == checker.waves_per_group and not meeting.has_stragglers:
        group.lds.settled_epoch = group.lds.epoch


@native
def pass_barrier(checker: Checker, wave: Wave) -> None:
    meeting = wave.group.meetings[wave.waits % MEETINGS]
    if meeting.number == wave.waits:
        if not meeting.passed_at:
            _begin_epoch(checker, wave.group, meeting)
        wave.passed = meeting
        for entry in range(KNOWN + 1):
            wave.knowledge[entry] = join(checker, meeting.knowledge[entry], wave.knowledge[entry])
    wave.is_waiting = False


@native
def end_wave(checker: Checker, wave: Wave) -> None:
    """A wave may end while others go on to barriers: the chip no longer counts it."""
    group = wave.group
    if wave.signals > wave.waits:
        report(checker, wave.last_signal, Cause.NEVER_WAITS, 0)
    group.ended += 1
    if group.ended == checker.waves_per_group and group.skew.other:
        for index in range(checker.waves_per_group):
            if group.waves[index].signals != wave.signals:
                skew = group.skew
                _report_apart(checker, skew.step, skew.wave, skew.other, skew.other_wave)
