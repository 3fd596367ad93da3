"""Operand codes: the numbers by which instructions name registers and constants."""

from functools import cache
from typing import NamedTuple

from wavelane.isa.dialect import Dialect
from wavelane.isa.operands import EXEC, FLAT_SCRATCH, M0, TTMP0, VCC, XNACK_MASK, Kind

ZERO = 128
FIRST_FLOAT = 240
LITERAL = 255
FIRST_VGPR = 256
ACCUMULATION_BIT = 512
VECTOR_REGISTERS = 256
LARGEST_INTEGER = 64
SMALLEST_INTEGER = -16
INVERSE_TWO_PI = 0.15915494309189532
FLOATS = (0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0)

# Targets that have tba and tma have four trap temporaries fewer, which leaves room for them.
_FIRST_NUMBER = {
    "s": 0,
    "flat_scratch": FLAT_SCRATCH,
    "xnack_mask": XNACK_MASK,
    "vcc": VCC,
    "ttmp": TTMP0,
    "tba": TTMP0 + 12,
    "tma": TTMP0 + 14,
    "m0": M0,
    "exec": EXEC,
}
_NUMBERED_FILES = ("s", "ttmp")
_WIDEST_ALIGNMENT = 4


class Named(NamedTuple):
    """What an operand code stands for. Constants have no `text` here, because it depends on their type."""

    kind: Kind
    value: int | float | str = 0
    text: str = ""


class OperandCodes:
    def __init__(self, dialect: Dialect) -> None:
        self._files = dialect.ranges("registers")
        self._specials = dialect.names("specials")
        self.has_flat_scratch = "flat_scratch" in self._files
        self.has_inverse_two_pi = "inverse_two_pi" in self._specials.values()

    def resolve(self, code: int, dwords: int) -> Named | None:
        """None if the code is reserved, or starts a range of registers that does not exist."""
        if code & FIRST_VGPR:
            kind, prefix = (Kind.AGPR, "a") if code & ACCUMULATION_BIT else (Kind.VGPR, "v")
            number = code % VECTOR_REGISTERS
            fits = number + dwords <= VECTOR_REGISTERS
            return Named(kind, number, _range_text(prefix, number, dwords)) if fits else None
        code %= FIRST_VGPR
        return self._scalar_register(code, dwords) if code < ZERO else self._constant(code, dwords)

    def _scalar_register(self, code: int, dwords: int) -> Named | None:
        name = next((name for name, codes in self._files.items() if code in codes), None)
        if name == "null":
            return Named(Kind.NULL, 0, name)
        if name is None or code + dwords > self._files[name].stop:
            return None
        index = code - self._files[name].start
        if index % (_WIDEST_ALIGNMENT if dwords > 2 else dwords):
            return None
        number = _FIRST_NUMBER[name] + index
        if name == "s" and self.has_flat_scratch and number + dwords > FLAT_SCRATCH:
            # gfx7 has two SGPRs where the others have flat_scratch, so they exchange places with it.
            if number < FLAT_SCRATCH:
                return None
            number += XNACK_MASK - FLAT_SCRATCH
        if name in _NUMBERED_FILES:
            return Named(Kind.SGPR, number, _range_text(name, index, dwords))
        is_whole = dwords == len(self._files[name])
        return Named(Kind.SGPR, number, name if is_whole else name + ("_lo", "_hi")[index])

    def _constant(self, code: int, dwords: int) -> Named | None:
        if code <= ZERO + LARGEST_INTEGER:
            return Named(Kind.INTEGER, code - ZERO)
        if code <= ZERO + LARGEST_INTEGER - SMALLEST_INTEGER:
            return Named(Kind.INTEGER, ZERO + LARGEST_INTEGER - code)
        if FIRST_FLOAT <= code < FIRST_FLOAT + len(FLOATS):
            return Named(Kind.FLOAT, FLOATS[code - FIRST_FLOAT])
        match self._specials.get(code):
            case None:
                return None
            case "lds_direct" if dwords > 1:
                return None
            case "inverse_two_pi":
                return Named(Kind.FLOAT, INVERSE_TWO_PI)
            case "literal":
                return Named(Kind.LITERAL)
            case "literal64":
                return Named(Kind.LITERAL64)
            case name:
                return Named(Kind.SPECIAL, name, f"src_{name}")


operand_codes = cache(OperandCodes)


def _range_text(prefix: str, first: int, dwords: int) -> str:
    return f"{prefix}{first}" if dwords == 1 else f"{prefix}[{first}:{first + dwords - 1}]"
