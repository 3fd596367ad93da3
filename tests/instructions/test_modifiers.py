"""Modifiers, halves, constants and dual issue. `tests/support/alu/rules.py` explains the tables."""

import math
import operator

import numpy as np
import pytest

import wavelane as wl
from tests.support.alu.bench import EXEC, VCC, bench, generation, to_flags, to_mask
from tests.support.alu.checking import KNOWN_SGPRS, check
from tests.support.alu.numbers import FLUSH, KEEP, KEEP_INPUTS, TYPES, Mode, fma, product, total
from tests.support.alu.rules import Constant, Rule

SAMPLE = ["gfx600", "gfx803", "gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1250"]


def clamped(value, mode):
    if value != value:
        return 0.0 if mode.dx10_clamp else value
    return min(value, 1) if value > 0 else 0.0


CLAMP = Rule(
    "v_(pk_)?mul_f(16|32|64)", "t = t t", lambda a, b, *, mode: clamped(product(a, b), mode), "clamp"
)
SIGNS = [
    Rule("v_fma_f..", "t = t t t", lambda a, b, c: fma(-a, abs(b), -abs(c)), around=("-{}", "|{}|", "-|{}|")),
    Rule("v_cmp_lt_f..", "flag = t t", lambda a, b: -a < abs(b), around=("-{}", "|{}|")),
    Rule(
        "v_cndmask_b32",
        "t = t t flag",
        lambda a, b, take_b: b % 2**31 if take_b else a ^ 2**31,
        around=("-{}", "|{}|"),
    ),
    Rule(
        "v_s_rcp_f32", "t = t", lambda a: -1 / abs(a) if a else -math.inf, around=("-|{}|",), denormals=FLUSH
    ),
    Rule(
        "v_pk_fma_f(16|32)",
        "2xt = 2xt 2xt 2xt",
        lambda a, b, c: [fma(-a[1], b[0], c[1]), fma(a[0], b[0], -c[1])],
        "op_sel:[1,0,1] op_sel_hi:[0,0,1] neg_lo:[1,0,0] neg_hi:[0,0,1]",
    ),
    Rule(
        "v_pk_sub_i16",
        "2xt = 2xt 2xt",
        lambda a, b: [a[0] - b[1], a[0] - b[0]],
        "op_sel:[0,1] op_sel_hi:[0,0]",
    ),
    Rule(
        "v_fma_mix_f32",
        "t = f16 t f16",
        lambda a, b, c: fma(-a, abs(b), -abs(c)),
        "op_sel_hi:[1,0,1]",
        ("-{}", "|{}|", "-|{}|"),
    ),
]
HALVES = [
    Rule("v_fma_f16", "t.h = t t.h t", fma),
    Rule("v_mad_u16", "t = t.h t t.h", lambda a, b, c: a * b + c),
    Rule("v_mad_u32_u16", "u32 = t t.h u32", lambda a, b, c: a * b + c),
    Rule("v_pack_b32_f16", "2xt = t.h t", lambda a, b: [a, b]),
    *(
        Rule(pattern, signature, function, on="gfx1[12]..")
        for pattern, signature, function in (
            ("v_add_f16", "t.h = t.h t", total),
            ("v_fmac_f16", "t.h = t t.h @t.h", fma),
            ("v_mov_b16", "t = t.h", lambda a: a),
            ("v_cvt_f16_f32", "f16.h = t", lambda a: a * 1),
            ("v_cmp_lt_i16", "flag = t t.h", operator.lt),
            ("v_alignbit_b32", "t = t t u16.h", lambda high, low, count: (high << 32 | low) >> count % 32),
        )
    ),
]


@pytest.mark.parametrize("target", SAMPLE)
def test_signs_clamp_and_halves(target):
    check([*SIGNS, CLAMP, *HALVES], target)


@pytest.mark.parametrize("target", ["gfx600", "gfx1100"])
def test_without_dx10_clamp_a_nan_passes(target):
    check([CLAMP], target, Mode(dx10_clamp=0))


def test_negation_flips_the_sign_of_a_nan():
    lines = ["v_add_f32_e64 v0, -v2, 0", "v_pk_add_f32 v[0:1], v[2:3], 0 neg_lo:[1,1] neg_hi:[1,1]"]
    with bench("gfx942", lines) as wave:
        for line in lines:
            wave.v[0], wave.v[2] = 0, 0x7FC0_0001
            wave.run(line)
            assert set(wave.v[0]) == {0xFFC0_0001}


