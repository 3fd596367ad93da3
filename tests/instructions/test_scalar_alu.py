"""Scalar integer instructions. `tests/support/alu/rules.py` explains the tables."""

import operator
import random
import re

import pytest

from tests.support.alu.bench import EXEC, bench
from tests.support.alu.checking import check
from tests.support.alu.numbers import TYPES
from tests.support.alu.rules import Rule, only
from wavelane.isa import TARGETS, Decoder

LOGIC = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "(andn1|and_not0)": lambda a, b: b & ~a,
    "(andn2|and_not1)": lambda a, b: a & ~b,
    "(orn1|or_not0)": lambda a, b: b | ~a,
    "(orn2|or_not1)": lambda a, b: a | ~b,
}
# Their manuals have s_max set SCC for equal values.
TIE_SETS_SCC = ("gfx942", "gfx950", "gfx1151", "gfx1201", "gfx1250")
WIDTHS = (0, 1, 7, 16, 31, 32, 33, 63, 64, 127, 128 + 5)
FIELD = only(TYPES["u32"], [width << 16 | start for width in WIDTHS for start in (0, 5, 31, 32, 63, 64 + 3)])


def overflowing(function):
    """SCC says that the exact result does not fit."""

    def with_scc(*sources, t):
        result = function(*sources)
        return result, result != t.saturate(result)

    return with_scc


def nonzero(function):
    """SCC says that the result is not zero."""

    def with_scc(*sources, t):
        result = function(*sources, t.bits)
        return result, t.encode(result) != 0

    return with_scc


def ignoring_width(function):
    return nonzero(lambda *sources: function(*sources[:-1]))


def bit_field(a, field, bits, *, signed):
    start, width = field % bits, min(field >> 16 & 127, bits)
    value = (a >> start) % 2**width
    return value - 2**width if signed and width and value >> (width - 1) else value


def digits(a, t):
    """The most significant first."""
    return f"{t.encode(a):0{t.bits}b}"


def quads(a, bits):
    return [a >> start & 15 != 0 for start in range(0, bits, 4)]


def maximum(a, b, *, target):
    return max(a, b), a >= b if target in TIE_SETS_SCC else a > b


