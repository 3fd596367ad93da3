"""Conversions between FP8, FP6 or FP4 and wider floats, with a power of two that a block of them shares.

Widening multiplies by that scale and narrowing divides by it. Either rounds once, to nearest.
"""

import itertools
from collections.abc import Iterator, Sequence

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.operands import AnyLane, Dwords, LaneIndex, Pair
from wavelane.semantics.families.bits import pack_fields, unpack_fields
from wavelane.semantics.families.small_floats import (
    SMALL_FORMATS,
    STOCHASTIC,
    halves_as_seeds,
    to_small,
    with_result_byte,
)
from wavelane.semantics.families.vector_logic import v_prng_b32
from wavelane.semantics.language import BF16, F16, F32, F64, I32, U16, U32, F, Float, mapped, select
from wavelane.semantics.language.floats import widen
from wavelane.semantics.language.formats import Format, Specials
from wavelane.semantics.mode import Denormals, Rounding, current_mode, rounding_to

_WIDE_TYPES: dict[str, type[Float]] = {"f32": F32, "f16": F16, "bf16": BF16}
_SCALE_BIAS = 127
_SCALE_NAN = 255
_ROW = 16


def _bits(small: Format) -> int:
    return small.sign.bit_length()


def _factor(scale: I32, direction: int) -> F64:
    power = F64.power_of_two((scale - _SCALE_BIAS) * direction)
    return select(scale == _SCALE_NAN, abs(F64.invalid()), power)


def _widened(codes: Sequence[U32], small: Format, scale: I32, kind: type[F]) -> list[F]:
    factor = _factor(scale, 1)
    with rounding_to(Rounding.NEAREST_EVEN):
        return mapped(lambda code: (widen(code, small).to(F64) * factor).to(kind), codes)


def _narrowed(
    values: Sequence[Float], small: Format, scale: F32, target: Target, seeds: Iterator[U32] | None = None
) -> Dwords:
    factor = _factor(scale.exponent, -1)
    loses_infinity = (
        current_mode().saturates_halves
        and target.has(Feature.SCALING_LOSES_INFINITY)
        and small.specials is not Specials.NONE
    )

    def code_of(value: Float, seed: U32 | None = None) -> U32:
        exact = value.to(F64) * factor
        return to_small(
            select(exact.is_infinite, exact.quieted(), exact) if loses_infinity else exact, small, seed
        )

    columns = [] if seeds is None else [list(itertools.islice(seeds, len(values)))]
    with rounding_to(Rounding.NEAREST_EVEN):
        return pack_fields(mapped(code_of, values, *columns), _bits(small))


def _whole_seeds(seed: U32) -> Iterator[U32]:
    while True:
        yield seed
        seed = v_prng_b32(seed)


def _half_seeds(seed: U32) -> Iterator[U32]:
    return itertools.chain.from_iterable(map(halves_as_seeds, _whole_seeds(seed)))


def _block_scale(scales: AnyLane, lane: U32, small: Format, scale_sel: int) -> I32:
    """Both rows of the wave take their scales from one row, which bit 0 names, and some from unlike bytes."""
    row, second, third, fourth = (scale_sel >> bit & 1 for bit in range(4))
    if _bits(small) < 8:
        first_byte, step = (second, 2) if third else (2 * second, 1)
    elif not fourth:
        first_byte, step = 2 * second + third, 0
    elif not (row or second or third):
        first_byte, step = 0, 1
    else:
        raise Unsupported(f"scale_sel:{scale_sel}")
    byte = (lane >> 4) * step + first_byte
    return scales.of((lane & (_ROW - 1)) + row * _ROW).field(byte * 8, 8).to(I32)


