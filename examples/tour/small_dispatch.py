"""A small dispatch: two CUs of GCN and two of RDNA have 128 lanes each, but RDNA fills them sooner."""

import numpy as np
from common import BLUE, HERE, ORANGE, Figure, draw_if_asked, print_table, small_gpu, warm_profile

CHIPS = {"GCN": "vega64", "RDNA": "rx5700xt"}
ITEMS = (64, 128, 256, 384, 512, 1024)

cycles = {}
for design, chip in CHIPS.items():
    kernel = small_gpu(chip, cus=2).compile(HERE / "small_dispatch.hip")["multiply_add"]
    arguments = [np.zeros(64, np.float32), 0.5]
    cycles[design] = {items: warm_profile(kernel, items // 64, 64, arguments).cycles for items in ITEMS}

print_table(
    ["work-items", *(f"{design} cycles" for design in CHIPS)],
    {f"{items:,}": [f"{cycles[design][items]:,}" for design in CHIPS] for items in ITEMS},
)


def draw(figure: Figure) -> None:
    axes = figure.subplots()
    for design, colour, shift in zip(CHIPS, (BLUE, ORANGE), (-0.19, 0.19), strict=True):
        places = np.arange(len(ITEMS)) + shift
        axes.bar(places, cycles[design].values(), 0.36, color=colour, label=f"{design} ({CHIPS[design]})")
    axes.set_xticks(range(len(ITEMS)), [f"{items:,}" for items in ITEMS])
    axes.set(xlabel="work-items, on two CUs", ylabel="cycles")
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.grid(axis="y")
    axes.legend()


draw_if_asked(draw)
