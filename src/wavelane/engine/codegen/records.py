"""The shared records, as emitted code sees them."""

import ctypes
import functools
from typing import Any

from wavelane.semantics.language import I32, I64, U8, U32, U64, Integer, Pointer, Value

_KINDS: dict[Any, type[Value]] = {
    ctypes.c_uint8: U8,
    ctypes.c_uint32: U32,
    ctypes.c_int32: I32,
    ctypes.c_uint64: U64,
    ctypes.c_int64: I64,
    ctypes.c_void_p: Pointer,
}


@functools.cache
def _field_types(layout: type[ctypes.Structure]) -> dict[str, Any]:
    return {field[0]: field[1] for field in layout._fields_}


def _read(layout: Any, place: Pointer) -> Any:
    if issubclass(layout, ctypes.Structure):
        return Record(layout, place)
    if issubclass(layout, ctypes.Array):
        return Array(layout._type_, place)
    return place.load(_KINDS[layout])


def _write(layout: Any, place: Pointer, value: Value | int) -> None:
    kind = _KINDS[layout]
    stored = value if isinstance(value, Value) else kind(value)
    assert type(stored) is kind, f"{type(stored).__name__} stored as {kind.__name__}"
    place.store(stored)


class Record:
    """Reading an attribute emits a load, and assigning to one a store."""

    def __init__(self, layout: type[ctypes.Structure], at: Pointer) -> None:
        self.__dict__.update(at=at, _layout=layout, _types=_field_types(layout))

    def place_of(self, name: str) -> Pointer:
        return self.at + getattr(self._layout, name).offset  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:
        return _read(self._types[name], self.place_of(name))

    def __setattr__(self, name: str, value: Value | int) -> None:
        _write(self._types[name], self.place_of(name), value)

    def copy_from(self, other: "Record") -> None:
        for name in self._types:
            setattr(self, name, getattr(other, name))


class Array:
    def __init__(self, element: Any, at: Pointer) -> None:
        self._element, self.at = element, at

    def place_of(self, index: Integer | int) -> Pointer:
        return self.at + (index if isinstance(index, int) else index.to(U64)) * ctypes.sizeof(self._element)

    def __getitem__(self, index: Integer | int) -> Any:
        return _read(self._element, self.place_of(index))

    def __setitem__(self, index: Integer | int, value: Value | int) -> None:
        _write(self._element, self.place_of(index), value)
