"""Divergence: a wave that straddles a shape's edge runs the shading code with some lanes switched off."""

import numpy as np
from common import BLUE, GREY, HERE, ORANGE, Figure, draw_if_asked, print_table, small_gpu

SIDE = 64
y, x = np.indices((SIDE, SIDE))
covered = (x - 30) ** 2 + (y - 33) ** 2 < 23**2  # try a thin line: abs(x - y) < 2

gpu, rows = small_gpu("rx5700xt", cus=2), {}
for lanes, options in {64: ["-mwavefrontsize64"], 32: []}.items():
    shade = gpu.compile(HERE / "divergence.hip", options=options)["shade"]
    profile = shade.profile(
        (SIDE // 8, SIDE // 8), (8, 8), [covered, np.zeros(covered.shape, np.int32), SIDE]
    )
    # The store is inside the `if`, so it tells how many waves went in, and with how many lanes.
    store = next(each for each in profile.by_instruction if each.text.startswith("global_store"))
    wasted = store.issues * lanes - store.active_lanes
    rows[f"wave{lanes}"] = [f"{count:,}" for count in (store.issues, store.active_lanes, wasted)]

print_table(["size", "waves that shade", "lanes at work", "lanes wasted"], rows)


def draw(figure: Figure) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    kinds = {"wave skips the code": GREY, "lane wasted": ORANGE, "lane at work": BLUE}
    for axes, height in zip(figure.subplots(1, 2), (8, 4), strict=True):
        tile_is_touched = covered.reshape(-1, height, SIDE // 8, 8).any(axis=(1, 3))
        in_running_wave = np.kron(tile_is_touched, np.ones((height, 8), int))
        colours = ListedColormap(list(kinds.values()))
        axes.imshow(in_running_wave + covered, cmap=colours, vmin=0, vmax=2, extent=(0, SIDE, SIDE, 0))
        axes.hlines(range(0, SIDE, height), 0, SIDE, color="white", linewidth=1)
        axes.vlines(range(0, SIDE, 8), 0, SIDE, color="white", linewidth=1)
        axes.set_title(f"wave{8 * height}: {(in_running_wave - covered).sum()} lanes wasted")
        axes.set_axis_off()
    patches = [Patch(color=colour, label=kind) for kind, colour in kinds.items()]
    figure.legend(handles=patches[::-1], loc="outside lower center", ncols=3)


draw_if_asked(draw, height=4.3)
