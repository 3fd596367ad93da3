"""What the experiments share: a small chip, a table of figures, and the style of the pictures."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import wavelane as wl

HERE = Path(__file__).parent
BLUE, ORANGE, GREY = "#2f6fb5", "#e8862d", "#d5d9de"
PALETTE = (BLUE, ORANGE, "#3d9970", "#c8453f", "#8463b5", "#8c6248", "#d873b0", "#66717d")

_STYLE = {
    "axes.axisbelow": True,
    "axes.edgecolor": "#8a929b",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "figure.facecolor": "white",
    "grid.color": "#e8eaed",
    "legend.frameon": False,
    "svg.hashsalt": "tour",  # so that the same picture is the same file
}

Axes = Figure = Any  # Matplotlib is imported only when there is something to draw


def small_gpu(chip: str, cus: int = 1) -> wl.Gpu:
    """A chip with all but a few CUs taken away. RDNA needs two, which make a work-group processor."""
    return wl.Gpu(chip, overrides={"cus": cus, "shader_engines": 1, "dies": 1})


def warm_profile(kernel: wl.Kernel, *launch: Any, **options: Any) -> wl.Profile:
    """The second of two launches, which finds its code in the instruction cache."""
    kernel.profile(*launch, **options)
    return kernel.profile(*launch, **options)


def print_table(headings: Sequence[str], rows: Mapping[str, Sequence[str]]) -> None:
    lines = [headings, *([label, *cells] for label, cells in rows.items())]
    label_width, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    for label, *cells in lines:
        print(label.ljust(label_width), *map(str.rjust, cells, widths), sep="   ")


def draw_if_asked(draw: Callable[[Figure], None], height: float = 3.2) -> None:
    """Hands `draw` an empty figure and saves it, if the command line has --picture."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--picture", metavar="PATH", help="draw the result, as .png or .svg")
    path = parser.parse_args().picture
    if path is None:
        return
    try:
        import matplotlib.figure
    except ImportError:
        parser.error("--picture needs Matplotlib: pip install matplotlib")
    with matplotlib.rc_context(_STYLE):
        figure = matplotlib.figure.Figure(figsize=(8, height), dpi=110, layout="constrained")
        figure.get_layout_engine().set(w_pad=0.12, h_pad=0.08)
        draw(figure)
        figure.savefig(path)


def draw_unit(axes: Axes, row: int, profile: wl.Profile, unit: str, simd: int) -> None:
    """A box for each instruction that kept a SIMD's unit busy, in the colour of its wave's slot."""
    timeline = profile.timeline
    events = timeline.events
    events = events[(events["what"] == timeline.names.index(unit)) & (events["simd"] == simd)]
    boxes = [(event["start"], event["end"] - event["start"]) for event in events]
    colours = [PALETTE[slot % len(PALETTE)] for slot in events["slot"]]
    axes.broken_barh(boxes, (row - 0.4, 0.8), facecolors=colours, edgecolor="white", linewidth=1)
    axes.set_xlim(timeline.start, timeline.end)


def draw_bars(axes: Axes, values: Mapping[str, float], label: str, number_format: str) -> None:
    bars = axes.barh(list(values), list(values.values()), height=0.6, color=BLUE)
    axes.bar_label(bars, fmt=number_format, padding=4)
    axes.invert_yaxis()
    axes.margins(x=0.1)
    axes.set_xlabel(label)
    axes.xaxis.set_major_formatter("{x:,.0f}")


def draw_queues(axes: Axes, timeline: wl.Timeline, title: str) -> None:
    """Kernels in blue, copies in orange and page faults in red, over microseconds."""
    schedule = timeline.schedule
    rows = [*schedule.queues, *["faults"] * bool(schedule.faults)]
    boxes = [
        (rows.index(each.queue), each, BLUE if each.kind == "launch" else ORANGE) for each in schedule.spans
    ]
    for row, each, colour in [*boxes, *((len(rows) - 1, fault, PALETTE[3]) for fault in schedule.faults)]:
        axes.barh(row, (each.end - each.start) * 1e6, 0.8, each.start * 1e6, color=colour, edgecolor="white")
    axes.set(
        yticks=range(len(rows)), yticklabels=rows, ylim=(len(rows) - 0.5, -0.5), title=title, xlabel="µs"
    )
    axes.label_outer()
