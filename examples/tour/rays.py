"""A ray accelerator tests a node's boxes in one instruction. The lanes still wait for the longest ray."""

import runpy

import numpy as np
from common import HERE, Figure, draw_if_asked, print_table, small_gpu

SIDE = 64
launch_of = runpy.run_path(str(HERE.parent / "rays/render.py"))["launch_of"]

rows = {}
for chip, way in {"rx5700xt": "in software", "rx6900xt": "by the accelerator"}.items():
    kernel, launch, picture, visits = launch_of(small_gpu(chip, cus=2), SIDE)
    profile = kernel.profile(*launch)
    rows[f"{chip}, {way}"] = [
        f"{profile.instructions:,}",
        f"{profile.cycles:,}",
        f"{profile.lane_utilisation:.0%}",
    ]

print_table(["intersection", "instructions", "cycles", "lanes active"], rows)


def draw(figure: Figure) -> None:
    kernel, launch, picture, visits = launch_of(small_gpu("rx6900xt", cus=2), 192)
    kernel.run(*launch)
    by_wave = visits.reshape(48, 4, 24, 8)  # a wave is 8 by 4 pixels
    longest = np.kron(by_wave.max(axis=(1, 3)), np.ones((4, 8)))
    scene, work, waiting = figure.subplots(1, 3)
    scene.imshow(picture.numpy())
    for axes, steps, colours in ((work, visits, "Blues"), (waiting, longest - visits, "Oranges")):
        figure.colorbar(axes.imshow(steps, cmap=colours), ax=axes, location="bottom", shrink=0.8)
    for axes, title in zip(
        (scene, work, waiting),
        ("the picture", "nodes that a ray visits", "laps that its lane idles"),
        strict=True,
    ):
        axes.set(title=title, anchor="N")
        axes.set_axis_off()


draw_if_asked(draw, height=3.4)
