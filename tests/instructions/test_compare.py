"""Comparisons of both units. `tests/support/alu/rules.py` explains the tables."""

import math
import operator

import pytest

from tests.support.alu.checking import check
from tests.support.alu.numbers import FLUSH, KEEP, KEEP_RESULTS, TYPES, Mode, SignallingNan, is_negative
from tests.support.alu.rules import Rule, only
from wavelane.isa import TARGETS

RELATIONS = {
    "f": lambda a, b: False,
    "lt": operator.lt,
    "eq": operator.eq,
    "le": operator.le,
    "gt": operator.gt,
    "lg": lambda a, b: a < b or a > b,
    "ge": operator.ge,
    "o": lambda a, b: a == a and b == b,
    "u": lambda a, b: a != a or b != b,
    "nge": lambda a, b: not a >= b,
    "nlg": lambda a, b: not (a < b or a > b),
    "ngt": lambda a, b: not a > b,
    "nle": lambda a, b: not a <= b,
    "neq?": operator.ne,
    "nlt": lambda a, b: not a < b,
    "(t|tru)": lambda a, b: True,
}
CLASSES = ["snan", "qnan", "-inf", "-normal", "-denormal", "-zero", "+zero", "+denormal", "+normal", "+inf"]


def is_in_classes(a, mask, *, t):
    if a != a:
        name = "snan" if isinstance(a, SignallingNan) else "qnan"
    else:
        size = "denormal" if abs(a) < t.smallest_normal else "normal"
        name = "+-"[is_negative(a)] + {0: "zero", math.inf: "inf"}.get(abs(a), size)
    return mask >> CLASSES.index(name) & 1


CLASS = Rule(
    "v_cmpx?_class_f..",
    "flag = t classes",
    is_in_classes,
    types={"classes": only(TYPES["u32"], [0, 0x3FF, 0xFFFF_FC00, *(1 << bit for bit in range(10))])},
    denormals=KEEP,
)
RULES = [
    *(Rule(f"(s_cmp|v_cmps?x?)_{name}_...", "flag = t t", relation) for name, relation in RELATIONS.items()),
    *(
        Rule(f"s_cmpk_{name}_{sign}32", f"flag = t {sign}16", RELATIONS[name])
        for name in ("lt", "eq", "le", "gt", "lg", "ge")
        for sign in "iu"
    ),
    CLASS,
    Rule("v_cmp_class_f16", "flag = t.h u16.h", is_in_classes, on="gfx1[12].."),
]


@pytest.mark.parametrize("target", TARGETS)
def test_comparisons(target):
    check(RULES, target)


@pytest.mark.parametrize("target", ["gfx1010", "gfx1201"])
def test_comparisons_in_wave64(target):
    check([Rule("v_cmpx?_lt_...", "flag = t t", operator.lt), CLASS], target, wave_size=64)


@pytest.mark.parametrize("denormals", [FLUSH, KEEP_RESULTS])
@pytest.mark.parametrize("target", ["gfx900", "gfx1201"])
def test_flushed_denormals_compare_as_zero_but_keep_their_class(target, denormals):
    check(
        [Rule("[sv]_cmp_eq_f..", "flag = t t", operator.eq), CLASS], target, Mode().with_denormals(denormals)
    )
