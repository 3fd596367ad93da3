"""Queues: a small kernel arrives while a long one fills the chip. Its priority decides how long it takes."""

import numpy as np
from common import HERE, Figure, draw_if_asked, draw_queues, print_table, small_gpu

timelines = {}
for case in ("same queue", "normal priority", "high priority"):
    gpu = small_gpu("vega64", cus=4)
    work = gpu.compile(HERE / "queues.hip")["work"]
    first = gpu.queue(name="first")
    second = first if case == "same queue" else gpu.queue(case.split()[0], name="second")
    with gpu.timeline() as timelines[case]:
        first.launch(work, 480, 256, [np.zeros(480 * 256, np.float32), 20])
        timelines[case].sleep(40e-6)
        second.launch(work, 120, 256, [np.zeros(120 * 256, np.float32), 20])

print_table(
    ["the small kernel in", "µs until it ends", "µs until both end"],
    {
        case: [f"{(each.operations[1].end - 40e-6) * 1e6:.0f}", f"{each.seconds * 1e6:.0f}"]
        for case, each in timelines.items()
    },
)


def draw(figure: Figure) -> None:
    for axes, (case, timeline) in zip(figure.subplots(3, sharex=True), timelines.items(), strict=True):
        draw_queues(axes, timeline, case)


draw_if_asked(draw, height=3.8)
