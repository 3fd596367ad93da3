"""Styled lines and tables. Text is never read as markup, and never cut to the terminal's width."""

import sys
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from wavelane.report.text import plain

WIDTH = 80  # of what is wrapped or shortened on purpose
_GAP = "  "
_IN_ASCII = str.maketrans("µ█▌·", "u#+.")


class Styled(NamedTuple):
    text: str
    style: str = ""  # as Rich names it


Line = Sequence[str | Styled]


def show(lines: Iterable[Line]) -> None:
    is_unicode = (sys.stdout.encoding or "utf-8").lower().startswith("utf")
    styled_lines = ([_printable(span, is_unicode) for span in map(_styled, line)] for line in lines)
    if sys.stdout.isatty():
        _show_in_colour(styled_lines)
    else:
        for line in styled_lines:
            sys.stdout.write("".join(span.text for span in line) + "\n")


def _printable(span: Styled, is_unicode: bool) -> Styled:
    return Styled(plain(span.text if is_unicode else span.text.translate(_IN_ASCII)), span.style)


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
    widths = [max(width_of([cell]) for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        line: list[str | Styled] = []
        for column, cell in enumerate(row):
            padding = " " * (widths[column] - width_of([cell]))
            line += [padding, cell, _GAP] if column in to_the_right else [cell, padding + _GAP]
        yield line[:-1]


def paragraphs(*sections: Iterable[Line]) -> list[Line]:
    """With an empty line between those that have any."""
    return [line for lines in map(list, sections) if lines for line in (*lines, [])][:-1]


def width_of(line: Line) -> int:
    return sum(len(plain(_styled(span).text)) for span in line)


def wrapped(lead: Line, text: str, indent: int | None = None) -> Iterator[Line]:
    """Further lines start under the text's first word, unless they are given an indent."""
    start = width_of(lead)
    first, *others = textwrap.wrap(
        plain(text),
        WIDTH,
        initial_indent=" " * start,
        subsequent_indent=" " * (start if indent is None else indent),
        break_long_words=False,
        break_on_hyphens=False,
    ) or [""]
    yield [*lead, first[start:]]
    yield from ([line] for line in others)


def shortened(text: str, width: int) -> str:
    text = plain(text)
    return text if len(text) <= width else text[: width - 3] + "..."


def trimmed(line: Line) -> Line:
    """Without the padding of empty cells at its end."""
    spans = list(line)
    while spans and not _styled(spans[-1]).text.strip():
        spans.pop()
    return spans


def _styled(span: str | Styled) -> Styled:
    return Styled(span) if isinstance(span, str) else span
