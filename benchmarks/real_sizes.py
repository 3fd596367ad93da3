"""A very long kernel, and Triton's matrix product at full size."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import wavelane as wl
from benchmarks.suite import HAS_TRITON

_STATEMENTS = ("a = a * {} + b;", "b ^= a >> {} % 31;", "c += min(a, b + {});", "a -= c & {};")


def _seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _long_kernel(chip: str, engine: str) -> None:
    body = "\n".join(_STATEMENTS[index % 4].format(f"{2 * index + 101}u") for index in range(10_000))
    source = f"kernel void long_one(global uint* x) {{ uint a = x[get_global_id(0)], b = 1, c = 2; {body}\n"
    build = wl.Gpu(chip).compile(source=source + "x[get_global_id(0)] = a; }", language="opencl").build
    assert build is not None

    def start() -> wl.RunResult:
        kernel = wl.Gpu(chip, engine=engine).load(build.code_object)["long_one"]
        return kernel.run(1, kernel.wave_size, [np.ones(kernel.wave_size, np.uint32)])

    results: list[wl.RunResult] = []
    seconds = _seconds(lambda: results.append(start()))
    print(f"A kernel of {results[0].instructions:,} instructions loads and runs in {seconds:.2f} s")


def real_sizes(chip: str, engine: str, folder: Path) -> None:
    _long_kernel(chip, engine)
    if not HAS_TRITON:
        print("The matrix products need Triton")
        return
    from benchmarks.suite.triton_cases import matmul

    gpu = wl.Gpu("mi300x", engine=engine)
    work = matmul(gpu, 1024)
    first, *later = (_seconds(work.launch) for _ in range(4))
    work.verify()
    print(f"Triton's 1024^3 fp16 product on mi300x: {first:.2f} s at first, then {min(later):.2f} s")
    work.launch("profile", trace_cus=())  # compiles the model
    seconds = _seconds(partial(matmul(gpu, 4096).launch, "profile", sample=True, outputs=False))
    print(f"The 4096^3 one is timed by sampling, without outputs, in {seconds:.0f} s")
