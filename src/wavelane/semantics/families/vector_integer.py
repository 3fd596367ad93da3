"""Vector integer arithmetic."""

from wavelane.semantics.apply.lanewise import packed, vector
from wavelane.semantics.language import I16, I32, I64, U16, U32, U64, Bool, Integer, N, select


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


@vector()
def v_mad_nc_u64_u32(a: U32, b: U32, c: U64, *, clamp: int) -> U64:
    return add(a.to(U64) * b.to(U64), c, clamp=clamp)


@vector()
def v_mad_nc_i64_i32(a: I32, b: I32, c: I64, *, clamp: int) -> I64:
    return add(a.to(I64) * b.to(I64), c, clamp=clamp)


@vector("v_min_u16 v_min_i16 v_min_u32 v_min_i32 v_min_u64 v_min_i64")
@packed("v_pk_min_u16 v_pk_min_i16")
def minimum(a: N, b: N) -> N:
    return a.min(b)


@vector("v_max_u16 v_max_i16 v_max_u32 v_max_i32 v_max_u64 v_max_i64")
@packed("v_pk_max_u16 v_pk_max_i16")
def maximum(a: N, b: N) -> N:
    return a.max(b)


@vector("v_min3_u16 v_min3_i16 v_min3_u32 v_min3_i32")
def minimum_of_three(a: N, b: N, c: N) -> N:
    return a.min(b).min(c)


@vector("v_max3_u16 v_max3_i16 v_max3_u32 v_max3_i32")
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


def _rectified(a: N, clamp: int) -> N:
    """On the instructions below, the clamp bit asks for ReLU."""
    return a.max(0) if clamp else a


@packed("v_pk_min3_u16 v_pk_min3_i16")
def rectified_minimum(a: N, b: N, c: N, *, clamp: int) -> N:
    return _rectified(minimum_of_three(a, b, c), clamp)


@packed("v_pk_max3_u16 v_pk_max3_i16")
def rectified_maximum(a: N, b: N, c: N, *, clamp: int) -> N:
    return _rectified(maximum_of_three(a, b, c), clamp)


@vector("v_add_min_u32 v_add_min_i32")
@packed("v_pk_add_min_u16 v_pk_add_min_i16")
def add_then_minimum(a: N, b: N, c: N, *, clamp: int) -> N:
    return _rectified(a.saturating_add(b).min(c), clamp)


@vector("v_add_max_u32 v_add_max_i32")
@packed("v_pk_add_max_u16 v_pk_add_max_i16")
def add_then_maximum(a: N, b: N, c: N, *, clamp: int) -> N:
    return _rectified(a.saturating_add(b).max(c), clamp)
