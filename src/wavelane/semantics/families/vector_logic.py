"""Vector logic, shifts, bit fields and byte shuffles."""

import functools

from wavelane.semantics.apply.lanewise import packed, vector
from wavelane.semantics.apply.operands import Dwords, Pair
from wavelane.semantics.families.bits import extract, pack_fields, unpack_fields
from wavelane.semantics.language import U16, U32, U64, N, first_of, join, mapped, select, to_dwords

_LONGEST_SHIFT_OF_LSHL_ADD_U64 = 4
_PRNG_TAPS = 0xC5


@vector("v_not_b16 v_not_b32")
def invert(a: N) -> N:
    return ~a


@vector("v_and_b16 v_and_b32")
def bitwise_and(a: N, b: N) -> N:
    return a & b


@vector("v_or_b16 v_or_b32")
def bitwise_or(a: N, b: N) -> N:
    return a | b


@vector("v_xor_b16 v_xor_b32")
def bitwise_xor(a: N, b: N) -> N:
    return a ^ b


@vector()
def v_xnor_b32(a: U32, b: U32) -> U32:
    return ~(a ^ b)


@vector()
def v_and_or_b32(a: U32, b: U32, c: U32) -> U32:
    return (a & b) | c


@vector()
def v_or3_b32(a: U32, b: U32, c: U32) -> U32:
    return a | b | c


@vector()
def v_xor3_b32(a: U32, b: U32, c: U32) -> U32:
    return a ^ b ^ c


@vector("v_bitop3_b16 v_bitop3_b32")
def by_truth_table(a: N, b: N, c: N, *, bitop3: int) -> N:
    result = type(a)(0)
    for row in range(8):
        if bitop3 >> row & 1:
            result |= (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
    return result


@vector()
def v_bitop2_b32(a: U32, b: U32, *, bitop3: int) -> U32:
    return by_truth_table(a, b, U32(0), bitop3=bitop3)


@vector()
def v_prng_b32(a: U32) -> U32:
    return (a << 1) ^ select(a.bit(31), U32(_PRNG_TAPS), 0)


@vector()
def v_xad_u32(a: U32, b: U32, c: U32) -> U32:
    return (a ^ b) + c


@vector("v_lshlrev_b16")
@packed("v_pk_lshlrev_b16")
def shift_left_16(count: U16, a: U16) -> U16:
    return a << count


@vector("v_lshrrev_b16 v_ashrrev_i16")
@packed("v_pk_lshrrev_b16 v_pk_ashrrev_i16")
def shift_right_16(count: U16, a: N) -> N:
    return a >> count


@vector()
def v_lshlrev_b32(count: U32, a: U32) -> U32:
    return a << count


@vector()
def v_lshlrev_b64(count: U32, a: U64) -> U64:
    """By dwords: most addresses are made this way, and a host is slow to pair two registers' lanes."""
    low, high = to_dwords(a)
    low, high, is_far = low << count, high << count | low >> 1 >> ~count, count.bit(5)
    return join(select(is_far, U32(0), low), select(is_far, low, high))


@vector("v_lshrrev_b32 v_lshrrev_b64 v_ashrrev_i32 v_ashrrev_i64")
def shift_right_reversed(count: U32, a: N) -> N:
    return a >> count


@vector("v_lshl_b32 v_lshl_b64")
def shift_left(a: N, count: U32) -> N:
    return a << count


@vector("v_lshr_b32 v_lshr_b64 v_ashr_i32 v_ashr_i64")
def shift_right(a: N, count: U32) -> N:
    return a >> count


@vector()
def v_lshl_or_b32(a: U32, count: U32, c: U32) -> U32:
    return (a << count) | c


@vector()
def v_lshl_add_u32(a: U32, count: U32, c: U32) -> U32:
    return (a << count) + c


@vector()
def v_lshl_add_u64(a: U64, count: U32, c: U64) -> U64:
    shifted = v_lshlrev_b64(select(count & 7 <= _LONGEST_SHIFT_OF_LSHL_ADD_U64, count & 7, 0), a)
    (low, high), (other_low, other_high) = to_dwords(shifted), to_dwords(c)
    return join(low + other_low, high + other_high + (low + other_low < low).to(U32))


@vector()
def v_add_lshl_u32(a: U32, b: U32, count: U32) -> U32:
    return (a + b) << count


@vector("v_bfe_u32 v_bfe_i32")
def extract_field(a: N, start: N, count: N) -> N:
    return extract(a, start, count & 31)


@vector()
def v_bfi_b32(mask: U32, a: U32, b: U32) -> U32:
    return (mask & a) | (~mask & b)


@vector()
def v_bfm_b32(count: U32, start: U32) -> U32:
    return ((U32(1) << count) - 1) << start


@vector()
def v_bcnt_u32_b32(a: U32, b: U32) -> U32:
    return a.count_ones() + b


@vector()
def v_alignbit_b32(high: U32, low: U32, count: U16) -> U32:
    return (low >> count) | ((high << 1) << ~count)


@vector()
def v_alignbyte_b32(high: U32, low: U32, count: U16) -> U32:
    return v_alignbit_b32(high, low, count * 8)


@vector()
def v_perm_b32(high: U32, low: U32, selectors: U32) -> U32:
    result = U32(0)
    for start in range(0, 32, 8):
        selector = selectors.field(start, 8)
        plain = select(selector.bit(2), high, low) >> selector * 8
        sign = select(selector.bit(1), high, low).bit(selector * 16 + 15)
        byte = first_of(
            (selector < 8, plain),
            (selector < 12, -sign.to(U32)),
            (selector == 12, U32(0)),
            otherwise=U32(0xFF),
        )
        result = result.with_field(start, 8, byte)
    return result


def _look_up(table: Dwords, indices: U64, bits: int) -> Dwords:
    entries = unpack_fields(table, bits)

    def entry_at(index: U32) -> U32:
        return functools.reduce(
            lambda found, row: select(index == row, entries[row], found), range(16), U32(0)
        )

    return pack_fields(mapped(entry_at, unpack_fields(to_dwords(indices), 4)), bits)


@vector()
def v_perm_pk16_b4_u4(high: U32, low: U32, indices: U64) -> Dwords:
    return _look_up([low, high], indices, 4)


@vector()
def v_perm_pk16_b6_u4(high: U32, low: U64, indices: U64) -> Dwords:
    return _look_up([*to_dwords(low), high], indices, 6)


@vector()
def v_perm_pk16_b8_u4(high: U64, low: U64, indices: U64) -> Dwords:
    return _look_up(to_dwords(low) + to_dwords(high), indices, 8)


@vector(op_sel=True)
def v_pk_mov_b32(a: Pair[U32], b: Pair[U32]) -> Pair[U32]:
    return Pair(a.low, b.low)
