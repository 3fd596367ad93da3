"""Arrays of records as NumPy sees them, to set or read many at once."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelane.native.structs import WORD_BYTES, Array, size_of


def words_of(array: Array[Any], length: int) -> NDArray[np.int64]:
    """A row for each item."""
    width = size_of(array.item) // WORD_BYTES
    memory = (ctypes.c_int64 * (length * width)).from_address(array.address)
    return np.frombuffer(memoryview(memory), np.int64).reshape(length, width)


def addresses_of(array: Array[Any], length: int) -> NDArray[np.int64]:
    return array.address + size_of(array.item) * np.arange(length, dtype=np.int64)


def fill(array: Array[Any], length: int, **fields: NDArray[np.int64] | int) -> None:
    """A name with a dot is that of a field within an inline record."""
    words = words_of(array, length)
    for name, values in fields.items():
        first = _offset_of(array.item, name) // WORD_BYTES
        columns = np.reshape(values, (length if np.ndim(values) else 1, -1))
        words[:, first : first + columns.shape[1]] = columns


def _offset_of(kind: Any, name: str) -> int:
    outer, _, inner = name.partition(".")
    field = kind.FIELDS[outer]
    return int(field.offset) + (_offset_of(field.kind, inner) if inner else 0)


def column(array: Array[Any], length: int, name: str) -> NDArray[np.int64]:
    return words_of(array, length)[:, _offset_of(array.item, name) // WORD_BYTES]
