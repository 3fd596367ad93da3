"""Dynamic registers: RDNA 4 waves that take registers only while they need them leave room for more waves."""

import numpy as np
from common import BLUE, HERE, ORANGE, Figure, draw_if_asked, print_table, small_gpu, warm_profile

GROUPS, GROUP_SIZE = 80, 128  # 80 waves for each of the four SIMDs

gpu = small_gpu("rx9070xt", cus=2)
fixed = gpu.compile(HERE / "dynamic_registers.s")["wait_then_work"]
dynamic = gpu.compile(HERE / "dynamic_registers.s", options=["-DDYNAMIC"])["wait_then_work"]
profiles = {
    "fixed": warm_profile(fixed, GROUPS, GROUP_SIZE, []),
    "dynamic": warm_profile(dynamic, GROUPS, GROUP_SIZE, [], dynamic_vgprs=32),
}

print_table(
    ["registers", "most waves per SIMD", "cycles"],
    {
        name: [f"{max(profile.occupancy_over_time.waves_per_simd):.0f}", f"{profile.cycles:,}"]
        for name, profile in profiles.items()
    },
)


def draw(figure: Figure) -> None:
    axes = figure.subplots()
    for (name, profile), colour in zip(profiles.items(), (BLUE, ORANGE), strict=True):
        history = profile.occupancy_over_time
        edges = np.arange(len(history.waves_per_simd) + 1) * history.cycles_per_step
        axes.stairs(history.waves_per_simd, edges, color=colour, fill=True, alpha=0.2)
        axes.stairs(history.waves_per_simd, edges, color=colour, linewidth=2, label=f"{name} registers")
    axes.set(xlabel="cycle", ylabel="waves per SIMD", yticks=range(0, 17, 4))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend()


draw_if_asked(draw)
