"""Dot products and sums of differences. `tests/support/alu/rules.py` explains the tables."""

import itertools

import pytest

from tests.support.alu.checking import check
from tests.support.alu.numbers import TYPES, product, total
from tests.support.alu.rules import Rule
from wavelane.isa import TARGETS

I32, U32 = TYPES["i32"], TYPES["u32"]


def float_dot(a, b, c):
    """Chips round along the way, each in its own manner; this is the exact sum."""
    return total(*map(product, a, b), c)


def dot(a, b, c):
    return sum(x * y for x, y in zip(a, b, strict=True)) + c


def sad(a, b, c=0):
    return sum(abs(x - y) for x, y in zip(a, b, strict=True)) + c


def masked_sad(a, reference, c=0):
    return sum(abs(x - y) for x, y in zip(a, reference, strict=True) if y) + c


def quad(function):
    return lambda a, b, sums: [function(a[start : start + 4], b, c) for start, c in enumerate(sums)]


def integer_dot_rules(count, bits):
    signed, unsigned = f"{count}xi{bits}", f"{count}xu{bits}"
    yield Rule(f"v_dot{count}c_i32_i{bits}", f"i32 = {signed} {signed} @i32", dot)
    for sign, kind, result in (("i", signed, I32), ("u", unsigned, U32)):
        pattern, signature = f"v_dot{count}_{sign}32_{sign}{bits}", f"{sign}32 = {kind} {kind} {sign}32"
        yield Rule(pattern, signature, dot)
        yield Rule(
            pattern, signature, lambda *sources, result=result: result.saturate(dot(*sources)), "clamp"
        )
    for first, second in ((0, 0), (1, 0), (0, 1)) if count > 2 else ():
        kinds = " ".join(signed if is_signed else unsigned for is_signed in (first, second))
        yield Rule(f"v_dot{count}_i32_iu{bits}", f"i32 = {kinds} i32", dot, f"neg_lo:[{first},{second},0]")


RULES = [
    Rule("v_dot2_f32_b?f16", "f32 = 2xt 2xt f32", float_dot, ulps=1),
    Rule("v_dot2(c|acc)_f32_b?f16", "f32 = 2xt 2xt @f32", float_dot, ulps=1),
    Rule(
        "v_dot2c_f32_bf16",
        "f32 = 2xt 2xt @f32",
        lambda a, b, c: float_dot([-a[0], a[1]], [b[0], -b[1]], c),
        around=("-{}", "|{}|"),
        ulps=1,
    ),
    Rule("v_dot2_b?f16_b?f16", "t = 2xt 2xt t", float_dot, ulps=1),
    Rule(
        "v_dot2_f32_f16",
        "f32 = 2xt 2xt f32",
        lambda a, b, c: float_dot([-a[0], a[1]], b, -c),
        "neg_lo:[1,0,1] neg_hi:[0,0,1]",
        ulps=1,
    ),
    *(
        Rule(f"v_dot4_f32_{first}_{second}", f"f32 = 4x{first} 4x{second} f32", float_dot, ulps=1)
        for first, second in itertools.product(("fp8", "bf8"), repeat=2)
    ),
    Rule(
        "v_dot4_f32_fp8_fp8",
        "f32 = 4xfp8 4xfp8 f32",
        lambda a, b, c: float_dot(a, b, -abs(c)),
        "neg_lo:[0,0,1] neg_hi:[0,0,1]",
        ulps=1,
    ),
    *integer_dot_rules(2, 16),
    *integer_dot_rules(4, 8),
    *integer_dot_rules(8, 4),
    Rule("v_sad_u8", "u32 = 4xu8 4xu8 u32", sad),
    Rule(
        "v_sad_u8",
        "u32 = 4xu8 4xu8 u32",
        lambda *sources: U32.saturate(sad(*sources)),
        "clamp",
        on="gfx(900|1100)",
    ),
    Rule("v_sad_hi_u8", "u32 = 4xu8 4xu8 u32", lambda a, b, c: (sad(a, b) << 16) + c),
    Rule("v_sad_u16", "u32 = 2xu16 2xu16 u32", sad),
    Rule("v_sad_u32", "t = t t t", lambda a, b, c: abs(a - b) + c),
    Rule("v_msad_u8", "u32 = 4xu8 4xu8 u32", masked_sad),
    Rule("v_qsad_pk_u16_u8", "4xu16 = 8xu8 4xu8 4xu16", quad(sad), may_overlap=False),
    Rule("v_mqsad_pk_u16_u8", "4xu16 = 8xu8 4xu8 4xu16", quad(masked_sad), may_overlap=False),
    Rule("v_mqsad_u32_u8", "4xu32 = 8xu8 4xu8 4xu32", quad(masked_sad), may_overlap=False),
    Rule(
        "v_lerp_u8",
        "4xu8 = 4xu8 4xu8 4xu8",
        lambda a, b, c: [(x + y + z % 2) // 2 for x, y, z in zip(a, b, c, strict=True)],
    ),
]


@pytest.mark.parametrize("target", TARGETS)
def test_dot_products_and_sums_of_differences(target):
    check(RULES, target)
