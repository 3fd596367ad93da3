"""Conversions between integers and floats of 16 bits and more."""

from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.operands import Pair
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.language import (
    BF16,
    F16,
    F32,
    F64,
    I8,
    I16,
    I32,
    U8,
    U16,
    U32,
    F,
    Float,
    Integer,
    N,
    select,
)
from wavelane.semantics.mode import Denormals, Rounding, current_mode, rounding_to

_DIRECTIONS = {
    Rounding.NEAREST_EVEN: "roundeven",
    Rounding.UP: "ceil",
    Rounding.DOWN: "floor",
    Rounding.TOWARD_ZERO: "trunc",
}


@vector("v_cvt_f32_i32 v_cvt_f32_u32")
@scalar("s_cvt_f32_i32 s_cvt_f32_u32")
def integer_to_single(a: N) -> F32:
    return F32.of(a)


@vector("v_cvt_f64_i32 v_cvt_f64_u32")
def integer_to_double(a: N) -> F64:
    return F64.of(a)


@vector("v_cvt_f16_i16 v_cvt_f16_u16")
def integer_to_half(a: N) -> F16:
    return F16.of(a)


@vector("v_cvt_i32_f32 v_cvt_i32_f64")
@scalar("s_cvt_i32_f32")
def to_signed(a: F) -> I32:
    return a.to_integer(I32)


@vector("v_cvt_u32_f32 v_cvt_u32_f64")
@scalar("s_cvt_u32_f32")
def to_unsigned(a: F) -> U32:
    return a.to_integer(U32)


@vector()
def v_cvt_i16_f16(a: F16) -> I16:
    return a.to_integer(I16)


@vector()
def v_cvt_u16_f16(a: F16) -> U16:
    return a.to_integer(U16)


def _floor_to_signed(a: Float) -> I32:
    """Here a NaN saturates by its sign."""
    return select(a.is_nan, select(a.is_negative, I32(I32.MIN), I32.MAX), to_signed(a.whole("floor")))


@vector("v_cvt_floor_i32_f32 v_cvt_flr_i32_f32")
def floor_to_signed(a: F32) -> I32:
    return _floor_to_signed(a)


@vector("v_cvt_nearest_i32_f32 v_cvt_rpi_i32_f32")
def nearest_to_signed(a: F32) -> I32:
    with rounding_to(Rounding.NEAREST_EVEN):
        return _floor_to_signed(a.to(F64) + 0.5)


@vector("v_cvt_f32_f16 v_cvt_f32_f64")
@vector("v_cvt_f32_bf16", denormals=Denormals.KEEP)
@scalar("s_cvt_f32_f16")
def to_single(a: F) -> F32:
    return a.to(F32)


@scalar()
def s_cvt_hi_f32_f16(a: Pair[F16]) -> F32:
    return a.high.to(F32)


@vector()
def v_cvt_f64_f32(a: F32) -> F64:
    return a.to(F64)


@vector("v_cvt_f16_f32")
@scalar("s_cvt_f16_f32")
def to_half(a: F32) -> F16:
    return a.to(F16)


@vector("v_cvt_i32_i16 v_cvt_u32_u16")
def extend(a: N) -> U32:
    return a.to(U32)


def _define_byte_to_single(byte: int) -> None:
    @vector(f"v_cvt_f32_ubyte{byte}")
    def byte_to_single(a: U32) -> F32:
        return F32.of(a.field(8 * byte, 8).to(I32))


for _byte in range(4):
    _define_byte_to_single(_byte)


@vector()
def v_cvt_off_f32_i4(a: I32) -> F32:
    return F32.of(a.field(0, 4)) * (1 / 16)


@vector("v_cvt_pk_rtz_f16_f32 v_cvt_pkrtz_f16_f32")
@scalar("s_cvt_pk_rtz_f16_f32")
def to_halves_toward_zero(a: F32, b: F32) -> Pair[F16]:
    with rounding_to(Rounding.TOWARD_ZERO):
        return Pair(a.to(F16), b.to(F16))


