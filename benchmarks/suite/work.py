"""A launch that knows its right answer."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import wavelane as wl


class Work(NamedTuple):
    kernel: wl.Kernel
    groups: int | tuple[int, ...]
    group_size: int
    arguments: list[Any]
    output: np.ndarray
    expected: Callable[[], np.ndarray]  # after one launch
    tolerance: float = 0
    lds: int = 0

    def launch(self, method: str = "run", **options: Any) -> Any:
        """`method` is that of the kernel: run, profile or check."""
        return getattr(self.kernel, method)(
            self.groups, self.group_size, self.arguments, lds=self.lds, **options
        )

    def verify(self) -> None:
        np.testing.assert_allclose(self.output, self.expected(), rtol=self.tolerance, atol=self.tolerance)


def generator() -> np.random.Generator:
    return np.random.default_rng(1)
