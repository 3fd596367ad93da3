"""The scalar unit: work that is the same in every lane can be done once, beside the lanes."""

import numpy as np
from common import HERE, Figure, draw_if_asked, draw_unit, print_table, small_gpu, warm_profile

ITEMS = 1024  # sixteen waves, four on each SIMD
WINDOW = (20_000, 20_160)  # the cycles to draw
UNITS = ("vector ALU", "scalar ALU")

module = small_gpu("vega64").compile(HERE / "scalar_unit.hip")
seeds = np.full(ITEMS, 2024, np.uint32)
profiles = {
    name: warm_profile(
        module[name], 1, ITEMS, [np.arange(ITEMS, dtype=np.uint32), seeds], trace_cycles=WINDOW
    )
    for name in ("seed_per_lane", "seed_per_wave")
}

print_table(
    ["kernel", "vector instructions a wave", "scalar instructions a wave", "cycles"],
    {
        name: [f"{each.counters['VALUInsts']:,.0f}", f"{each.counters['SALUInsts']:,.0f}", f"{each.cycles:,}"]
        for name, each in profiles.items()
    },
)


def draw(figure: Figure) -> None:
    panels = figure.subplots(2, sharex=True)
    for axes, (name, profile) in zip(panels, profiles.items(), strict=True):
        for row, unit in enumerate(UNITS):
            draw_unit(axes, row, profile, unit, simd=0)
        axes.set_yticks(range(len(UNITS)), UNITS)
        axes.set(title=f"{name}: {profile.cycles:,} cycles in all", ylim=(1.6, -0.6))
    panels[-1].set_xlabel("cycle")


draw_if_asked(draw)
