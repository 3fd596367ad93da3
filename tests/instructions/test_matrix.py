"""Matrix instructions against NumPy: every mnemonic, and then each modifier and mode."""

import itertools

import ml_dtypes
import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import one_wave
from tests.support.matrices import Case, Shape, check, run
from wavelane.isa import TARGETS, Decoder

MFMA_TARGETS = [(target, 64) for target in ("gfx908", "gfx90a", "gfx942", "gfx950")]
RDNA3_TARGETS = list(itertools.product(("gfx1100", "gfx1151"), (32, 64)))
RDNA4_TARGETS = [("gfx1201", 32), ("gfx1201", 64)]
FORMATS = ("fp8", "bf8", "fp6", "bf6", "f4")
FORMAT_NAMES = ("FP8", "BF8", "FP6", "BF6", "FP4")
FP16_OVFL = ["s_setreg_imm32_b32 hwreg(1, 23, 1), 1"]
SINGLE_MAX = float(np.finfo(np.float32).max)


def plain(*cases):
    return [(case, case.expected()) for case in cases]


def doubles(case, role):
    return case.inputs[role].astype(np.float64)


@pytest.mark.parametrize(
    ("target", "wave_size"), MFMA_TARGETS + RDNA3_TARGETS + RDNA4_TARGETS + [("gfx1250", 32)]
)
def test_every_instruction(target, wave_size):
    mnemonics = [
        mnemonic
        for mnemonic in sorted(Decoder(TARGETS[target], wave_size).mnemonics)
        if mnemonic.startswith(("v_mfma", "v_smfmac", "v_wmma", "v_swmmac")) and "_ld_scale" not in mnemonic
    ]
    assert len(mnemonics) >= 6
    check(plain(*(Case(Shape(target, mnemonic, wave_size)) for mnemonic in mnemonics)))


@pytest.mark.parametrize(
    ("target", "mnemonic", "exec_move"),
    [
        ("gfx942", "v_mfma_f32_16x16x16_f16", "s_mov_b64 exec, 5"),
        ("gfx1100", "v_wmma_f32_16x16x16_f16", "s_mov_b32 exec_lo, 5"),
        ("gfx1201", "v_swmmac_f32_16x16x32_f16", "s_mov_b32 exec_lo, 5"),
    ],
)
def test_exec_is_ignored(target, mnemonic, exec_move):
    check(plain(Case(Shape(target, mnemonic))), prologue=[exec_move])


def test_overlapping_operands():
    small, wmma = Shape("gfx942", "v_mfma_f32_16x16x16_f16"), Shape("gfx1201", "v_wmma_f32_16x16x16_f16")
    check(plain(*(Case(small, first_registers={"d": first}, agprs="") for first in (0, 16, 30, 32, 34))))
    check(plain(*(Case(wmma, first_registers={"d": first}) for first in (0, 16, 32))))


@pytest.mark.parametrize(("target", "agprs"), [("gfx908", "a b c d"), ("gfx90a", "a"), ("gfx90a", "b c d")])
def test_accumulation_registers(target, agprs):
    check(plain(Case(Shape(target, "v_mfma_f32_16x16x16f16"), agprs=agprs)))


@pytest.mark.parametrize(
    ("target", "mnemonic", "constant"),
    [
        ("gfx942", "v_mfma_f32_32x32x8_f16", 0),
        ("gfx942", "v_mfma_f32_16x16x4_f32", -4.0),
        ("gfx942", "v_mfma_f64_16x16x4_f64", 0.5),
        ("gfx942", "v_mfma_i32_16x16x32_i8", -7),
        ("gfx1100", "v_wmma_f32_16x16x16_f16", 1.0),
        ("gfx1100", "v_wmma_f16_16x16x16_f16", 2.0),
        ("gfx1201", "v_wmma_f16_16x16x16_f16", -0.5),
    ],
)
def test_constant_c(target, mnemonic, constant):
    case = Case(Shape(target, mnemonic), texts={"c": str(constant)})
    check([(case, case.expected(c=constant))])


