"""Vector integer arithmetic and logic. `tests/support/alu/rules.py` explains the tables."""

import operator

import pytest

from tests.support.alu.bench import targets_from
from tests.support.alu.checking import check
from tests.support.alu.numbers import TYPES
from tests.support.alu.rules import Rule, only
from wavelane.isa import TARGETS

BEFORE_VEGA, FROM_VEGA = "gfx[678]..", "gfx(9..|1...)"
U32 = TYPES["u32"]


def low_24_bits(a, signed):
    return (a + 2**23) % 2**24 - 2**23 if signed else a % 2**24


def with_carry(function, *, clamp=False):
    def result_and_carry(*sources):
        exact = function(*sources)
        return U32.saturate(exact) if clamp else exact, not 0 <= exact < 2**32

    return result_and_carry


def saturating(function):
    return lambda *sources, t: t.saturate(function(*sources))


def product_24(a, b, c=0, *, t):
    return low_24_bits(a, t.signed) * low_24_bits(b, t.signed) + c


def bit_field(a, start, width, *, t):
    width %= 32
    value = (a >> start % 32) % 2**width
    return value - 2**width if t.signed and width and value >> (width - 1) else value


def permute_bytes(high, low, selectors):
    data = low + high
    choices = [*data, *(0xFF * (data[index] >> 7) for index in (1, 3, 5, 7)), 0]
    return [choices[selector] if selector < len(choices) else 0xFF for selector in selectors]


def truth_table(table):
    def function(a, b, c=0):
        rows = (4 * (a >> bit & 1) + 2 * (b >> bit & 1) + (c >> bit & 1) for bit in range(32))
        return sum((table >> row & 1) << bit for bit, row in enumerate(rows))

    return function


def look_up(bits, low_bits):
    return lambda high, low, indices: [(high << low_bits | low) >> bits * index for index in indices]


def multiply_add(a, b, c):
    return a * b + c


def reversed_difference(a, b, borrow=0):
    return b - a - borrow


CARRYING = {
    "v_add_co_u32": ("u32 u32", operator.add),
    "v_sub_co_u32": ("u32 u32", operator.sub),
    "v_subrev_co_u32": ("u32 u32", reversed_difference),
    "v_(addc|addc_co|add_co_ci)_u32": ("u32 u32 flag", lambda a, b, carry: a + b + carry),
    "v_(subb|subb_co|sub_co_ci)_u32": ("u32 u32 flag", lambda a, b, borrow: a - b - borrow),
    "v_(subbrev|subbrev_co|subrev_co_ci)_u32": ("u32 u32 flag", reversed_difference),
}
SUMS = {"add": operator.add, "sub": operator.sub, "subrev": reversed_difference}

