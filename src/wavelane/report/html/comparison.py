"""The page of a comparison."""

from dataclasses import dataclass

from wavelane.profiles.comparison import Comparison, Entry, Figure
from wavelane.report.html.rendering import render_page

MOST_ENTRIES = 32
_COLOURS = ("blue", "orange", "purple", "teal", "pink", "yellow", "brown", "cyan")
_NOTICEABLE = 1.02  # a ratio of times


@dataclass(frozen=True)
class _Row:
    figure: Figure
    lengths: list[float | None]  # of each entry's bar, from 0 to 1; None where it has no number


def comparison_page(comparison: Comparison) -> str:
    entries = comparison.entries[:MOST_ENTRIES]
    sections: dict[str, list[_Row]] = {}
    for figure in comparison.figures:
        sections.setdefault(figure.section, []).append(_row(figure))
    return render_page(
        "comparison",
        styles=["comparison"],
        scripts=[],
        comparison=comparison,
        entries=entries,
        colours=[_COLOURS[index % len(_COLOURS)] for index in range(len(entries))],
        noticeable=_NOTICEABLE,
        sections=sections,
        notes=list(dict.fromkeys(_attributed(note, each) for each in entries for note in each.notes)),
    )


def _attributed(note: str, entry: Entry) -> str:
    return note if note.startswith(entry.gpu) else f"{entry.label}: {note}"


def _row(figure: Figure) -> _Row:
    numbers = [None if isinstance(each, str) else each for each in figure.values[:MOST_ENTRIES]]
    whole = 1 if figure.kind == "share" else max(filter(None, numbers), default=1)
    return _Row(figure, [None if each is None else each / whole for each in numbers])
