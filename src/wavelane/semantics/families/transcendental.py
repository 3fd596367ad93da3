"""Reciprocals, roots, exponentials and sines.

Chips use tables that are good to about one unit in the last place. These are correctly rounded, or very
nearly, and the same on every host.
"""

import functools
import math
from collections.abc import Callable, Sequence

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.families.vector_float import binary_exponent, scaled
from wavelane.semantics.language import F32, F64, I32, U32, U64, F, first_of, select
from wavelane.semantics.mode import Denormals, Rounding, rounding_to
from wavelane.semantics.registry import Function

_ONE_ULP = "correctly rounded or nearly, where the chip is within 1 ulp"
_LOOSE = "correctly rounded or nearly, where the chip is less precise"


def _transcendental(name: str) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        vector(f"v_{name}_f16 v_{name}_bf16", inexact=_ONE_ULP)(function)
        vector(f"v_{name}_f64", inexact=_LOOSE)(function)
        vector(f"v_{name}_f32", inexact=_ONE_ULP, denormals=Denormals.FLUSH)(function)
        scalar(f"v_s_{name}_f16", inexact=_ONE_ULP)(function)
        return scalar(f"v_s_{name}_f32", inexact=_ONE_ULP, denormals=Denormals.FLUSH)(function)

    return register


def _single(mnemonics: str) -> Callable[[Function], Function]:
    return vector(mnemonics, inexact=_ONE_ULP, denormals=Denormals.FLUSH)


def _in_double(function: Callable[[F64], F64], a: F) -> F:
    with rounding_to(Rounding.NEAREST_EVEN):
        return function(a.to(F64)).to(type(a))


def _polynomial(x: F64, coefficients: Sequence[float]) -> F64:
    return functools.reduce(
        lambda total, next_one: total * x + next_one, coefficients[-2::-1], F64(coefficients[-1])
    )


@_transcendental("rcp")
@_single("v_rcp_iflag_f32")
def reciprocal(a: F) -> F:
    with rounding_to(Rounding.NEAREST_EVEN):
        return type(a)(1) / a


@_transcendental("sqrt")
def square_root(a: F) -> F:
    with rounding_to(Rounding.NEAREST_EVEN):
        return a.sqrt()


@_transcendental("rsq")
def reciprocal_root(a: F) -> F:
    return _in_double(lambda x: F64(1) / x.sqrt(), a)


def exp2(x: F64) -> F64:
    bounded = first_of((x > 300, F64(300)), (x < -300, F64(-300)), otherwise=x)
    whole = bounded.whole("roundeven")
    series = _polynomial(bounded - whole, [math.log(2) ** n / math.factorial(n) for n in range(11)])
    return select(x == math.inf, x, series * F64.power_of_two(whole.to_integer(I32)))


@_transcendental("exp")
@_single("v_exp_legacy_f32")
def exponential(a: F) -> F:
    return _in_double(exp2, a)


@vector("v_tanh_f16 v_tanh_bf16 v_tanh_f32", inexact=_LOOSE)
def hyperbolic_tangent(a: F) -> F:
    def of_double(x: F64) -> F64:
        growth = exp2(abs(x) * (2 / math.log(2)))
        magnitude = select(abs(x) >= 8, F64(1), (growth - 1) / (growth + 1))
        return select(abs(x) < 2**-10, x, magnitude.with_sign(x.is_negative))

    return _in_double(of_double, a)


def log2(x: F64) -> F64:
    exponent = binary_exponent(x * math.sqrt(0.5))
    near_one = x * F64.power_of_two(-exponent)
    ratio = (near_one - 1) / (near_one + 1)
    series = ratio * _polynomial(ratio * ratio, [2 / math.log(2) / (2 * n + 1) for n in range(8)])
    return first_of(
        (x == 0, F64(-math.inf)),
        (x < 0, F64.invalid()),
        (x.is_finite, F64.of(exponent) + series),
        (x.is_nan, x.quieted()),
        otherwise=x,
    )