ARITHMETIC = [
    Rule("v_mov_b..", "t = t", lambda a: a),
    Rule("v_cndmask_b..", "t = t t flag", lambda a, b, take_b: b if take_b else a),
    *(Rule(f"v_(pk_)?{name}(_nc)?_[iu](16|64)", "t = t t", function) for name, function in SUMS.items()),
    *(Rule(f"v_{name}(_nc)?_[iu]32", "t = t t", function, on=FROM_VEGA) for name, function in SUMS.items()),
    *(
        Rule(f"v_{name}_[iu]32", "u32 flag = u32 u32", with_carry(function), on=BEFORE_VEGA)
        for name, function in SUMS.items()
    ),
    *(
        Rule(name, f"u32 flag = {sources}", with_carry(function))
        for name, (sources, function) in CARRYING.items()
    ),
    Rule("v_add3_u32", "t = t t t", lambda a, b, c: a + b + c),
    Rule("v_(pk_)?mul_lo_...|v_mul_u64", "t = t t", operator.mul),
    Rule("v_mul_hi_.32", "t = t t", lambda a, b: a * b >> 32),
    Rule("v_mul_.32_.24", "t = t t", product_24),
    Rule("v_mul_hi_.32_.24", "t = t t", lambda a, b, *, t: product_24(a, b, t=t) >> 32),
    Rule("v_mad_.32_.24", "t = t t t", product_24),
    Rule("v_(pk_)?mad(_legacy)?_[iu]16|v_mad_u32", "t = t t t", multiply_add),
    Rule("v_mad_.32_.16", "u32 = t t u32", multiply_add),
    Rule("v_mad_nc_.64_.32", "u64 = t t u64", multiply_add),
    Rule("v_mad(_co)?_u64_u32", "u64 flag = t t u64", lambda a, b, c: (a * b + c, a * b + c >> 64)),
    Rule("v_mad(_co)?_i64_i32", "i64 flag = t t i64", lambda a, b, c: (a * b + c, a * b + c >> 64)),
    Rule("v_(pk_)?min_[iu]..", "t = t t", min),
    Rule("v_(pk_)?max_[iu]..", "t = t t", max),
    Rule("v_(pk_)?min3_[iu]..", "t = t t t", min),
    Rule("v_(pk_)?max3_[iu]..", "t = t t t", max),
    Rule("v_med3_[iu]..", "t = t t t", lambda *sources: sorted(sources)[1]),
    Rule("v_minmax_[iu]32", "t = t t t", lambda a, b, c: max(min(a, b), c)),
    Rule("v_maxmin_[iu]32", "t = t t t", lambda a, b, c: min(max(a, b), c)),
    Rule("v_(pk_)?add_min_...", "t = t t t", lambda a, b, c, *, t: min(t.saturate(a + b), c)),
    Rule("v_(pk_)?add_max_...", "t = t t t", lambda a, b, c, *, t: max(t.saturate(a + b), c)),
]

LOGIC = [
    Rule("v_not_b..", "t = t", operator.invert),
    Rule("v_and_b..", "t = t t", operator.and_),
    Rule("v_or_b..", "t = t t", operator.or_),
    Rule("v_xor_b..", "t = t t", operator.xor),
    Rule("v_xnor_b32", "t = t t", lambda a, b: ~a ^ b),
    Rule("v_and_or_b32", "t = t t t", lambda a, b, c: a & b | c),
    Rule("v_or3_b32", "t = t t t", lambda a, b, c: a | b | c),
    Rule("v_xor3_b32", "t = t t t", lambda a, b, c: a ^ b ^ c),
    Rule("v_xad_u32", "t = t t t", lambda a, b, c: (a ^ b) + c),
    *(
        Rule("v_bitop3_b..", "t = t t t", truth_table(table), f"bitop3:{table}")
        for table in (0xCA, 0x35, 0x96)
    ),
    *(Rule("v_bitop2_b32", "t = t t", truth_table(table), f"bitop3:{table}") for table in (0x14, 0x43)),
    Rule("v_prng_b32", "t = t", lambda a: 2 * a ^ 197 * (a >> 31)),
    Rule("v_(pk_)?lshlrev_b16", "t = u16 t", lambda count, a: a << count % 16),
    Rule("v_(pk_)?[la]shrrev_.16", "t = u16 t", lambda count, a: a >> count % 16),
    Rule("v_lshlrev_b(32|64)", "t = u32 t", lambda count, a, *, t: a << count % t.bits),
    Rule("v_[la]shrrev_.(32|64)", "t = u32 t", lambda count, a, *, t: a >> count % t.bits),
    Rule("v_lshl_b..", "t = t u32", lambda a, count, *, t: a << count % t.bits),
    Rule("v_[la]shr_...", "t = t u32", lambda a, count, *, t: a >> count % t.bits),
    Rule("v_lshl_or_b32", "t = t t t", lambda a, count, c: a << count % 32 | c),
    Rule("v_lshl_add_u32", "t = t t t", lambda a, count, c: (a << count % 32) + c),
    Rule("v_lshl_add_u64", "t = t u32 t", lambda a, count, c: (a << count % 8 if count % 8 <= 4 else a) + c),
    Rule("v_add_lshl_u32", "t = t t t", lambda a, b, count: a + b << count % 32),
    Rule("v_bfe_.32", "t = t u32 u32", bit_field),
    Rule("v_bfi_b32", "t = t t t", truth_table(0xCA)),
    Rule("v_bfm_b32", "t = t t", lambda width, start: 2 ** (width % 32) - 1 << start % 32),
    Rule("v_bcnt_u32_b32", "t = t t", lambda a, b: a.bit_count() + b),
    Rule("v_alignbit_b32", "t = t t t", lambda high, low, count: (high << 32 | low) >> count % 32),
    Rule("v_alignbyte_b32", "t = t t t", lambda high, low, count: (high << 32 | low) >> 8 * (count % 4)),
    Rule(
        "v_perm_b32",
        "4xu8 = 4xu8 4xu8 4xselector",
        permute_bytes,
        types={"selector": only(TYPES["u8"], [*range(17), 0x80, 0xFF])},
    ),
    Rule("v_perm_pk16_b4_u4", "16xb4 = b32 b32 16xu4", look_up(4, 32)),
    Rule("v_perm_pk16_b6_u4", "16xb6 = b32 b64 16xu4", look_up(6, 64)),
    Rule("v_perm_pk16_b8_u4", "16xb8 = b64 b64 16xu4", look_up(8, 64)),
    Rule("v_pk_mov_b32", "2xt = 2xt 2xt", lambda a, b: [a[0], b[0]]),
    Rule("v_pk_mov_b32", "2xt = 2xt 2xt", lambda a, b: [a[1], b[0]], "op_sel:[1,0]"),
    Rule("v_pk_mov_b32", "2xt = 2xt 2xt", lambda a, b: [a[0], b[1]], "op_sel:[0,1]"),
]

