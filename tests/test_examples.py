"""Every example against NumPy, at sizes that do and do not fill the last group."""

import functools
import tomllib
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl

EXAMPLES = Path(__file__).parent.parent / "examples"
WAVE64 = ("-mwavefrontsize64",)


@pytest.fixture(
    scope="module",
    params=[("vega64", ()), ("mi300x", ()), ("rx7900xtx", ()), ("rx7900xtx", WAVE64)],
    ids=["vega64", "mi300x", "rx7900xtx", "rx7900xtx-wave64"],
)
def example(request):
    """Finds a kernel by way of its launch file."""
    chip, options = request.param
    gpu = wl.Gpu(chip)

    @functools.cache
    def kernel(name):
        launch = tomllib.loads((EXAMPLES / f"{name}.toml").read_text())
        return gpu.compile(EXAMPLES / launch["file"], options=options)[launch["kernel"]]

    return kernel


@pytest.fixture
def random():
    return np.random.default_rng(1)


def groups_for(items, per_group):
    return -(-items // per_group)


@pytest.mark.parametrize("n", [1, 1000, 4096])
def test_saxpy(example, random, n):
    x, y = random.random((2, n + 1), np.float32)
    expected = np.append(2 * x[:n] + y[:n], y[n])
    example("saxpy").run(groups_for(n, 256), 256, [2.0, x, y, n])
    np.testing.assert_array_equal(y, expected)


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (128, 64, 32), (70, 131, 45)])
def test_sgemm(example, random, m, n, k):
    a, b = random.random((m, k), np.float32), random.random((k, n), np.float32)
    c = np.full((m, n), np.nan, np.float32)
    example("sgemm").run((groups_for(n, 64), groups_for(m, 64)), (16, 16), [a, b, c, m, n, k])
    np.testing.assert_allclose(c, a.astype(np.float64) @ b, rtol=2e-6)


@pytest.mark.parametrize(("n", "group_size"), [(1, 64), (8192, 256), (100_003, 1024)])
def test_reduction(example, random, n, group_size):
    # Sums of small whole numbers are exact in any order.
    x = random.integers(1, 100, n).astype(np.float32)
    total = np.zeros(1, np.float32)
    example("reduction").run(7, group_size, [x, total, n])
    assert total[0] == x.sum(dtype=np.float64)


@pytest.mark.parametrize("n", [1, 1024, 100_003])
def test_scan(example, random, n):
    x = random.integers(0, 1 << 32, n, np.uint32)
    sums, tiles = np.zeros_like(x), groups_for(n, 256)
    example("scan").run(tiles, 256, [x, sums, np.zeros(tiles, np.uint64), np.zeros(1, np.uint32), n])
    np.testing.assert_array_equal(sums, np.cumsum(x, dtype=np.uint32))


@pytest.mark.parametrize(("n", "group_size"), [(1, 256), (8192, 256), (50_001, 100)])
def test_histogram(example, random, n, group_size):
    data = random.integers(0, 256, n, np.uint8)
    counts = np.zeros(256, np.uint32)
    example("histogram").run(5, group_size, [data, counts, n])
    np.testing.assert_array_equal(counts, np.bincount(data, minlength=256))


@pytest.mark.parametrize(("rows", "columns"), [(1, 1), (64, 96), (75, 130)])
def test_transpose(example, random, rows, columns):
    matrix = random.random((rows, columns), np.float32)
    turned = np.zeros((columns, rows), np.float32)
    groups = (groups_for(columns, 32), groups_for(rows, 32))
    example("transpose").run(groups, (32, 8), [matrix, turned, rows, columns])
    np.testing.assert_array_equal(turned, matrix.T)


@pytest.mark.parametrize(("width", "height"), [(96, 64), (91, 61)])
def test_mandelbrot(example, width, height):
    left, top, pitch, limit = -2.0, 1.0, 1 / 32, 100
    steps = np.zeros((height, width), np.uint32)
    groups = (groups_for(width, 8), groups_for(height, 8))
    example("mandelbrot").run(groups, (8, 8), [steps, width, height, left, top, pitch, limit])

    rows, columns = np.indices(steps.shape, np.float32)
    x, y, expected = np.zeros_like(rows), np.zeros_like(rows), np.zeros_like(steps)
    for _ in range(limit):
        inside = x * x + y * y <= 4
        expected += inside
        next_x, next_y = x * x - y * y + (left + columns * pitch), 2 * x * y + (top - rows * pitch)
        x, y = np.where(inside, next_x, x), np.where(inside, next_y, y)
    np.testing.assert_array_equal(steps, expected)


@pytest.mark.parametrize(("n", "group_size"), [(1, 64), (256, 128), (301, 100)])
def test_nbody(example, random, n, group_size):
    bodies, softening = random.random((n, 4), np.float32), 0.125
    accelerations = np.full((n, 3), np.nan, np.float32)
    arguments = [bodies, accelerations, softening, n]
    example("nbody").run(groups_for(n, group_size), group_size, arguments, lds=16 * group_size)

    positions, masses = bodies[:, :3].astype(np.float64), bodies[:, 3]
    offsets = positions[None, :] - positions[:, None]
    strengths = masses * ((offsets**2).sum(axis=2) + softening**2) ** -1.5
    np.testing.assert_allclose(accelerations, (offsets * strengths[..., None]).sum(axis=1), atol=2e-6 * n)
