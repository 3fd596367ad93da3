"""Float arithmetic of both units, in every mode. `tests/support/alu/rules.py` explains the tables."""

import math
from fractions import Fraction

import pytest

from tests.support.alu.checking import check
from tests.support.alu.numbers import (
    DOWN,
    F32,
    FLUSH,
    KEEP,
    KEEP_INPUTS,
    KEEP_RESULTS,
    TOWARD_ZERO,
    TYPES,
    UP,
    Mode,
    fma,
    is_finite,
    product,
    total,
)
from tests.support.alu.rules import Rule, only
from wavelane.isa import TARGETS

EXPONENT = only(
    TYPES["i32"],
    [
        0,
        *(
            sign * size
            for sign in (1, -1)
            for size in (1, 2, 11, 24, 40, 127, 150, 277, 1023, 1075, 2098, 2**31 - 1)
        ),
    ],
)


def unfused(a, b, c, *, t, mode):
    return total(t.rounded(product(a, b), mode), c)


def dx9_product(a, b):
    return product(a, b) if a and b else 0.0


def lit(a, b, c):
    return -F32.largest if b <= -F32.largest or b != b or c <= 0 or c != c else dx9_product(a, b)


def whole(function):
    return lambda a: math.copysign(function(a), a) if math.isfinite(a) else a * 1


def fraction(a, *, t, mode):
    if not math.isfinite(a):
        return math.nan
    return min(t.rounded(total(a, -whole(math.floor)(a)), mode), 1 - 2.0 ** -(t.fraction_bits + 1))


def load_exponent(a, exponent):
    if not is_finite(a) or a == 0:
        return a * 1
    return Fraction(a) * Fraction(2) ** min(max(exponent, -3000), 3000)


def cube_face(x, y, z):
    """The face's number, its two coordinates, and twice the distance to it."""
    if abs(z) >= abs(x) and abs(z) >= abs(y):
        return (5, -x, -y, 2 * z) if z < 0 else (4, x, -y, 2 * z)
    if abs(y) >= abs(x):
        return (3, x, -z, 2 * y) if y < 0 else (2, x, z, 2 * y)
    return (1, z, -y, 2 * x) if x < 0 else (0, -z, -y, 2 * x)


def fused_mix(a, b, c, *, mode):
    return F32.rounded(fma(a, b, c), mode)


def unfused_mix(a, b, c, *, mode):
    return F32.rounded(unfused(a, b, c, t=F32, mode=mode), mode)


def mixes(operation, half, function, **options):
    """With all sources single, all half, and some of each."""
    wide = "f32_bf16" if half == "bf16" else "f32"
    sources = {
        "op_sel_hi:[0,0,0]": "f32 f32 f32",
        "op_sel:[1,0,0] op_sel_hi:[1,1,0]": f"{half}.h {half} f32",
        "op_sel:[0,0,1] op_sel_hi:[0,1,1]": f"f32 {half} {half}.h",
    }
    results = {f"mix_{wide}": "f32", f"mixlo_{half}": half, f"mixhi_{half}": f"{half}.h"}
    return [
        Rule(f"v_{operation}_{name}", f"{result} = {kinds}", function, modifiers, **options)
        for name, result in results.items()
        for modifiers, kinds in sources.items()
    ]


