"""Binary float formats, and conversion between them in integer arithmetic."""

from enum import Enum, auto
from typing import NamedTuple

from wavelane.semantics.language.values import U32, Bool, N, select
from wavelane.semantics.mode import Rounding


class Specials(Enum):
    IEEE = auto()  # the top exponent holds infinities and NaNs
    TOP_IS_NAN = auto()  # only the largest magnitude is not a number
    NEGATIVE_ZERO_IS_NAN = auto()
    NONE = auto()


class Format(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Specials = Specials.IEEE

    @property
    def sign(self) -> int:
        return 1 << (self.exponent_bits + self.fraction_bits)

    @property
    def smallest_normal(self) -> int:
        return 1 << self.fraction_bits

    @property
    def infinity(self) -> int:
        return self.sign - self.smallest_normal

    @property
    def quiet_bit(self) -> int:
        return self.smallest_normal >> 1

    @property
    def largest(self) -> int:
        """The encoding of the largest finite number."""
        reserved = {Specials.IEEE: self.smallest_normal, Specials.TOP_IS_NAN: 1}.get(self.specials, 0)
        return self.sign - 1 - reserved


DOUBLE = Format(11, 52, 1023)
SINGLE = Format(8, 23, 127)
HALF = Format(5, 10, 15)
BFLOAT = Format(8, 7, 127)
E4M3 = Format(4, 3, 7, Specials.TOP_IS_NAN)
E5M2 = Format(5, 2, 15)
E5M3 = Format(5, 3, 15, Specials.TOP_IS_NAN)  # stored without its sign
E4M3_FNUZ = Format(4, 3, 8, Specials.NEGATIVE_ZERO_IS_NAN)
E5M2_FNUZ = Format(5, 2, 16, Specials.NEGATIVE_ZERO_IS_NAN)
E2M3 = Format(2, 3, 1, Specials.NONE)
E3M2 = Format(3, 2, 3, Specials.NONE)
E2M1 = Format(2, 1, 1, Specials.NONE)


def narrow(bits: N, source: Format, result: Format, rounding: Rounding | U32, *, saturate: bool = False) -> N:
    """Round to a smaller format.

    A `rounding` that is a value is stochastic: a 32-bit fraction of the last place, added before truncating.
    `saturate` turns the overflow of a finite number into the largest one.
    """
    kind = type(bits)
    negative = ~(bits & source.sign).is_zero
    magnitude = bits & (source.sign - 1)
    exponent = (magnitude >> source.fraction_bits).max(1)
    significand = magnitude - ((exponent - 1) << source.fraction_bits)
    lowest_normal = source.bias - result.bias + 1
    below_normal = kind(lowest_normal).saturating_sub(exponent)
    excess = below_normal + (source.fraction_bits - result.fraction_bits)
    dropped = excess.min(kind.BITS - 1)
    if isinstance(rounding, U32):
        # Or a number far below the smallest would round up too often.
        significand >>= (excess - dropped).min(kind.BITS - 1)
    kept = (significand + _increment(significand, dropped, negative, rounding)) >> dropped
    rounded = kept + (exponent.saturating_sub(lowest_normal) << result.fraction_bits)

    stays_finite = _rounds_inward(negative, rounding) | saturate | (result.specials is Specials.NONE)
    stays_finite &= (magnitude < source.infinity) | (result.specials is Specials.NONE)
    rounded = rounded.min(select(stays_finite, kind(result.largest), result.largest + 1))

    fraction = (magnitude >> (source.fraction_bits - result.fraction_bits)) & (result.smallest_normal - 1)
    if result.specials is Specials.IEEE:
        nan = fraction | (result.infinity | result.quiet_bit)
    else:
        nan = kind(result.largest if result.specials is Specials.NONE else result.largest + 1)
    rounded = select(magnitude > source.infinity, nan, rounded)
    if result.specials is Specials.NEGATIVE_ZERO_IS_NAN:
        negative &= ~rounded.is_zero
    return rounded | select(negative, kind(result.sign), 0)


def _rounds_inward(negative: Bool, rounding: Rounding | U32) -> Bool:
    if rounding is Rounding.UP:
        return negative
    return ~negative if rounding is Rounding.DOWN else Bool(rounding is Rounding.TOWARD_ZERO)


def _increment(significand: N, dropped: N, negative: Bool, rounding: Rounding | U32) -> N:
    kind = type(significand)
    dropped_mask = (kind(1) << dropped) - 1
    if isinstance(rounding, U32):
        return (rounding.to(kind) << (kind.BITS - 32)) >> (kind.BITS - dropped)
    if rounding is Rounding.NEAREST_EVEN:
        return (dropped_mask >> 1) + ((significand >> dropped) & 1)
    return select(_rounds_inward(negative, rounding), kind(0), dropped_mask)
