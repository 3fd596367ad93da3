"""How DWARF stores a value, and what the stored number stands for."""

from enum import Enum, auto
from typing import NamedTuple

from wavelane.binary.reader import Reader
from wavelane.errors import InputError

OFFSET_BYTES = 4  # AMD GPUs use 32-bit DWARF
ADDRESS = 0x01
# The size of an address is the unit's. These codes are our own, and stand for an address of each size.
SIZED_ADDRESSES = {4: -4, 8: -8}

IMPLICIT_CONSTANT = 0x21  # the value is in the abbreviation


class Meaning(Enum):
    NUMBER = auto()
    ADDRESS = auto()
    ADDRESS_INDEX = auto()
    TEXT = auto()
    STRING_OFFSET = auto()
    LINE_STRING_OFFSET = auto()
    STRING_INDEX = auto()
    UNIT_REFERENCE = auto()
    SECTION_REFERENCE = auto()
    RANGE_LIST_INDEX = auto()
    BLOCK = auto()  # the number is the length of bytes that follow
    OTHER = auto()


class Value(NamedTuple):
    meaning: Meaning
    number: int = 0
    text: str = ""


class _Form(NamedTuple):
    meaning: Meaning
    size: int | None = None  # None for LEB128
    signed: bool = False


_FORMS = {
    **{code: _Form(Meaning.ADDRESS, size) for size, code in SIZED_ADDRESSES.items()},
    0x03: _Form(Meaning.BLOCK, 2),
    0x04: _Form(Meaning.BLOCK, 4),
    0x05: _Form(Meaning.NUMBER, 2),
    0x06: _Form(Meaning.NUMBER, 4),
    0x07: _Form(Meaning.NUMBER, 8),
    0x08: _Form(Meaning.TEXT),
    0x09: _Form(Meaning.BLOCK),
    0x0A: _Form(Meaning.BLOCK, 1),
    0x0B: _Form(Meaning.NUMBER, 1),
    0x0C: _Form(Meaning.NUMBER, 1),  # flag
    0x0D: _Form(Meaning.NUMBER, signed=True),
    0x0E: _Form(Meaning.STRING_OFFSET, OFFSET_BYTES),
    0x0F: _Form(Meaning.NUMBER),
    0x10: _Form(Meaning.SECTION_REFERENCE, OFFSET_BYTES),
    0x11: _Form(Meaning.UNIT_REFERENCE, 1),
    0x12: _Form(Meaning.UNIT_REFERENCE, 2),
    0x13: _Form(Meaning.UNIT_REFERENCE, 4),
    0x14: _Form(Meaning.UNIT_REFERENCE, 8),
    0x15: _Form(Meaning.UNIT_REFERENCE),
    0x17: _Form(Meaning.NUMBER, OFFSET_BYTES),  # an offset into another section
    0x18: _Form(Meaning.BLOCK),  # an expression
    0x19: _Form(Meaning.OTHER, 0),  # a flag that is set by being there
    0x1A: _Form(Meaning.STRING_INDEX),
    0x1B: _Form(Meaning.ADDRESS_INDEX),
    0x1E: _Form(Meaning.OTHER, 16),  # a checksum
    0x1F: _Form(Meaning.LINE_STRING_OFFSET, OFFSET_BYTES),
    0x20: _Form(Meaning.OTHER, 8),  # a type's signature
    IMPLICIT_CONSTANT: _Form(Meaning.NUMBER, 0),
    0x22: _Form(Meaning.OTHER),  # a location list's index
    0x23: _Form(Meaning.RANGE_LIST_INDEX),
    **{0x24 + size: _Form(Meaning.STRING_INDEX, size) for size in (1, 2, 3, 4)},
    **{0x28 + size: _Form(Meaning.ADDRESS_INDEX, size) for size in (1, 2, 3, 4)},
}


def fixed_size(form_code: int) -> int | None:
    form = _form(form_code)
    return None if form.meaning is Meaning.BLOCK else form.size


def read_value(reader: Reader, form_code: int) -> Value:
    form = _form(form_code)
    if form.meaning is Meaning.TEXT:
        return Value(form.meaning, text=reader.text())
    number = reader.leb(signed=form.signed) if form.size is None else reader.integer(form.size)
    if form.meaning is Meaning.BLOCK:
        reader.skip(number)
    return Value(form.meaning, number)


def _form(code: int) -> _Form:
    if code not in _FORMS:
        raise InputError(f"unknown DWARF form {code:#x}")
    return _FORMS[code]
