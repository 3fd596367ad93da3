"""Arrays of records as NumPy sees them, to set or read many at once."""

import ctypes
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelane.timing.native.structs import WORD_BYTES, Array, size_of


def words_of(array: Array[Any], length: int) -> NDArray[np.int64]:
    """A row for each item."""
    width = size_of(array.item) // WORD_BYTES
    memory = (ctypes.c_int64 * (length * width)).from_address(array.address)
    return np.frombuffer(memoryview(memory), np.int64).reshape(length, width)


def addresses_of(array: Array[Any], length: int) -> NDArray[np.int64]:
    return array.address + size_of(array.item) * np.arange(length, dtype=np.int64)


def fill(array: Array[Any], length: int, **fields: NDArray[np.int64] | int) -> None:
    words = words_of(array, length)
    for name, values in fields.items():
        first = array.item.FIELDS[name].offset // WORD_BYTES
        columns = np.reshape(values, (length if np.ndim(values) else 1, -1))
        words[:, first : first + columns.shape[1]] = columns
