"""The speed of the cycle model, and the cost of a report."""

import statistics
import time
from functools import partial
from pathlib import Path

import numpy as np

import wavelane as wl
from benchmarks.rounds import best_times
from benchmarks.workloads import GROUP_SIZE, KERNELS, WORKLOADS

CHIPS = ("vega64", "rx7900xtx", "mi300x")
_LARGE_SGEMM_TILES = 6  # as a power of two


def cycle_model(chip: str, engine: str, folder: Path) -> None:
    print("The cycle model: wave-instructions per CPU second, and its time over that of `run` on one thread")
    for name in CHIPS:
        module, rates = wl.Gpu(name, threads=1).compile(KERNELS), []
        for workload in WORKLOADS:
            launch, kernel = (workload.groups, GROUP_SIZE, workload.arguments()), module[workload.name]
            instructions = kernel.profile(*launch).instructions
            actions = partial(kernel.profile, *launch), partial(kernel.run, *launch)
            timed, plain = best_times(time.process_time, *actions, repeats=7)
            rates.append(instructions / timed / 1e6)
            print(f"  {name:10} {workload.name:7}{rates[-1]:6.1f} M {timed / plain:5.0f}")
        print(f"  {name:10} mean   {statistics.geometric_mean(rates):6.1f} M")


def report(chip: str, engine: str, folder: Path) -> None:
    side = 16 << _LARGE_SGEMM_TILES
    arguments = [*(np.zeros((side, side), np.float32) for _ in range(3)), side, _LARGE_SGEMM_TILES]
    launch = partial(
        wl.Gpu("rx7900xtx").compile(KERNELS)["sgemm"].profile, side**2 // GROUP_SIZE, GROUP_SIZE, arguments
    )
    page = folder / "report.html"
    bare, whole = best_times(
        time.process_time, partial(launch, trace_cus=[]), lambda: launch().save_html(page), repeats=2
    )
    print(f"The report of a {side}^3 SGEMM on rx7900xtx: {page.stat().st_size / 1e6:.2f} MB")
    print(f"  with it, the launch takes {whole / bare:.2f} times as long as with no timeline and no report")
