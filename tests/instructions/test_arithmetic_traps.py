"""Arithmetic that emulators get wrong, with each value worked out from the manuals or from LLVM."""

import numpy as np
import pytest

from tests.support.alu.bench import EXEC, VCC, bench
from tests.support.alu.numbers import (
    DEFAULT_MODE,
    DOWN,
    F16,
    F32,
    F64,
    FLUSH,
    KEEP,
    KEEP_INPUTS,
    KEEP_RESULTS,
    UP,
    Mode,
)

OLD = 0xABCD_1234
single, half = F32.encode, F16.encode
FLUSHING = Mode(ieee_mode=0).with_denormals(FLUSH)
SIGNALLING_NAN, QUIET_NAN = 0x7F80_0001, 0x7FC0_0001


def results(target, cases, mode=DEFAULT_MODE):
    """What each line leaves in v0, which starts as `OLD`. The values go into v1, v2 and so on."""
    outcomes = []
    with bench(target, [line for line, *_ in cases], mode) as wave:
        for line, *values in cases:
            wave.v[: 1 + len(values)] = np.array([OLD, *values], np.uint32)[:, None]
            wave.run(line)
            outcomes.append(int(wave.v[0, 0]))
    return outcomes


@pytest.mark.parametrize(
    ("target", "plain", "accumulating", "with_op_sel"),
    [("gfx803", 0, 0, 0), ("gfx900", 0, 0xABCD, 0xABCD), ("gfx1010", 0xABCD, 0xABCD, 0xABCD)],
)
def test_what_a_16_bit_result_does_to_the_high_half_varies(target, plain, accumulating, with_op_sel):
    mac = "v_fmac_f16" if target == "gfx1010" else "v_mac_f16"
    lines = ["v_add_f16 v0, v1, v1", f"{mac} v0, v1, v1", "v_mad_u16 v0, v1, v1, v1"]
    highs = [result >> 16 for result in results(target, [(line, 0x3C00) for line in lines])]
    assert highs == [plain, accumulating, with_op_sel]


def test_true16_reuses_a_bit_of_the_register_number():
    short, long = "v_mov_b16_e32 v0.h, v1.h", "v_mov_b16_e64 v128.h, v129.l"
    with bench("gfx1100", [short, long]) as wave:
        wave.v[[0, 1, 128, 129], 0] = 0x1111_2222, 0x3333_4444, 0x5555_6666, 0x7777_8888
        wave.run(short)
        wave.run(long)
        assert list(wave.v[[0, 128], 0]) == [0x3333_2222, 0x8888_6666]


@pytest.mark.parametrize("denormals", [FLUSH, KEEP_INPUTS, KEEP_RESULTS, KEEP])
def test_singles_have_their_own_denormal_mode_and_flushing_keeps_the_sign(denormals):
    cases = [
        ("v_mul_f32 v0, v1, v2", single(-(2**-127)), single(4)),
        ("v_mul_f32 v0, v1, v2", single(-(2**-126)), single(0.5)),
        ("v_mul_f16 v0, v1, v2", half(2**-24), half(2)),
    ]
    assert results("gfx900", cases, Mode(float_denorm_mode_32=denormals)) == [
        single(-(2**-125) if denormals in (KEEP_INPUTS, KEEP) else -0.0),
        single(-(2**-127) if denormals in (KEEP_RESULTS, KEEP) else -0.0),
        half(2**-23),
    ]


def test_halves_and_doubles_share_a_rounding_mode():
    cases = [
        ("v_add_f32 v0, -1.0, v1", single(-(2**-30))),
        ("v_add_f16 v0, 1.0, v1", half(2**-14)),
        ("v_add_f64 v[0:1], 1.0, v[2:3]", 0, 0, F64.encode(2**-80) >> 32),
    ]
    mode = Mode(float_round_mode_32=DOWN, float_round_mode_16_64=UP)
    assert results("gfx900", cases, mode) == [0xBF80_0001, 0x3C01, 1]


