"""The MI300X's dies: groups go to the eight dies in turn, and each die has an L2 of its own."""

import numpy as np
from common import HERE, PALETTE, Figure, draw_if_asked, print_table

import wavelane as wl

DIES, TILES, GROUPS = 8, 32, 256  # eight groups read each tile
TILE_BYTES = 256 << 10
DRAWN = 64  # groups

group = np.arange(GROUPS, dtype=np.int32)
orders = {"neighbours share a tile": group // 8, "every eighth shares a tile": group // 64 * 8 + group % 8}

profiles = {}
for name, tile_of_group in orders.items():
    sum_tile = wl.Gpu("mi300x").compile(HERE / "dies.hip")["sum_tile"]  # a new chip, with empty caches
    tiles, sums = np.ones(TILES * TILE_BYTES // 4, np.float32), np.zeros(GROUPS * 1024, np.float32)
    profiles[name] = sum_tile.profile(GROUPS, 1024, [tiles, TILE_BYTES // 16, tile_of_group, sums])

print_table(
    ["order of groups", "L2 hits", "MiB into the L2s", "cycles"],
    {
        name: [
            f"{each.counters['L2CacheHit']:.0f}%",
            f"{each.counters['FETCH_SIZE'] / 1024:.1f}",
            f"{each.cycles:,}",
        ]
        for name, each in profiles.items()
    },
)


def draw(figure: Figure) -> None:
    from matplotlib.colors import ListedColormap

    for axes, (name, tile_of_group) in zip(figure.subplots(1, 2), orders.items(), strict=True):
        tiles_by_die = tile_of_group[:DRAWN].reshape(-1, DIES)
        axes.pcolormesh(tiles_by_die, cmap=ListedColormap(PALETTE), edgecolor="white")
        for number in range(DRAWN):
            row, die = divmod(number, DIES)
            axes.text(die + 0.5, row + 0.5, number, color="white", ha="center", va="center", fontsize=9)
        axes.set_title(f"{name}: {profiles[name].counters['L2CacheHit']:.0f}% L2 hits")
        axes.set_xticks(np.arange(DIES) + 0.5, [f"die {die}" for die in range(DIES)], fontsize=9)
        axes.set(yticks=[], frame_on=False)
        axes.invert_yaxis()


draw_if_asked(draw)