@pytest.mark.parametrize(
    ("mnemonic", "cbsz", "abid"),
    [("32x32x1_2b_f32", 1, 1), ("16x16x4_4b_i8", 1, 0), ("16x16x4_4b_f16", 2, 3), ("4x4x1_16b_f32", 4, 9)],
)
def test_broadcast_of_a(mnemonic, cbsz, abid):
    name = f"v_mfma_{'i32' if 'i8' in mnemonic else 'f32'}_{mnemonic}"
    case = Case(Shape("gfx942", name), f"cbsz:{cbsz} abid:{abid}")
    blocks = np.arange(case.shape.blocks)
    sources = blocks >> cbsz << cbsz | abid
    check([(case, case.expected(a=case.inputs["a"][sources]))])


def test_lane_groups_of_b():
    shape, lane = Shape("gfx942", "v_mfma_f32_16x16x1_4b_f32"), np.arange(64)
    sources = [lane % 32, lane % 32 + 32, (lane + 16) % 64, *(lane % 16 + first for first in (0, 16, 32, 48))]
    expectations = []
    for blgp, source in enumerate(sources, start=1):
        case = Case(shape, f"blgp:{blgp}")
        permuted = case.inputs["b"].ravel()[source].reshape(shape.size("b"))
        expectations.append((case, case.expected(b=permuted)))
    check(expectations)


def test_negated_doubles():
    shape = Shape("gfx942", "v_mfma_f64_16x16x4_f64")
    cases = {
        "a": Case(shape, "neg:[1,0,0]"),
        "b": Case(shape, "neg:[0,1,0]"),
        "c": Case(shape, "neg:[0,0,1]"),
    }
    check([(case, case.expected(**{role: -doubles(case, role)})) for role, case in cases.items()])


@pytest.mark.parametrize(("target", "wave_size"), [("gfx1100", 32), ("gfx1201", 64)])
def test_negated_halves(target, wave_size):
    shape, even = Shape(target, "v_wmma_f32_16x16x16_bf16", wave_size), np.tile([-1, 1], 8)
    low, high = Case(shape, "neg_lo:[1,0,1]"), Case(shape, "neg_hi:[0,1,1]")
    both = Case(shape, "neg_lo:[0,1,1] neg_hi:[0,1,1]")
    a, b, c = (doubles(low, role) for role in "abc")
    check(
        [
            (low, low.expected(a=a * even, c=-c)),
            (high, high.expected(b=b * -even, c=abs(c))),
            (both, both.expected(b=-b, c=-abs(c))),
        ]
    )


@pytest.mark.parametrize(
    ("target", "mnemonic"),
    [
        ("gfx1100", "v_wmma_i32_16x16x16_iu4"),
        ("gfx1201", "v_swmmac_i32_16x16x32_iu8"),
        ("gfx1250", "v_wmma_i32_16x16x64_iu8"),
    ],
)
def test_signed_integers_and_clamp(target, mnemonic):
    signed, unsigned = f"i{mnemonic[-1]}", f"u{mnemonic[-1]}"
    mixed = Case(Shape(target, mnemonic, types=(signed, unsigned)), "neg_lo:[1,0,0]")
    # All the products of an element have one sign, so that saturating sooner would make no difference.
    signs = np.tile([[1], [-1]], (8, 1))
    given = {"a": np.arange(16)[:, None], "b": 3 * signs, "c": (2**31 - 300) * signs.T}
    shape = Shape(target, mnemonic, types=(unsigned, signed))
    wrapped, clamped = Case(shape, "neg_lo:[0,1,0]", given), Case(shape, "neg_lo:[0,1,0] clamp", given)
    check([*plain(mixed, wrapped), (clamped, clamped.expected().clip(-(2**31), 2**31 - 1))])


@pytest.mark.parametrize("wave_size", [32, 64])
def test_high_halves_of_rdna3(wave_size):
    shape = Shape("gfx1100", "v_wmma_f16_16x16x16_f16", wave_size)
    check(plain(Case(shape, "op_sel:[0,0,1]", first_bits={"c": 16, "d": 16})))


