"""A timeline of queues, for the terminal."""

from collections.abc import Iterator

from wavelane.profiles.schedule import PageFault, Schedule, Span
from wavelane.report.quantities import energy, quantity
from wavelane.report.terminal import Line, Styled, shortened, table, trimmed
from wavelane.report.text import counted

_MOST_ROWS = 40
_BAR_WIDTH = 24
_QUEUE_WIDTH, _LABEL_WIDTH = 12, 20


def span_label(span: Span) -> str:
    size = f" {quantity(span.size, 'bytes')}" if span.size else ""
    return f"{span.name if span.kind == 'launch' else span.kind}{size}{' (failed)' * span.has_failed}"


def fault_label(fault: PageFault) -> str:
    return f"fault at {fault.address:#x}{', with an eviction' * fault.evicts}"


def power_sentence(schedule: Schedule) -> str:
    clocks = [step.clock_mhz for step in schedule.power if step.clock_mhz]
    lowest = min(clocks, default=schedule.boost_mhz)
    clock = f"the clock fell to {lowest:,.0f} MHz" if lowest < schedule.boost_mhz else "at the boost clock"
    watts = schedule.joules / schedule.seconds if schedule.seconds else 0
    return f"{energy(schedule.joules)}, {watts:,.0f} W{' (estimates)' * schedule.is_power_estimated}; {clock}"


def schedule_lines(schedule: Schedule) -> Iterator[Line]:
    spans = [span for span in schedule.spans if span.kind not in ("wait", "event")]
    what = f"{counted(len(spans), 'operation')} in {counted(len(schedule.queues), 'queue')}"
    yield [Styled(f"{what} on {schedule.title}: {quantity(schedule.seconds, 'seconds')}", "bold")]
    rows: list[Line] = [
        [
            f"  {shortened(span.queue, _QUEUE_WIDTH)}",
            shortened(span_label(span), _LABEL_WIDTH),
            quantity(span.start, "seconds"),
            quantity(span.end, "seconds"),
            Styled(_bar(span, schedule.seconds), "cyan"),
        ]
        for span in spans[:_MOST_ROWS]
    ]
    yield from map(trimmed, table(rows, to_the_right={2, 3}))
    if len(spans) > _MOST_ROWS:
        yield [f"  and {len(spans) - _MOST_ROWS:,} more"]
    if faults := schedule.faults:
        evictions = counted(sum(fault.evicts for fault in faults), "eviction")
        busy = quantity(sum(fault.end - fault.start for fault in faults), "seconds")
        yield [f"{counted(len(faults), 'page fault')} with {evictions}: {busy}"]
    yield [power_sentence(schedule)]


def _bar(span: Span, seconds: float) -> str:
    first = min(_BAR_WIDTH - 1, round(_BAR_WIDTH * span.start / seconds))
    length = max(1, round(_BAR_WIDTH * span.end / seconds) - first)
    return ("·" * first + "█" * length).ljust(_BAR_WIDTH, "·")
