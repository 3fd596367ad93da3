"""The number formats that matrices hold, and the values that they are computed as."""

from collections.abc import Callable
from typing import Any, NamedTuple

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.language import BF16, F16, F32, F64, I32, U32, U64, Value, formats, select
from wavelane.semantics.language.floats import widen
from wavelane.semantics.language.formats import Format, Specials

_XF32_KEPT_BITS = 0xFFFF_E000
_E8M0_BIAS = 127
_E8M0_NAN = 0xFF
_E5M3 = Format(5, 3, 15, Specials.TOP_IS_NAN)


class Element(NamedTuple):
    bits: int
    kind: type[Value]
    decode: Callable[[Any], Any]  # from a U32, or a U64, whose low bits are the element and the rest anything
    smallest_exponent: int = 0  # of a normal number


def _small_float(source: Format) -> Element:
    return Element(source.sign.bit_length(), F32, lambda bits: widen(bits, source), 1 - source.bias)


def integer(bits: int, *, signed: bool) -> Element:
    return Element(bits, I32, lambda raw: raw.to(I32 if signed else U32).field(0, bits).to(I32))


def _scale(source: Format) -> Element:
    """These formats have no sign."""
    return Element(8, F64, lambda bits: widen(bits & (source.sign - 1), source).to(F64))


def _power_of_two(bits: U32) -> F64:
    exponent = bits.field(0, 8).to(I32)
    return select(exponent == _E8M0_NAN, F64.invalid(), F64.power_of_two(exponent - _E8M0_BIAS))


def _double(bits: U64) -> F64:
    return bits.view(F64)


_NAMED = {
    "f64": Element(64, F64, _double),
    "f32": Element(32, F32, F32.from_bits),
    "xf32": Element(32, F32, lambda bits: F32.from_bits(bits & _XF32_KEPT_BITS), 1 - formats.SINGLE.bias),
    "f16": Element(16, F32, lambda bits: F16.from_bits(bits).to(F32), 1 - formats.HALF.bias),
    "bf16": Element(16, F32, lambda bits: F32.from_bits(bits << BF16.BITS), 1 - formats.BFLOAT.bias),
    "fp8": _small_float(formats.E4M3),
    "bf8": _small_float(formats.E5M2),
    "fp6": _small_float(formats.E2M3),
    "bf6": _small_float(formats.E3M2),
    "f4": _small_float(formats.E2M1),
    "i32": integer(32, signed=True),
    "i8": integer(8, signed=True),
    "u8": integer(8, signed=False),
    "i4": integer(4, signed=True),
    "u4": integer(4, signed=False),
}
_FNUZ = {"fp8": _small_float(formats.E4M3_FNUZ), "bf8": _small_float(formats.E5M2_FNUZ)}
_SCALES = (Element(8, F64, _power_of_two), _scale(_E5M3), _scale(formats.E4M3))

# What the format field of an f8f6f4 instruction chooses from.
CHOICES = ("fp8", "bf8", "fp6", "bf6", "f4")
INDEX = integer(2, signed=False)


def named(name: str, target: Target) -> Element:
    return _FNUZ[name] if name in _FNUZ and target.has(Feature.FNUZ_FP8) else _NAMED[name]


def scale_format(code: int) -> Element:
    if code >= len(_SCALES):
        raise Unsupported(f"the scale format {code}")
    return _SCALES[code]
