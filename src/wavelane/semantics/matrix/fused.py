"""CDNA 3's way to add a group of small products: in fixed point, with one rounding to a single at the end."""

import functools
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wavelane.semantics.language import CHUNK, F32, F64, I32, U32, U64, Variable, counting, select, when
from wavelane.semantics.language.unchecked import truncated
from wavelane.semantics.matrix.matrices import Matrix
from wavelane.semantics.matrix.product import Product, Strip

# The bits that are kept below the largest exponent: of each product and the total, of the products' sum,
# and of the result before it is rounded.
_TERM_BITS = 24
_DOT_BITS = 32
_RESULT_BITS = 31
_FARTHEST_FP8_TOTAL = 25  # a total that is more binades than this below the products is dropped

_SMALLEST_EXPONENT = 1 - F32.FORMAT.bias
_LARGEST_SAFE_EXPONENT = F32.FORMAT.bias - 1  # a product of significands is below 4
# Exponents that no number has, which put a product below or above all others. Infinity outweighs zero.
_ZERO_EXPONENT = -400
_SPECIAL_EXPONENT = 600


class Parts(NamedTuple):
    """A factor as `significand * 2**exponent`. Denormals have their format's smallest exponent."""

    significands: Matrix[F32]
    exponents: Matrix[I32]


class Dot(NamedTuple):
    """The number `units * 2**(exponent - _TERM_BITS)`."""

    units: I32
    exponent: I32


@dataclass(frozen=True)
class Fused:
    group: int
    splits: bool = False  # even and odd products are aligned separately

    def __call__(self, product: Product, sums: Matrix[F32]) -> None:
        a = _parts(product.a, product.a_element.smallest_exponent)
        b = _parts(product.b, product.b_element.smallest_exponent)
        group = min(self.group, product.operation.k)

        def add(strip: Strip, first: U32, total: F32) -> F32:
            ks = [first + k for k in range(group)]
            if self.splits:
                dot = _merged(_dot(strip, a, b, ks[::2]), _dot(strip, a, b, ks[1::2]))
                is_far = _exponent(total) < dot.exponent - _FARTHEST_FP8_TOTAL
                result = Variable(_added(dot, select(is_far & total.is_finite, F32(0), total)))
            else:
                dot = _dot(strip, a, b, ks)
                result = Variable(_added(dot, total))
            with when(~(dot.exponent > _LARGEST_SAFE_EXPONENT).packed().is_zero, likely=False):
                special = _sum_of_specials(strip, first, group)
                result.value = select(special.is_finite, result.value, special + total)
            return result.value

        product.accumulate(sums, add, group=group, rows=1, columns=CHUNK)


def _exponent(value: F32, smallest: int = _SMALLEST_EXPONENT) -> I32:
    return (value.exponent - F32.FORMAT.bias).max(smallest)


def _parts(matrix: Matrix[F32], smallest_exponent: int) -> Parts:
    parts = Parts(Matrix(F32, matrix.depth, matrix.width), Matrix(I32, matrix.depth, matrix.width))
    with matrix.positions() as position:
        value = matrix.load(position)
        exponent = _exponent(value, smallest_exponent)
        # Halved last, because 2**-127 is no normal single.
        significand = value * F32.power_of_two(1 - exponent) * 0.5
        parts.significands.store(position, select(value.is_finite, significand, 0))
        exponent = select(value.is_zero, I32(_ZERO_EXPONENT), exponent)
        parts.exponents.store(position, select(value.is_finite, exponent, _SPECIAL_EXPONENT))
    return parts


def _dot(strip: Strip, a: Parts, b: Parts, ks: Sequence[U32]) -> Dot:
    """Products are aligned to the largest exponent among them and cut toward zero."""
    exponents = [strip.from_a(a.exponents, k) + strip.from_b(b.exponents, k) for k in ks]
    largest = functools.reduce(I32.max, exponents)
    zero_field = largest - (_TERM_BITS + F32.FORMAT.bias)

    def units(k: U32, exponent: I32) -> I32:
        weight = F32.from_bits((exponent - zero_field).max(0) << F32.FORMAT.fraction_bits)
        return truncated(strip.from_a(a.significands, k) * strip.from_b(b.significands, k) * weight)

    return Dot(functools.reduce(operator.add, map(units, ks, exponents)), largest)


def _merged(*dots: Dot) -> Dot:
    """Each is aligned by rounding down."""
    largest = functools.reduce(I32.max, (dot.exponent for dot in dots))
    aligned = (dot.units >> (largest - dot.exponent).min(31) for dot in dots)
    return Dot(functools.reduce(operator.add, aligned), largest)


def _added(dot: Dot, total: F32) -> F32:
    """Doubles hold every step exactly. Whatever is dropped before the last rounding is rounded down."""
    exponent = dot.exponent.min(_SPECIAL_EXPONENT)
    top = exponent.max(_exponent(total))
    # A denormal result keeps no more bits than the smallest normal one would.
    unit = (top - _DOT_BITS).max(_SMALLEST_EXPONENT - _RESULT_BITS)
    products = (F64.of(dot.units) * F64.power_of_two((exponent - _TERM_BITS - unit).max(-64))).whole("floor")
    addend = (total.to(F64) * F64.power_of_two(_TERM_BITS - top)).whole("floor")
    exact = products * F64.power_of_two(unit) + addend * F64.power_of_two(top - _TERM_BITS)
    dropped = (1 << (F64.FORMAT.fraction_bits - _RESULT_BITS)) - 1
    return F64.from_bits((exact.bits + select(exact.is_negative, U64(dropped), 0)) & ~dropped).to(F32)


def _sum_of_specials(strip: Strip, first: U32, count: int) -> F32:
    """Of the products that are NaN or infinite, as one that overflows a single is. Zero if there are none."""
    total = Variable(F32(0).broadcast(strip.count))
    with counting(count) as k:
        product = strip.a(first + k) * strip.b(first + k)
        total.value += select(product.is_finite, F32(0), product)
    return total.value
