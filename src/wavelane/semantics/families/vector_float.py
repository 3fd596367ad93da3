"""Float arithmetic, on the vector unit and, where a target has it, on the scalar unit."""

from wavelane.semantics.apply.lanewise import packed, vector
from wavelane.semantics.apply.operands import Mixed
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.language import BF16, F16, F32, F64, I16, I32, F, first_of, select
from wavelane.semantics.mode import Denormals, Rounding, rounding_to


@vector("v_add_f16 v_add_f32 v_add_f64")
@packed("v_pk_add_f16 v_pk_add_bf16 v_pk_add_f32")
@scalar("s_add_f16 s_add_f32")
def add(a: F, b: F) -> F:
    return a + b


@vector("v_sub_f16 v_sub_f32")
@scalar("s_sub_f16 s_sub_f32")
def subtract(a: F, b: F) -> F:
    return a - b


@vector("v_subrev_f16 v_subrev_f32")
def subtract_reversed(a: F, b: F) -> F:
    return b - a


@vector("v_mul_f16 v_mul_f32 v_mul_f64")
@packed("v_pk_mul_f16 v_pk_mul_bf16 v_pk_mul_f32")
@scalar("s_mul_f16 s_mul_f32")
def multiply(a: F, b: F) -> F:
    return a * b


@vector("v_fma_f16 v_fma_f32 v_fma_f64 v_fma_legacy_f16 v_fmac_f16 v_fmac_f32 v_fmac_f64")
@vector("v_fmaak_f16 v_fmaak_f32 v_fmaak_f64 v_fmamk_f16 v_fmamk_f32 v_fmamk_f64")
@vector("v_pk_fmac_f16", packed=True)
@packed("v_pk_fma_f16 v_pk_fma_bf16 v_pk_fma_f32")
@scalar("s_fmac_f16 s_fmac_f32 s_fmaak_f32 s_fmamk_f32")
def fused_multiply_add(a: F, b: F, c: F) -> F:
    return a.fma(b, c)


@vector("v_mad_f32 v_mac_f32 v_madak_f32 v_madmk_f32", denormals=Denormals.FLUSH)
@vector("v_mad_f16 v_mac_f16 v_madak_f16 v_madmk_f16 v_mad_legacy_f16", denormals=Denormals.FLUSH)
def multiply_add(a: F, b: F, c: F) -> F:
    return (a * b).flushed() + c


@vector("v_mul_dx9_zero_f32 v_mul_legacy_f32")
def multiply_dx9(a: F32, b: F32) -> F32:
    """Zero times anything is zero."""
    return select((a == 0) | (b == 0), F32(0), a * b)


@vector("v_mad_legacy_f32 v_mac_legacy_f32", denormals=Denormals.FLUSH)
def multiply_add_dx9(a: F32, b: F32, c: F32) -> F32:
    return multiply_dx9(a, b).flushed() + c


@vector("v_fma_dx9_zero_f32 v_fmac_dx9_zero_f32 v_fma_legacy_f32 v_fmac_legacy_f32")
def fused_multiply_add_dx9(a: F32, b: F32, c: F32) -> F32:
    return select((a == 0) | (b == 0), c, a.fma(b, c))


@vector()
def v_mullit_f32(a: F32, b: F32, c: F32) -> F32:
    lowest = -F32.from_bits(F32.FORMAT.largest)
    return select((b > lowest) & (c > 0), multiply_dx9(a, b), lowest)


@vector("v_fma_mix_f32_bf16")
def fused_mix(a: Mixed[F], b: Mixed[F], c: Mixed[F]) -> F32:
    return a.value.to(F32).fma(b.value.to(F32), c.value.to(F32))


@vector()
def v_fma_mix_f32(a: Mixed[F16], b: Mixed[F16], c: Mixed[F16]) -> F32:
    return fused_mix(a, b, c)


@vector("v_fma_mixlo_f16")
@vector("v_fma_mixhi_f16", into_high_half=True)
def fused_mix_to_half(a: Mixed[F16], b: Mixed[F16], c: Mixed[F16]) -> F16:
    return fused_mix(a, b, c).to(F16)


@vector("v_fma_mixlo_bf16")
@vector("v_fma_mixhi_bf16", into_high_half=True)
def fused_mix_to_bfloat(a: Mixed[BF16], b: Mixed[BF16], c: Mixed[BF16]) -> BF16:
    return fused_mix(a, b, c).to(BF16)


@vector(denormals=Denormals.FLUSH)
def v_mad_mix_f32(a: Mixed[F16], b: Mixed[F16], c: Mixed[F16]) -> F32:
    return multiply_add(a.value.to(F32), b.value.to(F32), c.value.to(F32))