@pytest.mark.parametrize(
    ("target", "wave_size", "mnemonic", "modifiers", "first_bit"),
    [
        ("gfx942", 64, "v_smfmac_f32_16x16x32_f16", "abid:3", 24),
        ("gfx942", 64, "v_smfmac_f32_16x16x32_f16", "cbsz:1 abid:3", 0),
        ("gfx942", 64, "v_smfmac_i32_32x32x32_i8", "abid:3", 16),
        ("gfx950", 64, "v_smfmac_f32_16x16x64_f16", "abid:1", 16),
        ("gfx950", 64, "v_smfmac_i32_16x16x128_i8", "abid:1", 0),
        ("gfx1201", 32, "v_swmmac_f32_16x16x32_f16", "index_key:1", 16),
        ("gfx1201", 64, "v_swmmac_f32_16x16x32_f16", "index_key:3", 24),
        ("gfx1201", 64, "v_swmmac_i32_16x16x32_iu4", "index_key:1", 16),
        ("gfx1201", 64, "v_swmmac_i32_16x16x64_iu4", "index_key:1", 16),
    ],
)
def test_sets_of_sparse_indices(target, wave_size, mnemonic, modifiers, first_bit):
    check(plain(Case(Shape(target, mnemonic, wave_size), modifiers, first_bits={"indices": first_bit})))


def format_modifiers(target, types):
    a, b = map(FORMATS.index, types)
    if target == "gfx950":
        return f"cbsz:{a} blgp:{b}"
    return f"matrix_a_fmt:MATRIX_FMT_{FORMAT_NAMES[a]} matrix_b_fmt:MATRIX_FMT_{FORMAT_NAMES[b]}"


@pytest.mark.parametrize(
    ("target", "mnemonic"),
    [
        ("gfx950", "v_mfma_f32_32x32x64_f8f6f4"),
        ("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4"),
        ("gfx1250", "v_wmma_scale_f32_16x16x128_f8f6f4"),
    ],
)
def test_mixed_formats(target, mnemonic):
    pairs = zip(FORMATS, FORMATS[2:] + FORMATS[:2], strict=True)
    check(
        plain(*(Case(Shape(target, mnemonic, types=pair), format_modifiers(target, pair)) for pair in pairs))
    )


@pytest.mark.parametrize(
    ("target", "mnemonic", "name"),
    [
        ("gfx942", "v_mfma_f32_16x16x32_fp8_fp8", "fp8"),
        ("gfx942", "v_mfma_f32_16x16x32_bf8_bf8", "bf8"),
        *(("gfx950", "v_mfma_f32_16x16x128_f8f6f4", name) for name in FORMATS),
    ],
)
def test_every_code_of_the_small_formats(target, mnemonic, name):
    shape = Shape(target, mnemonic, types=(name, name))
    codes = np.arange(256) % 2 ** shape.item_bits("a")
    first_k = np.arange(shape.k) == 0
    modifiers = format_modifiers(target, (name, name)) if "f8f6f4" in mnemonic else ""
    cases = []
    for values in codes.astype(np.uint8).view(shape.dtype("a")).astype(np.float64).reshape(16, 16, 1):
        cases.append(Case(shape, modifiers, {"a": np.where(first_k, values, 0), "b": 1, "c": 0}))
    check(plain(*cases))


def test_bytes_of_mfma_scales():
    shape = Shape("gfx950", "v_mfma_scale_f32_32x32x64_f8f6f4")
    check(
        plain(
            Case(shape, "op_sel:[1,0,0] op_sel_hi:[0,1,0]", first_bits={"a_scales": 8, "b_scales": 16}),
            Case(shape, "op_sel:[1,1,0] op_sel_hi:[1,0,0]", first_bits={"a_scales": 24, "b_scales": 8}),
        )
    )


def test_extreme_scales():
    shape = Shape("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4")
    cancelling = Case(shape, given={"a_scales": 254, "b_scales": 0})
    invalid = Case(shape, given={"a_scales": np.where(np.arange(16) == 3, 255, 127)[:, None]})
    nan_in_row = np.where(invalid.inputs["a_scales"] == 255, np.nan, 1)
    check([*plain(cancelling), (invalid, invalid.expected(a_scales=nan_in_row))])


def test_sources_of_wmma_scales():
    shape = Shape("gfx1250", "v_wmma_scale_f32_16x16x128_f8f6f4")
    upper_a = Case(shape, "matrix_a_scale:MATRIX_SCALE_ROW1", first_lanes={"a_scales": 16})
    upper_b = Case(shape, "matrix_b_scale:MATRIX_SCALE_ROW1 matrix_a_reuse", first_lanes={"b_scales": 16})
    uniform = Case(shape, texts={"a_scales": "s4", "b_scales": "0"})
    ones = np.ones(shape.size("a_scales"))
    check(
        [*plain(upper_a, upper_b), (uniform, uniform.expected(a_scales=4 * ones, b_scales=ones))],
        prologue=["s_mov_b32 s4, 0x7e7d7c81"],
    )


