"""The four-cycle rhythm: how often each wave on a GCN compute unit gets to issue."""

from common import HERE, Figure, draw_if_asked, draw_unit, print_table, small_gpu, warm_profile

ADDITIONS = 1024
WAVES = (1, 4, 8)
WINDOW = (1000, 1048)  # the cycles to draw

module = small_gpu("vega64").compile(HERE / "rhythm.hip")
dependent, independent = (
    {waves: warm_profile(module[name], 1, 64 * waves, [], trace_cycles=WINDOW) for waves in WAVES}
    for name in ("dependent", "independent")
)

print_table(
    ["waves", "cycles per dependent add", "cycles per independent add"],
    {
        str(waves): [f"{profiles[waves].cycles / ADDITIONS:.1f}" for profiles in (dependent, independent)]
        for waves in WAVES
    },
)


def draw(figure: Figure) -> None:
    panels = figure.subplots(2, sharex=True)
    for axes, waves in zip(panels, (1, 4), strict=True):
        for simd in range(4):
            draw_unit(axes, simd, dependent[waves], "vector ALU", simd)
        axes.set_yticks(range(4), [f"SIMD {simd}" for simd in range(4)])
        axes.set(title=f"{waves} wave{'s' * (waves > 1)}", ylim=(3.6, -0.6))
    panels[-1].set(xlabel="cycle", xticks=range(*WINDOW, 4))


draw_if_asked(draw, height=3.6)
