"""Occupancy: the more registers a wave takes, the fewer others are there to run while it waits."""

import numpy as np
from common import BLUE, HERE, Figure, draw_if_asked, print_table, small_gpu

GROUPS, LAPS = 40, 16

profiles = {}
for vgprs in (256, 128, 64, 48, 32, 24):
    gpu = small_gpu("vega64")  # a new one, whose caches are empty
    kernel = gpu.compile(HERE / "occupancy.hip", options=[f'-DLAST_VGPR="v{vgprs - 1}"'])["load_and_compute"]
    profiles[vgprs] = kernel.profile(GROUPS, 256, [np.zeros(GROUPS * LAPS * 256, np.float32), LAPS])

print_table(
    ["VGPRs", "waves per SIMD", "vector ALU busy", "cycles"],
    {
        str(vgprs): [
            str(each.occupancy.waves_per_simd),
            f"{each.utilisation['vector ALU']:.0%}",
            f"{each.cycles:,}",
        ]
        for vgprs, each in profiles.items()
    },
)


def draw(figure: Figure) -> None:
    axes = figure.subplots()
    waves = [each.occupancy.waves_per_simd for each in profiles.values()]
    busy = [100 * each.utilisation["vector ALU"] for each in profiles.values()]
    bars = axes.bar(waves, busy, width=0.7, color=BLUE)
    axes.bar_label(bars, [f"{vgprs} VGPRs" for vgprs in profiles], padding=3, fontsize=9)
    axes.set(xlabel="waves per SIMD", xticks=range(1, 11), ylabel="vector ALU busy, %", ylim=(0, 105))
    axes.grid(axis="y")


draw_if_asked(draw)
