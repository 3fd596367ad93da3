"""Unlike kernels, each at any size and with its result checked against NumPy."""

import importlib.util
from collections.abc import Callable

import wavelane as wl
from benchmarks.suite import hip_cases
from benchmarks.suite.work import Work

CHIPS = ("mi300x", "rx7900xtx")  # wave64 and wave32
HAS_TRITON = importlib.util.find_spec("triton") is not None

# Each takes a factor for its number of groups. At 1 it has about a million wave-instructions.
CASES: dict[str, Callable[[wl.Gpu, float], Work]] = {
    case.__name__: case
    for case in (
        hip_cases.streaming,
        hip_cases.mandelbrot,
        hip_cases.sort,
        hip_cases.gather,
        hip_cases.sparse,
        hip_cases.atomics,
        hip_cases.fp64,
        hip_cases.integer,
        hip_cases.transcendental,
        hip_cases.shuffle,
        hip_cases.matrix,
    )
}
if HAS_TRITON:
    from benchmarks.suite import triton_cases

    CASES["attention"] = triton_cases.attention

__all__ = ["CASES", "CHIPS", "HAS_TRITON", "Work"]
