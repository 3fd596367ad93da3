"""What `wavelane compare` shows."""

import itertools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wavelane.profiles import comparison as records
from wavelane.profiles.comparison import Comparison, Difference, Entry
from wavelane.profiles.record import ProfileRecord
from wavelane.report.quantities import quantity, short_place
from wavelane.report.terminal import Line, Styled, as_text, paragraphs, shortened, table, trimmed, wrapped
from wavelane.storage import write_output

_INDENT = "  "
_WIDEST_CHANGE = 52
_NOTICEABLE = 1.02  # a ratio of times
_LEAST_SHARE = 0.005  # in some entry, for a row to be shown


@dataclass(frozen=True)
class ComparisonReport(Comparison):
    """A comparison as users hold it."""

    def save_html(self, path: str | os.PathLike[str]) -> None:
        """One file that needs nothing else."""
        from wavelane.report.html import comparison_page

        write_output(path, comparison_page(self).encode())

    def __str__(self) -> str:
        return as_text(comparison_lines(self))


def compare(profiles: Sequence[ProfileRecord], labels: Sequence[str] | None = None) -> ComparisonReport:
    """Profiles side by side, each measured against the first. Labels default to the kernels or the chips."""
    return ComparisonReport(**vars(records.compare(profiles, labels)))


def comparison_lines(comparison: Comparison) -> list[Line]:
    """The changes come last, where a long table leaves them on the screen."""
    changes = (_changes(comparison, index) for index in range(1, len(comparison.entries)))
    return paragraphs(_figures(comparison), *changes, _notes(comparison.entries))


def _figures(comparison: Comparison) -> Iterator[Line]:
    entries = comparison.entries
    rows: list[Line] = [["", *(Styled(entry.label, "bold cyan") for entry in entries)]]
    for section, figures in itertools.groupby(comparison.figures, key=lambda figure: figure.section):
        if len(rows) > 1:
            rows.append([Styled(section.capitalize(), "bold"), *[""] * len(entries)])
        for figure in figures:
            shares = [value for value in figure.values if isinstance(value, int | float)]
            if figure.section in ("share of peak", "waves' time") and max(shares) < _LEAST_SHARE:
                continue
            cells = [
                Styled(quantity(value, figure.kind), _style(entry) if figure.kind == "ratio" else "")
                for value, entry in zip(figure.values, entries, strict=True)
            ]
            rows.append([_INDENT + figure.name, *cells])
    return map(trimmed, table(rows, to_the_right=range(1, len(entries) + 1)))


def _style(entry: Entry) -> str:
    if entry.speed >= _NOTICEABLE:
        return "bold green"
    return "bold red" if entry.speed <= 1 / _NOTICEABLE else "bold"


def _changes(comparison: Comparison, index: int) -> Iterator[Line]:
    first, entry = comparison.entries[0], comparison.entries[index]
    changes = comparison.changes_of(index)
    yield [
        Styled(entry.label, "bold cyan"),
        " ",
        Styled(_verdict(entry), _style(entry)),
        f" {first.label}. ",
        "What changed the most:" if changes else "Nothing changed much.",
    ]
    rows: list[Line] = [
        [
            _INDENT + shortened(_name(each), _WIDEST_CHANGE),
            quantity(each.before, each.kind),
            Styled("->", "dim"),
            quantity(each.after, each.kind),
        ]
        for each in changes
    ]
    yield from table(rows, to_the_right={1, 3})


def _verdict(entry: Entry) -> str:
    if entry.speed == 1:
        return "takes as long as"
    if entry.speed > 1:
        return f"is {quantity(entry.speed, 'ratio')} as fast as"
    return f"takes {quantity(1 / entry.speed, 'ratio')} as long as"


def _name(change: Difference) -> str:
    return f"{short_place(change.place)}  {change.name}" if change.place else change.name


def _notes(entries: Sequence[Entry]) -> Iterator[Line]:
    for note in dict.fromkeys(note for entry in entries for note in entry.notes):
        concerned = [entry for entry in entries if note in entry.notes]
        is_plain_whose = len(concerned) == len(entries) or note.startswith(concerned[0].gpu)
        whose = "" if is_plain_whose else f"{', '.join(entry.label for entry in concerned)}: "
        yield from wrapped([Styled("note: ", "yellow")], whose + note)
