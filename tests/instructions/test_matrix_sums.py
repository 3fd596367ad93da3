"""The order and rounding of sums on CDNA 1 to 3, bit for bit, against arithmetic in exact fractions."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest

from tests.support.assembly import assemble
from tests.support.matrices import Case, Shape, run

TWO = Fraction(2)
INF, NAN = math.inf, math.nan


def exponent_of(value, dtype=np.float32):
    return max(math.frexp(value)[1] - 1, ml_dtypes.finfo(dtype).minexp)


def cut(value, exponent, direction):
    return direction(value / TWO**exponent) * TWO**exponent


def nearest(value, dtype=np.float32):
    return cut(value, exponent_of(value, dtype) - ml_dtypes.finfo(dtype).nmant, round)


def flushed(value, dtype=np.float32):
    return value if abs(value) >= TWO ** ml_dtypes.finfo(dtype).minexp else Fraction(0)


def chain(shape, a, b, total):
    for x, y in zip(a, b, strict=True):
        total = nearest(x * y + total, shape.dtype("d"))
    return total


def pairwise(group, *, flushes):
    flush = flushed if flushes else lambda value, _=None: value

    def model(shape, a, b, total):
        terms = [flush(x, shape.dtype("a")) * flush(y, shape.dtype("b")) for x, y in zip(a, b, strict=True)]
        terms, total = [flush(nearest(term)) for term in terms], flush(total)
        while len(terms) > len(a) // group:
            terms = [flush(nearest(x + y)) for x, y in zip(terms[::2], terms[1::2], strict=True)]
        for term in terms:
            total = flush(nearest(total + term))
        return total

    return model


def aligned_sum(shape, pairs):
    exponents = [
        exponent_of(x, shape.dtype("a")) + exponent_of(y, shape.dtype("b")) for x, y in pairs if x * y
    ]
    largest = max(exponents, default=-1000)
    return sum(cut(x * y, largest - 24, math.trunc) for x, y in pairs), largest


def fused(group, *, is_fp8=False):
    def model(shape, a, b, total):
        if shape.types["a"] == "xf32":
            a, b = ([cut(x, exponent_of(x) - 10, math.trunc) for x in factor] for factor in (a, b))
        for start in range(0, len(a), group):
            pairs = list(zip(a, b, strict=True))[start : start + group]
            parts = [aligned_sum(shape, part) for part in ([pairs[::2], pairs[1::2]] if is_fp8 else [pairs])]
            largest = max(exponent for _, exponent in parts)
            dot = sum(cut(part, largest - 24, math.floor) for part, _ in parts)
            top = max(largest, exponent_of(total) if total else -126)
            if is_fp8 and exponent_of(total) < top - 25:
                total = 0
            total = cut(dot, top - 32, math.floor) + cut(total, top - 24, math.floor)
            total = nearest(cut(total, exponent_of(total) - 31, math.floor))
        return total

    return model


RULES = [
    ("gfx908", "v_mfma_f32_16x16x4f32", chain),
    ("gfx908", "v_mfma_f32_16x16x16f16", pairwise(4, flushes=False)),
    ("gfx908", "v_mfma_f32_16x16x8bf16", pairwise(2, flushes=False)),
    ("gfx90a", "v_mfma_f64_16x16x4f64", chain),
    ("gfx90a", "v_mfma_f32_16x16x16f16", pairwise(4, flushes=True)),
    ("gfx90a", "v_mfma_f32_16x16x8bf16", pairwise(2, flushes=True)),
    ("gfx90a", "v_mfma_f32_16x16x16bf16_1k", pairwise(4, flushes=True)),
    ("gfx942", "v_mfma_f32_16x16x4_f32", chain),
    ("gfx942", "v_mfma_f32_16x16x8_xf32", fused(4)),
    ("gfx942", "v_mfma_f32_16x16x16_f16", fused(8)),
    ("gfx942", "v_mfma_f32_4x4x4_16b_f16", fused(8)),
    ("gfx942", "v_mfma_f32_16x16x16_bf16", fused(8)),
    ("gfx942", "v_mfma_f32_16x16x32_fp8_bf8", fused(16, is_fp8=True)),
    ("gfx942", "v_mfma_f32_16x16x32_bf8_bf8", fused(16, is_fp8=True)),
]


def scattered(shape, role, rng, low, high):
    """Values with exponents between `low` and `high`, or as near as their type allows, and some zeros."""
    limits, size = ml_dtypes.finfo(shape.dtype(role)), shape.size(role)
    floor = limits.minexp - limits.nmant
    exponents = rng.integers(max(low, floor), min(max(high, floor + 8), limits.maxexp - 2), size)
    return rng.uniform(-2, 2, size) * 2.0**exponents * (rng.random(size) > 0.1)


@pytest.mark.parametrize(
    ("target", "mnemonic", "model"), RULES, ids=[f"{rule[0]}-{rule[1]}" for rule in RULES]
)
def test_random_sums(target, mnemonic, model):
    shape, rng, cases = Shape(target, mnemonic), np.random.default_rng(4), []
    close, wide, denormal = ((-3, 3), (-6, 10)), ((-20, 14), (-30, 30)), ((-72, -60), (-145, -120))
    for factors, addends in (close, wide, denormal):
        ranges = {"a": factors, "b": factors, "c": addends}
        cases.append(Case(shape, given={role: scattered(shape, role, rng, *ranges[role]) for role in ranges}))
    for case, result in zip(cases, run(cases), strict=True):
        a, b, c = (np.vectorize(Fraction)(case.inputs[role].astype(np.float64)) for role in "abc")
        expected = [
            model(shape, a[block, i], b[block, j], c[block, i, j]) for block, i, j in np.ndindex(c.shape)
        ]
        np.testing.assert_array_equal(result.ravel(), np.array(expected, np.float64))


BIG, SMALL = 2.0**12, 2.0**-12
CRAFTED = {
    # The factors along k, C, and the result.
    ("gfx90a", "v_mfma_f32_16x16x16f16"): {
        "a pair is rounded before the next is added": ([BIG, 1, -BIG, 1], [BIG, 1, BIG, 1], 0, 1),
        "C comes after the group": ([1, 1], [1, 1], 2.0**24, 2.0**24 + 2),
        "denormal halves are flushed": ([2.0**-15], [BIG], 0, 0),
        "a denormal C is flushed": ([0], [0], 2.0**-127, 0),
    },
    ("gfx908", "v_mfma_f32_16x16x16f16"): {"denormal halves are kept": ([2.0**-15], [BIG], 0, 0.125)},
    ("gfx942", "v_mfma_f32_16x16x16_f16"): {
        "24 fraction bits are kept": ([1, -1, SMALL], [1, 1, SMALL], 0, 2.0**-24),
        "products are cut toward zero": ([1, -1, -SMALL], [1, 1, 1.5 * SMALL], 0, -(2.0**-24)),
        "C is rounded down": ([1, -1], [1, 1], -(2.0**-40), -(2.0**-24)),
        "a zero product sets no exponent": ([0], [2.0**15], 2.0**-40, 2.0**-40),
        "the ninth product starts a group": (
            [1, -1, *[0] * 6, SMALL],
            [1, 1, *[0] * 6, SMALL / 4],
            0,
            2.0**-26,
        ),
        "the sum keeps 31 fraction bits": ([SMALL, 2.0**-15], [SMALL, 2.0**-16], 1, 1 + 2.0**-23),
        "but not 32": ([SMALL, 2.0**-16], [SMALL, 2.0**-16], 1, 1),
        "an infinite factor": ([-INF, 1], [2.0**-24, 1], 1, -INF),
        "infinity times zero": ([INF], [0], 1, NAN),
        "opposite infinities": ([INF], [1], -INF, NAN),
        "an infinite C": ([1], [1], -INF, -INF),
        "a NaN in C": ([1], [1], NAN, NAN),
    },
    ("gfx942", "v_mfma_f32_16x16x16_bf16"): {
        "products overflow on their own": ([2.0**64, 2.0**64], [2.0**64, -(2.0**64)], 0, NAN),
        "the largest products cancel": ([2.0**64, 2.0**64], [2.0**63, -(2.0**62)], 0, 2.0**126),
        "products below a single's range add up": ([2.0**-75] * 8, [2.0**-76] * 8, 0, 2.0**-148),
    },
    ("gfx942", "v_mfma_f32_16x16x8_xf32"): {
        "inputs are cut": ([1 + 2.0**-10 + 3 * SMALL], [1], 0, 1 + 2.0**-10)
    },
    ("gfx942", "v_mfma_f32_16x16x32_bf8_bf8"): {
        "odd products are rounded down": ([1, -SMALL, -1], [1, SMALL / 4, 1], 0, -(2.0**-24)),
        "a far C is dropped": ([1, 0, -1], [1, 0, 1], -(2.0**-26), 0),
        "a nearer C is rounded down": ([1, 0, -1], [1, 0, 1], -(2.0**-25), -(2.0**-24)),
    },
}


@pytest.mark.parametrize(("target", "mnemonic"), CRAFTED)
def test_crafted_sums(target, mnemonic):
    shape, examples = Shape(target, mnemonic), CRAFTED[target, mnemonic]
    cases = [
        Case(
            shape,
            given={"a": np.pad(a, (0, shape.k - len(a))), "b": np.pad(b, (0, shape.k - len(b))), "c": c},
        )
        for a, b, c, _ in examples.values()
    ]
    for (name, (*_, expected)), result in zip(examples.items(), run(cases), strict=True):
        np.testing.assert_array_equal(result, expected, err_msg=name)


@pytest.mark.parametrize(
    ("target", "mnemonic", "is_exact"),
    [
        ("gfx942", "v_mfma_f32_16x16x16_f16", True),
        ("gfx950", "v_mfma_f32_16x16x16_f16", False),
        ("gfx950", "v_mfma_i32_16x16x32_i8", True),
        ("gfx942", "v_smfmac_f32_16x16x32_f16", False),
        ("gfx1201", "v_wmma_f32_16x16x16_f16", False),
    ],
)
def test_a_result_names_the_sums_that_are_not_known(target, mnemonic, is_exact):
    kernel = assemble(target, Case(Shape(target, mnemonic)).line)["test"]
    assert list(kernel.run(1, kernel.wave_size, []).inexact) == ([] if is_exact else [mnemonic])
