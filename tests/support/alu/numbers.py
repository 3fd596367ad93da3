"""Register contents as Python numbers, and back. Results are exact fractions until `encode` rounds them."""

import bisect
import math
from fractions import Fraction
from typing import NamedTuple

import ml_dtypes
import numpy as np

NEAREST, UP, DOWN, TOWARD_ZERO = range(4)
FLUSH, KEEP_INPUTS, KEEP_RESULTS, KEEP = range(4)
ANYTHING = None  # a result that the manuals leave open


class Mode(NamedTuple):
    """The fields are the assembler's `.amdhsa_` directives."""

    float_round_mode_32: int = NEAREST
    float_round_mode_16_64: int = NEAREST
    float_denorm_mode_32: int = KEEP
    float_denorm_mode_16_64: int = KEEP
    ieee_mode: int = 1
    dx10_clamp: int = 1
    fp16_overflow: int = 0

    def with_rounding(self, rounding):
        return self._replace(float_round_mode_32=rounding, float_round_mode_16_64=rounding)

    def with_denormals(self, denormals):
        return self._replace(float_denorm_mode_32=denormals, float_denorm_mode_16_64=denormals)


DEFAULT_MODE = Mode()


class SignallingNan(float):
    """Arithmetic on it gives a plain NaN, which stands for any quiet one."""

    def __neg__(self):
        return self

    def __abs__(self):
        return self


def is_negative(value):
    return math.copysign(1, value) < 0 if isinstance(value, float) else value < 0


def is_finite(value):
    return not isinstance(value, float) or math.isfinite(value)


class Type:
    """Has `bits`, `edges` and `random` for making inputs, and `decode`, `encode` and `accepts`."""

    shift = 0  # where it lies in its register
    count = 1

    @property
    def dwords(self):
        return math.ceil(self.bits / 32)

    def accepts(self, bits, value, mode, ulps):
        return value is ANYTHING or bits == self.encode(value, mode)


