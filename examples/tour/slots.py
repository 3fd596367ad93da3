"""TeraScale's four slots: only independent work can fill them, while GCN fills its ALUs with other waves."""

import numpy as np
from common import BLUE, HERE, ORANGE, Figure, draw_if_asked, print_table, small_gpu, warm_profile

LAPS, STEPS, GROUPS, GROUP_SIZE = 16, 128, 8, 256
CHIPS = ("hd6970", "hd7970")

rates, slots = {}, {}  # multiply-adds that the 64 ALUs do in a cycle
for width in (1, 2, 4):
    for chip in CHIPS:
        kernel = small_gpu(chip).compile(HERE / "slots.cl", options=[f"-DWIDTH={width}"])["chain"]
        profile = warm_profile(
            kernel, GROUPS, GROUP_SIZE, [np.zeros(GROUPS * GROUP_SIZE, np.float32), 0.0, LAPS]
        )
        rates.setdefault(width, []).append(GROUPS * GROUP_SIZE * LAPS * STEPS * width / profile.cycles)
        slots.setdefault(width, profile.slots_filled)

print_table(
    ["independent chains", "slots filled", *(f"ALUs at work on {chip}" for chip in CHIPS)],
    {str(width): [f"{each:.1f}" for each in (slots[width], *pair)] for width, pair in rates.items()},
)


def draw(figure: Figure) -> None:
    axes = figure.subplots()
    labels = "a SIMD engine of hd6970", "a CU of hd7970"
    for values, label, colour in zip(zip(*rates.values(), strict=True), labels, (ORANGE, BLUE), strict=True):
        axes.plot(list(rates), values, "o-", color=colour, label=label)
    axes.set(
        xlabel="independent chains in a work-item",
        ylabel="ALUs at work, of 64",
        ylim=(0, 68),
        xticks=list(rates),
    )
    axes.legend()


draw_if_asked(draw)
