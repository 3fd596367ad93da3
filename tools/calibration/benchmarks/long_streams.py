"""BabelStream, and the roofline kernel of gpu-benches."""

import numpy as np

from tools.calibration.bench import Bench, Launch
from tools.calibration.measurements import Row
from tools.calibration.shortening import sliced_seconds, stream_seconds

_BLOCK = 256  # BabelStream's was not recorded; this is the OpenCL driver's choice
_ROOFLINE_WINDOW = 4
_ITERATION_FLOATS = 2 * _BLOCK


def babelstream(bench: Bench, row: Row) -> float:
    elements = row.count("elements")
    out = np.zeros(elements)
    inputs = [np.zeros(elements) for _ in range(1 if row.benchmark in ("copy", "mul") else 2)]
    kernel = bench.kernel("babelstream.cl", row.benchmark)

    def part(first: int, count: int) -> Launch:
        return Launch(kernel, count, _BLOCK, [array[first * _BLOCK :] for array in (out, *inputs)])

    seconds = stream_seconds(bench, part, elements // _BLOCK, reads=inputs, writes=[out])
    return (1 + len(inputs)) * out.nbytes / seconds / 1e9


class Roofline:
    ITERATIONS = 2000

    def __init__(self, bench: Bench, row: Row) -> None:
        self._groups, self.window = row.count("groups"), bench.shortened(_ROOFLINE_WINDOW)
        # The measured groups' 2,000 iterations would take 20 GB. These have as many factors of two.
        owned = 16 * max(5, (3 * self.window // 16 + 1) | 1)
        self._owned_floats = owned * _ITERATION_FLOATS
        self._inputs = [np.zeros(self._groups * self._owned_floats, np.float32) for _ in range(2)]
        self._sums = np.zeros(self._groups * _BLOCK, np.float32)
        self._kernel = bench.kernel("roofline.hip", "roofline", steps=row.count("fma_steps"))
        # Or the first part alone would fetch the loop's code, and flatten the line through both.
        bench.profile(self.part(owned - 1, 1))

    @classmethod
    def operations(cls, row: Row) -> int:
        return row.count("groups") * cls.ITERATIONS * _ITERATION_FLOATS * (2 + 2 * row.count("fma_steps"))

    def part(self, first: int, count: int) -> Launch:
        inputs = [array[first * _ITERATION_FLOATS :] for array in self._inputs]
        return Launch(self._kernel, self._groups, _BLOCK, [*inputs, self._owned_floats, count, self._sums])


def roofline(bench: Bench, row: Row) -> float:
    kernel = Roofline(bench, row)
    seconds = sliced_seconds(
        bench, kernel.part, kernel.window, kernel.ITERATIONS, queued=True, primer=kernel.part(0, 0)
    )
    return Roofline.operations(row) / seconds / 1e9
