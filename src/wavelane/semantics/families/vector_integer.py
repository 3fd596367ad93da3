"""Vector integer arithmetic and logic."""

from wavelane.semantics.apply.lanewise import packed, vector
from wavelane.semantics.apply.operands import Pair
from wavelane.semantics.families.bits import extract
from wavelane.semantics.language import I16, I32, I64, U16, U32, U64, Bool, Integer, N, first_of, select


@vector("v_mov_b16 v_mov_b32 v_mov_b64 v_accvgpr_mov_b32 v_accvgpr_read_b32 v_accvgpr_write_b32")
def move(a: N) -> N:
    return a


@vector("v_cndmask_b16 v_cndmask_b32")
def choose(a: N, b: N, take_b: Bool) -> N:
    return select(take_b, b, a)


@vector(
    "v_add_nc_u16 v_add_nc_i16 v_add_nc_u32 v_add_nc_i32 v_add_nc_u64 v_add_u16 v_add_i16 v_add_u32 v_add_i32"
)
@packed("v_pk_add_u16 v_pk_add_i16")
def add(a: N, b: N, *, clamp: int) -> N:
    return a.saturating_add(b) if clamp else a + b


@vector(
    "v_sub_nc_u16 v_sub_nc_i16 v_sub_nc_u32 v_sub_nc_i32 v_sub_nc_u64 v_sub_u16 v_sub_i16 v_sub_u32 v_sub_i32"
)
@packed("v_pk_sub_u16 v_pk_sub_i16")
def subtract(a: N, b: N, *, clamp: int) -> N:
    return a.saturating_sub(b) if clamp else a - b


@vector("v_subrev_nc_u32 v_subrev_u32 v_subrev_u16")
def subtract_reversed(a: N, b: N, *, clamp: int) -> N:
    return subtract(b, a, clamp=clamp)


@vector()
def v_add_co_u32(a: U32, b: U32, *, clamp: int) -> tuple[U32, Bool]:
    return add(a, b, clamp=clamp), a + b < a


@vector()
def v_sub_co_u32(a: U32, b: U32, *, clamp: int) -> tuple[U32, Bool]:
    return subtract(a, b, clamp=clamp), a < b


@vector()
def v_subrev_co_u32(a: U32, b: U32, *, clamp: int) -> tuple[U32, Bool]:
    return v_sub_co_u32(b, a, clamp=clamp)


@vector("v_add_co_ci_u32 v_addc_co_u32 v_addc_u32")
def add_with_carry(a: U32, b: U32, carry: Bool, *, clamp: int) -> tuple[U32, Bool]:
    total = a + b + carry.to(U32)
    carry_out = (a + b < a) | (total < a + b)
    return select(carry_out, U32(U32.MAX), total) if clamp else total, carry_out


@vector("v_sub_co_ci_u32 v_subb_co_u32 v_subb_u32")
def subtract_with_borrow(a: U32, b: U32, borrow: Bool, *, clamp: int) -> tuple[U32, Bool]:
    difference = a - b - borrow.to(U32)
    borrow_out = (a < b) | (difference > a - b)
    return select(borrow_out, U32(0), difference) if clamp else difference, borrow_out


@vector("v_subrev_co_ci_u32 v_subbrev_co_u32 v_subbrev_u32")
def subtract_reversed_with_borrow(a: U32, b: U32, borrow: Bool, *, clamp: int) -> tuple[U32, Bool]:
    return subtract_with_borrow(b, a, borrow, clamp=clamp)


@vector()
def v_add3_u32(a: U32, b: U32, c: U32) -> U32:
    return a + b + c


@vector("v_mul_lo_u16 v_mul_lo_u32 v_mul_lo_i32 v_mul_u64")
@packed("v_pk_mul_lo_u16")
def multiply(a: N, b: N) -> N:
    return a * b


@vector("v_mul_hi_u32 v_mul_hi_i32")
def multiply_high(a: N, b: N) -> N:
    return ((a.to(I64) * b.to(I64)) >> 32).to(type(a))


def _multiply_add(a: Integer, b: Integer, c: N, clamp: int) -> N:
    exact = a.to(I64) * b.to(I64) + c.to(I64)
    return exact.saturated(type(c)) if clamp else a.to(type(c)) * b.to(type(c)) + c


