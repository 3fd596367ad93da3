"""Reciprocals, roots, exponentials and sines. `tests/support/alu/rules.py` explains the tables."""

import functools
import math
from fractions import Fraction

import numpy as np
import pytest

from tests.support.alu.bench import generation
from tests.support.alu.checking import check
from tests.support.alu.numbers import F64, FLUSH, KEEP, TOWARD_ZERO, TYPES, Mode
from tests.support.alu.rules import Rule, only
from wavelane.isa import TARGETS


def quietly(function):
    def wrapped(a):
        with np.errstate(all="ignore"):
            return float(function(np.float64(a)))

    return wrapped


FUNCTIONS = {
    "rcp": quietly(np.reciprocal),
    "sqrt": quietly(np.sqrt),
    "rsq": quietly(lambda a: 1 / np.sqrt(a)),
    "exp": quietly(np.exp2),
    "log": quietly(np.log2),
}


def without_infinity(name, magnitude):
    def function(a, *, t):
        result = t.rounded(FUNCTIONS[name](a), Mode().with_denormals(FLUSH if t.bits == 32 else KEEP))
        return math.copysign(magnitude(t), result) if math.isinf(result) else result

    return function


def sine(a, quarter_turns=0):
    """The reduction to within a quarter of a turn from zero is exact."""
    if not math.isfinite(a) or a == 0 == quarter_turns:
        return a * 0
    turns = (Fraction(a) + Fraction(quarter_turns + 1, 4)) % 1 - Fraction(1, 4)
    return math.sin(math.tau * min(turns, Fraction(1, 2) - turns))


def in_range(a, target):
    return 0.0 if generation(target) < 9 and 256 < abs(a) < math.inf else a


def hyperbolic_tangent(a):
    """The manual gives the two ends of the range."""
    return a * 1 if abs(a) < 2**-10 else math.copysign(1, a) if abs(a) >= 8 else math.tanh(a)


@functools.cache
def two_over_pi():
    """Its first 1201 bits, from Euler's series for half of pi."""
    term, half_pi, index = 2**1300, 0, 0
    while term:
        half_pi, index = half_pi + term, index + 1
        term = term * index // (2 * index + 1)
    return Fraction(2 ** (1300 + 1201) // half_pi, 2**1201)


def segment_of_two_over_pi(a, segment):
    exponent = F64.exponent_field(a)
    last_bit = 53 * (segment % 32 + 1) + max(exponent - 1077, 0)
    digits = math.floor(two_over_pi() * 2**last_bit) % 2**53
    value = digits * Fraction(2) ** (128 * (exponent >= 1968) - last_bit)
    return F64.rounded(value, Mode().with_rounding(TOWARD_ZERO))


RULES = [
    *(Rule(f"v_(s_)?{name}_(b?f16|f64)", "t = t", function, ulps=1) for name, function in FUNCTIONS.items()),
    *(
        Rule(f"v_(s_)?{name}(_iflag|(?<=exp|log)_legacy)?_f32", "t = t", function, ulps=1, denormals=FLUSH)
        for name, function in FUNCTIONS.items()
    ),
    Rule("v_rcp_clamp_f64", "t = t", without_infinity("rcp", lambda t: t.largest), ulps=1),
    Rule("v_rsq_clamp_f64", "t = t", without_infinity("rsq", lambda t: t.largest), ulps=1),
    *(
        Rule(f"v_{name}_{variant}_f32", "t = t", without_infinity(name, magnitude), ulps=1, denormals=FLUSH)
        for name in ("rcp", "rsq")
        for variant, magnitude in (("clamp", lambda t: t.largest), ("legacy", lambda t: 0))
    ),
    Rule(
        "v_log_clamp_f32",
        "t = t",
        lambda a, *, t: FUNCTIONS["log"](a) if a else -t.largest,
        ulps=1,
        denormals=FLUSH,
    ),
    Rule("v_sin_b?f..", "t = t", lambda a, *, target: sine(in_range(a, target)), ulps=1),
    Rule("v_cos_b?f..", "t = t", lambda a, *, target: sine(in_range(a, target), 1), ulps=1),
    Rule("v_tanh_b?f..", "t = t", hyperbolic_tangent, ulps=1),
    Rule(
        "v_trig_preop_f64",
        "t = t segment",
        segment_of_two_over_pi,
        types={"segment": only(TYPES["u32"], [0, 1, 2, 3, 19, 20, 22, 31, 33])},
    ),
]


@pytest.mark.parametrize("target", TARGETS)
def test_transcendentals_are_within_one_ulp(target):
    check(RULES, target)
