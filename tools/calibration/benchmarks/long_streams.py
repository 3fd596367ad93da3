"""BabelStream, and the roofline kernel of gpu-benches."""

import numpy as np

from tools.calibration.bench import Bench, Launch
from tools.calibration.measurements import Row
from tools.calibration.shortening import sliced_seconds, stream_seconds

_BLOCK = 256  # BabelStream's was not recorded; this is the OpenCL driver's choice
_ROOFLINE_ITERATIONS = 2000
_ROOFLINE_WINDOW = 4
_ITERATION_FLOATS = 2 * _BLOCK
# The measured groups' 2,000 iterations would take 20 GB. 80 leaves them as many factors of two apart.
_OWNED_FLOATS = 80 * _ITERATION_FLOATS


def babelstream(bench: Bench, row: Row) -> float:
    elements = row.count("elements")
    out = np.zeros(elements)
    inputs = [np.zeros(elements) for _ in range(1 if row.benchmark in ("copy", "mul") else 2)]
    kernel = bench.kernel("babelstream.cl", row.benchmark)

    def part(first: int, count: int) -> Launch:
        return Launch(kernel, count, _BLOCK, [array[first * _BLOCK :] for array in (out, *inputs)])

    seconds = stream_seconds(bench, part, elements // _BLOCK, reads=inputs, writes=[out])
    return (1 + len(inputs)) * out.nbytes / seconds / 1e9


def roofline(bench: Bench, row: Row) -> float:
    groups, steps = row.count("groups"), row.count("fma_steps")
    left, right = (np.zeros(groups * _OWNED_FLOATS, np.float32) for _ in range(2))
    sums = np.zeros(groups * _BLOCK, np.float32)
    kernel = bench.kernel("roofline.hip", "roofline", steps=steps)

    def part(first: int, count: int) -> Launch:
        start = first * _ITERATION_FLOATS
        return Launch(kernel, groups, _BLOCK, [left[start:], right[start:], _OWNED_FLOATS, count, sums])

    window = bench.shortened(_ROOFLINE_WINDOW)
    seconds = sliced_seconds(bench, part, window, _ROOFLINE_ITERATIONS, queued=True, primer=part(0, 0))
    return groups * _ROOFLINE_ITERATIONS * _ITERATION_FLOATS * (2 + 2 * steps) / seconds / 1e9
