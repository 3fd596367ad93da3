"""A picture of one column of a sweep against one of its axes."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wavelane.chips.schema import KEYS
from wavelane.errors import InputError, unknown_name
from wavelane.report.quantities import quantity
from wavelane.report.text import plain
from wavelane.sweeps.axes import Cell
from wavelane.sweeps.extras import optional_module

_FORMATS = ("png", "svg", "pdf")
_MOST_NAMED_LINES, _MOST_TICKS = 10, 12
_WIDE_RANGE = 12  # from this ratio of largest to smallest, a scale is logarithmic

Rows = Sequence[Mapping[str, Any]]


def image_format(path: str | os.PathLike[str]) -> str:
    """Also refuses a plot that cannot be drawn here."""
    if (suffix := Path(path).suffix.lower()[1:]) not in _FORMATS:
        raise InputError(f"a plot's name must end in .png, .svg or .pdf, and {path} does not")
    optional_module("matplotlib", "a plot", "tables")
    return suffix


def label(column: str, value: Cell) -> str:
    is_size = column in KEYS and column.endswith("size") and isinstance(value, int) and value >= 1024
    return quantity(value, "bytes").replace(".00 ", " ").replace(".0 ", " ") if is_size else plain(str(value))


def drawn(rows: Rows, axes: Sequence[str], x: str | None, y: str, image_format: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    for name in filter(None, (x, y)):
        if rows and name not in rows[0]:
            raise unknown_name("column", name, rows[0])
    measured = [row for row in rows if _is_number(row[y])]
    if not measured:
        raise InputError(f"no point has a number for {y}, so there is nothing to plot")
    x = x or max(axes or ["gpu"], key=lambda name: _suitability([row[name] for row in measured]))
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(9, 5), dpi=120, layout="constrained")
        plot = figure.subplots()
        _draw_lines(plot, measured, [name for name in axes if name != x], x, y)
        kernels = ", ".join(dict.fromkeys(label("kernel", row["kernel"]) for row in measured))
        failed = f" ({len(rows) - len(measured)} of {len(rows)} points have no value)" * (
            len(measured) < len(rows)
        )
        sampled = ", sampled" * any(row["sampling_error"] is not None for row in measured)
        plot.set_title(kernels + sampled + failed)
        content = io.BytesIO()
        figure.savefig(content, format=image_format)
    return content.getvalue()


def _is_number(value: Cell) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _suitability(values: Sequence[Cell]) -> tuple[bool, int]:
    return all(map(_is_number, values)), len(set(values))


def _draw_lines(plot: Any, rows: Rows, others: Sequence[str], x: str, y: str) -> None:
    values = list(dict.fromkeys(row[x] for row in rows))
    is_numeric = all(map(_is_number, values))
    places = {value: value if is_numeric else index for index, value in enumerate(values)}
    lines: dict[str, list[tuple[Any, float]]] = {}
    for row in rows:
        name = ", ".join(_described(each, row[each]) for each in others)
        lines.setdefault(name, []).append((places[row[x]], row[y]))
    named = sorted(lines, key=lambda name: min(value for _, value in lines[name]))[:_MOST_NAMED_LINES]
    handles = {}
    for name, points in lines.items():
        style = (
            {"marker": "o", "markersize": 4}
            if name in named
            else {"color": "0.8", "marker": ".", "zorder": 1}
        )
        (handles[name],) = plot.plot(
            *zip(*sorted(points), strict=True), ls="-" if is_numeric else ":", **style
        )
    if others:
        title = f"the lowest {len(named)} of {len(lines)}" if len(named) < len(lines) else None
        plot.figure.legend([handles[name] for name in named], named, loc="outside right upper", title=title)
    if is_numeric and 0 < _WIDE_RANGE * min(values) <= max(values):
        plot.set_xscale("log", base=2)
    ticks = sorted(values, key=places.__getitem__)[:: -(-len(values) // _MOST_TICKS)]
    plot.set_xticks([places[each] for each in ticks], [label(x, each) for each in ticks])
    _scale_values(plot, [row[y] for row in rows], y)
    plot.set_xlabel(plain(x))
    plot.grid(alpha=0.3)


def _described(column: str, value: Cell) -> str:
    return label(column, value) if column in ("gpu", "kernel") else f"{column}={label(column, value)}"


def _scale_values(plot: Any, values: Sequence[float], y: str) -> None:
    from matplotlib.ticker import EngFormatter, NullFormatter

    if 0 < _WIDE_RANGE * min(values) <= max(values):
        plot.set_yscale("log")
        plot.yaxis.set_minor_formatter(NullFormatter())
    elif min(values) >= 0:
        plot.set_ylim(0, 1.05 * max(values) or 1)
    plot.yaxis.set_major_formatter(EngFormatter("s") if y == "seconds" else "{x:,g}")
    plot.set_ylabel("time" if y == "seconds" else plain(y))