def scaled_sum(factor, *, clamps=False):
    def function(a, b, *, t, mode, target):
        result = t.rounded(total(a, b))
        if generation(target) >= 12 or not (mode.ieee_mode or t.denormals(mode) == KEEP):
            result = t.rounded(product(result, factor), mode.with_denormals(FLUSH)) + 0.0
        return clamped(result, mode) if clamps else result

    return function


@pytest.mark.parametrize(
    ("target", "mode"),
    [
        ("gfx600", Mode(ieee_mode=0).with_denormals(FLUSH)),
        ("gfx1030", Mode(ieee_mode=0).with_denormals(KEEP_INPUTS)),
        ("gfx900", Mode(ieee_mode=0)),
        ("gfx900", Mode(ieee_mode=1).with_denormals(FLUSH)),
        ("gfx1201", Mode()),
    ],
)
def test_output_modifier_by_mode_and_generation(target, mode):
    rules = [
        Rule("v_add_f(32|64)", "t = t t", scaled_sum(2), "mul:2"),
        Rule("v_add_f(16|32)", "t = t t", scaled_sum(0.5), "div:2"),
        Rule("v_add_f32", "t = t t", scaled_sum(4, clamps=True), "clamp mul:4"),
    ]
    check(rules, target, mode)


def with_constant(pattern, function, text, bits, signature="t = t t", **options):
    """The first source is the constant."""
    return Rule(pattern, signature, function, constants={0: Constant(text, bits)}, **options)


def moving(pattern, text, bits, **options):
    return with_constant(pattern, lambda a: a, text, bits, signature="t = t", **options)


S40, S41 = KNOWN_SGPRS.values()
FROM_GCN3, WITH_VOP3_LITERALS = "gfx([89]..|1...)", "gfx1..."
CONSTANTS = [
    *(
        with_constant(f"[sv]_mul_{name}", product, str(value), TYPES[name].encode(value))
        for name in ("f16", "f32", "f64")
        for value in (0.5, -4.0)
    ),
    with_constant("v_mul_f16", product, "0.15915494", 0x3118),
    with_constant("v_mul_f32", product, "0.15915494", 0x3E22_F983, on=FROM_GCN3),
    with_constant("v_mul_f64", product, "0.15915494309189532", 0x3FC4_5F30_6DC9_C882, on=FROM_GCN3),
    with_constant("v_add_f..", total, "64", 64),
    with_constant("v_add_f16", total, "0x4248", 0x4248),
    with_constant("v_add_f32", total, "s40", S40),
    with_constant("v_add_f64", total, "s[40:41]", S41 << 32 | S40),
    with_constant("v_add_f64", total, "0x40091eb8", 0x4009_1EB8 << 32, on=WITH_VOP3_LITERALS),
    with_constant("v_add_f64", total, "0x400921fb54442d18", 0x4009_21FB_5444_2D18, on="gfx1250"),
    moving("[sv]_mov_b32", "-16", 2**32 - 16),
    moving("[sv]_mov_b32", "2.0", 0x4000_0000),
    moving("[sv]_mov_b64", "-16", 2**64 - 16),
    moving("[sv]_mov_b64", "2.0", 0x4000 << 48),
    moving("[sv]_mov_b64", "0x12345678abcd", 0x1234_5678_ABCD, on="gfx1250"),
    with_constant("v_mul_lo_u16", operator.mul, "-3", 0xFFFD),
    # Packed operands get one number of 32 bits, in which a half is at the bottom.
    with_constant("v_pk_add_f16", total, "2.0", 0x4000),
    with_constant("v_pk_add_f16", total, "2.0", 0x4000_4000, modifiers="op_sel_hi:[0,1]"),
    with_constant("v_pk_add_f16", total, "0x3c004200", 0x3C00_4200, on=WITH_VOP3_LITERALS),
    with_constant("v_pk_add_u16", operator.add, "-2", 0xFFFF_FFFE),
    with_constant("v_pk_add_u16", operator.add, "1.0", 0x3F80_0000),
    with_constant("v_pk_fmac_f16", fma, "2.0", 0x4000, signature="t = t t @t", on="gfx(9..|10..)"),
    with_constant("v_pk_fmac_f16", fma, "0x40004000", 0x4000_4000, signature="t = t t @t", on="gfx1[12].."),
    with_constant("v_pk_add_bf16", total, "2.0", 0x4000_4000, modifiers="op_sel_hi:[0,1]"),
    with_constant("v_pk_add_bf16", total, "2.0", 0x4000_4000, modifiers="op_sel:[1,0]"),
    with_constant("v_pk_add_f32", total, "2.0", 0x4000_0000_4000_0000, modifiers="op_sel_hi:[0,1]"),
    with_constant("v_pk_add_f32", total, "s[40:41]", S41 << 32 | S40, on="gfx9.."),
    with_constant("v_pk_add_f32", total, hex(S40), S40 << 32 | S40, on="gfx1250"),
    with_constant("v_pk_mov_b32", lambda a, b: [a[0], b[0]], "1.0", 0x3F80_0000, signature="2xt = 2xt 2xt"),
    with_constant("v_fma_mix_f32", fma, "2.0", 0x4000_0000, signature="t = t t t"),
    with_constant(
        "v_fma_mix_f32", fma, "2.0", 0x4000, signature="t = f16 t t", modifiers="op_sel_hi:[1,0,0]"
    ),
]


