"""Dot products and sums of differences over the parts of a register."""

import functools
import itertools
import operator
from dataclasses import replace

from wavelane.isa.targets import Target
from wavelane.semantics.apply.lanewise import MODIFIERS, vector
from wavelane.semantics.apply.operands import Dwords, Pair
from wavelane.semantics.families.small_floats import small_format
from wavelane.semantics.language import F32, F64, I32, I64, U32, U64, F, Integer, N, select
from wavelane.semantics.language.floats import widen
from wavelane.semantics.mode import Denormals, Rounding, rounding_to
from wavelane.semantics.registry import delegate, instruction
from wavelane.semantics.wave import Step, Wave

_ADDEND = 1 << 2  # in neg_lo and neg_hi
_ROUNDED_ONCE = "rounded once; chips differ in how they round and flush inside the sum"
_SUMMED_IN_DOUBLE = "summed in double precision; chips differ in how they round inside the sum"


def _float_dot(a: Pair[F], b: Pair[F], c: F64) -> F64:
    """Rounded to odd. The errors of both sums count, since `c` may cancel the larger product."""
    products, first_error = (a.low.to(F64) * b.low.to(F64)).sum_and_error(a.high.to(F64) * b.high.to(F64))
    total, second_error = products.sum_and_error(c)
    error = first_error.sum_rounded_to_odd(second_error)
    return select(total.is_finite & ~error.is_zero, total.sum_rounded_to_odd(error), total)


@vector("v_dot2_f32_f16 v_dot2_f32_bf16", op_sel=True, inexact=_ROUNDED_ONCE)
@vector("v_dot2c_f32_f16 v_dot2acc_f32_f16 v_dot2acc_f32_bf16", inexact=_ROUNDED_ONCE)
def dot_to_single(a: Pair[F], b: Pair[F], c: F32, *, neg_lo: int) -> F32:
    with rounding_to(Rounding.NEAREST_EVEN):
        return _float_dot(a, b, (-c if neg_lo & _ADDEND else c).to(F64)).to(F32)


@instruction(modifiers=" ".join(MODIFIERS), inexact=_ROUNDED_ONCE)
def v_dot2c_f32_bf16(wave: Wave, step: Step) -> None:
    """Its neg and abs bits act as neg_lo and neg_hi."""
    first, second = step.sources
    places = tuple(replace(place, neg=False, abs=False) for place in step.places)
    signs = {"neg_lo": first.neg | second.neg << 1, "neg_hi": first.abs | second.abs << 1}
    delegate("v_dot2acc_f32_bf16", wave, replace(step, places=places, modifiers={**step.modifiers, **signs}))


@vector("v_dot2_f16_f16 v_dot2_bf16_bf16", inexact=_ROUNDED_ONCE)
def dot_to_half(a: Pair[F], b: Pair[F], c: F) -> F:
    with rounding_to(Rounding.NEAREST_EVEN):
        return _float_dot(a, b, c.to(F64)).to(type(c))


def _define_fp8_dot(first: str, second: str) -> None:
    @vector(f"v_dot4_f32_{first}_{second}", denormals=Denormals.KEEP, inexact=_SUMMED_IN_DOUBLE)
    def dot_of_fp8(a: U32, b: U32, c: F32, *, neg_lo: int, neg_hi: int, target: Target) -> F32:
        """Here neg_hi takes the magnitude of `c`."""
        c = abs(c) if neg_hi & _ADDEND else c
        xs = [widen(x, small_format(first, target)) for x in _parts(a, 8)]
        ys = [widen(y, small_format(second, target)) for y in _parts(b, 8)]
        with rounding_to(Rounding.NEAREST_EVEN):
            products = [(x * y).to(F64) for x, y in zip(xs, ys, strict=True)]
            total = functools.reduce(operator.add, products)
            return total.sum_rounded_to_odd((-c if neg_lo & _ADDEND else c).to(F64)).to(F32)


for _first, _second in itertools.product(("fp8", "bf8"), repeat=2):
    _define_fp8_dot(_first, _second)