CLAMPED = [
    *(
        Rule(f"v_(pk_)?{name}(_nc)?_[iu](16|32|64)", "t = t t", saturating(function), "clamp", on=FROM_VEGA)
        for name, function in SUMS.items()
    ),
    Rule("v_add_u32", "u32 flag = u32 u32", with_carry(operator.add, clamp=True), "clamp", on="gfx803"),
    *(
        Rule(name, f"u32 flag = {sources}", with_carry(function, clamp=True), "clamp")
        for name, (sources, function) in CARRYING.items()
    ),
    Rule("v_(pk_)?mad_[iu]16", "t = t t t", saturating(multiply_add), "clamp"),
    Rule("v_mad_.32_.24", "t = t t t", lambda a, b, c, *, t: t.saturate(product_24(a, b, c, t=t)), "clamp"),
    Rule("v_mad_i32_i16", "i32 = t t i32", lambda a, b, c: TYPES["i32"].saturate(a * b + c), "clamp"),
    Rule("v_mad_nc_u64_u32", "u64 = t t u64", lambda a, b, c: TYPES["u64"].saturate(a * b + c), "clamp"),
    Rule(
        "v_(pk_)?add_min_i..", "t = t t t", lambda a, b, c, *, t: max(min(t.saturate(a + b), c), 0), "clamp"
    ),
    Rule("v_pk_max3_.16", "t = t t t", lambda a, b, c: max(a, b, c, 0), "clamp"),
]


@pytest.mark.parametrize("target", TARGETS)
def test_vector_integer_arithmetic_and_logic(target):
    check(ARITHMETIC + LOGIC, target)


@pytest.mark.parametrize("target", ["gfx803", "gfx900", "gfx1100", "gfx1250"])
def test_clamp_saturates_integers(target):
    check(CLAMPED, target)


@pytest.mark.parametrize("target", [target for target in targets_from(10) if target != "gfx1250"])
def test_lane_masks_are_twice_as_long_in_wave64(target):
    check([rule for rule in ARITHMETIC if "flag" in rule.signature], target, wave_size=64)
