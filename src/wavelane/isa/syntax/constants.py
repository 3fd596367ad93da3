"""The text of inline constants and literals, which depends on the type that they are read as."""

import struct
from functools import cache

from wavelane.isa.codes import FLOATS, INVERSE_TWO_PI, LARGEST_INTEGER, SMALLEST_INTEGER
from wavelane.isa.fields import sign_extend

_LOW_HALF = 0xFFFF
_LOW_DWORD = 0xFFFF_FFFF


def float_text(value: float, type_: str) -> str:
    if type_ == "i16":
        return hex(_float_bits(value, "f16"))
    return "0.15915494" if value == INVERSE_TWO_PI and type_ not in ("b64", "f64") else str(value)


def literal_text(bits: int, type_: str) -> str:
    """`lit()` marks a value that an assembler would otherwise turn into an inline constant."""
    if type_ == "f64":
        return _inline_text(bits << 32, 64, type_) or hex(bits)
    if type_ == "imm32":
        return _inline_text(bits, 32, "b32") or hex(bits)
    if type_ in ("k16", "k32"):
        return hex(bits)
    if type_ in ("f16", "bf16"):
        could_be_inline = _inline_text(bits & _LOW_HALF, 16, type_)
    else:
        could_be_inline = _inline_text(bits, 64 if type_ == "b64" else 32, type_.removeprefix("pk"))
    if could_be_inline:
        return f"lit({bits:#x})"
    return hex(bits & _LOW_HALF if type_ in ("i16", "f16") else bits)


def literal64_text(bits: int, type_: str) -> str:
    if bits <= _LOW_DWORD:
        return f"lit64({bits:#x})"
    if type_ != "k64" and (inline := _inline_text(bits, 64, type_)):
        return inline
    return hex(bits >> 32 if type_ != "b64" and not bits & _LOW_DWORD else bits)


def _inline_text(bits: int, width: int, type_: str) -> str | None:
    if SMALLEST_INTEGER <= (integer := sign_extend(bits, width)) <= LARGEST_INTEGER:
        return str(integer)
    value = _floats_by_bits(type_).get(bits)
    return None if value is None else float_text(value, type_)


@cache
def _floats_by_bits(type_: str) -> dict[int, float]:
    return {_float_bits(value, type_): value for value in (*FLOATS, INVERSE_TWO_PI)}


def _float_bits(value: float, type_: str) -> int:
    layout = {"f16": "<e", "b64": "<d", "f64": "<d"}.get(type_, "<f")
    bits = int.from_bytes(struct.pack(layout, value), "little")
    return bits >> 16 if type_ == "bf16" else bits
