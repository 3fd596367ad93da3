"""The page of a timeline: queues, copies and page faults, above the clock and the power."""

from collections.abc import Iterable
from dataclasses import dataclass

from wavelane.profiles.schedule import PowerStep, Schedule
from wavelane.report.html.axes import LinearAxis
from wavelane.report.html.rendering import render_page
from wavelane.report.quantities import quantity
from wavelane.report.schedule import fault_label, power_sentence, span_label

MOST_QUEUES = 64
MOST_LISTED = 200
_LEFT, _RIGHT = 130, 1180
_NARROWEST = 1.5
_CHARACTER_WIDTH = 6.5
_COLOURS = {"launch": "green", "copy": "blue", "fill": "cyan", "prefetch": "purple"}


@dataclass
class _Box:
    left: float
    right: float
    colour: str
    label: str
    tip: str
    count: int = 1

    @property
    def has_room_for_label(self) -> bool:
        return self.count == 1 and _CHARACTER_WIDTH * (len(self.label) + 1) <= self.right - self.left


@dataclass(frozen=True)
class _Curve:
    title: str
    axis: LinearAxis
    outline: str  # an SVG path
    limit: float
    limit_name: str


def schedule_page(schedule: Schedule) -> str:
    time = LinearAxis(max(1, schedule.seconds * 1e9), _LEFT, _RIGHT)
    rows = [
        (
            queue,
            _boxes(
                time,
                (
                    (
                        each.start,
                        each.end,
                        "hot" if each.has_failed else _COLOURS.get(each.kind, "grey"),
                        span_label(each),
                    )
                    for each in schedule.spans
                    if each.queue == queue
                ),
            ),
        )
        for queue in schedule.queues[:MOST_QUEUES]
    ]
    if schedule.faults:
        faults = ((each.start, each.end, "orange", fault_label(each)) for each in schedule.faults)
        rows.append(("page faults", _boxes(time, faults)))
    return render_page(
        "schedule",
        styles=["summary", "charts"],
        scripts=[],
        schedule=schedule,
        sentence=power_sentence(schedule),
        time=time,
        rows=rows,
        curves=[
            _curve(time, "Clock, MHz", schedule.power, "clock_mhz", schedule.boost_mhz, "boost"),
            _curve(time, "Power, W", schedule.power, "watts", schedule.limit_watts, "the board's limit"),
        ],
        colours=_COLOURS | {"page fault": "orange"},
        listed=[(span, span_label(span)) for span in schedule.spans[:MOST_LISTED]],
        most_queues=MOST_QUEUES,
    )


def _boxes(time: LinearAxis, stretches: Iterable[tuple[float, float, str, str]]) -> list[_Box]:
    """Those that would be drawn over each other become one, which bounds the page's size."""
    boxes: list[_Box] = []
    for start, end, colour, label in stretches:
        left, right = time.at(start * 1e9), time.at(end * 1e9)
        if boxes and right < boxes[-1].left + 2 * _NARROWEST:
            boxes[-1].count += 1
            boxes[-1].right = max(boxes[-1].right, right)
        else:
            tip = f"{label}: {quantity(end - start, 'seconds')} from {quantity(start, 'seconds')}"
            boxes.append(_Box(left, max(right, left + _NARROWEST), colour, label, tip))
    return boxes


def _curve(
    time: LinearAxis, title: str, steps: Iterable[PowerStep], field: str, limit: float, limit_name: str
) -> _Curve:
    values = {time.at(step.end * 1e9): getattr(step, field) for step in steps}
    axis = LinearAxis(max(1, limit, *values.values()), 110, 14)
    outline = "".join(f"V{axis.at(value)}H{end}" for end, value in values.items())
    return _Curve(title, axis, f"M{time.first} {axis.first}{outline}V{axis.first}", limit, limit_name)