@vector("v_mad_u16 v_mad_i16 v_mad_legacy_u16 v_mad_legacy_i16 v_mad_u32")
@packed("v_pk_mad_u16 v_pk_mad_i16")
def multiply_add(a: N, b: N, c: N, *, clamp: int) -> N:
    return _multiply_add(a, b, c, clamp)


@vector()
def v_mad_u32_u16(a: U16, b: U16, c: U32, *, clamp: int) -> U32:
    return _multiply_add(a, b, c, clamp)


@vector()
def v_mad_i32_i16(a: I16, b: I16, c: I32, *, clamp: int) -> I32:
    return _multiply_add(a, b, c, clamp)


@vector("v_mad_u32_u24 v_mad_i32_i24")
def multiply_add_24(a: N, b: N, c: N, *, clamp: int) -> N:
    return _multiply_add(a.field(0, 24), b.field(0, 24), c, clamp)


@vector("v_mul_u32_u24 v_mul_i32_i24")
def multiply_24(a: N, b: N, *, clamp: int) -> N:
    return multiply_add_24(a, b, type(a)(0), clamp=clamp)


@vector("v_mul_hi_u32_u24 v_mul_hi_i32_i24")
def multiply_high_24(a: N, b: N) -> N:
    return multiply_high(a.field(0, 24), b.field(0, 24))


@vector("v_mad_u64_u32 v_mad_co_u64_u32")
def multiply_add_wide(a: U32, b: U32, c: U64, *, clamp: int) -> tuple[U64, Bool]:
    product = a.to(U64) * b.to(U64)
    return add(product, c, clamp=clamp), product + c < c


@vector("v_mad_i64_i32 v_mad_co_i64_i32")
def multiply_add_wide_signed(a: I32, b: I32, c: I64, *, clamp: int) -> tuple[I64, Bool]:
    """The flag is bit 64 of the exact sum, which is its sign."""
    product = a.to(I64) * b.to(I64)
    return add(product, c, clamp=clamp), product.saturating_add(c) < 0


@vector("v_min_u16 v_min_i16 v_min_u32 v_min_i32 v_min_u64 v_min_i64")
@packed("v_pk_min_u16 v_pk_min_i16")
def minimum(a: N, b: N) -> N:
    return a.min(b)


@vector("v_max_u16 v_max_i16 v_max_u32 v_max_i32 v_max_u64 v_max_i64")
@packed("v_pk_max_u16 v_pk_max_i16")
def maximum(a: N, b: N) -> N:
    return a.max(b)


@vector("v_min3_u16 v_min3_i16 v_min3_u32 v_min3_i32")
@packed("v_pk_min3_u16 v_pk_min3_i16")
def minimum_of_three(a: N, b: N, c: N) -> N:
    return a.min(b).min(c)


@vector("v_max3_u16 v_max3_i16 v_max3_u32 v_max3_i32")
@packed("v_pk_max3_u16 v_pk_max3_i16")
def maximum_of_three(a: N, b: N, c: N) -> N:
    return a.max(b).max(c)


@vector("v_med3_u16 v_med3_i16 v_med3_u32 v_med3_i32")
def median(a: N, b: N, c: N) -> N:
    return a.min(b).max(a.max(b).min(c))


@vector("v_minmax_u32 v_minmax_i32")
def minimum_then_maximum(a: N, b: N, c: N) -> N:
    return a.min(b).max(c)


@vector("v_maxmin_u32 v_maxmin_i32")
def maximum_then_minimum(a: N, b: N, c: N) -> N:
    return a.max(b).min(c)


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


@vector("v_lshlrev_b32 v_lshlrev_b64")
def shift_left_reversed(count: U32, a: N) -> N:
    return a << count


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
    return (a << (count & 7)) + c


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
def v_alignbit_b32(high: U32, low: U32, count: U32) -> U32:
    return (low >> count) | ((high << 1) << ~count)


@vector()
def v_alignbyte_b32(high: U32, low: U32, count: U32) -> U32:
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


@vector()
def v_pk_mov_b32(a: U64, b: U64, *, op_sel: int) -> Pair[U32]:
    return Pair((a >> 32 * (op_sel & 1)).to(U32), (b >> 16 * (op_sel & 2)).to(U32))
