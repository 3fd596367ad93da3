"""Virtual memory: one kernel reads 16 MiB twice, from each kind of memory."""

import numpy as np
from common import HERE, Figure, draw_if_asked, draw_queues, print_table

import wavelane as wl

FLOATS = 4 << 20

timelines = {}
for case in ("device", "pinned", "managed", "managed, prefetched"):
    gpu = wl.Gpu("mi210")
    find = gpu.compile(HERE / "managed_memory.hip")["find_negative"]
    x, queue = gpu.upload(np.ones(FLOATS, np.float32), memory=case.split(",")[0]), gpu.queue()
    with gpu.timeline() as timelines[case]:
        if case.endswith("prefetched"):
            queue.prefetch(x)
        for _ in range(2):
            queue.launch(find, FLOATS // 1024, 256, [x, np.zeros(1, np.int32)])

print_table(
    ["memory", "µs until the first ends", "µs for the second", "page faults"],
    {
        case: [
            f"{each.operations[-2].end * 1e6:.0f}",
            f"{each.operations[-1].seconds * 1e6:.0f}",
            f"{len(each.faults)}",
        ]
        for case, each in timelines.items()
    },
)


def draw(figure: Figure) -> None:
    rows = figure.subplots(4, sharex=True, height_ratios=[1, 1, 2, 1])
    for axes, (case, timeline) in zip(rows, timelines.items(), strict=True):
        draw_queues(axes, timeline, case)


draw_if_asked(draw, height=3.8)
