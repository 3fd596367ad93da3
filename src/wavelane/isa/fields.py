"""Named bit fields of an instruction, which is handled as one little-endian integer."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple


class _Run(NamedTuple):
    """Adjacent bits of the instruction that are adjacent in the field too."""

    word_shift: int
    value_shift: int
    ones: int


class Field:
    """A field, from its description in `tables/encodings.ini`."""

    def __init__(self, description: str) -> None:
        self._runs: list[_Run] = []
        self._flipped = 0  # constant ones and inverted bits
        self._signed = description.startswith("i")
        self.width = 0
        for piece in reversed(description.removeprefix("i").replace("v", "#1,").split(",")):
            self._prepend(piece)
        self.mask = sum(run.ones << run.word_shift for run in self._runs)
        self.read = self._fastest_reader()

    def write(self, word: int, value: int) -> int:
        """`word` with as much of `value` in this field as it can hold."""
        word &= ~self.mask
        for run in self._runs:
            word |= ((value ^ self._flipped) >> run.value_shift & run.ones) << run.word_shift
        return word

    def holds(self, value: int) -> bool:
        return self.read(self.write(0, value)) == value

    def bit(self, index: int) -> int:
        """The mask within the instruction of one bit of the field."""
        return self.write(0, 1 << index) ^ self.write(0, 0)

    def _prepend(self, piece: str) -> None:
        if piece[0] in "#@":
            constant = int(piece[1:], 2 if piece[0] == "#" else 10)
            self._flipped |= constant << self.width
            self.width += len(piece) - 1 if piece[0] == "#" else constant.bit_length()
            return
        high, _, low = piece.removeprefix("!").partition(":")
        length = int(high) - int(low or high) + 1
        self._runs.append(_Run(int(low or high), self.width, (1 << length) - 1))
        self._flipped |= (piece[0] == "!") << self.width
        self.width += length

    def _fastest_reader(self) -> Callable[[int], int]:
        if self._signed or len(self._runs) != 1 or self._runs[0].value_shift:
            return self._read_runs
        shift, _, ones = self._runs[0]
        flipped = self._flipped
        return lambda word: word >> shift & ones ^ flipped

    def _read_runs(self, word: int) -> int:
        value = self._flipped
        for word_shift, value_shift, ones in self._runs:
            value ^= (word >> word_shift & ones) << value_shift
        return sign_extend(value, self.width) if self._signed else value


parse_field = cache(Field)


def sign_extend(value: int, width: int) -> int:
    sign = 1 << width - 1
    return (value & 2 * sign - 1 ^ sign) - sign