RULES = [
    Rule("s_mov_b..", "t = t", lambda a: a),
    Rule("s_movk_i32", "t = i16", lambda a: a),
    Rule("s_cmov_b..", "t = t @t flag", lambda a, old, scc: a if scc else old),
    Rule("s_cmovk_i32", "t = i16 @t flag", lambda a, old, scc: a if scc else old),
    Rule("s_cselect_b..", "t = t t flag", lambda a, b, scc: a if scc else b),
    Rule("s_add(_co)?_[iu]32", "t flag = t t", overflowing(operator.add)),
    Rule("s_sub(_co)?_[iu]32", "t flag = t t", overflowing(operator.sub)),
    Rule("s_addk(_co)?_i32", "t flag = i16 @t", overflowing(operator.add)),
    Rule("s_(addc|add_co_ci)_u32", "t flag = t t flag", overflowing(lambda a, b, carry: a + b + carry)),
    Rule("s_(subb|sub_co_ci)_u32", "t flag = t t flag", overflowing(lambda a, b, borrow: a - b - borrow)),
    *(
        Rule(
            f"s_lshl{count}_add_u32", "t flag = t t", overflowing(lambda a, b, count=count: a * 2**count + b)
        )
        for count in (1, 2, 3, 4)
    ),
    Rule("s_add_nc_u64", "t = t t", operator.add),
    Rule("s_sub_nc_u64", "t = t t", operator.sub),
    Rule("s_mul_(i32|u64)", "t = t t", operator.mul),
    Rule("s_mulk_i32", "t = i16 @t", operator.mul),
    Rule("s_mul_hi_.32", "t = t t", lambda a, b: a * b >> 32),
    Rule("s_min_[iu]32", "t flag = t t", lambda a, b: (min(a, b), a < b)),
    Rule("s_max_[iu]32", "t flag = t t", maximum),
    Rule("s_abs_i32", "t flag = t", ignoring_width(abs)),
    Rule("s_absdiff_i32", "t flag = t t", ignoring_width(lambda a, b: abs((a - b + 2**31) % 2**32 - 2**31))),
    Rule("s_not_b..", "t flag = t", ignoring_width(operator.invert)),
    *(
        Rule(f"s_{name}_b..", "t flag = t t", ignoring_width(function))
        for name, function in LOGIC.items()
        if "not0" not in name
    ),
    Rule("s_lshl_b..", "t flag = t u32", nonzero(lambda a, count, bits: a << count % bits)),
    Rule("s_[la]shr_...", "t flag = t u32", nonzero(lambda a, count, bits: a >> count % bits)),
    Rule("s_bfm_b..", "t = u32 u32", lambda width, start, *, t: 2 ** (width % t.bits) - 1 << start % t.bits),
    Rule(
        "s_bfe_u..",
        "t flag = t field",
        nonzero(lambda *sources: bit_field(*sources, signed=False)),
        types={"field": FIELD},
    ),
    Rule(
        "s_bfe_i..",
        "t flag = t field",
        nonzero(lambda *sources: bit_field(*sources, signed=True)),
        types={"field": FIELD},
    ),
    Rule("s_bcnt1_i32_b..", "u32 flag = t", ignoring_width(int.bit_count)),
    Rule("s_bcnt0_i32_b..", "u32 flag = t", nonzero(lambda a, bits: bits - a.bit_count())),
    Rule("s_bitset0_b..", "t = u32 @t", lambda index, old, *, t: old & ~(1 << index % t.bits)),
    Rule("s_bitset1_b..", "t = u32 @t", lambda index, old, *, t: old | 1 << index % t.bits),
    Rule("s_bitcmp0_b..", "flag = t u32", lambda a, index, *, t: a >> index % t.bits & 1 == 0),
    Rule("s_bitcmp1_b..", "flag = t u32", lambda a, index, *, t: a >> index % t.bits & 1 == 1),
    Rule("s_bitreplicate_b64_b32", "u64 = t", lambda a: int("".join(2 * digit for digit in f"{a:b}"), 2)),
    Rule(
        "s_wqm_b..",
        "t flag = t",
        nonzero(lambda a, bits: sum(15 * 16**index for index, quad in enumerate(quads(a, bits)) if quad)),
    ),
    Rule(
        "s_quadmask_b..",
        "t flag = t",
        nonzero(lambda a, bits: sum(2**index for index, quad in enumerate(quads(a, bits)) if quad)),
    ),
    Rule("s_sext_i32_i8", "i32 = i8", lambda a: a),
    Rule("s_sext_i32_i16", "i32 = i16", lambda a: a),
    Rule("s_pack_ll_b32_b16", "2xt = 2xt 2xt", lambda a, b: [a[0], b[0]]),
    Rule("s_pack_lh_b32_b16", "2xt = 2xt 2xt", lambda a, b: [a[0], b[1]]),
    Rule("s_pack_hl_b32_b16", "2xt = 2xt 2xt", lambda a, b: [a[1], b[0]]),
    Rule("s_pack_hh_b32_b16", "2xt = 2xt 2xt", lambda a, b: [a[1], b[1]]),
    # The vector unit has these too.
    Rule("s_brev_b..|v_bfrev_b32", "t = t", lambda a, *, t: int(digits(a, t)[::-1], 2)),
    Rule("[sv]_clz_i32_u..|s_flbit_i32_b..|v_ffbh_u32", "i32 = t", lambda a, *, t: digits(a, t).find("1")),
    Rule(
        "[sv]_ctz_i32_b..|s_ff1_i32_b..|v_ffbl_b32", "i32 = t", lambda a, *, t: digits(a, t)[::-1].find("1")
    ),
    Rule("s_ff0_i32_b..", "i32 = t", lambda a, *, t: digits(a, t)[::-1].find("0")),
    Rule(
        "[sv]_cls_i32(_i64)?|s_flbit_i32(_i64)?|v_ffbh_i32",
        "i32 = t",
        lambda a, *, t: digits(a, t).find("0" if a < 0 else "1"),
    ),
]


@pytest.mark.parametrize("target", TARGETS)
def test_scalar_integer_instructions(target):
    check(RULES, target)


@pytest.mark.parametrize("target", TARGETS)
def test_logic_on_exec(target):
    mnemonics = sorted(Decoder(TARGETS[target], TARGETS[target].default_wave_size).mnemonics)
    registers = {"32": ("s8", "s10"), "64": ("s[8:9]", "s[10:11]")}
    lines = {
        f"{mnemonic} {destination}, {registers[mnemonic[-2:]][0]}": function
        for name, function in LOGIC.items()
        for mnemonic in mnemonics
        if re.fullmatch(f"s_{name}_(save|wr)exec_b..", mnemonic)
        for destination in registers[mnemonic[-2:]]
    }
    rng = random.Random(0)
    values = [0, 2**64 - 1, 2**32 - 1, 2**63, rng.getrandbits(64), rng.getrandbits(64)]
    with bench(target, lines) as wave:
        pairs = wave.s.view("<u8")
        for line, function in lines.items():
            modulus = 2**32 if "_b32" in line else 2**64
            destination = 5 if re.search(r"s\[?10", line) else 4
            for source in values:
                for old in values:
                    pairs[4], pairs[EXEC // 2] = source, old
                    wave.run(line)
                    new = function(source, old) % modulus
                    assert int(pairs[EXEC // 2]) == old - old % modulus + new, line
                    assert int(pairs[destination]) % modulus == (old % modulus if "save" in line else new), (
                        line
                    )
                    assert wave.state.scc == (new != 0), line
