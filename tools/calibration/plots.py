"""Figures of model against hardware."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter

from tools.calibration.measurements import SECONDS_IN, Part, Row
from tools.calibration.running import Outcome
from tools.calibration.selection import is_usable

_PANEL_INCHES = 2.3
_TOLERANCE = 0.2


class Curve(NamedTuple):
    label: str
    includes: Callable[[Row], bool]


class Chart(NamedTuple):
    """A panel for each chip, with every measurement as a line and the simulated rows as dots."""

    name: str
    x_label: str
    y_label: str
    x_of: Callable[[Row], float]
    curves: Sequence[Curve]
    is_logarithmic: bool = False


def _named(prefix: str) -> Callable[[Row], bool]:
    return lambda row: row.benchmark.startswith(prefix)


def _wrapped(name: str) -> Callable[[Row], bool]:
    """The largest groups that were measured on the chip."""
    return lambda row: (
        row.benchmark == name and row.count("block") == (512 if row.chip == "rx6900xt" else 1024)
    )


def _footprint(row: Row) -> float:
    if "array_elements" in row.parameters:
        return 8 * row.number("array_elements")
    return 1024 * row.number("footprint_kib")


_FOOTPRINT = "Footprint in bytes"
_CHARTS = (
    Chart(
        "latency", _FOOTPRINT, "Cycles a load", _footprint, [Curve("pointer chase", _named("pointer_chase"))]
    ),
    Chart(
        "cache-bandwidth",
        _FOOTPRINT,
        "GB/s",
        _footprint,
        [
            Curve("same data on every CU", lambda row: row.family == "cache" and _footprint(row) <= 1 << 20),
            Curve("long groups", _named("shared_cache_read")),
            Curve("one read a thread", _wrapped("wrapped_read")),
            Curve("one write a thread", _wrapped("wrapped_write")),
        ],
        is_logarithmic=True,
    ),
    Chart(
        "memory-bandwidth",
        "Threads a CU",
        "GB/s",
        lambda row: row.number("block") * row.number("groups_per_unit"),
        [Curve("read", _named("stream_read")), Curve("write", _named("stream_init"))],
    ),
)


def draw(outcomes: Sequence[Outcome], measured: Sequence[Row], folder: Path) -> None:
    """Leaves out the figures for which nothing was simulated."""
    finished = [outcome for outcome in outcomes if outcome.model is not None]
    usable = [row for row in measured if is_usable(row)]
    figures = {chart.name: _chart(chart, finished, usable) for chart in _CHARTS}
    for name, figure in {**figures, "validation": _scatter(finished)}.items():
        if figure:
            figure.savefig(folder / f"{name}.png", dpi=110)


def _chart(chart: Chart, outcomes: Sequence[Outcome], measured: Sequence[Row]) -> Figure | None:
    shown = [outcome for outcome in outcomes if any(curve.includes(outcome.row) for curve in chart.curves)]
    chips = sorted({outcome.row.chip for outcome in shown})
    if not chips:
        return None
    figure = Figure(figsize=(max(7, _PANEL_INCHES * len(chips)), 3), layout="constrained")
    panels = figure.subplots(1, len(chips), squeeze=False, sharex=True, sharey=True)[0]
    lines = {}
    for chip, axes in zip(chips, panels, strict=True):
        for index, curve in enumerate(chart.curves):
            rows = sorted(
                (row for row in measured if row.chip == chip and curve.includes(row)), key=chart.x_of
            )
            dots = [outcome for outcome in shown if outcome.row.chip == chip and curve.includes(outcome.row)]
            colour = f"C{index}"
            (lines[curve.label],) = axes.plot(
                [chart.x_of(row) for row in rows], [row.value for row in rows], color=colour, linewidth=1.2
            )
            places = [chart.x_of(dot.row) for dot in dots]
            axes.plot(
                places, [dot.model for dot in dots], "o", color=colour, markersize=5, markeredgecolor="k"
            )
        axes.set_title(chip, fontsize=10)
        axes.set_xlabel(chart.x_label, fontsize=9)
        _tidy(axes)
    _scale(panels[0], chart)
    figure.legend(
        lines.values(),
        lines,
        title="Lines: hardware. Dots: model.",
        loc="outside lower center",
        ncols=len(lines),
        frameon=False,
        fontsize=9,
        title_fontsize=9,
    )
    return figure


def _scale(axes: Axes, chart: Chart) -> None:
    axes.set_ylabel(chart.y_label, fontsize=9)
    if chart.x_label == _FOOTPRINT:
        axes.set_xscale("log", base=2)
        axes.set_xticks([1 << 15, 1 << 20, 1 << 25, 1 << 30], ["32K", "1M", "32M", "1G"])
    if chart.is_logarithmic:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
        axes.yaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_ylim(bottom=0)


def _tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.grid(alpha=0.25)


def _microseconds(row: Row, value: float) -> float:
    return value * SECONDS_IN[row.unit] * 1e6


def _scatter(outcomes: Sequence[Outcome]) -> Figure | None:
    kernels = [outcome for outcome in outcomes if outcome.row.part in (Part.VALIDATION, Part.SHORT)]
    if not kernels:
        return None
    figure = Figure(figsize=(9, 4), layout="constrained")
    times, rates = figure.subplots(1, 2)
    timed = [outcome for outcome in kernels if outcome.row.unit in SECONDS_IN]
    _against_hardware(times, timed, "µs", _microseconds)
    others = [outcome for outcome in kernels if outcome.row.unit not in SECONDS_IN]
    _against_hardware(rates, others, "GB/s or GFLOP/s", lambda _, value: value)
    return figure


def _against_hardware(
    axes: Axes, outcomes: Sequence[Outcome], unit: str, convert: Callable[[Row, float], float]
) -> None:
    if not outcomes:
        axes.set_visible(False)
        return
    for chip in sorted({outcome.row.chip for outcome in outcomes}):
        dots = [outcome for outcome in outcomes if outcome.row.chip == chip]
        hardware = [convert(dot.row, dot.row.value) for dot in dots]
        axes.loglog(hardware, [convert(dot.row, dot.model) for dot in dots], "o", markersize=4, label=chip)
    ends = [min(*axes.get_xlim(), *axes.get_ylim()), max(*axes.get_xlim(), *axes.get_ylim())]
    below, above = ([end * factor for end in ends] for factor in (1 - _TOLERANCE, 1 + _TOLERANCE))
    axes.fill_between(ends, below, above, color="0.85", zorder=0, label=f"within {_TOLERANCE:.0%}")
    axes.set(xlim=ends, ylim=ends, xlabel=f"Hardware, {unit}", ylabel=f"Model, {unit}")
    axes.legend(frameon=False, fontsize=9)
    _tidy(axes)