@pytest.mark.parametrize(("name", "bias"), [("E5M3", 15), ("E4M3", 7)])
def test_formats_of_wmma_scales(name, bias):
    shape = Shape("gfx1250", "v_wmma_scale16_f32_32x16x128_f4")
    rng, given, values = np.random.default_rng(3), {}, {}
    for role in ("a_scales", "b_scales"):
        exponent, fraction = rng.integers(0, 2, shape.size(role)), rng.integers(0, 8, shape.size(role))
        given[role], values[role] = (exponent + bias) * 8 + fraction, 2.0**exponent * (1 + fraction / 8)
    modifiers = f"matrix_a_scale_fmt:MATRIX_SCALE_FMT_{name} matrix_b_scale_fmt:MATRIX_SCALE_FMT_{name}"
    case = Case(shape, modifiers, given)
    check([(case, case.expected(**values))])


@pytest.mark.parametrize(
    ("target", "mnemonic", "factor", "largest"),
    [
        ("gfx942", "v_mfma_f32_16x16x16_bf16", 2.0**63, SINGLE_MAX),
        ("gfx1201", "v_wmma_f16_16x16x16_f16", 256, 65504),
        ("gfx1201", "v_wmma_f32_16x16x16_bf16", 2.0**63, np.inf),
        ("gfx1250", "v_wmma_bf16_16x16x32_bf16", 2.0**63, float(ml_dtypes.finfo(ml_dtypes.bfloat16).max)),
    ],
)
def test_overflow(target, mnemonic, factor, largest):
    rows = np.tile([[1], [-1], [np.inf], [0]], (4, 1))
    case = Case(Shape(target, mnemonic), given={"a": rows * factor, "b": factor, "c": 0})
    for limit, prologue in ((np.inf, []), (largest, FP16_OVFL)):
        expected = np.broadcast_to(np.tile([[limit], [-limit], [np.inf], [0]], (4, 1)), (1, 16, 16))
        check([(case, expected)], prologue=prologue)


def test_the_overflow_mode_saturates_integer_mfma():
    case = Case(Shape("gfx942", "v_mfma_i32_16x16x32_i8"), given={"a": 100, "b": 100, "c": 2**31 - 5})
    check([(case, np.full((1, 16, 16), 2**31 - 1))], prologue=FP16_OVFL)


def test_only_single_factors_obey_the_denormal_mode():
    given = {"a": 2.0**-130, "b": 2.0**-3, "c": 2.0**-140}
    single, bfloat = (
        Case(Shape("gfx942", name), given=given)
        for name in ("v_mfma_f32_16x16x4_f32", "v_mfma_f32_16x16x16_bf16")
    )
    check(plain(single, bfloat))
    check([(single, single.expected(a=0 * single.inputs["a"])), *plain(bfloat)], float_denorm_mode_32=0)


def test_the_rounding_mode_is_ignored():
    case = Case(Shape("gfx942", "v_mfma_f32_32x32x1_2b_f32"), given={"a": 1, "b": 2.0**-30, "c": 1})
    check(plain(case), float_round_mode_32=1)


@pytest.mark.parametrize(
    ("target", "mnemonic", "modifiers"),
    [
        ("gfx942", "v_mfma_f32_16x16x16_f16", "cbsz:1"),
        ("gfx942", "v_mfma_f32_16x16x1_4b_f32", "cbsz:1 abid:2"),
        ("gfx90a", "v_mfma_f64_16x16x4f64", "blgp:1"),
        ("gfx1100", "v_wmma_i32_16x16x16_iu8", "neg_lo:[0,0,1]"),
        ("gfx1250", "v_wmma_f32_16x16x32_f16", "neg_lo:[1,0,0]"),
        ("gfx1250", "v_swmmac_f32_16x16x64_f16", "index_key:1"),
    ],
)
def test_undefined_modifiers_are_refused(target, mnemonic, modifiers):
    with pytest.raises(wl.Unsupported, match=mnemonic):
        run([Case(Shape(target, mnemonic), modifiers)])


def test_rdna3_refuses_inputs_that_are_not_repeated():
    with one_wave("gfx1100", "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0") as wave:
        wave.vgprs[:] = 0
        wave.vgprs[15, 31] = 1
        with pytest.raises(wl.KernelFault, match="v8, whose lanes from 16 up"):
            wave.step()