def test_some_instructions_ignore_the_denormal_mode():
    cases = [(f"v_{name}_f32 v0, v1", single(2**-127)) for name in ("rcp", "rsq", "sqrt", "log")]
    cases.append(("v_mad_mix_f32 v0, v1, v2, 0 op_sel_hi:[1,0,0]", half(2**-24), single(1)))
    assert results("gfx900", cases) == [single(np.inf), single(np.inf), 0, single(-np.inf), 0]


@pytest.mark.parametrize(("target", "expected"), [("gfx803", 5), ("gfx900", 0)])
def test_min_and_max_do_not_flush_before_gfx9(target, expected):
    assert results(target, [("v_max_f32 v0, 0, v1", 5)], FLUSHING) == [expected]


def test_omod_does_nothing_while_denormals_are_enabled_and_clamp_comes_after_it():
    cases = [("v_add_f32 v0, v1, v1 clamp div:2", single(0.75))]
    assert results("gfx900", cases, FLUSHING) == [single(0.75)]
    assert results("gfx900", cases, Mode(ieee_mode=0)) == [single(1)]


def test_clamp_limits_a_float_and_saturates_an_integer():
    cases = [("v_add_f32 v0, v1, v1 clamp", single(-3)), ("v_add_u32 v0, v1, v1 clamp", 2**31)]
    assert results("gfx900", cases) == [0, 2**32 - 1]


def test_nan_handling_depends_on_mode_bits():
    cases = [("v_add_f32 v0, 0, v1 clamp", QUIET_NAN), ("v_min_f32 v0, 1.0, v1", SIGNALLING_NAN)]
    assert results("gfx1030", cases, Mode(dx10_clamp=1, ieee_mode=1)) == [0, QUIET_NAN]
    assert results("gfx1030", cases, Mode(dx10_clamp=0, ieee_mode=0)) == [QUIET_NAN, single(1)]
    assert results("gfx1201", [cases[0], ("v_min_num_f32 v0, 1.0, v1", SIGNALLING_NAN)]) == [0, single(1)]


def test_fp16_ovfl_saturates_overflow_but_not_infinity_or_division_by_zero():
    cases = [
        ("v_mul_f16 v0, v1, v1", half(300)),
        ("v_mul_f16 v0, v1, v1", half(np.inf)),
        ("v_rcp_f16 v0, v1", 0),
    ]
    assert results("gfx900", cases, Mode(fp16_overflow=1)) == [half(65504), half(np.inf), half(np.inf)]


def test_a_literal_widens_according_to_its_operands_type():
    lines = [
        "s_ashr_i64 s[8:9], 0x80000001, 0",
        "s_lshr_b64 s[10:11], 0x80000001, 0",
        "v_cvt_f32_f64 v0, 0x40080000",
    ]
    with bench("gfx900", lines) as wave:
        for line in lines:
            wave.run(line)
        assert list(wave.s[8:12]) == [0x8000_0001, 0xFFFF_FFFF, 0x8000_0001, 0]
        assert wave.v[0, 0] == single(3)


def test_an_integer_constant_is_a_bit_pattern_to_a_float_operand():
    assert results("gfx900", [("v_add_f32 v0, -1, v1", 0), ("v_add_f32 v0, 3, v1", 0)]) == [0xFFFF_FFFF, 3]


@pytest.mark.parametrize(("target", "far_away"), [("gfx803", 0), ("gfx900", 1)])
def test_sine_and_cosine_take_turns(target, far_away):
    cases = [
        ("v_sin_f32 v0, v1", single(0.25)),
        ("v_cos_f32 v0, v1", single(0.5)),
        ("v_sin_f32 v0, v1", single(300.25)),
    ]
    assert results(target, cases) == [single(1), single(-1), single(far_away)]


