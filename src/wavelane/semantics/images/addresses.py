"""Finds the parts of an image address: an offset, a bias, a reference, gradients, and the coordinates.

Before RDNA only the descriptor says how many there are of the last two.
"""

from wavelane.isa.features import Feature
from wavelane.isa.images import Dimension
from wavelane.semantics.images.descriptors import Image
from wavelane.semantics.language import F16, F32, I32, U32, Lanes, first_of, select
from wavelane.semantics.wave import Step, Wave

# An octal digit for each dimension, from the right.
_COORDINATES, _GRADIENT_AXES = 0o43323321, 0o22212321


class Address:
    def __init__(self, wave: Wave, step: Step, image: Image) -> None:
        self._wave, self.suffixes = wave, frozenset(step.mnemonic.split("_"))
        places = [place for place in step.places if place.role.startswith("vaddr")]
        self._registers = [place.number + dword for place in places for dword in range(place.dwords)]
        self._is_open_ended = not wave.target.has(Feature.IMAGE_DIMENSION_FIELD)
        dimension = U32(step.modifier("dim"))
        if self._is_open_ended:
            flat = image.dimension & 1 | Dimension.LINES * step.modifier("da")
            dimension = select(image.is_volume | image.is_cube, image.dimension, flat)
        self._is_array_of_lines = dimension == Dimension.LINES
        self._count = U32(0) if "resinfo" in self.suffixes else U32(_COORDINATES).field(dimension * 3, 3)
        self._axes = U32(_GRADIENT_AXES).field(dimension * 3, 3)
        self._has_halves = bool(step.modifier("a16"))
        self._has_half_gradients = "g16" in self.suffixes or (self._has_halves and self._is_open_ended)
        self._extras = [suffix for suffix in "obc" if suffix in self.suffixes]
        self._gradient_dwords = (self._axes + 1) >> 1 if self._has_half_gradients else self._axes
        self.has_gradients = not self.suffixes.isdisjoint(("d", "cd"))
        self._body = self._gradient_dwords * (2 * self.has_gradients) + len(self._extras)

    def _dword(self, lanes: Lanes, index: U32) -> U32:
        if self._is_open_ended:
            number = self._registers[0] + index
            number = select(number < self._wave.allocation.vgpr_count, number, 0)  # as the chip does
        else:
            cases = ((index == place, number) for place, number in enumerate(self._registers))
            number = first_of(*cases, otherwise=self._registers[0])
        return self._wave.vgpr(number).read(lanes)

    def _bits(self, lanes: Lanes, start: U32, index: U32, *, is_half: bool) -> U32:
        if not is_half:
            return self._dword(lanes, start + index)
        return self._dword(lanes, start + (index >> 1)).field(index * 16, 16)

    def _real(self, lanes: Lanes, start: U32, index: U32, *, is_half: bool) -> F32:
        bits = self._bits(lanes, start, index, is_half=is_half)
        return F16.from_bits(bits).to(F32) if is_half else bits.view(F32)

    def _place_of(self, axis: U32) -> U32:
        """The layer is always axis 2, even of an array of lines."""
        return select(self._is_array_of_lines & (axis != 0), U32(3) - axis, axis)

    def whole(self, lanes: Lanes, axis: U32) -> U32:
        place = self._place_of(axis)
        return select(place < self._count, self._bits(lanes, self._body, place, is_half=self._has_halves), 0)

    def real(self, lanes: Lanes, axis: U32) -> F32:
        place = self._place_of(axis)
        return select(place < self._count, self._real(lanes, self._body, place, is_half=self._has_halves), 0)

    def whole_level(self, lanes: Lanes) -> U32:
        return self._bits(lanes, self._body, self._count, is_half=self._has_halves)

    def real_level(self, lanes: Lanes) -> F32:
        """The level of detail, or its limit."""
        return self._real(lanes, self._body, self._count, is_half=self._has_halves)

    def gradient(self, lanes: Lanes, direction: int, axis: U32) -> F32:
        start = self._gradient_dwords * direction + len(self._extras)
        return select(axis < self._axes, self._real(lanes, start, axis, is_half=self._has_half_gradients), 0)

    def offset(self, lanes: Lanes, axis: U32) -> I32:
        return self._dword(lanes, U32(0)).to(I32).field(axis * 8, 6) if "o" in self.suffixes else I32(0)

    def bias(self, lanes: Lanes) -> F32:
        return self._real(lanes, U32(self._extras.index("b")), U32(0), is_half=self._has_halves)

    def reference(self, lanes: Lanes) -> F32:
        return self._dword(lanes, U32(self._extras.index("c"))).view(F32)
