"""The formats of typed memory, and how their channels convert to and from registers.

A format is known only at run time, since a resource can name it.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

from wavelane.isa.dialect import load_dialect
from wavelane.isa.formats import DATA_FORMATS, BufferFormat, Number, unified_formats
from wavelane.isa.targets import Target
from wavelane.semantics.language import F16, F32, I32, U32, Bool, Pointer, first_of, select
from wavelane.semantics.mode import Mode, Rounding, in_mode

CHANNELS = 4
_NUMBERS = 128  # of formats
_WIDTH_BITS = 6
_NUMBER_SHIFT = CHANNELS * _WIDTH_BITS
_SRGB_BIT = _NUMBER_SHIFT + 3
_HALF_MAGNITUDE_BITS = 15
# A resource's dst_sel picks zero, one, or from here on a channel.
_ONE, _FIRST_CHANNEL = 1, 4


class Format(NamedTuple):
    """The width of each channel, and above those the kind of number. Zero is no format."""

    packed: U32

    @classmethod
    def numbered(cls, target: Target, number: U32) -> "Format":
        """By the format field of an instruction."""
        table = Pointer.to_constants(_buffer_formats(target.name))
        return cls((table + (number & (_NUMBERS - 1)) * 4).load(U32))

    @property
    def number(self) -> U32:
        return self.packed.field(_NUMBER_SHIFT, 3)

    @property
    def channels(self) -> U32:
        return functools.reduce(
            U32.__add__, ((self.width(U32(each)) != 0).to(U32) for each in range(CHANNELS))
        )

    @property
    def is_unorm(self) -> Bool:
        return self.number == Number.UNORM

    @property
    def is_srgb(self) -> Bool:
        """Its channels convert as those of UNORM, and the curve is left to the caller."""
        return self.packed.bit(_SRGB_BIT)

    @property
    def could_be_srgb(self) -> Bool:
        return self.is_unorm & (self.width(U32(0)) == 8)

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

    def decode(self, texel: Sequence[U32], channel: U32) -> U32:
        """A channel as a 32-bit integer or float."""
        start, width = self._bits_below(channel), self.width(channel)
        dword = first_of(
            *((start >> 5 == place, each) for place, each in enumerate(texel)), otherwise=texel[0]
        )
        on_top = (dword >> start) << (32 - width)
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

    def encode(self, channel: U32, value: U32) -> tuple[U32, U32]:
        """Which dword of a texel holds a channel, and its bits there. A value beyond its range is clamped."""
        start, width = self._bits_below(channel), self.width(channel)
        bits = (self._encoded(value, width) << (32 - width)) >> (32 - width)
        return start.field(5, 2), select(width != 0, bits << start, 0)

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


class Selects(NamedTuple):
    """Three bits for each component, which say where it comes from."""

    packed: U32

    def _choice(self, component: U32) -> U32:
        return self.packed.field(component * 3, 3)

    def channel(self, component: U32) -> U32:
        return self._choice(component) & 3

    def applied(self, component: U32, from_channel: U32, one: U32) -> U32:
        choice = self._choice(component)
        return select(choice >= _FIRST_CHANNEL, from_channel, select(choice == _ONE, one, 0))

    def stored(self, channel: U32, components: Sequence[U32]) -> U32:
        """A channel takes the component that would be loaded from it."""
        wanted = channel + _FIRST_CHANNEL
        cases = ((self._choice(U32(index)) == wanted, components[index]) for index in range(CHANNELS))
        return first_of(*cases, otherwise=U32(0))


def _truncated(value: F32) -> F16:
    with in_mode(Mode(other_rounding=Rounding.TOWARD_ZERO)):
        return value.to(F16)


def _widths(data: str) -> list[int]:
    """A format's name lists them from the highest bits."""
    return [int(width) for width in reversed(data.split("_"))]


def packed_format(layout: BufferFormat) -> int:
    """Zero for a combination without meaning."""
    widest = max(_widths(layout.data))
    if not (widest >= 11 if layout.number == "FLOAT" else widest < 32 or layout.number in ("UINT", "SINT")):
        return 0
    widths = sum(width << channel * _WIDTH_BITS for channel, width in enumerate(_widths(layout.data)))
    return widths | (1 << _SRGB_BIT if layout.number == "SRGB" else Number[layout.number] << _NUMBER_SHIFT)


@functools.cache
def _buffer_formats(target_name: str) -> list[int]:
    pairs = itertools.product(list(enumerate(DATA_FORMATS))[1:-1], Number)
    split = {dfmt | number << 4: BufferFormat(data, number.name) for (dfmt, data), number in pairs}
    formats = unified_formats(load_dialect(target_name)) or split
    return [packed_format(formats[key]) if key in formats else 0 for key in range(_NUMBERS)]
