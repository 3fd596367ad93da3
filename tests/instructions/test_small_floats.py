"""FP8, FP6 and FP4, and stochastic rounding. `tests/support/alu/rules.py` explains the tables."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest

import wavelane as wl
from tests.support.alu.bench import bench
from tests.support.alu.checking import check
from tests.support.alu.numbers import BF16, F16, F32, TYPES, Mode, SmallFloat
from tests.support.alu.rules import Rule, also, only
from wavelane.isa import TARGETS, Decoder

WIDE = ("f32", "f16", "bf16")
E5M3 = SmallFloat(
    [
        *(code * 2.0**-17 if code < 8 else (8 + code % 8) * 2.0 ** (code // 8 - 18) for code in range(255)),
        math.nan,
    ]
)
# Only a scale's exponent counts.
SCALE = only(F32, [1, 1, -1.75, 2, 0.5, 0.375, 2**-4, 2**5, 2**-9, 2**13, 2**-126, 2.0**127, 0.0, math.inf])
# The largest numbers of each format, the ties above them, and the ties around the smallest.
LIMITS = [6, 7, 7.5, 7.75, 28, 30, 240, 247, 248, 448, 464, 465, 57344, 61439, 61440, 0.25, 0.75]
LIMITS += [odd * 2.0**exponent for odd in (1, -3) for exponent in (-10, -11, -17, -18)]
WIDE_TYPES = {name: also(TYPES[name], LIMITS) for name in WIDE} | {"scale": SCALE}
MNEMONICS = {name for target in ("gfx950", "gfx1250") for name in Decoder(TARGETS[target], 64).mnemonics}


def factor(scale):
    exponent = F32.exponent_field(scale)
    return math.nan if exponent == 255 else 2.0 ** (exponent - 127)


def whole_seeds(seed):
    while True:
        yield seed
        seed = (2 * seed ^ 197 * (seed >> 31)) % 2**32


def half_seeds(seed):
    return (half << 16 for each in whole_seeds(seed) for half in (each % 2**16, each >> 16))


def replaced(old, first, values):
    return [*old[:first], *values, *old[first + len(values) :]]


def unscaled_rules(name, small, targets):
    def rule(pattern, signature, function, modifiers="", on=targets):
        return Rule(pattern, signature, function, modifiers, types={**WIDE_TYPES, "small": small}, on=on)

    def stochastic(byte):
        return lambda a, seed, old: replaced(old, byte, [small.rounded(a, seed)])

    cdna, later = f"(?={targets})gfx9..", f"(?={targets})gfx12.."
    yield rule(f"v_cvt_f(16|32)_{name}", "t = small", lambda a: a)
    yield rule(f"v_cvt_f(16|32)_{name}", "t = 4xsmall", lambda a: a[1], "byte_sel:1")
    yield rule(f"v_cvt_f16_{name}", "t.h = 4xsmall", lambda a: a[2], "byte_sel:2")
    yield rule(f"v_cvt_pk_f(16|32)_{name}", "2xt = 2xsmall", lambda a: a)
    yield rule(f"v_cvt_pk_f(16|32)_{name}", "2xt = 2xsmall.h", lambda a: a)
    for result in ("2xsmall", "2xsmall.h"):
        yield rule(f"v_cvt_pk_{name}_f32", f"{result} = f32 f32", lambda a, b: [a, b])
        yield rule(f"v_cvt_pk_{name}_f16", f"{result} = 2xf16", lambda a: a)
    for wide in ("f32", "f16"):
        pattern, signature = f"v_cvt_sr_{name}_{wide}", f"4xsmall = {wide} u32 @4xsmall"
        yield rule(pattern, signature, stochastic(1), "op_sel:[0,0,1,0]", cdna)
        yield rule(pattern, signature, stochastic(2), "byte_sel:2", later)


def scaled_rules(name, wide):
    small = TYPES[name]

    def rule(pattern, signature, function, modifiers=""):
        pattern = f"v_cvt_scalef32_{pattern}"
        options = {"types": WIDE_TYPES, "may_overlap": False}
        return [Rule(pattern, signature, function, modifiers, **options)] * (pattern in MNEMONICS)

    def up(values, scale):
        return [value * factor(scale) for value in values]

    def down(values, scale, seeds=None):
        seeds = seeds or itertools.repeat(None)
        return [
            small.rounded(value / factor(scale), seed) for value, seed in zip(values, seeds, strict=False)
        ]

    yield from rule(
        f"{wide}_{name}", f"{wide} = 4x{name} scale", lambda a, scale: up(a, scale)[2], "op_sel:[0,1,0]"
    )
    yield from rule(f"pk32_{wide}_{name}", f"32x{wide} = 32x{name} scale", up)
    for count in (8, 16, 32):
        seeds = whole_seeds if count == 32 else half_seeds
        signature = f"{count}x{name} = {count}x{wide}"
        yield from rule(f"pk{count}_{name}_{wide}", f"{signature} scale", down)
        yield from rule(
            f"sr_pk{count}_{name}_{wide}",
            f"{signature} u32 scale",
            lambda a, seed, scale, seeds=seeds: down(a, scale, seeds(seed)),
        )
    yield from rule(
        f"2xpk16_{name}_{wide}",
        f"32x{name} = 16xf32 16xf32 scale",
        lambda a, b, scale: down(itertools.chain(*zip(a, b, strict=True)), scale),
    )

    # Those that convert one or two values, and use a part of a register.
    whole, pair = f"{32 // small.bits}x{name}", "f32 f32" if wide == "f32" else f"2x{wide}"
    yield from rule(
        f"pk_{wide}_{name}", f"2x{wide} = {whole} scale", lambda a, scale: up(a[2:4], scale), "op_sel:[1,0,0]"
    )
    yield from rule(
        f"sr_{name}_{wide}",
        f"{whole} = {wide} u32 scale @{whole}",
        lambda a, seed, scale, old: replaced(old, 3, down([a], scale, [seed])),
        "op_sel:[0,0,1,1]",
    )
    yield from rule(
        f"sr_pk_{name}_{wide}",
        f"{whole} = 2x{wide} u32 scale @{whole}",
        lambda a, seed, scale, old: replaced(old, 2, down(a, scale, whole_seeds(seed))),
        "op_sel:[0,0,1,0]",
    )

    def into_upper_half(*sources):
        *values, scale, old = sources
        return replaced(old, len(old) // 2, down(values if wide == "f32" else values[0], scale))

    op_sel = "op_sel:[0,0,0,1]" if wide == "f32" or name == "fp4" else "op_sel:[0,0,1]"
    yield from rule(f"pk_{name}_{wide}", f"{whole} = {pair} scale @{whole}", into_upper_half, op_sel)


def stochastically(kind, a, seed):
    """Add a fraction of the last place, then truncate."""
    if not math.isfinite(a) or a == 0:
        return a * 1
    step = Fraction(2) ** (math.frexp(max(abs(a), kind.smallest_normal))[1] - 1 - kind.fraction_bits)
    return math.copysign(math.floor(abs(Fraction(a)) / step + Fraction(seed, 2**32)) * step, a)


def stochastic_rules(name, kind):
    yield Rule(f"v_cvt_sr_{name}_f32", f"{name} = f32 u32", lambda a, seed: stochastically(kind, a, seed))
    yield Rule(
        f"v_cvt_sr_pk_{name}_f32",
        f"2x{name} = f32 f32 2xu16",
        lambda a, b, seeds: [
            stochastically(kind, a, seeds[0] << 16),
            stochastically(kind, b, seeds[1] << 16),
        ],
    )


E5M3_TYPES = {
    "e5m3": E5M3,
    "positive": only(F32, [0.0, 2**-18, 3 * 2**-18, 1.0625, 1.1875, 3.3, 114688, 118784, 2e5, math.inf]),
}
UNSCALED = [
    *(rule for name in ("fp8", "bf8") for rule in unscaled_rules(name, TYPES[f"{name}_fnuz"], "gfx942")),
    *(rule for name in ("fp8", "bf8") for rule in unscaled_rules(name, TYPES[name], "gfx950|gfx12..")),
    Rule("v_cvt_f32_fp8", "f32 = e5m3", lambda a: a, "clamp", types=E5M3_TYPES, on="gfx1250"),
    Rule(
        "v_cvt_pk_fp8_f32",
        "2xe5m3 = positive positive",
        lambda a, b: [a, b],
        "clamp",
        types=E5M3_TYPES,
        on="gfx1250",
    ),
    *stochastic_rules("f16", F16),
    *stochastic_rules("bf16", BF16),
]
SMALL = ("fp8", "bf8", "fp6", "bf6", "fp4")
SCALED = {name: [rule for wide in WIDE for rule in scaled_rules(name, wide)] for name in SMALL}


@pytest.mark.parametrize("target", ["gfx942", "gfx950", "gfx1201", "gfx1250"])
def test_unscaled_conversions(target):
    check(UNSCALED, target)


@pytest.mark.parametrize(("target", "family"), [("gfx942", "_fnuz"), ("gfx950", "")])
def test_fp8_bytes_are_picked_by_sdwa_on_cdna(target, family):
    types = {"fp8": TYPES[f"fp8{family}"], "bf8": TYPES[f"bf8{family}"]}
    rules = [
        Rule("v_cvt_f32_fp8", "t = 4xfp8", lambda a: a[3], "src0_sel:BYTE_3", types=types),
        Rule("v_cvt_pk_f32_bf8", "2xt = 4xbf8", lambda a: a[2:], "src0_sel:WORD_1", types=types),
    ]
    check(rules, target)


@pytest.mark.parametrize("name", SMALL)
@pytest.mark.parametrize("target", ["gfx950", "gfx1250"])
def test_scaled_conversions(target, name):
    check(SCALED[name], target)


@pytest.mark.parametrize("target", ["gfx942", "gfx950", "gfx1201"])
def test_fp16_overflow_mode_saturates_fp8(target):
    rules = [rule for rule in UNSCALED + SCALED["fp8"] if rule.pattern.endswith(("pk_fp8_f32", "pk_bf8_f32"))]
    check([rule for rule in rules if "sr_" not in rule.pattern], target, Mode(fp16_overflow=1))


def test_fp16_overflow_mode_makes_a_scaled_infinity_nan_on_gfx1250():
    def narrowed(a, scale):
        return [math.nan if math.isinf(value) else value / factor(scale) for value in a]

    rule = Rule(
        "v_cvt_scalef32_pk8_bf8_f32", "8xbf8 = 8xf32 scale", narrowed, types=WIDE_TYPES, may_overlap=False
    )
    check([rule], "gfx1250", Mode(fp16_overflow=1))


# For a scale_sel: the first lane of the row that holds the scales, and the byte that each row of data takes.
NARROW_LAYOUTS = {0: (0, 0, 1), 1: (16, 0, 1), 2: (0, 2, 3), 4: (0, 0, 2), 7: (16, 1, 3)}
FP8_LAYOUTS = {0: (0, 0, 0), 3: (16, 2, 2), 4: (0, 1, 1), 7: (16, 3, 3), 8: (0, 0, 1)}


@pytest.mark.parametrize("name", SMALL)
def test_block_scales_come_from_the_row_and_byte_that_scale_sel_names(name):
    small = TYPES[name]
    count, layouts = 16 if small.bits == 6 else 8, FP8_LAYOUTS if small.bits == 8 else NARROW_LAYOUTS
    source = {4: "v0", 6: "v[0:2]", 8: "v[0:1]"}[small.bits]
    lines = {
        f"v_cvt_scale_pk{count}_{wide}_{name} v[16:{15 + count * TYPES[wide].bits // 32}], {source}, v4 "
        f"scale_sel:{scale_sel}": (TYPES[wide], layouts[scale_sel])
        for wide, scale_sel in zip(itertools.cycle(WIDE), layouts)
    }
    with bench("gfx1250", lines) as wave:
        for line, (kind, (first_lane, *bytes_of_rows)) in lines.items():
            scales = wave.rng.choice([0, 255, 254, *range(115, 140)], (32, 4)).astype(np.uint8)
            before, active = wave.scramble(32), wave.activate(0.8)
            wave.v[4] = scales.view(np.uint32)[:, 0]
            wave.run(line)
            assert np.array_equal(wave.v[16:32, ~active], before[16:, ~active])
            for lane in np.flatnonzero(active):
                scale = int(scales[first_lane + lane % 16, bytes_of_rows[lane // 16]])
                codes, results = (
                    int.from_bytes(rows[:, lane].tobytes(), "little") for rows in (before[:4], wave.v[16:32])
                )
                for index in range(count):
                    value = small.values[(codes >> index * small.bits) % 2**small.bits]
                    expected = math.nan if scale == 255 else value * 2.0 ** (scale - 127)
                    assert kind.accepts((results >> index * kind.bits) % 2**kind.bits, expected, Mode(), 0), (
                        line
                    )


def test_a_reserved_scale_sel_is_refused():
    line = "v_cvt_scale_pk8_f16_fp8 v[4:7], v[0:1], v2 scale_sel:12"
    with bench("gfx1250", [line]) as wave, pytest.raises(wl.Unsupported, match="scale_sel:12"):
        wave.run(line)
