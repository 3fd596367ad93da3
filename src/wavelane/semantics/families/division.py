"""The helpers that make a correctly rounded division out of a reciprocal and fused multiply-adds."""

from typing import NamedTuple

from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.language import Bool, F, first_of, select
from wavelane.semantics.mode import Denormals, Rounding, current_mode, rounding_to


class _Scaling(NamedTuple):
    factor: float
    large_quotient: int  # the difference of exponents from which the iteration could overflow
    tiny_numerator: int  # the exponent field up to which the remainder could underflow


_SCALING = {32: _Scaling(2.0**64, 96, 23), 64: _Scaling(2.0**128, 768, 53)}


@vector("v_div_scale_f32 v_div_scale_f64")
def scale(value: F, denominator: F, numerator: F) -> tuple[F, Bool]:
    """`value` is one of the other two. The flag says that only one of them is scaled, and so the quotient
    is."""
    scaling, huge = _SCALING[value.BITS], 2.0 ** (value.FORMAT.bias - 1)
    with rounding_to(Rounding.NEAREST_EVEN):
        quotient_is_large = numerator.exponent - denominator.exponent >= scaling.large_quotient
        quotient_is_tiny = abs(numerator) * huge < abs(denominator)
        reciprocal_is_tiny = abs(denominator) > huge
        up, down = value * scaling.factor, value * (1 / scaling.factor)
    has_zero = numerator.is_zero | denominator.is_zero
    result = first_of(
        (has_zero, value.invalid()),
        (quotient_is_large, select(value == denominator, up, value)),
        (denominator.is_tiny, up),
        (reciprocal_is_tiny & quotient_is_tiny, select(value == denominator, down, value)),
        (reciprocal_is_tiny, down),
        (quotient_is_tiny, select(value == numerator, up, value)),
        (numerator.exponent <= scaling.tiny_numerator, up),
        otherwise=value,
    )
    return result, ~has_zero & (quotient_is_large | quotient_is_tiny)


@vector("v_div_fmas_f32 v_div_fmas_f64", denormals=Denormals.KEEP)
def fused_multiply_add_and_scale(a: F, b: F, c: F, is_scaled: Bool) -> F:
    """The manuals give one factor, but the sequence needs both directions; `c`, the quotient, tells which."""
    factor = _SCALING[a.BITS].factor
    total = a.fma(b, c)
    result = first_of(
        (~is_scaled, total),
        (c.exponent > a.FORMAT.bias, total * factor),
        otherwise=_scaled_down(total, a.fma(b, c - total), factor),
    )
    return result if Denormals.KEEP_RESULTS in current_mode().denormals(a.BITS) else result.flushed()


def _scaled_down(total: F, error: F, factor: float) -> F:
    """Round only once: where the first rounding left a tie between two denormals, its error decides."""
    result = total * (1 / factor)
    if current_mode().rounding(total.BITS) is not Rounding.NEAREST_EVEN:
        return result
    half_step = type(total)(factor * 2.0**-total.FORMAT.bias * 2.0**-total.FORMAT.fraction_bits)
    is_false_tie = (abs(total - result * factor) == half_step) & ~error.is_zero
    return select(is_false_tie, (total + half_step.with_sign(error.is_negative)) * (1 / factor), result)


@vector("v_div_fixup_f16 v_div_fixup_f32 v_div_fixup_f64 v_div_fixup_legacy_f16")
def fix_up(quotient: F, denominator: F, numerator: F) -> F:
    kind, layout = type(quotient), quotient.FORMAT
    negative = denominator.is_negative ^ numerator.is_negative
    infinity, zero = kind.from_bits(layout.infinity).with_sign(negative), kind(0).with_sign(negative)
    # Squaring an extreme number overflows or underflows in the way that the rounding mode asks for.
    largest, smallest = kind.from_bits(layout.largest), kind.from_bits(1)
    underflows = numerator.exponent - denominator.exponent < -(layout.bias + layout.fraction_bits)
    return first_of(
        (numerator.is_nan, numerator.quieted()),
        (denominator.is_nan, denominator.quieted()),
        (denominator.is_zero & numerator.is_zero, kind.invalid()),
        (denominator.is_infinite & numerator.is_infinite, kind.invalid()),
        (denominator.is_zero | numerator.is_infinite, infinity),
        (denominator.is_infinite | numerator.is_zero, zero),
        (underflows & (quotient.BITS > 16), smallest.with_sign(negative) * smallest),
        (~quotient.is_finite, largest.with_sign(negative) * largest),
        otherwise=quotient.with_sign(negative),
    )
