"""The first four kernels of the SGEMM ladder."""

import math
from typing import NamedTuple

import numpy as np

from tools.calibration.bench import Bench, Launch
from tools.calibration.measurements import SECONDS_IN, Row
from tools.calibration.shortening import resident_groups, sliced_seconds, warm


class Tiling(NamedTuple):
    tile: int
    group_size: tuple[int, ...]


TILINGS = {
    "sgemm_1": Tiling(16, (16, 16)),
    "sgemm_2": Tiling(32, (32, 32)),
    "sgemm_3": Tiling(128, (256,)),
    "sgemm_4": Tiling(128, (256,)),
}
_DEPTH_WINDOW = 128
_SHORT_DEPTH = 1024  # still several times too much of B for L2
_FILLS = 2


class Product:
    def __init__(self, bench: Bench, name: str, size: int) -> None:
        self.out, self.left, self.right = (np.zeros((size, size), np.float32) for _ in range(3))
        self.tiling = TILINGS[name]
        self.groups = (size // self.tiling.tile) ** 2
        self._kernel = bench.kernel("sgemm.hip", name, size=size)

    def part(self, groups: range, columns: range) -> Launch:
        """Of the grid, and of A's columns."""
        left, right = self.left.reshape(-1)[columns.start :], self.right[columns.start :]
        args = [self.out, left, right, len(self.out), len(columns), groups.start]
        return Launch(self._kernel, len(groups), self.tiling.group_size, args)


def sgemm(bench: Bench, row: Row) -> float:
    size = row.count("n")
    product = Product(bench, row.benchmark, size)
    has_one_output_a_thread = math.prod(product.tiling.group_size) == product.tiling.tile**2
    shorten = _with_fewer_groups if has_one_output_a_thread else _with_fewer_columns
    return shorten(bench, product, size) / SECONDS_IN[row.unit]


def _with_fewer_groups(bench: Bench, product: Product, size: int) -> float:
    """A thread does next to nothing outside its loop, so a quarter of the loop counts as a quarter group."""

    def part(first: int, count: int) -> Launch:
        return product.part(range(first, first + count), range(depth))

    depth = min(size, bench.shortened(_SHORT_DEPTH))
    warm(bench, [product.right[:depth]])
    window = bench.shortened(_FILLS * resident_groups(part(0, 1)))
    return sliced_seconds(bench, part, window, product.groups * size / depth)


def _with_fewer_columns(bench: Bench, product: Product, size: int) -> float:
    """The grid is only a few times what the chip holds, and stays whole so that its tail counts."""

    def part(first: int, count: int) -> Launch:
        return product.part(range(product.groups), range(first, first + count))

    window = bench.shortened(_DEPTH_WINDOW)
    warm(bench, writes=[product.out])
    return sliced_seconds(bench, part, window, size)