def test_integer_instructions_that_the_manuals_misdescribe():
    cases = [
        ("v_sad_u32 v0, v1, v2, 0", 1, 0xFFFF_FFFF),
        ("v_bcnt_u32_b32 v0, v1, v2", 0b1011, 100),
        ("v_alignbyte_b32 v0, v1, v2, 5", 0x8877_6655, 0x4433_2211),
    ]
    assert results("gfx900", cases) == [0xFFFF_FFFE, 103, 0x5544_3322]
    line = "s_bfe_u32 s8, s9, 0x40004"
    with bench("gfx900", [line]) as wave:
        for value, scc in ((0x10, 1), (0x10F, 0)):
            wave.s[9] = value
            wave.run(line)
            assert wave.state.scc == scc


@pytest.mark.parametrize(
    ("target", "line", "vcc"),
    [("gfx900", "v_cmpx_gt_u32 vcc, 4, v0", 0b1010), ("gfx1010", "v_cmpx_gt_u32 4, v0", 77)],
)
def test_cmpx_writes_a_scalar_destination_only_through_gfx9(target, line, vcc):
    with bench(target, [line]) as wave:
        wave.v[0] = np.arange(wave.lanes)
        wave.set_mask(EXEC, 0b101010)
        wave.set_mask(VCC, 77)
        wave.run(line)
        assert (wave.mask(EXEC), wave.mask(VCC)) == (0b1010, vcc)


def test_readlane_and_writelane_ignore_exec():
    lines = ["v_writelane_b32 v1, 42, 9", "v_readlane_b32 s8, v1, 9"]
    with bench("gfx900", lines) as wave:
        wave.set_mask(EXEC, 0)
        for line in lines:
            wave.run(line)
        assert wave.s[8] == 42


@pytest.mark.parametrize(
    ("target", "control", "expected"),
    [
        ("gfx900", "row_shr:1", [7, 100, 7, 7]),
        ("gfx900", "row_shr:1 bound_ctrl:0", [0, 100, 7, 0]),
        ("gfx1100", "row_shr:1 bound_ctrl:0", [7, 100, 7, 7]),
        ("gfx1100", "row_shr:1 bound_ctrl:1", [0, 100, 7, 0]),
        ("gfx1100", "row_shr:1 fi:1", [7, 100, 7, 102]),
        ("gfx1100", "dpp8:[1,2,2,0,0,0,0,0]", [101, 0, 7, 100]),
        ("gfx1100", "dpp8:[1,2,2,0,0,0,0,0] fi:1", [101, 102, 7, 100]),
    ],
)
def test_dpp_bound_ctrl_chooses_between_zero_and_no_write(target, control, expected):
    line = f"v_mov_b32_dpp v0, v1 {control}"
    with bench(target, [line]) as wave:
        wave.v[0], wave.v[1] = 7, 100 + np.arange(wave.lanes)
        wave.set_mask(EXEC, 0b1011)
        wave.run(line)
        assert list(wave.v[0, :4]) == expected


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("gfx803", [40, 3]),
        ("gfx900", [40, 3]),
        ("gfx1030", [8, 35]),
        ("gfx1100", [8, 35]),
        ("gfx1201", [40, 3]),
    ],
)
def test_bpermute_stays_within_each_half_of_a_wave64_on_gfx10_and_gfx11(target, expected):
    line = "ds_bpermute_b32 v0, v1, v2"
    with bench(target, [line], wave_size=64) as wave:
        wave.v[1, [0, 63]], wave.v[2] = (4 * 40, 4 * 3), np.arange(64)
        wave.run(line)
        assert list(wave.v[0, [0, 63]]) == expected


def test_arithmetic_that_changes_no_number_still_quiets_a_nan():
    """Before gfx900, this is how LLVM quiets the operands of a minimum."""
    lines = ["v_mul_f32 v0, 1.0, v1", "v_fma_f32 v0, v1, 1.0, neg(0)"]
    assert results("gfx803", [(line, SIGNALLING_NAN) for line in lines]) == [QUIET_NAN] * len(lines)
    assert results("gfx803", [("v_mul_f16 v0, 1.0, v1", 0x7C01)]) == [0x7E01]
