"""Copies: DMA engines bring the next chunk over PCIe, and take the last back, while a kernel works."""

import numpy as np
from common import HERE, Figure, draw_if_asked, draw_queues, print_table, small_gpu

CHUNKS, GROUPS = 9, 256

timelines = {}
for depth in (1, 2, 3):
    gpu = small_gpu("vega64", cus=4)
    work = gpu.compile(HERE / "queues.hip")["work"]
    stages = [(gpu.queue(), gpu.alloc(GROUPS * 256, np.float32)) for _ in range(depth)]
    with gpu.timeline() as timelines[depth]:
        for index, chunk in enumerate(np.zeros((CHUNKS, GROUPS * 256), np.float32)):
            queue, buffer = stages[index % depth]
            queue.copy(buffer, chunk)
            queue.launch(work, GROUPS, 256, [buffer, 6])
            queue.copy(chunk, buffer)

print_table(
    ["buffers", "µs", "µs of copies"],
    {
        str(depth): [
            f"{each.seconds * 1e6:.0f}",
            f"{sum(one.seconds for one in each.operations if one.kind == 'copy') * 1e6:.0f}",
        ]
        for depth, each in timelines.items()
    },
)


def draw(figure: Figure) -> None:
    rows = figure.subplots(3, sharex=True, height_ratios=list(timelines))
    for axes, (depth, timeline) in zip(rows, timelines.items(), strict=True):
        draw_queues(axes, timeline, f"{depth} buffer{'s' * (depth > 1)}")


draw_if_asked(draw, height=3.8)
