"""Styled lines and tables. Text is never read as markup, and never cut to the terminal's width."""

import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from wavelane.report.text import plain

_GAP = "  "


class Styled(NamedTuple):
    text: str
    style: str = ""  # as Rich names it


Line = Sequence[str | Styled]


def show(lines: Iterable[Line]) -> None:
    styled_lines = ([Styled(plain(span.text), span.style) for span in map(_styled, line)] for line in lines)
    if sys.stdout.isatty():
        _show_in_colour(styled_lines)
    else:
        for line in styled_lines:
            sys.stdout.write("".join(span.text for span in line) + "\n")


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join("".join(plain(_styled(span).text) for span in line).rstrip() for line in lines)


def _show_in_colour(lines: Iterable[Sequence[Styled]]) -> None:
    from rich.console import Console
    from rich.segment import Segment, Segments

    console = Console()
    for line in lines:
        segments = [Segment(span.text, console.get_style(span.style or "none")) for span in line]
        console.print(Segments([*segments, Segment.line()]), crop=False)


def table(rows: Sequence[Line], *, to_the_right: Collection[int] = ()) -> Iterator[Line]:
    """Each span of a row is a cell. `to_the_right` lists the columns of numbers."""
    cells = [[_styled(cell) for cell in row] for row in rows]
    widths = [max(len(cell.text) for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        line: list[str | Styled] = []
        for column, cell in enumerate(row):
            padding = " " * (widths[column] - len(cell.text))
            line += [padding, cell, _GAP] if column in to_the_right else [cell, padding + _GAP]
        yield line[:-1]


def _styled(span: str | Styled) -> Styled:
    return Styled(span) if isinstance(span, str) else span