@vector("v_mad_mixlo_f16", denormals=Denormals.FLUSH)
@vector("v_mad_mixhi_f16", denormals=Denormals.FLUSH, into_high_half=True)
def mix_to_half(a: Mixed[F16], b: Mixed[F16], c: Mixed[F16]) -> F16:
    return v_mad_mix_f32(a, b, c).to(F16)


@vector("v_floor_f16 v_floor_f32 v_floor_f64")
@scalar("s_floor_f16 s_floor_f32")
def floor(a: F) -> F:
    return a.whole("floor")


@vector("v_ceil_f16 v_ceil_f32 v_ceil_f64")
@scalar("s_ceil_f16 s_ceil_f32")
def ceiling(a: F) -> F:
    return a.whole("ceil")


@vector("v_trunc_f16 v_trunc_f32 v_trunc_f64")
@scalar("s_trunc_f16 s_trunc_f32")
def truncate(a: F) -> F:
    return a.whole("trunc")


@vector("v_rndne_f16 v_rndne_f32 v_rndne_f64")
@scalar("s_rndne_f16 s_rndne_f32")
def nearest_whole(a: F) -> F:
    return a.whole("roundeven")


@vector("v_fract_f16 v_fract_f32 v_fract_f64")
def fraction(a: F) -> F:
    result = a - floor(a)
    return select(result >= 1, a.from_bits(type(a)(1).bits - 1), result)


def scaled(a: F, exponent: I32) -> F:
    """a * 2^exponent, rounded once."""
    if not isinstance(a, F64):
        limit = 4 * a.FORMAT.bias
        return (a.to(F64) * F64.power_of_two(exponent.clamp(-limit, limit))).to(type(a))
    # The first product is exact, and the second reaches into the denormals or past the largest number.
    significand, total = mantissa(a), (binary_exponent(a) + exponent.clamp(-4096, 4096)).clamp(-1100, 1100)
    return significand * a.power_of_two(total >> 1) * a.power_of_two(total - (total >> 1))


@vector("v_ldexp_f32 v_ldexp_f64")
def load_exponent(a: F, exponent: I32) -> F:
    return scaled(a, exponent)


@vector()
def v_ldexp_f16(a: F16, exponent: I16) -> F16:
    return scaled(a, exponent.to(I32))


def _normalised(a: F) -> tuple[F, I32]:
    """`a` times a power of two that makes a denormal normal, and that power."""
    shift = a.FORMAT.fraction_bits
    with rounding_to(Rounding.NEAREST_EVEN):
        return select(a.is_tiny, a * float(1 << shift), a), select(a.is_tiny, I32(shift), 0)


@vector("v_frexp_mant_f16 v_frexp_mant_f32 v_frexp_mant_f64")
def mantissa(a: F) -> F:
    layout, (normal, _) = a.FORMAT, _normalised(a)
    result = a.from_bits(normal.bits.with_field(layout.fraction_bits, layout.exponent_bits, layout.bias - 1))
    return first_of((a.is_nan, a.quieted()), (a.is_finite & ~a.is_zero, result), otherwise=a)


@vector("v_frexp_exp_i32_f32 v_frexp_exp_i32_f64")
def binary_exponent(a: F) -> I32:
    normal, shift = _normalised(a)
    return select(a.is_finite & ~a.is_zero, normal.exponent - shift - (a.FORMAT.bias - 1), 0)


@vector()
def v_frexp_exp_i16_f16(a: F16) -> I16:
    return binary_exponent(a).to(I16)


def _by_major_axis(x: F32, y: F32, z: F32, on_x: F32, on_y: F32, on_z: F32) -> F32:
    return first_of(((abs(z) >= abs(x)) & (abs(z) >= abs(y)), on_z), (abs(y) >= abs(x), on_y), otherwise=on_x)


@vector()
def v_cubeid_f32(x: F32, y: F32, z: F32) -> F32:
    faces = [select(axis < 0, F32(2 * index + 1), 2 * index) for index, axis in enumerate((x, y, z))]
    return _by_major_axis(x, y, z, *faces)


@vector()
def v_cubesc_f32(x: F32, y: F32, z: F32) -> F32:
    return _by_major_axis(x, y, z, select(x < 0, z, -z), x, select(z < 0, -x, x))


@vector()
def v_cubetc_f32(x: F32, y: F32, z: F32) -> F32:
    return _by_major_axis(x, y, z, -y, select(y < 0, -z, z), -y)


@vector()
def v_cubema_f32(x: F32, y: F32, z: F32) -> F32:
    return _by_major_axis(x, y, z, x, y, z) * 2
