"""Conversions among integers and ordinary floats. `tests/support/alu/rules.py` explains the tables."""

import math
from fractions import Fraction

import pytest

from tests.support.alu.checking import check
from tests.support.alu.numbers import (
    DOWN,
    F16,
    F32,
    F64,
    FLUSH,
    KEEP,
    KEEP_INPUTS,
    NEAREST,
    TOWARD_ZERO,
    TYPES,
    UP,
    Mode,
)
from tests.support.alu.rules import Rule, also
from wavelane.isa import TARGETS

I8, U8, I16, U16, I32, U32 = (TYPES[name] for name in ("i8", "u8", "i16", "u16", "i32", "u32"))
LIMITS = [
    sign * (limit + nudge)
    for limit in (1, 255, 2**15, 65520, 2**16, 2**31, 2**32)
    for nudge in (-128, -0.5, 0, 0.5)
    for sign in (1, -1)
]
SINGLE = {"t": also(F32, [*LIMITS, 0.5 - 2**-25, 2**23 + 1, 2**-25, 3 * 2**-25, 1 + 2**-8, 1 + 2**-11])}
DOUBLE = {"t": also(F64, [*LIMITS, 2**-150, 3 * 2**-150, 2.0**128 - 2.0**103, 1 + 2**-24])}


def same(a):
    return a * 1


def to_integer(kind, rounding=math.trunc):
    def convert(a):
        return 0 if a != a else kind.saturate(rounding(min(max(a, -(2**40)), 2**40)))

    return convert


def floor_of_sum(addend):
    """A NaN saturates by its sign."""
    convert = to_integer(I32, lambda a: math.floor(Fraction(a) + addend))
    return lambda a: convert(a if a == a else math.copysign(math.inf, a))


def normalised(one, lowest):
    return lambda a: 0 if a != a else round(Fraction(min(max(a, lowest), 1)) * one)


def both(function):
    return lambda a, b: [function(a), function(b)]


def halves_rounded(rounding):
    return lambda a, b, *, mode: [F16.rounded(each, mode.with_rounding(rounding)) for each in (a, b)]


def insert_byte(a, index, others, *, mode):
    rounding = {NEAREST: round, UP: math.ceil, DOWN: math.floor, TOWARD_ZERO: math.trunc}
    byte = to_integer(U8, rounding[mode.float_round_mode_32])(a)
    return [byte if place == index % 4 else old for place, old in enumerate(others)]


MODE_DEPENDENT = [
    Rule("[sv]_cvt_f32_[iu]32", "f32 = t", same),
    Rule("v_cvt_f16_[iu]16", "f16 = t", same),
    Rule("[sv]_cvt_f32_f16", "f32 = t", same),
    Rule("v_cvt_f32_bf16", "f32 = t", lambda a: a, denormals=KEEP),
    Rule("s_cvt_hi_f32_f16", "f32 = 2xt", lambda a: same(a[1])),
    Rule("v_cvt_f32_f64", "f32 = t", same, types=DOUBLE),
    Rule("v_cvt_f64_f32", "f64 = t", same),
    Rule("[sv]_cvt_f16_f32", "f16 = t", same, types=SINGLE),
    Rule("[sv]_cvt_pk_?rtz_f16_f32", "2xf16 = t t", halves_rounded(TOWARD_ZERO), types=SINGLE),
    Rule("v_cvt_pk_f16_f32", "2xf16 = t t", halves_rounded(NEAREST), types=SINGLE),
    Rule("v_cvt_pk_bf16_f32", "2xbf16 = t t", both(same), types=SINGLE),
    Rule("v_cvt_pk_u8_f32", "4xu8 = t u32 4xu8", insert_byte, types=SINGLE),
    Rule("v_cvt_(floor|flr)_i32_f32", "i32 = t", floor_of_sum(0), types=SINGLE),
    Rule("v_cvt_(nearest|rpi)_i32_f32", "i32 = t", floor_of_sum(Fraction(1, 2)), types=SINGLE),
]
OTHERS = [
    Rule("v_cvt_f64_[iu]32", "f64 = t", same),
    *(
        Rule(f"[sv]_cvt_{result}_{source}", f"{result} = t", to_integer(TYPES[result]), types=types)
        for result in ("i32", "u32")
        for source, types in (("f32", SINGLE), ("f64", DOUBLE))
    ),
    Rule("v_cvt_i16_f16", "i16 = t", to_integer(I16)),
    Rule("v_cvt_u16_f16", "u16 = t", to_integer(U16)),
    Rule("v_cvt_[iu]32_[iu]16", "u32 = t", same),
    *(Rule(f"v_cvt_f32_ubyte{byte}", "f32 = 4xu8", lambda a, byte=byte: a[byte]) for byte in range(4)),
    Rule("v_cvt_off_f32_i4", "f32 = i4", lambda a: a / 16),
    Rule("v_pack_b32_f16", "2xt = t t", lambda a, b: [a, b]),
    Rule("v_cvt_pk_i16_i32", "2xi16 = t t", both(I16.saturate)),
    Rule("v_cvt_pk_u16_u32", "2xu16 = t t", both(U16.saturate)),
    Rule("v_cvt_pk_i16_f32", "2xi16 = t t", both(to_integer(I16)), types=SINGLE),
    Rule("v_cvt_pk_u16_f32", "2xu16 = t t", both(to_integer(U16)), types=SINGLE),
    Rule("v_cvt_norm_i16_f16", "i16 = t", normalised(32767, -1)),
    Rule("v_cvt_norm_u16_f16", "u16 = t", normalised(65535, 0)),
    Rule("v_cvt_pk_?norm_i16_f..", "2xi16 = t t", both(normalised(32767, -1))),
    Rule("v_cvt_pk_?norm_u16_f..", "2xu16 = t t", both(normalised(65535, 0))),
    Rule("v_cvt_pkaccum_u8_f32", "4xu8 = t u32 @4xu8", insert_byte, types=SINGLE),
    Rule("v_sat_pk_u8_i16", "2xu8 = 2xt", lambda a: [U8.saturate(each) for each in a]),
    Rule("v_sat_pk4_i4_i8", "4xi4 = 4xi8", lambda a: [TYPES["i4"].saturate(each) for each in a]),
    Rule("v_sat_pk4_u4_u8", "4xu4 = 4xu8", lambda a: [min(each, 15) for each in a]),
    Rule(
        "v_ashr_pk_i8_i32",
        "2xi8 = t t t",
        lambda a, b, count: both(I8.saturate)(a >> count % 32, b >> count % 32),
    ),
    Rule(
        "v_ashr_pk_u8_i32",
        "2xu8 = t t t",
        lambda a, b, count: both(U8.saturate)(a >> count % 32, b >> count % 32),
    ),
]
MODES = {
    "up and down": Mode(float_round_mode_32=UP, float_round_mode_16_64=DOWN),
    "down and toward zero": Mode(float_round_mode_32=DOWN, float_round_mode_16_64=TOWARD_ZERO),
    "toward zero and up": Mode(float_round_mode_32=TOWARD_ZERO, float_round_mode_16_64=UP),
    "flushing": Mode(float_denorm_mode_32=KEEP_INPUTS, float_denorm_mode_16_64=FLUSH),
    "saturating": Mode(fp16_overflow=1),
}


@pytest.mark.parametrize("target", TARGETS)
def test_conversions(target):
    check(MODE_DEPENDENT + OTHERS, target)


@pytest.mark.parametrize("mode", MODES)
def test_conversions_in_other_modes(mode):
    check(MODE_DEPENDENT, "gfx1250", MODES[mode])