@_transcendental("log")
@_single("v_log_legacy_f32")
def logarithm(a: F) -> F:
    return _in_double(log2, a)


def _sine_of_turns(turns: F64) -> F64:
    """For at most a quarter of a turn."""
    angle = turns * math.tau
    return angle * _polynomial(angle * angle, [(-1) ** n / math.factorial(2 * n + 1) for n in range(9)])


def _within_half_a_turn(turns: F64, target: Target) -> F64:
    reduced = turns - turns.whole("roundeven")
    if target.has(Feature.NARROW_TRIG_RANGE):
        return select(turns.is_finite & (abs(turns) > 256), F64(0), reduced)
    return reduced


@vector("v_sin_f16 v_sin_bf16 v_sin_f32", inexact=_LOOSE)
def sine(a: F, *, target: Target) -> F:
    def of_turns(turns: F64) -> F64:
        reduced = _within_half_a_turn(turns, target)
        folded = select(abs(reduced) > 0.25, F64(0.5).with_sign(reduced.is_negative) - reduced, reduced)
        return select(turns == 0, turns, _sine_of_turns(folded))

    return _in_double(of_turns, a)


@vector("v_cos_f16 v_cos_bf16 v_cos_f32", inexact=_LOOSE)
def cosine(a: F, *, target: Target) -> F:
    return _in_double(lambda turns: _sine_of_turns(F64(0.25) - abs(_within_half_a_turn(turns, target))), a)


def _finite(a: F) -> F:
    return select(a.is_infinite, a.from_bits(a.FORMAT.largest).with_sign(a.is_negative), a)


def _zero_for_infinity(a: F32) -> F32:
    return select(a.is_infinite, F32(0).with_sign(a.is_negative), a)


@_transcendental("rcp_clamp")
def finite_reciprocal(a: F) -> F:
    return _finite(reciprocal(a))


@_transcendental("rsq_clamp")
def finite_reciprocal_root(a: F) -> F:
    return _finite(reciprocal_root(a))


@_single("v_log_clamp_f32")
def finite_logarithm(a: F32) -> F32:
    return select(a == 0, _finite(logarithm(a)), logarithm(a))


@_single("v_rcp_legacy_f32")
def legacy_reciprocal(a: F32) -> F32:
    return _zero_for_infinity(reciprocal(a))


@_single("v_rsq_legacy_f32")
def legacy_reciprocal_root(a: F32) -> F32:
    return _zero_for_infinity(reciprocal_root(a))


_TWO_OVER_PI_WORDS = 19
_TWO_OVER_PI_BITS = 1201


def _two_over_pi() -> list[int]:
    """The fraction of 2/π as far as chips know it, in 64-bit words, by Machin's formula."""
    width = 64 * _TWO_OVER_PI_WORDS
    one = 1 << (width + 64)

    def arctangent_of_inverse(x: int) -> int:
        return sum((-1 if n % 2 else 1) * (one // x ** (2 * n + 1) // (2 * n + 1)) for n in range(width // 4))

    pi = 16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239)
    fraction = (2 * one << _TWO_OVER_PI_BITS) // pi << (width - _TWO_OVER_PI_BITS)
    return [fraction >> start & U64.MAX for start in range(width - 64, -1, -64)]


@vector(denormals=Denormals.KEEP)
def v_trig_preop_f64(a: F64, segment: U32) -> F64:
    """53 bits of 2/π, from where they matter for reducing `a`."""
    skipped = (segment & 31).to(I32) * 53 + (a.exponent - 1077).max(0)
    first, second = U64(0), U64(0)
    for index, word in enumerate(_two_over_pi()):
        first = select(skipped >> 6 == index, U64(word), first)
        second = select(skipped >> 6 == index - 1, U64(word), second)
    digits = ((first << skipped) | ((second >> 1) >> ~skipped)) >> 11
    with rounding_to(Rounding.TOWARD_ZERO):
        return scaled(F64.of(digits), select(a.exponent >= 1968, I32(128), 0) - skipped - 53)