def _parts(a: N, bits: int) -> list[N]:
    return [a.field(start, bits) for start in range(0, a.BITS, bits)]


def _integer_dot(a: list[Integer], b: list[Integer], c: N, clamp: int) -> N:
    total: Integer = c.to(I64) if clamp else c
    for x, y in zip(a, b, strict=True):
        total += x.to(type(total)) * y.to(type(total))
    return total.saturated(type(c))


@vector("v_dot2_i32_i16 v_dot2_u32_u16", op_sel=True)
@vector("v_dot2c_i32_i16")
def dot_of_halves(a: Pair[N], b: Pair[N], c: U32, *, clamp: int) -> U32:
    return _integer_dot(list(a), list(b), c.to(I32 if a.low.SIGNED else U32), clamp).to(U32)


def _define_integer_dots(count: int) -> None:
    bits = 32 // count

    @vector(f"v_dot{count}_u32_u{bits} v_dot{count}_i32_i{bits} v_dot{count}c_i32_i{bits}")
    def same_signs(a: N, b: N, c: N, *, clamp: int) -> N:
        return _integer_dot([*_parts(a, bits)], [*_parts(b, bits)], c, clamp)

    @vector(f"v_dot{count}_i32_iu{bits}")
    def either_sign(a: U32, b: U32, c: I32, *, neg_lo: int, clamp: int) -> I32:
        """Here neg_lo says which sources are signed."""
        first, second = (x.to(I32 if neg_lo >> index & 1 else U32) for index, x in enumerate((a, b)))
        return _integer_dot(_parts(first, bits), _parts(second, bits), c, clamp)


_define_integer_dots(4)
_define_integer_dots(8)


def _sum_of_distances(a: U32, b: U32, bits: int, *, masked: bool = False) -> U32:
    total = U32(0)
    for x, y in zip(_parts(a, bits), _parts(b, bits), strict=True):
        total += select((y == 0) & masked, U32(0), x.max(y) - x.min(y))
    return total


def _accumulated(total: U32, c: U32, clamp: int) -> U32:
    return total.saturating_add(c) if clamp else total + c


def _define_sad(mnemonic: str, bits: int, *, shift: int = 0, masked: bool = False) -> None:
    @vector(mnemonic)
    def sad(a: U32, b: U32, c: U32, *, clamp: int) -> U32:
        return _accumulated(_sum_of_distances(a, b, bits, masked=masked) << shift, c, clamp)


_define_sad("v_sad_u8", 8)
_define_sad("v_sad_hi_u8", 8, shift=16)
_define_sad("v_sad_u16", 16)
_define_sad("v_sad_u32", 32)
_define_sad("v_msad_u8", 8, masked=True)


def _at_four_alignments(a: U64, b: U32, *, masked: bool) -> list[U32]:
    return [_sum_of_distances((a >> start).to(U32), b, 8, masked=masked) for start in range(0, 32, 8)]


def _define_packed_quad_sad(mnemonics: str, *, masked: bool) -> None:
    @vector(mnemonics)
    def quad_sad(a: U64, b: U32, c: U64, *, clamp: int) -> U64:
        for index, distance in enumerate(_at_four_alignments(a, b, masked=masked)):
            total = distance + c.field(16 * index, 16).to(U32)
            c = c.with_field(16 * index, 16, total.min(0xFFFF) if clamp else total)
        return c


_define_packed_quad_sad("v_qsad_pk_u16_u8", masked=False)
_define_packed_quad_sad("v_mqsad_pk_u16_u8", masked=True)


@vector()
def v_mqsad_u32_u8(a: U64, b: U32, c: Dwords, *, clamp: int) -> Dwords:
    distances = _at_four_alignments(a, b, masked=True)
    return [_accumulated(distance, old, clamp) for distance, old in zip(distances, c, strict=True)]


@vector()
def v_lerp_u8(a: U32, b: U32, round_up: U32) -> U32:
    result = U32(0)
    for start in range(0, 32, 8):
        mean = (a.field(start, 8) + b.field(start, 8) + round_up.field(start, 1)) >> 1
        result = result.with_field(start, 8, mean)
    return result