ROUNDED = [
    Rule("[sv]_(pk_)?add_b?f..", "t = t t", total),
    Rule("[sv]_sub_f..", "t = t t", lambda a, b: total(a, -b)),
    Rule("[sv]_(pk_)?mul_b?f..", "t = t t", product),
    Rule("v_(pk_)?fma_b?f..|v_fma_legacy_f16|[sv]_fma[am]k_f..", "t = t t t", fma),
    Rule("v_mad_f..|v_mad_legacy_f16|v_mad[am]k_f..", "t = t t t", unfused, denormals=FLUSH),
    Rule("v_fract_f..", "t = t", fraction),
    Rule("v_ldexp_f(32|64)", "t = t exponent", load_exponent, types={"exponent": EXPONENT}),
    Rule(
        "v_ldexp_f16",
        "t = t exponent",
        load_exponent,
        types={"exponent": only(TYPES["i16"], [*range(-41, 42, 3), -(2**15)])},
    ),
]
OTHERS = [
    Rule("v_subrev_f..", "t = t t", lambda a, b: total(b, -a)),
    Rule("[sv]_(pk_)?fmac_f..", "t = t t @t", fma),
    Rule("v_mac_f..", "t = t t @t", unfused, denormals=FLUSH),
    Rule("v_mul_(legacy|dx9_zero)_f32", "t = t t", dx9_product),
    *(
        Rule(pattern, signature, lambda a, b, c: fma(a, b, c) if a and b else c)
        for pattern, signature in (
            ("v_fma_(legacy|dx9_zero)_f32", "t = t t t"),
            ("v_fmac_(legacy|dx9_zero)_f32", "t = t t @t"),
        )
    ),
    *(
        Rule(
            pattern,
            signature,
            lambda a, b, c, *, mode: total(F32.rounded(dx9_product(a, b), mode), c),
            denormals=FLUSH,
        )
        for pattern, signature in (("v_mad_legacy_f32", "t = t t t"), ("v_mac_legacy_f32", "t = t t @t"))
    ),
    Rule("v_mullit_f32", "t = t t t", lit),
    Rule("[sv]_floor_f..", "t = t", whole(math.floor)),
    Rule("[sv]_ceil_f..", "t = t", whole(math.ceil)),
    Rule("[sv]_trunc_f..", "t = t", whole(math.trunc)),
    Rule("[sv]_rndne_f..", "t = t", whole(round)),
    Rule("v_frexp_mant_f..", "t = t", lambda a: math.frexp(a)[0]),
    Rule("v_frexp_exp_i32_f..", "i32 = t", lambda a: math.frexp(a)[1]),
    Rule("v_frexp_exp_i16_f16", "i16 = t", lambda a: math.frexp(a)[1]),
    *(
        Rule(f"v_cube{name}_f32", "t = t t t", lambda x, y, z, index=index: cube_face(x, y, z)[index])
        for index, name in enumerate(("id", "sc", "tc", "ma"))
    ),
    *mixes("fma", "f16", fused_mix),
    *mixes("fma", "bf16", fused_mix),
    *mixes("mad", "f16", unfused_mix, denormals=FLUSH),
]
SAMPLE = [rule for rule in ROUNDED if "sub" not in rule.pattern]


@pytest.mark.parametrize("target", TARGETS)
def test_float_arithmetic(target):
    check(ROUNDED + OTHERS, target)


@pytest.mark.parametrize(
    ("target", "single", "other"),
    [("gfx900", UP, DOWN), ("gfx900", DOWN, TOWARD_ZERO), ("gfx900", TOWARD_ZERO, UP), ("gfx1250", DOWN, UP)],
)
def test_rounding_modes(target, single, other):
    check(SAMPLE, target, Mode(float_round_mode_32=single, float_round_mode_16_64=other))


@pytest.mark.parametrize(
    ("target", "single", "other"),
    [
        ("gfx803", FLUSH, KEEP_INPUTS),
        ("gfx803", KEEP_INPUTS, KEEP_RESULTS),
        ("gfx906", KEEP_RESULTS, KEEP),
        ("gfx1250", KEEP, FLUSH),
    ],
)
def test_denormal_modes(target, single, other):
    rules = [
        *ROUNDED[:3],
        Rule("v_fma_f..", "t = t t t", fma),
        Rule("v_floor_f..", "t = t", whole(math.floor)),
    ]
    check(rules, target, Mode(float_denorm_mode_32=single, float_denorm_mode_16_64=other))


@pytest.mark.parametrize("target", ["gfx900", "gfx1250"])
def test_fp16_overflow_mode_saturates(target):
    rules = [Rule("[sv]_(pk_)?mul_b?f16", "t = t t", product), Rule("v_fma_f16", "t = t t t", fma)]
    check(rules, target, Mode(fp16_overflow=1))
