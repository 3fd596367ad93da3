"""The values of one call of printf, in the two ways that they reach the host."""

from collections.abc import Callable, Iterable
from typing import Protocol

_SLOT = 8


class Unprintable(Exception):
    """A conversion cannot be carried out. The message completes "printf ..."."""


class Values(Protocol):
    def take(self) -> bytes:
        """The next value as it lay in memory."""

    def take_string(self) -> bytes: ...


def until_nul(data: bytes) -> bytes:
    return data.partition(b"\0")[0]


class SlottedValues:
    """HIP's way: eight bytes for each value, and as many such slots as a string needs."""

    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def take(self) -> bytes:
        return self._advance(_SLOT)

    def take_string(self) -> bytes:
        end = self._data.find(b"\0", self._position)
        length = (len(self._data) if end < 0 else end) - self._position
        return self._advance(length - length % _SLOT + _SLOT)[:length]

    def _advance(self, size: int) -> bytes:
        start, self._position = self._position, min(self._position + size, len(self._data))
        if self._position - start < size:
            raise Unprintable("was given too few values")
        return self._data[start : self._position]


class SizedValues:
    """OpenCL's way: each value has a size of its own. `string_of` finds the text that one stands for."""

    def __init__(self, values: Iterable[bytes], string_of: Callable[[bytes], bytes]) -> None:
        self._values, self._string_of = iter(values), string_of

    def take(self) -> bytes:
        if value := next(self._values, b""):
            return value
        raise Unprintable("was given too few values")

    def take_string(self) -> bytes:
        return self._string_of(self.take())