class Integer(Type):
    def __init__(self, bits, *, signed=False):
        self.bits, self.signed = bits, signed
        top = 1 << (bits - 1)
        edges = [0, 1, 2, bits - 1, bits, bits + 1, top - 1, top, top + 1, -2, -1, 0xFF, 1 << bits // 2]
        edges += [0x7F_FFFF, 0x80_0000] if bits == 32 else []
        self.edges = sorted({edge % (2 * top) for edge in edges})
        self.lowest, self.highest = (-top, top - 1) if signed else (0, 2 * top - 1)

    def random(self, rng):
        magnitude = rng.getrandbits(rng.choice([self.bits, rng.randint(1, self.bits)]))
        return self.encode(rng.choice([magnitude, magnitude, -magnitude]))

    def decode(self, bits, mode=None):
        return bits - (1 << self.bits) if bits > self.highest else bits

    def encode(self, value, mode=None):
        return int(value or 0) % (1 << self.bits)

    def saturate(self, value):
        return min(max(value, self.lowest), self.highest)


class Float(Type):
    def __init__(self, dtype):
        info = ml_dtypes.finfo(dtype)
        self.dtype, self.bits, self.fraction_bits, self.bias = dtype, info.bits, info.nmant, info.maxexp - 1
        self.largest, self.smallest_normal = float(info.max), float(info.smallest_normal)
        self.sign, self.unit = 1 << (self.bits - 1), 1 << info.nmant
        self.infinity = self.sign - self.unit
        self.nan = self.infinity + self.unit // 2
        one = self.bias * self.unit
        either_sign = [
            0,
            1,
            self.unit,
            one,
            one + self.unit + self.unit // 4,
            self.infinity - 1,
            self.infinity,
        ]
        self.edges = [bits | sign for bits in either_sign for sign in (0, self.sign)]
        half_ulp_of_one = one - (info.nmant + 1) * self.unit
        self.edges += [self.unit - 1, one - self.unit, one + 1, half_ulp_of_one, self.nan, self.infinity + 1]

    def random(self, rng):
        fraction = rng.getrandbits(self.fraction_bits)
        fraction &= -1 << rng.choice([0, rng.randrange(self.fraction_bits)])  # short ones make ties
        top = 2 * self.bias
        near = [self.bias + rng.randint(-3, 3), self.bias + rng.randint(-26, 33), rng.randint(0, 2)]
        exponent = min(max(rng.choice([*near, *near[:2], rng.randint(0, top)]), 0), top)
        return rng.getrandbits(1) * self.sign + exponent * self.unit + fraction

    def rounding(self, mode):
        if self.dtype is ml_dtypes.bfloat16:
            return NEAREST
        return mode.float_round_mode_32 if self.bits == 32 else mode.float_round_mode_16_64

    def denormals(self, mode):
        if self.dtype is ml_dtypes.bfloat16:
            return KEEP
        return mode.float_denorm_mode_32 if self.bits == 32 else mode.float_denorm_mode_16_64

    def exponent_field(self, value):
        return self.encode(abs(value)) // self.unit

    def decode(self, bits, mode=DEFAULT_MODE):
        exponent, fraction = divmod(bits % self.sign, self.unit)
        sign = -1 if bits >= self.sign else 1
        if bits % self.sign >= self.infinity:
            special = math.copysign(math.nan if fraction else math.inf, sign)
            return SignallingNan(special) if 0 < fraction < self.unit // 2 else special
        if exponent == 0 and not self.denormals(mode) & KEEP_INPUTS:
            fraction = 0
        significand = fraction + self.unit * (exponent > 0)
        return sign * math.ldexp(significand, max(exponent, 1) - self.bias - self.fraction_bits)

    def encode(self, value, mode=DEFAULT_MODE):
        """`Fraction(0)` is a sum that has cancelled, whose sign depends on the rounding."""
        rounding = self.rounding(mode)
        if value is ANYTHING or value != value:
            return self.nan
        if value == 0:
            return self.sign * (rounding == DOWN if isinstance(value, Fraction) else is_negative(value))
        if not is_finite(value):
            return self.infinity + self.sign * (value < 0)
        outward = {NEAREST: None, UP: value > 0, DOWN: value < 0, TOWARD_ZERO: False}[rounding]
        bits = self._magnitude(*abs(value).as_integer_ratio(), outward)
        if bits >= self.infinity:
            bits = self.infinity - (outward is False or (self.bits == 16 and mode.fp16_overflow))
        if bits < self.unit and not self.denormals(mode) & KEEP_RESULTS:
            bits = 0
        return bits + self.sign * (value < 0)

    def _magnitude(self, numerator, denominator, outward):
        exponent = numerator.bit_length() - denominator.bit_length()
        exponent -= numerator << max(-exponent, 0) < denominator << max(exponent, 0)
        exponent = max(exponent, 1 - self.bias)
        shift = self.fraction_bits - exponent
        denominator <<= max(-shift, 0)
        units, rest = divmod(numerator << max(shift, 0), denominator)
        units += 2 * rest + units % 2 > denominator if outward is None else outward and rest > 0
        return (exponent + self.bias - 1) * self.unit + units

    def rounded(self, value, mode=DEFAULT_MODE):
        return self.decode(self.encode(value, mode))

    def accepts(self, bits, value, mode, ulps):
        if value is ANYTHING:
            return True
        magnitude, expected = bits % self.sign, self.encode(value, mode)
        if value != value:
            return magnitude > self.infinity if isinstance(value, SignallingNan) else magnitude >= self.nan
        is_special = expected % self.sign in (0, self.infinity)
        return abs(bits - expected) <= (0 if is_special else ulps)


class SmallFloat(Type):
    """A format of 8 bits or fewer, given as the value of each code."""

    def __init__(self, values):
        self.values, self.bits = values, len(values).bit_length() - 1
        self._codes = {repr(value): code for code, value in enumerate(values)}
        steps = sorted({value for value in values if 0 <= value < math.inf})
        self.largest, self._steps = steps[-1], [*steps, 2 * steps[-1] - steps[-2]]
        self.has_nan = "nan" in self._codes
        self.edges = range(len(values))

    @classmethod
    def of(cls, dtype):
        codes = np.arange(1 << ml_dtypes.finfo(dtype).bits, dtype=np.uint8)
        with np.errstate(invalid="ignore"):
            return cls(codes.view(dtype).astype(np.float64).tolist())

    def random(self, rng):
        return rng.getrandbits(self.bits)

    def decode(self, bits, mode=None):
        return self.values[bits]

    def rounded(self, value, seed=None):
        """To nearest, or stochastically. The result may lie a step past the largest number."""
        if not abs(value) < self._steps[-1]:
            return value
        index = bisect.bisect_right(self._steps, abs(value)) - 1
        below, above = self._steps[index : index + 2]
        share = (abs(value) - below) / (above - below)
        goes_up = share > 0.5 or (share == 0.5 and index % 2) if seed is None else share >= 1 - seed / 2**32
        return math.copysign(above if goes_up else below, value)

    def encode(self, value, mode=DEFAULT_MODE):
        if value is ANYTHING or value != value:
            return self._codes.get("nan", 0)
        value = self.rounded(value)
        if abs(value) > self.largest:
            value = math.copysign(self.largest if mode.fp16_overflow or not self.has_nan else math.inf, value)
        return self._codes.get(repr(value), self._codes.get("nan") if value else 0)

    def accepts(self, bits, value, mode, ulps):
        if value is ANYTHING or (value != value and not self.has_nan):
            return True
        return repr(self.values[bits]) == repr(self.values[self.encode(value, mode)])


class Packed(Type):
    """Its value is a list."""

    def __init__(self, element, count):
        self.element, self.count, self.bits = element, count, element.bits * count
        edges = element.edges
        self.edges = [
            self._joined(edges[(first + 5 * index) % len(edges)] for index in range(count))
            for first in range(len(edges))
        ]

    def _joined(self, parts):
        return sum(part << index * self.element.bits for index, part in enumerate(parts))

    def _split(self, bits):
        return [
            (bits >> start) % (1 << self.element.bits) for start in range(0, self.bits, self.element.bits)
        ]

    def random(self, rng):
        element = self.element
        return self._joined(
            rng.choice(element.edges) if rng.random() < 0.1 else element.random(rng)
            for _ in range(self.count)
        )

    def decode(self, bits, mode=DEFAULT_MODE):
        return [self.element.decode(part, mode) for part in self._split(bits)]

    def encode(self, values, mode=DEFAULT_MODE):
        assert len(values) == self.count
        return self._joined(self.element.encode(value, mode) for value in values)

    def accepts(self, bits, values, mode, ulps):
        parts = zip(self._split(bits), values, strict=True)
        return all(self.element.accepts(part, value, mode, ulps) for part, value in parts)


F16, BF16, F32, F64 = (Float(dtype) for dtype in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64))
FLAG = Integer(1)  # a lane's bit of VCC, or SCC
TYPES = {
    "flag": FLAG,
    "f16": F16,
    "bf16": BF16,
    "f32": F32,
    "f64": F64,
    "fp8": SmallFloat.of(ml_dtypes.float8_e4m3fn),
    "bf8": SmallFloat.of(ml_dtypes.float8_e5m2),
    "fp8_fnuz": SmallFloat.of(ml_dtypes.float8_e4m3fnuz),
    "bf8_fnuz": SmallFloat.of(ml_dtypes.float8_e5m2fnuz),
    "fp6": SmallFloat.of(ml_dtypes.float6_e2m3fn),
    "bf6": SmallFloat.of(ml_dtypes.float6_e3m2fn),
    "fp4": SmallFloat.of(ml_dtypes.float4_e2m1fn),
    **{
        f"{kind}{bits}": Integer(bits, signed=kind == "i") for kind in "iub" for bits in (4, 6, 8, 16, 32, 64)
    },
}


def product(a, b):
    is_ordinary = is_finite(a) and is_finite(b) and a and b
    return Fraction(a) * Fraction(b) if is_ordinary else float(a) * float(b)


def total(*terms):
    """The exact sum, with the signs of zeros, infinities and NaNs as IEEE 754 has them."""
    if not all(map(is_finite, terms)):
        return sum(float(term) + 0 for term in terms if not is_finite(term))
    if not any(terms) and len(set(map(is_negative, terms))) == 1:
        return float(terms[0])
    return sum(map(Fraction, terms))


def fma(a, b, c):
    return total(product(a, b), c)
