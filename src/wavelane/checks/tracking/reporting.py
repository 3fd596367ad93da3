"""Notes what the checks find, and folds the repeats."""

from wavelane.checks.records import Access, Cause, Checker, Report, Step
from wavelane.checks.records.shadow import LINE_SHIFT
from wavelane.checks.records.waves import MOST_REPORTS
from wavelane.checks.tracking.bits import lanes_at
from wavelane.engine.state import Direction
from wavelane.native import lowest_one, native


@native
def new_report(checker: Checker, step: Step, cause: int) -> Report:
    if checker.report_count == MOST_REPORTS:
        return checker.unwanted
    new = checker.reports[checker.report_count]
    checker.report_count += 1
    new.cause, new.step, new.wave, new.first_time = cause, step, checker.wave.serial, checker.time
    new.next, step.reports = step.reports, new
    return new


@native
def report_for(checker: Checker, step: Step, cause: int) -> Report:
    known = step.reports
    while known:
        if known.cause == cause:
            return known
        known = known.next
    return new_report(checker, step, cause)


@native
def report(checker: Checker, step: Step, cause: int, lanes: int) -> Report:
    """Returns the record to put the details in. Only those of the first occurrence are kept."""
    found = report_for(checker, step, cause)
    is_new = found.count == 0
    if found.last_time != checker.time:
        found.last_time = checker.time
        found.count += 1
    if found.first_time == checker.time:
        found.lanes |= lanes
    return found if is_new else checker.unwanted


@native
def report_pair(checker: Checker, step: Step, cause: int, earlier: Access, mask: int) -> Report:
    """The current access and an earlier one meet in some bytes of the line that is being walked."""
    lanes = lanes_at(checker.walk.span, checker.walk.line_number, mask)
    return _describe_pair(checker, report(checker, step, cause, lanes), earlier, mask)


@native
def hold_race(checker: Checker, held: Report, earlier: Access, mask: int) -> None:
    if not held.other:
        held.step, held.wave = checker.step, checker.wave.serial
        held.lanes = lanes_at(checker.walk.span, checker.walk.line_number, mask)
        _describe_pair(checker, held, earlier, mask)


@native
def report_held_race(checker: Checker, held: Report) -> None:
    details = report(checker, held.step, Cause.RACE, held.lanes)
    details.wave, details.writes, details.space = held.wave, held.writes, held.space
    details.accessed, details.size = held.accessed, held.size
    details.other, details.other_wave, details.other_writes = held.other, held.other_wave, held.other_writes
    held.other = None


@native
def _describe_pair(checker: Checker, details: Report, earlier: Access, mask: int) -> Report:
    span, line = checker.walk.span, checker.walk.line_number
    details.space, details.size = span.region.space, span.size
    offset = (line << LINE_SHIFT) + lowest_one(mask)
    details.accessed = span.region.start + offset - (offset - span.offset) % span.size
    details.writes = span.direction != Direction.LOAD
    details.other, details.other_wave = earlier.manner.step, earlier.wave
    details.other_writes = earlier.manner.writes
    return details
