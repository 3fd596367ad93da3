"""The element formats of typed buffers and images."""

from enum import IntEnum
from functools import cache
from typing import NamedTuple

from wavelane.isa.dialect import Dialect

# By `dfmt`, on targets that encode the two parts of a format separately.
DATA_FORMATS = (
    *("INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10"),
    *("8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"),
)


class Number(IntEnum):
    """As `nfmt` numbers them."""

    UNORM = 0
    SNORM = 1
    USCALED = 2
    SSCALED = 3
    UINT = 4
    SINT = 5
    FLOAT = 7


class BufferFormat(NamedTuple):
    data: str  # one of DATA_FORMATS
    number: str  # UNORM, SNORM, USCALED, SSCALED, UINT, SINT or FLOAT; for an image also SRGB


@cache
def unified_formats(dialect: Dialect) -> dict[int, BufferFormat]:
    """By `format`; empty for a target that has `dfmt` and `nfmt` instead."""
    numbers = dialect.record("number_formats")
    formats = [
        BufferFormat(data, numbers[key]) for data, keys in dialect.record("formats").items() for key in keys
    ]
    return dict(enumerate(formats, start=1))
