"""The lifetimes of the waves of small kernels, which were traced with cold caches."""

from typing import NamedTuple

import numpy as np

from tools.calibration.bench import Bench, Launch, Shape
from tools.calibration.measurements import Row


class Traced(NamedTuple):
    file: str
    groups: Shape
    group_size: int
    arrays: int


_TRACED = {
    "empty": Traced("traced.hip", 1, 1, arrays=0),
    "plus": Traced("traced.hip", 1, 3, arrays=3),
    "gemm": Traced("traced.hip", (32, 32), 16, arrays=3),
    "sync": Traced("traced.hip", 1, 128, arrays=1),
    "handwritten": Traced("handwritten.s", 1, 128, arrays=0),
}


def traced_launch(bench: Bench, name: str) -> Launch:
    traced = _TRACED[name]
    arrays = [np.zeros((32, 32), np.float32) for _ in range(traced.arrays)]
    # The trace of `sync` has none of the cache invalidation that a barrier needs in WGP mode.
    options = ["-mcumode"] if traced.file.endswith(".hip") else []
    return Launch(bench.kernel(traced.file, name, *options), traced.groups, traced.group_size, arrays)


def mean_lifetime(bench: Bench, row: Row) -> float:
    bench.gpu.flush_caches()
    return bench.profile(traced_launch(bench, row.benchmark)).wave_lifetimes.mean
