"""Stops, registers, memory and code, as lines for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any

import numpy as np

from wavelane.findings import Site
from wavelane.report.findings import SourceText, finding_lines
from wavelane.report.terminal import Line, Styled, table, trimmed
from wavelane.runtime.debugging import Breakpoint, Executed, Position, Stop

_WIDTH = 100
_LANES_IN_TRACE = 4
_INSTRUCTION_WIDTH = 48
_REASONS = {
    "interrupt": "Interrupted.",
    "wave-end": "The wave has ended.",
    "start": "The wave is at its start.",
    "end": "The kernel has ended.",
}


def source_line(site: Site, source: SourceText) -> Iterator[Line]:
    if site.file and site.line:
        lines = source(site.file)
        text = lines[site.line - 1].strip() if site.line <= len(lines) else ""
        yield trimmed([Styled(f"{PurePath(site.file).name}:{site.line}", "cyan"), "  ", text])


def position_lines(position: Position, source: SourceText) -> Iterator[Line]:
    remark = "" if position.state == "ready" else f", {position.state}"
    yield [Styled(f"[{position.actor}{', no lanes' * (not position.lanes)}{remark}]", "dim")]
    yield from source_line(position, source)
    yield [Styled("=> ", "bold green"), f"{position.pc:#x}: {position.instruction}"]


def stop_lines(stop: Stop, values: tuple[str, str] | None, source: SourceText) -> Iterator[Line]:
    """`values` are a watchpoint's, before and after."""
    if stop.breakpoint:
        noun = "Watchpoint" if stop.breakpoint.watched else "Breakpoint"
        yield [Styled(f"{noun} {stop.breakpoint.number}", "bold"), f", {stop.breakpoint.place}"]
    if stop.access and values:
        old, new = values
        yield [f"  value: {old}" if stop.old == stop.new else f"  from {old} to {new}"]
        yield [f"  at {stop.access.code}"]
        yield [f"  in {stop.access.actor}"]
    for finding in stop.findings:
        yield from finding_lines(finding, source)
    if stop.error:
        yield from ([Styled(line, "red")] for line in str(stop.error).split("\n"))
    if stop.reason in _REASONS:
        yield [_REASONS[stop.reason]]


def rows_of(cells: Sequence[Styled], label: str, start: int = 0, step: int = 1) -> Iterator[Line]:
    """As many in a row as fit. `label` is a template for the number of a row's first."""
    widest = max(len(cell.text) for cell in cells)
    columns = min(next((count for count in (16, 8, 4, 2) if count * (widest + 2) <= _WIDTH), 1), len(cells))
    padded = [*cells, *[Styled("")] * (-len(cells) % columns)]
    rows = [
        [Styled(label.format(start + first * step), "dim"), *padded[first : first + columns]]
        for first in range(0, len(cells), columns)
    ]
    return map(trimmed, table(rows, to_the_right=range(columns + 1)))


def lane_lines(texts: Sequence[str], active: Sequence[int]) -> Iterator[Line]:
    """Lanes that are switched off are in parentheses."""
    cells = [
        Styled(text) if lane in active else Styled(f"({text})", "dim") for lane, text in enumerate(texts)
    ]
    return rows_of(cells, "lane {}:")


def breakpoint_lines(breakpoints: Iterable[Breakpoint]) -> Iterator[Line]:
    rows = [
        [
            str(each.number),
            "tbreak" if each.is_temporary else each.kind,
            each.place,
            "any" if each.group is None else str(each.group),
            "any" if each.wave is None else str(each.wave),
            str(each.hits),
        ]
        for each in breakpoints
    ]
    heading = [Styled(word, "dim") for word in ("number", "kind", "place", "group", "wave", "hits")]
    return table([heading, *rows]) if rows else iter([["No breakpoints or watchpoints."]])


def trace_lines(trace: Iterable[Executed], source: SourceText) -> Iterator[Line]:
    last_place = None
    for executed in trace:
        if executed.line and (executed.file, executed.line) != last_place:
            last_place = executed.file, executed.line
            yield from source_line(executed, source)
        results = "  ".join(
            f"{name}={_result(value, executed.lanes)}" for name, value in executed.results.items()
        )
        yield trimmed(
            [
                f"  {executed.pc:#x}  ",
                executed.instruction.ljust(_INSTRUCTION_WIDTH * bool(results)),
                Styled(f"  {results}", "dim"),
            ]
        )


def _result(value: Any, lanes: Sequence[int]) -> str:
    if not np.ndim(value):
        return f"{value:#x}"
    active = value[list(lanes)]
    if len(set(active)) == 1:
        return f"{active[0]:#x}"
    more = ", ..." * (len(active) > _LANES_IN_TRACE)
    return "{" + ", ".join(f"{each:#x}" for each in active[:_LANES_IN_TRACE]) + more + "}"
