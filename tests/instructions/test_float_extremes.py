"""Float minimum, maximum and median. `tests/support/alu/rules.py` explains the tables."""

import functools
import math

import pytest

from tests.support.alu.checking import check
from tests.support.alu.numbers import FLUSH, KEEP, KEEP_INPUTS, Mode, SignallingNan, is_negative
from tests.support.alu.rules import Rule
from wavelane.isa import TARGETS


def order(a):
    return a, not is_negative(a)


def ignoring_nan(pick, a, b, mode):
    numbers = [each for each in (a, b) if each == each]
    return pick(numbers, key=order) if numbers else math.nan


def by_ieee_bit(pick, a, b, mode):
    if mode.ieee_mode and any(isinstance(each, SignallingNan) for each in (a, b)):
        return math.nan
    return ignoring_nan(pick, a, b, mode) if a == a or b == b else SignallingNan("nan")


def spreading_nan(pick, a, b, mode):
    return pick(a, b, key=order) if a == a and b == b else math.nan


def chained(treatment, *picks):
    def function(first, *others, mode):
        for pick, other in zip(picks, others, strict=True):
            first = treatment(pick, first, other, mode)
        return first

    return function


def median(treatment):
    def function(a, b, c, *, mode):
        if any(each != each for each in (a, b, c)):
            return chained(treatment, min, min)(a, b, c, mode=mode)
        # The first source that equals the largest drops out, even if it is the smaller of two zeros.
        rest = [a, b, c]
        rest.remove(max(rest))
        return max(rest, key=order)

    return function


def family(treatment, low, high, suffix="", **options):
    rule = functools.partial(Rule, **options)
    return [
        rule(f"[sv]_(pk_)?{low}{suffix}_b?f..", "t = t t", chained(treatment, min)),
        rule(f"[sv]_(pk_)?{high}{suffix}_b?f..", "t = t t", chained(treatment, max)),
        rule(f"v_(pk_)?{low}3{suffix}_f..", "t = t t t", chained(treatment, min, min)),
        rule(f"v_(pk_)?{high}3{suffix}_f..", "t = t t t", chained(treatment, max, max)),
        rule(f"v_{low}{high}{suffix}_f..", "t = t t t", chained(treatment, min, max)),
        rule(f"v_{high}{low}{suffix}_f..", "t = t t t", chained(treatment, max, min)),
    ]


BY_IEEE_BIT = [*family(by_ieee_bit, "min", "max"), Rule("v_med3_f..", "t = t t t", median(by_ieee_bit))]
RULES = [
    *BY_IEEE_BIT,
    *family(ignoring_nan, "min", "max", "_num"),
    *family(spreading_nan, "minimum", "maximum"),
    Rule("v_med3_num_f..", "t = t t t", median(ignoring_nan)),
    Rule("v_min_legacy_f32", "t = t t", lambda a, b: a if a < b else b),
    Rule("v_max_legacy_f32", "t = t t", lambda a, b: a if a >= b else b),
]


@pytest.mark.parametrize("target", TARGETS)
def test_extremes(target):
    check(RULES, target)


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
def test_without_the_ieee_bit_a_signalling_nan_loses_to_a_number(target):
    check([*BY_IEEE_BIT[:3], BY_IEEE_BIT[-1]], target, Mode(ieee_mode=0))


@pytest.mark.parametrize(("denormals", "effect"), [(FLUSH, FLUSH), (KEEP_INPUTS, KEEP)])
@pytest.mark.parametrize("target", ["gfx900", "gfx1201"])
def test_only_the_input_half_of_the_denormal_mode_counts(target, denormals, effect):
    rule = Rule(
        "v_max(_num)?_f..",
        "t = t t",
        chained(by_ieee_bit if target == "gfx900" else ignoring_nan, max),
        denormals=effect,
    )
    check([rule], target, Mode().with_denormals(denormals))
