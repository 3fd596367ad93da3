"""Encodes protocol buffers, many messages of one shape at a time.

A number may be an array, with a value for each message. The format lets a varint have more bytes than it
needs, so all of an array's take the same number, and the messages are the rows of a matrix.
"""

import struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

_VARINT, _FIXED_64, _WITH_LENGTH = 0, 1, 2
_BITS, _MORE = 7, 0x80

# Columns of bytes, each with one row for all messages, or with a row for each.
Fields = list[NDArray[np.uint8]]


def number(field: int, values: int | NDArray[Any]) -> Fields:
    """None may be negative."""
    return [_varints(field << 3 | _VARINT), _varints(values)]


def double(field: int, value: float) -> Fields:
    return [_varints(field << 3 | _FIXED_64), _row(struct.pack("<d", value))]


def text(field: int, value: str) -> Fields:
    return message(field, [_row(value.encode())])


def message(field: int, *members: Fields) -> Fields:
    columns = [column for member in members for column in member]
    length = sum(column.shape[1] for column in columns)
    return [_varints(field << 3 | _WITH_LENGTH), _varints(length), *columns]


def encoded(fields: Fields) -> bytes:
    [rows] = np.broadcast_shapes(*(column.shape[:1] for column in fields))
    return np.hstack([np.broadcast_to(column, (rows, column.shape[1])) for column in fields]).tobytes()


def _row(content: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(content, np.uint8)[np.newaxis]


def _varints(values: int | NDArray[Any]) -> NDArray[np.uint8]:
    numbers = np.atleast_1d(values)
    width = max(1, -(-int(numbers.max(initial=0)).bit_length() // _BITS))
    digits = np.empty((len(numbers), width), np.uint8)
    for index in range(width):
        digits[:, index] = (numbers >> _BITS * index).astype(np.uint8) | _MORE
    digits[:, -1] ^= _MORE
    return digits
