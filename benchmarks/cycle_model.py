"""The speed of the cycle model, and the cost of a report."""

import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import wavelane as wl
from benchmarks.rounds import best_times, timed_rounds
from benchmarks.workloads import GROUP_SIZE, KERNELS, WORKLOADS

CHIPS = ("vega64", "rx7900xtx", "mi300x")
_SHORT_SGEMM, _LONG_SGEMM = 5, 6  # tiles on a side, as powers of two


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


def _sgemm(log2_tiles: int) -> Callable[..., wl.Profile]:
    side, kernel = 16 << log2_tiles, wl.Gpu("rx7900xtx").compile(KERNELS)["sgemm"]
    arguments = [*(np.zeros((side, side), np.float32) for _ in range(3)), side, log2_tiles]
    return partial(kernel.profile, side**2 // GROUP_SIZE, GROUP_SIZE, arguments)


def report(chip: str, engine: str, folder: Path) -> None:
    page, launch = folder / "report.html", _sgemm(_SHORT_SGEMM)
    actions = partial(launch, trace_cus=[]), lambda: launch().save_html(page)
    rounds = timed_rounds(time.process_time, *actions, repeats=5)
    cost = statistics.median(whole / bare for bare, whole in rounds)
    print(f"A short SGEMM with its report takes {cost:.2f} times as long as with no timeline and no report")
    profile = _sgemm(_LONG_SGEMM)()
    profile.save_html(page)
    print(f"The report of {profile.instructions:,} instructions has {page.stat().st_size / 1e6:.2f} MB")
