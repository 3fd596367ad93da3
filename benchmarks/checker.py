"""The checker's cost in time and in memory."""

import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import wavelane as wl
from benchmarks.rounds import best_times
from benchmarks.suite import CASES, CHIPS

_SIZES = (1, 10)
_MEASURE_MEMORY = """
import re, sys
import numpy as np
import wavelane as wl
from benchmarks.workloads import KERNELS

def peak():
    return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])

allocated, touched = map(int, sys.argv[1:])
saxpy = wl.Gpu("mi300x").compile(KERNELS)["saxpy"]
x, y = np.ones((2, allocated), np.float32)
saxpy.check(1, 256, [x, y, 2.0, 1])
before = peak()
saxpy.check(touched // 256, 256, [x, y, 2.0, touched])
print(peak() - before)
"""


def checker(chip: str, engine: str, folder: Path) -> None:
    print(f"CPU time of `check` over that of `run` on handlers, on one thread, at sizes {_SIZES}")
    for each in CHIPS:
        gpu, table = wl.Gpu(each, threads=1, engine="handlers"), []
        for name, case in CASES.items():
            table.append([_cost(case(gpu, size)) for size in _SIZES])
            print(f"  {each:10}{name:15}", *(f"{ratio:5.1f}" for ratio in table[-1]), flush=True)
        means = map(statistics.geometric_mean, zip(*table, strict=True))
        print(f"  {each:10}{'mean':15}", *(f"{ratio:5.1f}" for ratio in means))
    print("The checker's memory for saxpy")
    for allocated, touched in ((1 << 22, 1 << 22), (10 << 22, 10 << 22), (10 << 22, 1 << 22)):
        command = [sys.executable, "-c", _MEASURE_MEMORY, str(allocated), str(touched)]
        shadow = int(subprocess.run(command, capture_output=True, check=True).stdout) >> 10
        print(f"  {8 * touched >> 20} MiB touched of {8 * allocated >> 20}: {shadow} MiB", flush=True)


def _cost(work) -> float:
    assert not work.launch("check").findings
    work.verify()
    checked, plain = best_times(time.process_time, partial(work.launch, "check"), work.launch, repeats=3)
    return checked / plain
