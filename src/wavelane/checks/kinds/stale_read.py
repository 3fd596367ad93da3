"""Data that is ordered before its reader, but that the chip's caches need not show it."""

from wavelane.checks.records import Access, Cause, Checker, Manner, Reach, Step, Wave
from wavelane.checks.records.steps import CACHES
from wavelane.checks.records.waves import KNOWN
from wavelane.checks.tracking.ordering import Order, order_within, share_group, was_written_back
from wavelane.checks.tracking.reporting import report_pair
from wavelane.native import native


@native
def control_caches(checker: Checker, wave: Wave, step: Step) -> None:
    for cache in range(CACHES):
        if step.invalidates >> cache & 1:
            wave.knowledge[cache] = wave.knowledge[KNOWN]
    if step.invalidates_for_group:
        wave.invalidated_at = checker.time
    if step.writes_back:
        wave.group.written_back_at = checker.time


@native
def check_visibility(checker: Checker, manner: Manner, write: Access, mask: int) -> None:
    """Right after the search that found another wave's write to global memory ordered before this read."""
    wave, search = checker.wave, checker.search
    if share_group(wave, write):
        is_cached = manner.reach == Reach.NONE and wave.invalidated_at < write.time
        if checker.splits_groups and is_cached:
            report_pair(checker, checker.step, Cause.NOT_INVALIDATED_IN_GROUP, write, mask)
        return
    if checker.needs_write_back and write.manner.reach < Reach.DEVICE and not was_written_back(search, write):
        report_pair(checker, checker.step, Cause.NOT_WRITTEN_BACK, write, mask)
    for cache in range(CACHES):
        if (
            manner.caches >> cache & 1
            and order_within(search, wave.knowledge[cache], write, False) == Order.NONE
        ):
            report_pair(checker, checker.step, Cause.NOT_INVALIDATED, write, mask)


@native
def report_poll(checker: Checker, manner: Manner, write: Access, mask: int) -> None:
    """A loop waits for another group's write, which one of the two keeps within its own caches."""
    cause = Cause.POLLS_CACHE if manner.reach < Reach.DEVICE else Cause.FLAG_STAYS_IN_CACHE
    report_pair(checker, checker.step, cause, write, mask)
