"""Outcomes as text, Markdown and CSV."""

import csv
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from tools.calibration.measurements import Part
from tools.calibration.running import CONVERGED, Outcome


def label(outcome: Outcome) -> str:
    row = outcome.row
    clock = f"@{row.clock_mhz:g}" if row.clock_mhz else ""
    return f"{row.chip + clock:14} {row.benchmark:20} {row.parameter_text}"


def row_line(outcome: Outcome) -> str:
    if outcome.model is None:
        return f"{label(outcome):92} FAILED {outcome.failure}"
    unit = "cycles" if outcome.row.unit.startswith("cycles") else outcome.row.unit
    moved = "" if outcome.movement is None else f"  doubled {outcome.movement:+6.1%}"
    return (
        f"{label(outcome):92} hardware {outcome.row.value:9.5g}  model {outcome.model:9.5g} "
        f"{unit:7} "
        f"{outcome.error:+7.1%} {outcome.host_seconds:6.1f} s{moved}"
    )


def summary(outcomes: Sequence[Outcome]) -> Iterator[str]:
    """Lines of Markdown: a table of absolute errors for each part, then convergence and failures."""
    for part in Part:
        if members := [outcome for outcome in outcomes if outcome.row.part is part]:
            yield from (f"### {part}", "", *_table(members), "")
    yield from _convergence(outcomes)
    if failed := [outcome for outcome in outcomes if outcome.model is None]:
        yield from ("### Failed", "")
        yield from (f"- {' '.join(label(outcome).split())}: {outcome.failure}" for outcome in failed)
        yield ""
    instructions = sum(outcome.instructions for outcome in outcomes)
    seconds = sum(outcome.host_seconds for outcome in outcomes)
    yield f"{len(outcomes)} rows, {instructions / 1e6:,.0f} million instructions, {seconds:,.0f} CPU s."


def _table(outcomes: Sequence[Outcome]) -> Iterator[str]:
    yield "| Chip | Benchmark | Rows | Mean error | Worst error |"
    yield "|---|---|--:|--:|--:|"
    for chip in sorted({outcome.row.chip for outcome in outcomes}):
        of_chip = [outcome for outcome in outcomes if outcome.row.chip == chip]
        families = dict.fromkeys(outcome.row.family for outcome in of_chip)
        for family in families:
            yield _table_line(chip, family, [outcome for outcome in of_chip if outcome.row.family == family])
        if len(families) > 1:
            yield _table_line(f"**{chip}**", "**all**", of_chip)


def _table_line(chip: str, family: str, outcomes: Sequence[Outcome]) -> str:
    errors = [abs(outcome.error) for outcome in outcomes if outcome.error is not None]
    failed = len(outcomes) - len(errors)
    count = f"{len(outcomes)} ({failed} failed)" if failed else len(outcomes)
    figures = f"{statistics.fmean(errors):.1%} | {max(errors):.1%}" if errors else "- | -"
    return f"| {chip} | {family} | {count} | {figures} |"


def _convergence(outcomes: Sequence[Outcome]) -> Iterator[str]:
    movements = [abs(outcome.movement) for outcome in outcomes if outcome.movement is not None]
    if not movements:
        return
    unsettled = [outcome for outcome in outcomes if abs(outcome.movement or 0) >= CONVERGED]
    yield from ("### Convergence", "")
    yield (
        f"Doubling the shortened lengths moves a row by {statistics.fmean(movements):.1%} on average, and by "
        f"{max(movements):.1%} at most. "
        f"{len(unsettled)} of {len(movements)} move by {CONVERGED:.0%} or more. "
        f"{sum(outcome.stretch > 1 for outcome in outcomes)} needed more than the usual lengths."
    )
    yield ""
    if unsettled:
        yield from (f"- {' '.join(label(outcome).split())}: {outcome.movement:+.1%}" for outcome in unsettled)
        yield ""


def save(outcomes: Sequence[Outcome], path: Path) -> None:
    records = [
        {
            "part": outcome.row.part.name.lower(),
            "source": outcome.row.source,
            "chip": outcome.row.chip,
            "clock_mhz": outcome.row.clock_mhz,
            "family": outcome.row.family,
            "benchmark": outcome.row.benchmark,
            "parameters": outcome.row.parameter_text,
            "unit": outcome.row.unit,
            "hardware": outcome.row.value,
            "model": outcome.model,
            "error": outcome.error,
            "movement": outcome.movement,
            "stretch": outcome.stretch,
            "instructions": outcome.instructions,
            "host_seconds": round(outcome.host_seconds, 2),
            "failure": outcome.failure,
        }
        for outcome in outcomes
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(records[0]))
        writer.writeheader()
        writer.writerows(records)
