"""What regions gain over handlers, on the suite's kernels."""

import gc
import os
import statistics
import tempfile
import time
from pathlib import Path
from unittest import mock

import wavelane as wl
from benchmarks.rounds import best_times
from benchmarks.suite import CASES, CHIPS

_SIZES = (1, 20, 60, 200)


def tiers(chip: str, engine: str, folder: Path) -> None:
    print(
        f"CPU time over that on handlers, on one thread: first launches at sizes {_SIZES}, then a later one"
    )
    for each in CHIPS:
        table = []
        for name in CASES:
            table.append([ratio for size in _SIZES for ratio in _ratios(each, name, size)])
            print(f"  {each:10}{name:15}", *(f"{ratio:5.2f}" for ratio in table[-1]), flush=True)
        means = map(statistics.geometric_mean, zip(*table, strict=True))
        print(f"  {each:10}{'mean':15}", *(f"{ratio:5.2f}" for ratio in means))


def _ratios(chip: str, name: str, size: int) -> list[float]:
    """The handlers are compiled already, and no region is."""
    plain, tiered = (CASES[name](wl.Gpu(chip, threads=1, engine=each), size) for each in ("handlers", "auto"))
    CASES[name](wl.Gpu(chip, engine="handlers"), 1).launch()
    with tempfile.TemporaryDirectory() as empty, mock.patch.dict(os.environ, WAVELANE_CACHE_DIR=empty):
        gc.collect()
        gc.freeze()  # a full collection would outlast the short launches, on whichever side it fell
        first_plain, first_tiered = best_times(time.process_time, plain.launch, tiered.launch, repeats=1)
        gc.unfreeze()
        if size != _SIZES[-1]:
            tiered.verify()
            return [first_tiered / first_plain]
        later_plain, later_tiered = best_times(time.process_time, plain.launch, tiered.launch, repeats=2)
    return [first_tiered / first_plain, later_tiered / later_plain]
