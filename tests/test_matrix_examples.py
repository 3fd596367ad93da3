"""The matrix and assembly examples against NumPy, at sizes that do and do not fill the last tile."""

import functools
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.support.assembly import gpu_for

EXAMPLES = Path(__file__).parent.parent / "examples"
CDNA = ("mi100", "mi210", "mi300x", "mi355x")
RDNA = ("rx7900xtx", "rx9070xt")


@functools.cache
def example(name, chip):
    """A function of the groups and the arguments, which takes the rest from the launch file."""
    launch = tomllib.loads((EXAMPLES / f"{name}.toml").read_text())
    kernel = gpu_for(chip).compile(EXAMPLES / launch["file"])[launch["kernel"]]
    return lambda groups, args: kernel.run(groups, tuple(launch["group_size"]), args)


def halves(seed, *shape):
    """None is denormal, since CDNA 2 would flush it."""
    values = np.random.default_rng(seed).normal(size=shape).astype(np.float16)
    return np.where(abs(values) < np.finfo(np.float16).smallest_normal, 0, values)


@pytest.mark.parametrize(("m", "n", "k"), [(1, 1, 1), (128, 64, 64), (70, 131, 45)])
@pytest.mark.parametrize("chip", CDNA + RDNA)
def test_gemm(chip, m, n, k):
    a, b, c = halves(1, m, k), halves(2, k, n), np.full((m, n), np.nan, np.float32)
    run = example("gemm_cdna" if chip in CDNA else "gemm_rdna", chip)
    run((-(-n // 64), -(-m // 64)), [a, b, c, m, n, k])
    np.testing.assert_allclose(c, a.astype(np.float64) @ b, rtol=0, atol=2e-5)


@pytest.mark.parametrize("length", [1, 64, 75])
@pytest.mark.parametrize("chip", CDNA)
def test_attention(chip, length):
    heads = 2
    q, k, v = (halves(seed, heads, length, 64) for seed in range(3))
    output = np.full(q.shape, np.nan, np.float32)
    example("attention", chip)((-(-length // 16), heads), [q, k, v, output, length])
    weights = np.exp(q.astype(np.float64) @ k.transpose(0, 2, 1) / 8)
    # The kernel rounds its weights to halves.
    np.testing.assert_allclose(output, weights / weights.sum(axis=2, keepdims=True) @ v, rtol=0, atol=1e-3)


def test_branch_skips_a_side_that_no_lane_takes():
    mixed, instructions = np.random.default_rng(1).normal(size=128).astype(np.float32), []
    for x in (mixed, abs(mixed), -abs(mixed)):
        y = np.full_like(x, np.nan)
        instructions.append(example("branch", "vega64")(2, [x, y]).instructions)
        np.testing.assert_array_equal(y, np.where(x > 0, x * x, -0.5 * x))
    assert instructions == [2 * 16, 2 * 15, 2 * 15]
