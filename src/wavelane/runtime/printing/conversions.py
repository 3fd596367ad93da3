"""One value as C's printf writes it. Where C leaves a choice, this follows glibc."""

import math
import struct
from fractions import Fraction
from typing import NamedTuple

from wavelane.runtime.printing.values import Unprintable

INTEGERS, REALS = "diouxX", "aAeEfFgG"

_INTEGER_BYTES = {"hh": 1, "h": 2, "hl": 4, "": 4}  # any other length is 8
_REAL_CODES = {2: "<e", 4: "<f", 8: "<d"}
_FRACTION_DIGITS = 13  # of a double, in hexadecimal
_MOST_SIGNIFICANT_DIGITS = 767  # of a double, in decimal


class Conversion(NamedTuple):
    flags: str
    width: int
    precision: int | None
    length: str
    letter: str

    def of_value(self, value: bytes) -> bytes:
        if self.letter in INTEGERS:
            return self._integer(value)
        if self.letter in REALS:
            return self._real(value)
        if self.letter == "c":
            return self._padded(value[:1])
        if not any(value):
            return self._padded(b"(nil)")
        address = f"{int.from_bytes(value[:8], 'little'):x}".zfill(self.precision or 0)
        return self._number(self._sign(False) + "0x", address, may_fill=self.precision is None)

    def of_string(self, text: bytes) -> bytes:
        return self._padded(text[: self.precision])

    def _integer(self, value: bytes) -> bytes:
        is_signed = self.letter in "di"
        number = int.from_bytes(value[: _INTEGER_BYTES.get(self.length, 8)], "little", signed=is_signed)
        digits = format(abs(number), self.letter if self.letter in "oxX" else "d")
        if self.precision is not None:
            digits = digits.lstrip("0").zfill(self.precision)
        prefix = self._sign(number < 0) if is_signed else ""
        if "#" in self.flags and self.letter == "o" and not digits.startswith("0"):
            digits = "0" + digits
        if "#" in self.flags and self.letter in "xX" and number:
            prefix = "0" + self.letter
        return self._number(prefix, digits, may_fill=self.precision is None)

    def _real(self, value: bytes) -> bytes:
        if len(value) not in _REAL_CODES:
            raise Unprintable("was given a value of the wrong size")
        (number,) = struct.unpack(_REAL_CODES[len(value)], value)
        prefix, magnitude = self._sign(value[-1] >= 0x80), abs(number)
        if not math.isfinite(number):
            digits = str(magnitude)
        elif self.letter in "aA":
            prefix, digits = prefix + "0x", self._hexadecimal(magnitude)
        else:
            digits = self._decimal(magnitude)
        if self.letter.isupper():
            prefix, digits = prefix.upper(), digits.upper()
        return self._number(prefix, digits, may_fill=math.isfinite(number))

    def _decimal(self, magnitude: float) -> str:
        precision = 6 if self.precision is None else self.precision
        if self.letter in "gG" and "#" not in self.flags:
            precision = min(precision, _MOST_SIGNIFICANT_DIGITS)
        return format(magnitude, f"{'#' * ('#' in self.flags)}.{precision}{self.letter}")

    def _hexadecimal(self, magnitude: float) -> str:
        significand, _, exponent = magnitude.hex().removeprefix("0x").partition("p")
        whole, _, fraction = significand.partition(".")
        fraction = fraction.rstrip("0")
        if self.precision is not None:
            kept = min(self.precision, _FRACTION_DIGITS)
            rounded = round(Fraction(int(whole + fraction, 16) * 16**kept, 16 ** len(fraction)))
            digits = f"{rounded:0{kept + 1}x}"
            whole, fraction = digits[0], digits[1:].ljust(self.precision, "0")
        return f"{whole}{'.' * bool(fraction or '#' in self.flags)}{fraction}p{exponent}"

    def _sign(self, is_negative: bool) -> str:
        return "-" if is_negative else "+" if "+" in self.flags else " " * (" " in self.flags)

    def _number(self, prefix: str, digits: str, *, may_fill: bool) -> bytes:
        if may_fill and "0" in self.flags and "-" not in self.flags:
            digits = digits.rjust(self.width - len(prefix), "0")
        return self._padded((prefix + digits).encode())

    def _padded(self, text: bytes) -> bytes:
        return text.ljust(self.width) if "-" in self.flags else text.rjust(self.width)
