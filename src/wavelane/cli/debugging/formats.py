"""The /FORMAT of `print` and `x`: gdb's letters, or a type's name."""

import re
from typing import Any, NamedTuple

import numpy as np

from wavelane.errors import InputError
from wavelane.launches.arguments import TYPES, dtype_called
from wavelane.report.arrays import number_text

_MOST_VALUES = 1 << 16
_SIZES = {"b": 1, "h": 2, "w": 4, "g": 8}
_KINDS = {"x": "u", "t": "u", "u": "u", "d": "i", "f": "f"}
_FORMAT = re.compile(rf"/(\d{{1,9}})?(?:({'|'.join(TYPES)})|([xtudf])?([bhwg])?([xtudf])?)(?:\s+|$)")


class Format(NamedTuple):
    count_given: int | None = None
    type_name: str | None = None
    letter: str | None = None
    size: int | None = None

    def element(self, natural: np.dtype[Any]) -> np.dtype[Any]:
        if self.type_name:
            return dtype_called(self.type_name)
        if not self.letter and not self.size:
            return natural
        kind, size = _KINDS[self.letter or "x"], self.size or natural.itemsize
        if size not in _SIZES.values() or (kind, size) == ("f", 1):
            raise InputError(f"cannot show values of {size} bytes that way; name a type, as in /f32")
        return np.dtype(f"{kind}{size}")

    def text(self, value: Any, *, is_raw: bool) -> str:
        """Bits that have no type of their own are shown in hexadecimal."""
        letter = self.letter or ("x" if (is_raw or self.size) and not self.type_name else None)
        if letter == "x":
            return f"{int(value):#0{2 + 2 * value.itemsize}x}"
        if letter == "t":
            return f"{int(value):0{8 * value.itemsize}b}"
        if value.dtype.kind in "iufb":
            return str(value).removesuffix(".0")
        return str(value) if value.dtype.names or value.dtype.kind == "c" else number_text(float(value))


def split_format(text: str) -> tuple[Format, str]:
    if not text.startswith("/"):
        return Format(), text
    found = _FORMAT.match(text)
    if not found:
        raise InputError(f"a format is a count, then x, d, u, f or t and b, h, w or g, or {', '.join(TYPES)}")
    count, type_name, letter, size, late_letter = found.groups()
    if count and not 1 <= int(count) <= _MOST_VALUES:
        raise InputError(f"the count must be from 1 to {_MOST_VALUES:,}")
    return Format(int(count) if count else None, type_name, letter or late_letter, _SIZES.get(size)), text[
        found.end() :
    ]