@pytest.mark.parametrize("target", SAMPLE)
def test_constants_and_scalars_are_read_by_the_type_of_their_operand(target):
    check(CONSTANTS, target)


@pytest.mark.parametrize(("target", "wave_size"), [("gfx702", 64), ("gfx1100", 32), ("gfx1100", 64)])
def test_any_sgprs_can_hold_a_lane_mask(target, wave_size):
    first, second = ("s[8:9]", "s[10:11]") if wave_size == 64 else ("s8", "s10")
    add = f"{'v_addc_u32' if target == 'gfx702' else 'v_add_co_ci_u32'} v0, {second}, v1, v2, {first}"
    compare = f"v_cmp_gt_u32_e64 {first}, s8, v1"
    with bench(target, [add, compare], wave_size=wave_size) as wave:
        before, active = wave.scramble().astype(np.uint64), wave.activate(0.7)
        wave.s[8:12], wave.s[VCC] = (0x8765_4321, 0x1357_9BDF, 5, 5), 99
        exact = before[1] + before[2] + to_flags(wave.mask(8), wave_size)
        wave.run(add)
        wave.run(compare)
        assert np.array_equal(wave.v[0], np.where(active, exact % 2**32, before[0]))
        assert wave.mask(10) == to_mask(active & (exact >= 2**32))
        assert wave.mask(8) == to_mask(active & (before[1] < 0x8765_4321))
        assert wave.s[VCC] == 99
        assert wave_size == 64 or (wave.s[9], wave.s[11]) == (0x1357_9BDF, 5)


def test_condition_bits_are_operands():
    lines = [f"v_mov_b32 v{index}, src_{name}" for index, name in enumerate(("scc", "vccz", "execz"))]
    with bench("gfx900", lines) as wave:
        for scc, vcc in ((0, 0), (1, 2**40)):
            wave.state.scc = scc
            wave.set_mask(VCC, vcc)
            wave.set_mask(EXEC, 1)
            for line in lines:
                wave.run(line)
            assert list(wave.v[:3, 0]) == [scc, vcc == 0, 0]


@pytest.mark.parametrize("target", ["gfx1100", "gfx1201", "gfx1250"])
def test_a_dual_instruction_reads_all_its_sources_before_it_writes(target):
    line = "v_dual_mov_b32 v0, v1 :: v_dual_add_nc_u32 v1, v0, v2"
    with bench(target, [line]) as wave:
        before, active = wave.scramble(), wave.activate(0.7)
        wave.run(line)
        assert np.array_equal(wave.v[:2], np.where(active, [before[1], before[0] + before[2]], before[:2]))


def test_the_long_dual_encoding_negates_and_takes_any_mask():
    line = "v_dual_fma_f32 v0, -v1, v2, -v3 :: v_dual_cndmask_b32 v2, v0, -v1, s8"
    with bench("gfx1250", [line]) as wave:
        floats = wave.v.view(np.float32)
        floats[:4] = v0, v1, v2, v3 = wave.rng.integers(1, 99, (4, 32))
        wave.s[8] = 0x1234_ABCD
        wave.run(line)
        assert np.array_equal(floats[0], -v1 * v2 - v3)
        assert np.array_equal(floats[2], np.where(to_flags(0x1234_ABCD, 32), -v1, v0))


@pytest.mark.parametrize(
    ("target", "line", "cause"),
    [
        ("gfx900", "v_alignbit_b32 v0, v1, v2, v3 op_sel:[1,0,0,0]", "op_sel"),
        ("gfx900", "v_pk_mul_lo_u16 v0, v1, v2 clamp", "clamp"),
        ("gfx942", "v_cvt_f32_fp8_e64 v0, v1 clamp", "clamp"),
    ],
)
def test_a_modifier_without_a_known_meaning_is_refused(target, line, cause):
    with bench(target, [line]) as wave, pytest.raises(wl.Unsupported, match=cause):
        wave.run(line)
