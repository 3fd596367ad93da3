"""Turing's integer lanes: address arithmetic runs beside the floats on an SM, and in their place on RDNA."""

import sys

import numpy as np
from common import BLUE, HERE, ORANGE, Figure, draw_if_asked, print_table, small_gpu, warm_profile

LAPS, GROUPS, WAVES_PER_GROUP, CUS = 256, 8, 8, 2
CHIPS = ("rx5700xt", "sm-turing")

cycles = {}  # in which a CU or an SM gets one wave through a lap
for steps in (0, 2, 4, 8):
    for chip in CHIPS:
        module = small_gpu(chip, CUS).compile(HERE / "integer_pipe.hip", options=[f"-DSTEPS={steps}"])
        args = [np.zeros(8, np.float32), np.zeros(GROUPS * 256, np.float32), LAPS, 0xFFFF]
        profile = warm_profile(module["look_up"], GROUPS, 256, args)
        cycles.setdefault(steps, []).append(profile.cycles * CUS / (LAPS * GROUPS * WAVES_PER_GROUP))

print_table(
    ["rounds of address arithmetic", *(f"cycles on {chip}" for chip in CHIPS)],
    {str(steps): [f"{each:.1f}" for each in pair] for steps, pair in cycles.items()},
)
print(small_gpu("sm-turing").chip.caveat, file=sys.stderr)


def draw(figure: Figure) -> None:
    axes = figure.subplots()
    labels = "a CU of rx5700xt", "sm-turing: a what-if, which predicts no NVIDIA card"
    for values, label, colour in zip(zip(*cycles.values(), strict=True), labels, (BLUE, ORANGE), strict=True):
        axes.plot(list(cycles), values, "o-", color=colour, label=label)
    axes.set(xlabel="rounds of address arithmetic in a lap", ylabel="cycles a lap", ylim=0)
    axes.legend()


draw_if_asked(draw)
