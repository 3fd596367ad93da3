"""The launches of kernels.hip and of the examples' GEMMs. `scale` multiplies the number of groups."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import wavelane as wl
from benchmarks.suite.work import Work, generator

_KERNELS = Path(__file__).with_name("kernels.hip")
_EXAMPLES = Path(__file__).parents[2] / "examples"
_GROUP_SIZE = 256


def _threads(groups: int, scale: float) -> int:
    return max(1, round(groups * scale)) * _GROUP_SIZE


def _work(
    gpu: wl.Gpu,
    name: str,
    threads: int,
    arguments: list[Any],
    output: np.ndarray,
    expected: Callable[[], np.ndarray],
    tolerance: float = 0,
) -> Work:
    kernel = gpu.compile(_KERNELS)[name]
    return Work(kernel, threads // _GROUP_SIZE, _GROUP_SIZE, arguments, output, expected, tolerance)


def streaming(gpu: wl.Gpu, scale: float) -> Work:
    threads = _threads(2048, scale)
    count = threads - 37
    a, b = (generator().random((count, 4), np.float32) + shift for shift in range(2))
    sums = np.zeros_like(a)
    return _work(gpu, "streaming", threads, [a, b, sums, count], sums, lambda: a + 2 * b)


def mandelbrot(gpu: wl.Gpu, scale: float) -> Work:
    threads, width, limit = _threads(256, scale), 512, 128
    counts, row_step = np.zeros(threads, np.uint32), np.float32(2.5 * width / threads)

    def expected() -> np.ndarray:
        rows, columns = (each.astype(np.float32) for each in np.divmod(np.arange(threads), width))
        re, im = columns * np.float32(2.5 / width) - 2, rows * row_step - 1.25
        x, y, result = np.zeros_like(re), np.zeros_like(re), np.zeros_like(counts)
        for _ in range(limit):
            inside = x * x + y * y <= 4
            x, y = np.where(inside, x * x - y * y + re, x), np.where(inside, 2 * x * y + im, y)
            result += inside
        return result

    return _work(gpu, "mandelbrot", threads, [counts, row_step, limit], counts, expected)


def sort(gpu: wl.Gpu, scale: float) -> Work:
    threads = _threads(512, scale)
    unsorted = generator().integers(1 << 32, size=(threads // _GROUP_SIZE, _GROUP_SIZE), dtype=np.uint32)
    keys = unsorted.copy()
    return _work(gpu, "sort", threads, [keys], keys, lambda: np.sort(unsorted))


def gather(gpu: wl.Gpu, scale: float) -> Work:
    threads, size, hops = _threads(512, scale), 1 << 18, 16
    links, ends = generator().permutation(size).astype(np.uint32), np.zeros(threads, np.uint32)

    def expected() -> np.ndarray:
        places = np.arange(threads) % size
        for _ in range(hops):
            places = links[places]
        return places

    return _work(gpu, "gather", threads, [links, ends, size - 1, hops], ends, expected)


def sparse(gpu: wl.Gpu, scale: float) -> Work:
    """Most rows are short and a few are long, and they grow toward the end of the matrix."""
    rows, width, random = _threads(256, scale), 1 << 16, generator()
    lengths = (random.pareto(2, rows) * np.linspace(2, 10, rows)).clip(1, 256).astype(np.uint32)
    starts = np.concatenate([[0], lengths.cumsum()]).astype(np.uint32)
    columns = random.integers(width, size=starts[-1], dtype=np.uint32)
    values, x = random.random(starts[-1], np.float32), random.random(width, np.float32)
    y = np.zeros(rows, np.float32)

    def expected() -> np.ndarray:
        return np.add.reduceat(values.astype(float) * x[columns], starts[:-1].astype(int))

    return _work(gpu, "sparse", rows, [starts, columns, values, x, y], y, expected, 1e-5)


def atomics(gpu: wl.Gpu, scale: float) -> Work:
    threads, per_thread = _threads(512, scale), 16
    samples = generator().integers(256, size=threads * per_thread, dtype=np.uint8)
    histogram = np.zeros(256, np.uint32)
    arguments = [samples, histogram, per_thread]
    return _work(gpu, "atomics", threads, arguments, histogram, lambda: np.bincount(samples, minlength=256))


def fp64(gpu: wl.Gpu, scale: float) -> Work:
    threads, count = _threads(256, scale), 64
    places, charges, potentials = generator().random(threads), generator().random(count), np.zeros(threads)

    def expected() -> np.ndarray:
        return sum(charges[i] / ((places - places[i]) ** 2 + 1) for i in range(count))

    return _work(gpu, "fp64", threads, [places, charges, potentials, count], potentials, expected, 1e-12)


def integer(gpu: wl.Gpu, scale: float) -> Work:
    threads, rounds = _threads(256, scale), 64
    hashes = np.zeros(threads, np.uint32)

    def expected() -> np.ndarray:
        state, result = np.arange(threads, dtype=np.uint64), np.zeros_like(hashes)
        for _ in range(rounds):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            word = (state >> np.uint64(32)).astype(np.uint32)
            ones = np.unpackbits(word.view(np.uint8)).reshape(-1, 32).sum(axis=1, dtype=np.uint32)
            result = (result << 5 | result >> 27) ^ (word % 1000003 + ones)
        return result

    return _work(gpu, "integer", threads, [hashes, rounds], hashes, expected)


def transcendental(gpu: wl.Gpu, scale: float) -> Work:
    threads, terms = _threads(256, scale), 32
    x, sums = generator().random(threads, np.float32), np.zeros(threads, np.float32)

    def expected() -> np.ndarray:
        angles = (x.astype(float) * term for term in range(1, terms + 1))
        return sum(np.exp(-angle) * np.sin(angle) + np.log1p(angle) / np.sqrt(1 + angle) for angle in angles)

    return _work(gpu, "transcendental", threads, [x, sums, terms], sums, expected, 1e-4)


def shuffle(gpu: wl.Gpu, scale: float) -> Work:
    threads, length = _threads(1024, scale), 128
    rows = generator().integers(-1000, 1000, size=(threads // 32, length), dtype=np.int32)
    sums = np.zeros(len(rows), np.int32)
    return _work(gpu, "shuffle", threads, [rows, sums, length], sums, lambda: rows.sum(axis=1))


def matrix(gpu: wl.Gpu, scale: float) -> Work:
    """For chips with matrix cores."""
    name, group_size = ("gemm_cdna", 256) if gpu.chip.target.default_wave_size == 64 else ("gemm_rdna", 128)
    tile, across, depth = 64, 8, 256
    down = max(1, round(8 * scale))
    a = generator().random((down * tile, depth)).astype(np.float16)
    b = generator().random((depth, across * tile)).astype(np.float16)
    c = np.zeros((len(a), b.shape[1]), np.float32)
    kernel, arguments = gpu.compile(_EXAMPLES / f"{name}.hip")[name], [a, b, c, *c.shape, depth]
    return Work(kernel, (across, down), group_size, arguments, c, lambda: a.astype(float) @ b, 1e-5)
