"""Bounds-checked reading of bytes that may be truncated or corrupt."""

import contextlib
import struct
from collections.abc import Iterator
from typing import Any

from wavelane.errors import InputError, Unsupported

_LONGEST_LEB_BITS = 70


@contextlib.contextmanager
def naming(name: str) -> Iterator[None]:
    """Put the name of the file or kernel in front of any error from the block."""
    try:
        yield
    except (InputError, Unsupported) as error:
        raise type(error)(f"{name}: {error}") from None


def span(data: memoryview, offset: int, size: int, what: str) -> memoryview:
    if offset < 0 or size < 0 or offset + size > len(data):
        raise InputError(f"truncated or corrupt: {what} runs past the end")
    return data[offset : offset + size]


def unpack(layout: struct.Struct, data: memoryview, offset: int, what: str) -> tuple[Any, ...]:
    return layout.unpack(span(data, offset, layout.size, what))


def unpack_table(layout: struct.Struct, data: memoryview, what: str) -> Iterator[tuple[Any, ...]]:
    if len(data) % layout.size:
        raise InputError(f"corrupt: {what} ends in the middle of an entry")
    return layout.iter_unpack(data)


def align_up(value: int, alignment: int) -> int:
    return -(-value // alignment) * alignment


class Reader:
    """A cursor over little-endian data. `what` names the data in errors."""

    def __init__(self, data: bytes, what: str, position: int = 0, end: int | None = None) -> None:
        self._data = data
        self._what = what
        self.position = position
        self.end = len(data) if end is None else end

    @property
    def remaining(self) -> int:
        return self.end - self.position

    def skip(self, size: int) -> int:
        """Pass over `size` bytes, and return where they start."""
        start = self.position
        if not 0 <= start <= start + size <= self.end:
            raise self._overrun()
        self.position += size
        return start

    def part(self, size: int) -> "Reader":
        """A cursor confined to the next `size` bytes, which this one passes over."""
        start = self.skip(size)
        return Reader(self._data, self._what, start, self.position)

    def take(self, size: int) -> bytes:
        return self._data[self.skip(size) : self.position]

    def byte(self) -> int:
        return self._data[self.skip(1)]

    def integer(self, size: int, *, signed: bool = False) -> int:
        return int.from_bytes(self.take(size), "little", signed=signed)

    def leb(self, *, signed: bool = False) -> int:
        """An LEB128 number: seven bits a byte, with the top bit set on all but the last."""
        value = 0
        for shift in range(0, _LONGEST_LEB_BITS, 7):
            byte = self.byte()
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (0x80 << shift) if signed and byte & 0x40 else value
        raise InputError(f"corrupt: {self._what} holds an overlong number")

    def text(self) -> str:
        """A string that ends in a zero byte."""
        terminator = self._data.find(0, self.position, self.end) if self.position < self.end else -1
        if terminator < 0:
            raise self._overrun()
        return self.take(terminator + 1 - self.position)[:-1].decode(errors="replace")

    def _overrun(self) -> InputError:
        return InputError(f"truncated or corrupt: {self._what} runs past the end")
