"""The cache staircase: a load takes longer each time that the data outgrows a cache."""

import numpy as np
from common import BLUE, HERE, Figure, draw_if_asked, print_table, small_gpu

KIB, MIB = 1 << 10, 1 << 20
LINE = 128  # bytes
FOOTPRINTS = [6 * KIB << doublings for doublings in range(16)]

revisit = small_gpu("rx6900xt", cus=2).compile(HERE / "cache_staircase.hip")["revisit"]
latencies = {}
for footprint in FOOTPRINTS:
    zeros = np.zeros(footprint // 4, np.int32)
    profile = revisit.profile(1, 32, [zeros, np.zeros(1, np.int32), zeros.size, LINE // 4])
    *_, probe = (each for each in profile.by_instruction if each.text.startswith("global_load"))
    latencies[footprint] = probe.latency / probe.issues


def size_text(size: int) -> str:
    return f"{size / MIB:g} MiB" if size >= MIB else f"{size // KIB} KiB"


print_table(
    ["footprint", "cycles a load"], {size_text(size): [f"{latencies[size]:.0f}"] for size in FOOTPRINTS[::3]}
)


def draw(figure: Figure) -> None:
    axes = figure.subplots()
    axes.plot(FOOTPRINTS, latencies.values(), "o-", color=BLUE)
    caches = {"L0": 16 * KIB, "L1": 128 * KIB, "L2": 4 * MIB, "Infinity Cache": 128 * MIB}
    top = 1.15 * max(latencies.values())
    for name, size in caches.items():
        axes.axvline(size, color="#8a929b", linestyle=":")
        axes.text(size / 1.1, top, name, horizontalalignment="right", verticalalignment="top")
    axes.set_xscale("log", base=2)
    axes.set_xticks(list(caches.values()), map(size_text, caches.values()))
    axes.set(xlabel="footprint", ylabel="cycles a load", ylim=(0, top))
    axes.grid(axis="y")


draw_if_asked(draw)