@vector()
def v_cvt_pk_f16_f32(a: F32, b: F32) -> Pair[F16]:
    with rounding_to(Rounding.NEAREST_EVEN):
        return Pair(a.to(F16), b.to(F16))


@vector()
def v_cvt_pk_bf16_f32(a: F32, b: F32) -> Pair[BF16]:
    return Pair(a.to(BF16), b.to(BF16))


@vector()
def v_pack_b32_f16(a: F16, b: F16) -> Pair[F16]:
    return Pair(a, b)


@vector()
def v_cvt_pk_i16_i32(a: I32, b: I32) -> Pair[I16]:
    return Pair(a.saturated(I16), b.saturated(I16))


@vector()
def v_cvt_pk_u16_u32(a: U32, b: U32) -> Pair[U16]:
    return Pair(a.saturated(U16), b.saturated(U16))


@vector()
def v_cvt_pk_i16_f32(a: F32, b: F32) -> Pair[I16]:
    return Pair(a.to_integer(I16), b.to_integer(I16))


@vector()
def v_cvt_pk_u16_f32(a: F32, b: F32) -> Pair[U16]:
    return Pair(a.to_integer(U16), b.to_integer(U16))


def normalised(a: Float, one: int, lowest: int) -> I32:
    """The fixed-point number nearest to `a`, in which `one` stands for 1.0."""
    return (a.to(F64) * one).whole("roundeven").to_integer(I32).clamp(lowest, one)


@vector("v_cvt_norm_i16_f16")
def to_signed_normal(a: F) -> I16:
    return normalised(a, I16.MAX, -I16.MAX).to(I16)


@vector("v_cvt_norm_u16_f16")
def to_unsigned_normal(a: F) -> U16:
    return normalised(a, U16.MAX, 0).to(U16)


@vector("v_cvt_pk_norm_i16_f16 v_cvt_pk_norm_i16_f32 v_cvt_pknorm_i16_f16 v_cvt_pknorm_i16_f32")
def to_signed_normals(a: F, b: F) -> Pair[I16]:
    return Pair(to_signed_normal(a), to_signed_normal(b))


@vector("v_cvt_pk_norm_u16_f16 v_cvt_pk_norm_u16_f32 v_cvt_pknorm_u16_f16 v_cvt_pknorm_u16_f32")
def to_unsigned_normals(a: F, b: F) -> Pair[U16]:
    return Pair(to_unsigned_normal(a), to_unsigned_normal(b))


@vector("v_cvt_pk_u8_f32 v_cvt_pkaccum_u8_f32")
def insert_as_byte(a: F32, byte: U32, others: U32) -> U32:
    """Unlike the other conversions to integers, this one rounds."""
    return others.with_field(byte * 8, 8, a.whole(_DIRECTIONS[current_mode().single_rounding]).to_integer(U8))


def _saturated_bytes(low: Integer, high: Integer, kind: type[Integer]) -> U16:
    return low.saturated(kind).to(U16).with_field(8, 8, high.saturated(kind))


@vector()
def v_sat_pk_u8_i16(a: Pair[I16]) -> U16:
    return _saturated_bytes(a.low, a.high, U8)


@vector()
def v_ashr_pk_i8_i32(a: I32, b: I32, count: U32) -> U16:
    return _saturated_bytes(a >> count, b >> count, I8)


@vector()
def v_ashr_pk_u8_i32(a: I32, b: I32, count: U32) -> U16:
    return _saturated_bytes(a >> count, b >> count, U8)


def _saturated_nibbles(a: Integer, lowest: int, highest: int) -> U16:
    result = U16(0)
    for index in range(4):
        result = result.with_field(4 * index, 4, a.field(8 * index, 8).clamp(lowest, highest))
    return result


@vector()
def v_sat_pk4_i4_i8(a: I32) -> U16:
    return _saturated_nibbles(a, -8, 7)


@vector()
def v_sat_pk4_u4_u8(a: U32) -> U16:
    return _saturated_nibbles(a, 0, 15)
