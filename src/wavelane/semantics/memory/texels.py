"""The formats of typed memory, and how their channels convert to and from registers.

A format is known only at run time, since a resource can name it.
"""

import functools
import itertools
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from wavelane.isa.dialect import load_dialect
from wavelane.isa.formats import DATA_FORMATS, BufferFormat, unified_formats
from wavelane.isa.targets import Target
from wavelane.semantics.language import F16, F32, I32, U32, Bool, Pointer, first_of, select, when
from wavelane.semantics.mode import Mode, Rounding, in_mode

CHANNELS = 4
_NUMBERS = 128  # of formats
_WIDTH_BITS = 6
_NUMBER_SHIFT = CHANNELS * _WIDTH_BITS
_HALF_MAGNITUDE_BITS = 15


class Number(IntEnum):
    """As `nfmt` numbers them."""

    UNORM = 0
    SNORM = 1
    USCALED = 2
    SSCALED = 3
    UINT = 4
    SINT = 5
    FLOAT = 7


class Format(NamedTuple):
    """The width of each channel, and above those the kind of number. Zero is no format."""

    packed: U32

    @classmethod
    def numbered(cls, target: Target, number: U32) -> "Format":
        """By the format field of an instruction."""
        formats, table = _formats(target.name), Pointer.on_stack(4 * _NUMBERS)
        table.store(U32.per_lane([_packed(formats[key]) if key in formats else 0 for key in range(_NUMBERS)]))
        return cls((table + (number & (_NUMBERS - 1)) * 4).load(U32))

    @property
    def number(self) -> U32:
        return self.packed >> _NUMBER_SHIFT

    @property
    def size(self) -> U32:
        return self._bits_below(U32(CHANNELS)) >> 3

    @property
    def is_integer(self) -> Bool:
        return (self.number == Number.UINT) | (self.number == Number.SINT)

    @property
    def one(self) -> U32:
        return select(self.is_integer, U32(1), F32(1).view(U32))

    def width(self, channel: U32) -> U32:
        """Zero for a channel that the format lacks."""
        return self.packed.field(channel * _WIDTH_BITS, _WIDTH_BITS)

    def _bits_below(self, channel: U32) -> U32:
        widths = (select(channel > lower, self.width(U32(lower)), 0) for lower in range(CHANNELS))
        return functools.reduce(U32.__add__, widths)

    def decode(self, texel: Pointer, channel: U32) -> U32:
        """A channel as a 32-bit integer or float."""
        start, width = self._bits_below(channel), self.width(channel)
        on_top = (_dword_with(texel, start).load(U32) >> start) << (32 - width)
        unsigned, signed = on_top >> (32 - width), on_top.to(I32) >> (32 - width)
        whole = select(self._is_signed, signed, unsigned.to(I32))
        with in_mode(Mode()):
            scaled = F32.of(whole)
            normalised = scaled / F32.of(self._largest(width).to(I32))
        half = F16.from_bits(unsigned << self._missing_half_bits(width))
        value = first_of(
            (self.is_integer | (width == 32), whole.to(U32)),
            (self.number == Number.FLOAT, half.to(F32).view(U32)),
            (self.number <= Number.SNORM, select(normalised < -1, F32(-1), normalised).view(U32)),
            otherwise=scaled.view(U32),
        )
        return select(width != 0, value, 0)

    def encode(self, texel: Pointer, channel: U32, value: U32) -> None:
        """Add a channel to a texel that began as zeros. A value beyond its range is clamped."""
        start, width = self._bits_below(channel), self.width(channel)
        with when(width != 0):
            bits, dword = (
                (self._encoded(value, width) << (32 - width)) >> (32 - width),
                _dword_with(texel, start),
            )
            dword.store(dword.load(U32) | (bits << start))

    def _encoded(self, value: U32, width: U32) -> U32:
        largest, real = self._largest(width).to(I32), value.view(F32)
        is_normalised = self.number <= Number.SNORM
        with in_mode(Mode()):
            rounded = select(is_normalised, real * F32.of(largest), real).whole("roundeven").to_integer(I32)
        whole = first_of(
            (self.number == Number.UINT, value.min(I32.MAX).to(I32)),
            (self.number == Number.SINT, value.to(I32)),
            otherwise=rounded,
        )
        smallest = select(self._is_signed, -largest - (~is_normalised).to(I32), 0)
        half = _truncated(real)
        small_float = select((width < 16) & half.is_negative & ~half.is_nan, U32(0), half.bits.to(U32))
        return first_of(
            (width == 32, value),
            (self.number == Number.FLOAT, small_float >> self._missing_half_bits(width)),
            otherwise=whole.max(smallest).min(largest).to(U32),
        )

    def to_half(self, value: U32) -> U32:
        """A decoded channel for a 16-bit register. Only floats are truncated; normalised values round."""
        with in_mode(Mode()):
            nearest = value.view(F32).to(F16)
        half = select(self.number == Number.FLOAT, _truncated(value.view(F32)), nearest)
        return select(self.is_integer, value & 0xFFFF, half.bits.to(U32))

    def from_half(self, half: U32) -> U32:
        whole = select(self._is_signed, half.to(I32).field(0, 16).to(U32), half & 0xFFFF)
        return select(self.is_integer, whole, F16.from_bits(half).to(F32).view(U32))

    @property
    def _is_signed(self) -> Bool:
        return self.number.bit(0) & (self.number != Number.FLOAT)

    def _largest(self, width: U32) -> U32:
        return (U32(1) << (width - self._is_signed.to(U32))) - 1

    @staticmethod
    def _missing_half_bits(width: U32) -> U32:
        """Floats of 10 and 11 bits are halves without their sign and their lowest bits."""
        return U32(_HALF_MAGNITUDE_BITS).saturating_sub(width)


def _dword_with(texel: Pointer, bit: U32) -> Pointer:
    return texel + bit.field(5, 2) * 4


def _truncated(value: F32) -> F16:
    with in_mode(Mode(other_rounding=Rounding.TOWARD_ZERO)):
        return value.to(F16)


def _widths(data: str) -> list[int]:
    """A format's name lists them from the highest bits."""
    return [int(width) for width in reversed(data.split("_"))]


def _packed(layout: BufferFormat) -> int:
    widths = sum(width << channel * _WIDTH_BITS for channel, width in enumerate(_widths(layout.data)))
    return widths | Number[layout.number] << _NUMBER_SHIFT


def _is_meaningful(layout: BufferFormat) -> bool:
    width = max(_widths(layout.data))
    return width >= 11 if layout.number == "FLOAT" else width < 32 or layout.number in ("UINT", "SINT")


@functools.cache
def _formats(target_name: str) -> Mapping[int, BufferFormat]:
    pairs = itertools.product(list(enumerate(DATA_FORMATS))[1:-1], Number)
    split = {dfmt | number << 4: BufferFormat(data, number.name) for (dfmt, data), number in pairs}
    formats = unified_formats(load_dialect(target_name)) or split
    return {key: layout for key, layout in formats.items() if _is_meaningful(layout)}
