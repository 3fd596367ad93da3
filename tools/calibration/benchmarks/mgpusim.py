"""The whole kernels that were timed on an MI300A and an RX 570.

The MI300A's times are between a pair of events. The RX 570's are shares of a queue of launches.
"""

import numpy as np

from tools.calibration.bench import Bench, Launch, blocks
from tools.calibration.measurements import SECONDS_IN, Row
from tools.calibration.shortening import sliced_seconds, stream_seconds, warm

_BLOCK = 256
_WAVE = 64
_RX570_TAPS = 16
_TRANSPOSE_TILE = 64
_PRODUCT_TILE = 32
_LARGEST_WHOLE_PRODUCT = 1024
_PRODUCT_WINDOW = 4  # steps of 32 columns
_NBODY_WINDOW = 2  # tiles
NBODY_INTERVAL, NBODY_SOFTENING = 0.005, 50.0


def _floats(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.float32)


def _is_queued(row: Row) -> bool:
    return row.source == "mgpusim_rx570"


def _whole(bench: Bench, row: Row, *launches: Launch) -> float:
    return bench.warm_seconds(*launches, queued=_is_queued(row)) / SECONDS_IN[row.unit]


def elementwise(bench: Bench, row: Row) -> float:
    size, block = row.count("size"), _WAVE if _is_queued(row) else _BLOCK
    out, inputs = _floats(size), [_floats(size) for _ in range(2 if row.benchmark == "vectoradd" else 1)]
    kernel = bench.kernel("elementwise.hip", row.benchmark, "-O2")

    def part(first: int, count: int) -> Launch:
        start = first * block
        return Launch(kernel, count, block, [*(array[start:] for array in (out, *inputs)), size - start])

    seconds = stream_seconds(bench, part, size // block, reads=inputs, writes=[out], queued=_is_queued(row))
    return seconds / SECONDS_IN[row.unit]


def fir(bench: Bench, row: Row) -> float:
    size, taps = row.count("size"), int(row.parameters.get("taps", _RX570_TAPS))
    args = [_floats(size), _floats(taps), _floats(size), _floats(taps), taps]
    return _whole(
        bench, row, Launch(bench.kernel("elementwise.hip", "fir", "-O2"), size // _BLOCK, _BLOCK, args)
    )


def bitonic_passes(bench: Bench, keys: np.ndarray) -> list[Launch]:
    kernel = bench.kernel("elementwise.hip", "bitonic_pass", "-O2")
    return [
        Launch(kernel, keys.size // 2 // _WAVE, _WAVE, [keys, stage, level])
        for stage in range(keys.size.bit_length() - 1)
        for level in range(stage, -1, -1)
    ]


def bitonic_sort(bench: Bench, row: Row) -> float:
    return _whole(bench, row, *bitonic_passes(bench, np.zeros(row.count("size"), np.uint32)))


def transposition(bench: Bench, out: np.ndarray, matrix: np.ndarray) -> Launch:
    tiles = len(matrix) // _TRANSPOSE_TILE
    return Launch(
        bench.kernel("matrices.hip", "transpose", "-O2"), (tiles, tiles), (16, 16), [out, matrix, tiles]
    )


def transpose(bench: Bench, row: Row) -> float:
    size = row.count("size")
    return _whole(bench, row, transposition(bench, _floats(size, size), _floats(size, size)))


def product_steps(bench: Bench, matrices: list[np.ndarray | None], first: int, steps: int) -> Launch:
    """`matrices` are the product, its two factors, and the staging array or None for LDS."""
    product, left, right, staging = matrices
    tiles, start = len(product) // _PRODUCT_TILE, first * _PRODUCT_TILE
    args = [product, left.reshape(-1)[start:], right[start:], staging, len(product) // 4, steps]
    kernel = bench.kernel("matrices.hip", "multiply", "-O2", in_lds=int(staging is None))
    return Launch(kernel, (tiles, tiles), (8, 8), args)


def multiply(bench: Bench, row: Row) -> float:
    size = row.count("size")
    product, left, right = (_floats(size, size) for _ in range(3))
    staging = None if row.source == "mgpusim_rx570" else _floats(_PRODUCT_TILE, _PRODUCT_TILE)
    matrices, steps = [product, left, right, staging], size // _PRODUCT_TILE
    if size <= _LARGEST_WHOLE_PRODUCT:
        return _whole(bench, row, product_steps(bench, matrices, 0, steps))
    warm(bench, [left, right], [product])
    bench.profile(product_steps(bench, matrices, steps - 1, 1))
    window = bench.shortened(_PRODUCT_WINDOW)
    seconds = sliced_seconds(bench, lambda *part: product_steps(bench, matrices, *part), window, steps)
    return seconds / SECONDS_IN[row.unit]


def matrix_vector_products(bench: Bench, row: Row) -> float:
    """bicg, and atax, which chains the products and clears both results first."""
    size = row.count("size")
    matrix, groups = _floats(size, size), blocks(size, _BLOCK)
    first_in, first_out, second_in, second_out = (_floats(size) for _ in range(4))
    launches = []
    if row.benchmark == "atax":
        second_in, clear = first_out, bench.kernel("elementwise.hip", "clear", "-O2")
        launches = [Launch(clear, groups, _BLOCK, [out, size]) for out in (first_out, second_out)]
    for name, out, vector in (
        ("matrix_times_vector", first_out, first_in),
        ("vector_times_matrix", second_out, second_in),
    ):
        kernel = bench.kernel("matrices.hip", name, "-O2")
        launches.append(Launch(kernel, groups, _BLOCK, [out, matrix, vector, size]))
    return _whole(bench, row, *launches)


def nbody(bench: Bench, row: Row) -> float:
    size = row.count("size")
    positions, velocities, new_positions, new_velocities = (_floats(size, 4) for _ in range(4))
    staging, tiles = _floats(_BLOCK, 4), size // _BLOCK
    kernel = bench.kernel("nbody.hip", "nbody", "-O2")

    def part(_: int, count: int) -> Launch:
        inputs = [positions, velocities, staging, count, NBODY_INTERVAL, NBODY_SOFTENING]
        return Launch(kernel, tiles, _BLOCK, [*inputs, new_positions, new_velocities])

    window = bench.shortened(_NBODY_WINDOW)
    if tiles <= 3 * window:
        return _whole(bench, row, part(0, tiles))
    bench.profile(part(0, 1))
    return sliced_seconds(bench, part, window, tiles) / SECONDS_IN[row.unit]
