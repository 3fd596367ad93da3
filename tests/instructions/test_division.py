"""The three helpers of division alone, and the sequences that the compiler builds from them."""

import math
from fractions import Fraction

import numpy as np
import pytest

from tests.support.alu.checking import check
from tests.support.alu.numbers import F16, F32, F64, KEEP, fma, is_negative, product
from tests.support.alu.rules import Rule, only
from tests.support.assembly import gpu_for
from wavelane.isa import TARGETS

# By width: the power of two to scale by, too large a gap of exponents, and too small an exponent.
SCALING = {32: (64, 96, 23), 64: (128, 768, 53)}


def scale(value, denominator, numerator, *, t):
    """As in the manuals, except that a huge denominator of a tiny quotient must shrink."""
    power, largest_gap, smallest_exponent = SCALING[t.bits]
    up, down = product(value, 2.0**power), product(value, 2.0**-power)
    if numerator == 0 or denominator == 0:
        return math.nan, False
    tiny_reciprocal = 1 / Fraction(abs(denominator)) < t.smallest_normal
    tiny_quotient = abs(Fraction(numerator) / Fraction(denominator)) < t.smallest_normal
    if t.exponent_field(numerator) - t.exponent_field(denominator) >= largest_gap:
        return up if value == denominator else value, True
    if abs(denominator) < t.smallest_normal:
        return up, False
    if tiny_reciprocal:
        return down if value == denominator or not tiny_quotient else value, tiny_quotient
    if tiny_quotient:
        return up if value == numerator else value, True
    return up if t.exponent_field(numerator) <= smallest_exponent else value, False


def fma_and_scale(a, b, c, is_scaled, *, t):
    """A quotient `c` that was made larger is below 2, and one that was made smaller is not."""
    power = SCALING[t.bits][0] * is_scaled
    return product(fma(a, b, c), 2.0 ** (power if abs(c) >= 2 else -power))


def fix_up(quotient, denominator, numerator, *, t):
    sign = -1 if is_negative(denominator) != is_negative(numerator) else 1
    if not (math.isfinite(denominator) and math.isfinite(numerator) and denominator and numerator):
        with np.errstate(all="ignore"):
            return float(np.float64(numerator) / denominator)
    gap = t.exponent_field(numerator) - t.exponent_field(denominator)
    return math.copysign(0 if gap < {16: -math.inf, 32: -150, 64: -1075}[t.bits] else quotient, sign)


def helper_rules(name, t):
    tiny, huge = t.smallest_normal, t.largest
    finite = only(t, [0.0, tiny / 8, -tiny, tiny * 2**9, 1, -3, 2**14, huge / 8, -huge / 3, huge])
    yield Rule(f"v_div_fixup(_legacy)?_{name}", "t = finite t t", fix_up, types={"finite": finite})
    if t is F16:
        return
    yield Rule(f"v_div_scale_{name}", "t flag = t t t", scale, types={"t": finite})
    power = 2.0 ** SCALING[t.bits][0]
    types = {
        "error": only(t, [0.0, 2**-40 * tiny * power, -(2**-40) * tiny * power, 2**-30]),
        "quotient": only(
            t, [1.5, -7, 2**40 + 2**20, huge / power * 1.5, 2.5 * tiny / t.unit * power, -tiny * power / 3]
        ),
        "reciprocal": only(t, [1, -0.75, 2**-10]),
    }
    yield Rule(
        f"v_div_fmas_{name}", "t = error reciprocal quotient flag", fma_and_scale, types=types, denormals=KEEP
    )


RULES = [*helper_rules("f16", F16), *helper_rules("f32", F32), *helper_rules("f64", F64)]


@pytest.mark.parametrize("target", TARGETS)
def test_helpers(target):
    check(RULES, target)


SOURCE = """
#include <hip/hip_runtime.h>

#define DEFINE(name, type, root) \\
  extern "C" __global__ void name(const type *a, const type *b, type *quotients, type *roots) { \\
    unsigned i = blockIdx.x * 64 + threadIdx.x; \\
    quotients[i] = a[i] / b[i]; \\
    roots[i] = root(a[i]); \\
  }

DEFINE(float16, _Float16, __builtin_sqrtf16)
DEFINE(float32, float, __builtin_sqrtf)
DEFINE(float64, double, __builtin_sqrt)
"""


def hard_operands(t, count=8192):
    """Numerators and denominators."""
    rng, unsigned = np.random.default_rng(t.bits), np.dtype(f"u{t.bits // 8}")
    edges = np.array(t.edges, unsigned).view(t.dtype)
    a, b = rng.integers(0, 2**t.bits, (2, count), unsigned).view(t.dtype)
    smallest = t.dtype(t.smallest_normal / t.unit)
    short = (rng.integers(1, 32, count) * 2.0 ** rng.integers(1, t.bias - 4, count)).astype(t.dtype)
    halfway = short / 2 * smallest * (2 * rng.integers(0, 16, count) + 1).astype(t.dtype)
    near_one = rng.uniform(0.5, 2, count).astype(t.dtype)
    pairs = [
        [each.ravel() for each in np.meshgrid(edges, edges)],
        (a, b),
        (b * smallest * rng.uniform(0, t.unit, count).astype(t.dtype), b),  # denormal quotients
        (halfway, short),  # ties between them
        (halfway, np.nextafter(short, np.where(near_one > 1, np.inf, 0).astype(t.dtype))),  # and nearly
        (t.dtype(t.largest / 2) * near_one, near_one[::-1] / 2),  # around the largest number
        (a, t.dtype(t.largest / 2) * near_one),
        (a, smallest * rng.uniform(1, t.unit, count).astype(t.dtype)),
        (np.nextafter(near_one * near_one, b), near_one),  # roots that are nearly exact
    ]
    numerators, denominators = (np.concatenate(column) for column in zip(*pairs, strict=True))
    return np.resize(numerators, 9 * count), np.resize(denominators, 9 * count)


@pytest.mark.parametrize("target", ["gfx600", "gfx803", "gfx942", "gfx1030", "gfx1201"])
def test_compiled_division_and_square_root_are_correctly_rounded(target):
    module = gpu_for(target).compile(
        source=SOURCE, language="hip", options=["-fno-gpu-flush-denormals-to-zero"]
    )
    for t in (F16, F32, F64):
        with np.errstate(all="ignore"):
            a, b = hard_operands(t)
            expected = a / b, np.sqrt(a)
        results = np.empty_like(a), np.empty_like(a)
        module[np.dtype(t.dtype).name].run(len(a) // 64, 64, [a, b, *results])
        for actual, wanted in zip(results, expected, strict=True):
            same = (actual == wanted) & (np.signbit(actual) == np.signbit(wanted)) | np.isnan(
                actual
            ) & np.isnan(wanted)
            assert same.all(), (
                f"{a[~same][:3]} and {b[~same][:3]} gave {actual[~same][:3]}, not {wanted[~same][:3]}"
            )
