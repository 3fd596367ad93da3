"""What a launch and a copy cost an unmodified program."""

import subprocess
import sys
import time
from pathlib import Path

import wavelane as wl
from benchmarks.rounds import best_times
from benchmarks.suite import HAS_TRITON
from benchmarks.workloads import REFERENCE

_CHIP = "mi300x"
_LAUNCHES = 500


def launches(chip: str, engine: str, folder: Path) -> None:
    print(f"Launches and copies on {_CHIP}", flush=True)
    module = wl.Gpu(_CHIP).compile(source='extern "C" __global__ void empty(int* unused) {}', language="hip")
    (code := folder / "empty.hsaco").write_bytes(module.build.code_object)
    program = [sys.executable, REFERENCE / "launches.py", code]
    subprocess.run([sys.executable, "-m", "wavelane", "exec", "--gpu", _CHIP, "--", *program], check=True)
    if HAS_TRITON:
        _from_triton()


def _from_triton() -> None:
    import torch
    import triton

    import wavelane.triton

    @triton.jit
    def empty(unused):
        pass

    def launch_many() -> None:
        for _ in range(_LAUNCHES):
            empty[(1,)](tensor)

    tensor = torch.zeros(64)
    with wavelane.triton.use(_CHIP):
        (seconds,) = best_times(time.perf_counter, launch_many, repeats=15)
    print(f"  {'Triton':8}{seconds / _LAUNCHES * 1e6:5.0f} µs for an empty launch")
