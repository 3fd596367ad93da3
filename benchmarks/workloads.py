"""The three reference kernels, each with the same work as vectorised host code."""

import ctypes
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import wavelane as wl

REFERENCE = Path(__file__).parent / "reference"
KERNELS = REFERENCE / "kernels.cl"
GROUP_SIZE = 256


class Workload(NamedTuple):
    name: str
    groups: int
    arguments: Callable[[], list[Any]]
    output: int  # the argument that holds the result
    host_arguments: Callable[[list[Any]], list[Any]]

    def launch(self, module: wl.Module, arguments: list[Any]) -> wl.RunResult:
        return module[self.name].run(self.groups, GROUP_SIZE, arguments)

    def run_on_host(self, host: ctypes.CDLL, arguments: list[Any]) -> None:
        getattr(host, self.name)(*self.host_arguments(arguments))


def _random(seed: int, *shape: int) -> np.ndarray:
    return np.random.default_rng(seed).random(shape, np.float32)


def _to_c(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(value.ctypes.data)
    return ctypes.c_float(value) if isinstance(value, float) else ctypes.c_long(value)


def _all_to_c(arguments: list[Any]) -> list[Any]:
    return [_to_c(value) for value in arguments]


_ELEMENTS = (1 << 20) - 37
WORKLOADS = (
    Workload(
        "saxpy", 4096, lambda: [_random(1, _ELEMENTS), _random(2, _ELEMENTS), 2.5, _ELEMENTS], 1, _all_to_c
    ),
    Workload("mandel", 1024, lambda: [np.zeros(512 * 512, np.uint32), 2.5 / 512, 256], 0, _all_to_c),
    Workload(
        "sgemm",
        256,
        lambda: [_random(3, 256, 256), _random(4, 256, 256), np.zeros((256, 256), np.float32), 256, 4],
        2,
        lambda arguments: _all_to_c(arguments[:4]),
    ),
)


# Long enough for the millisecond that Python takes to set up a launch not to count.
_SAXPY, _, _SGEMM = WORKLOADS
LONGER_WORKLOADS = (
    _SAXPY._replace(
        groups=1 << 16, arguments=lambda: [_random(1, 1 << 24), _random(2, 1 << 24), 2.5, 1 << 24]
    ),
    _SGEMM._replace(groups=1024, arguments=lambda: [*(_random(seed, 512, 512) for seed in range(3)), 512, 5]),
)


def build_host_code(folder: Path) -> ctypes.CDLL:
    zig, library = [sys.executable, "-m", "ziglang"], folder / "host.so"
    flags = ["-O3", "-march=native", "-ffp-contract=off", "-fPIC", "-c"]
    subprocess.run([*zig, "clang", *flags, REFERENCE / "host.c", "-o", folder / "host.o"], check=True)
    subprocess.run([*zig, "ld.lld", "-shared", folder / "host.o", "-o", library], check=True)
    return ctypes.CDLL(str(library))