def _define_widening(name: str, small: Format, wide: str, kind: type[Float]) -> None:
    bits = _bits(small)

    @vector(f"v_cvt_scalef32_{wide}_{name}", denormals=Denormals.KEEP)
    def one(a: U32, scale: F32, *, op_sel: int) -> Float:
        return _widened([a.field(8 * (op_sel & 3), 8)], small, scale.exponent, kind)[0]

    @vector(f"v_cvt_scalef32_pk_{wide}_{name}", denormals=Denormals.KEEP)
    def two(a: U32, scale: F32, *, op_sel: int) -> list[Float]:
        first = 2 * op_sel % (32 // bits)
        return _widened(unpack_fields([a], bits)[first : first + 2], small, scale.exponent, kind)

    @vector(f"v_cvt_scalef32_pk32_{wide}_{name}", denormals=Denormals.KEEP)
    def many(a: Dwords, scale: F32) -> list[Float]:
        return _widened(unpack_fields(a, bits), small, scale.exponent, kind)

    @vector(f"v_cvt_scale_pk8_{wide}_{name} v_cvt_scale_pk16_{wide}_{name}", denormals=Denormals.KEEP)
    def by_blocks(a: Dwords, scales: AnyLane, lane: LaneIndex, *, scale_sel: int) -> list[Float]:
        return _widened(
            unpack_fields(a, bits), small, _block_scale(scales, lane.value, small, scale_sel), kind
        )


def _define_narrowing_to_registers(name: str, small: Format) -> None:
    def named(*prefixes: str) -> str:
        return " ".join(
            f"v_cvt_scalef32_{prefix}_{name}_{wide}" for prefix in prefixes for wide in _WIDE_TYPES
        )

    @vector(named("pk8", "pk16", "pk32"))
    def many(a: list[F], scale: F32, *, target: Target) -> Dwords:
        return _narrowed(a, small, scale, target)

    @vector(f"v_cvt_scalef32_2xpk16_{name}_f32")
    def interleaved(a: list[F32], b: list[F32], scale: F32, *, target: Target) -> Dwords:
        return _narrowed([*itertools.chain.from_iterable(zip(a, b, strict=True))], small, scale, target)

    @vector(named("sr_pk8", "sr_pk16"), inexact=STOCHASTIC)
    def two_for_each_seed(a: list[F], seed: U32, scale: F32, *, target: Target) -> Dwords:
        return _narrowed(a, small, scale, target, _half_seeds(seed))

    @vector(named("sr_pk32"), inexact=STOCHASTIC)
    def one_for_each_seed(a: list[F], seed: U32, scale: F32, *, target: Target) -> Dwords:
        return _narrowed(a, small, scale, target, _whole_seeds(seed))


def _define_narrowing_to_fp8(name: str, small: Format) -> None:
    @vector(f"v_cvt_scalef32_pk_{name}_f32")
    def from_singles(a: F32, b: F32, scale: F32, *, target: Target) -> U16:
        return _narrowed([a, b], small, scale, target)[0].to(U16)

    @vector(f"v_cvt_scalef32_pk_{name}_f16 v_cvt_scalef32_pk_{name}_bf16")
    def from_pair(a: Pair[F], scale: F32, *, target: Target) -> U16:
        return _narrowed(a, small, scale, target)[0].to(U16)

    @vector(" ".join(f"v_cvt_scalef32_sr_{name}_{wide}" for wide in _WIDE_TYPES), inexact=STOCHASTIC)
    def stochastically(a: F, seed: U32, scale: F32, old: U32, *, op_sel: int, target: Target) -> U32:
        return with_result_byte(old, _narrowed([a], small, scale, target, _whole_seeds(seed))[0], op_sel)


for _name, _small in SMALL_FORMATS.items():
    for _wide, _kind in _WIDE_TYPES.items():
        _define_widening(_name, _small, _wide, _kind)
    _define_narrowing_to_registers(_name, _small)
    if _bits(_small) == 8:
        _define_narrowing_to_fp8(_name, _small)


@vector("v_cvt_scalef32_pk_fp4_f16 v_cvt_scalef32_pk_fp4_bf16")
def pair_to_fp4(a: Pair[F], scale: F32, old: U32, *, op_sel: int, target: Target) -> U32:
    return with_result_byte(old, _narrowed(a, SMALL_FORMATS["fp4"], scale, target)[0], op_sel)


@vector("v_cvt_scalef32_pk_fp4_f32")
def singles_to_fp4(a: F32, b: F32, scale: F32, old: U32, *, op_sel: int, target: Target) -> U32:
    return pair_to_fp4(Pair(a, b), scale, old, op_sel=op_sel, target=target)


@vector(" ".join(f"v_cvt_scalef32_sr_pk_fp4_{wide}" for wide in _WIDE_TYPES), inexact=STOCHASTIC)
def pair_to_fp4_stochastically(
    a: Pair[F], seed: U32, scale: F32, old: U32, *, op_sel: int, target: Target
) -> U32:
    codes = _narrowed(a, SMALL_FORMATS["fp4"], scale, target, _whole_seeds(seed))
    return with_result_byte(old, codes[0], op_sel)
