"""Records in native memory, declared as annotated classes. Python and native code use them alike.

A field is an `int` or a `bool`, or points at a record or an array. With `inline`, that lies within it.
"""

import ctypes
import functools
import inspect
import types
import typing
from typing import Any, Generic, NamedTuple, Self, TypeVar

from wavelane.engine.host_memory import Block
from wavelane.engine.state import CACHE_LINE, round_up

Item = TypeVar("Item")
Record = TypeVar("Record", bound="Struct")

WORD_BYTES = 8
_ARENA_BLOCK = 16 << 20


class _Inline(NamedTuple):
    length: int


def inline(length: int = 1) -> Any:
    return _Inline(length)


class _AtAddress:
    __slots__ = ("address",)

    def __init__(self, address: int) -> None:
        self.address = address

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _AtAddress) and other.address == self.address

    def __hash__(self) -> int:
        return self.address


class Array(_AtAddress, Generic[Item]):
    """Numbers or records in a row. It does not know its length."""

    __slots__ = ("item",)

    def __init__(self, address: int, item: Any) -> None:
        self.address, self.item = address, item

    def __getitem__(self, index: int) -> Item:
        address = self.address + index * size_of(self.item)
        return _load(int, address) if self.item is int else view(self.item, address)  # type: ignore[no-any-return]

    def __setitem__(self, index: int, value: Item) -> None:
        _store(self.address + index * WORD_BYTES, value)


class Refs(Array[Item]):
    """Pointers to records, in a row."""

    __slots__ = ()

    def __getitem__(self, index: int) -> Item:
        return _load(self.item, self.address + index * WORD_BYTES)  # type: ignore[no-any-return]

    def __setitem__(self, index: int, value: Item | None) -> None:
        _store(self.address + index * WORD_BYTES, value)


class Bytes(ctypes.Array[ctypes.c_uint8]):
    """For native code, which does not check the length."""

    _type_, _length_ = ctypes.c_uint8, 1


class Dwords(ctypes.Array[ctypes.c_uint32]):
    _type_, _length_ = ctypes.c_uint32, 1


class Field:
    def __init__(self, owner: type, name: str, offset: int, *, is_inline: bool) -> None:
        self._owner, self._name, self.offset, self.is_inline = owner, name, offset, is_inline

    @functools.cached_property
    def kind(self) -> Any:
        """Resolved late, since records point at each other."""
        return _without_none(_hints(self._owner)[self._name])

    def __get__(self, record: "Struct", owner: type) -> Any:
        return (view if self.is_inline else _load)(self.kind, record.address + self.offset)

    def __set__(self, record: "Struct", value: object) -> None:
        assert not self.is_inline
        _store(record.address + self.offset, value)


class Struct(_AtAddress):
    """A new one is all zeros. Test a pointer by its truth, and compare two with `==`."""

    FIELDS: typing.ClassVar[dict[str, Field]]
    SIZE: typing.ClassVar[int]

    def __init_subclass__(cls) -> None:
        cls.FIELDS, cls.SIZE = {}, 0
        for name, kind in inspect.get_annotations(cls).items():
            placement = cls.__dict__.get(name)
            cls.FIELDS[name] = Field(cls, name, cls.SIZE, is_inline=bool(placement))
            setattr(cls, name, cls.FIELDS[name])
            cls.SIZE += placement.length * _stride(kind) if placement else WORD_BYTES

    def set(self, **values: object) -> Self:
        for name, value in values.items():
            self.FIELDS[name].__set__(self, value)
        return self


class Arena:
    """Owns the memory of records."""

    def __init__(self, *, is_dense: bool = False) -> None:
        self._is_dense = is_dense
        self._blocks: list[Block] = []
        self._next = self._end = 0

    def new(self, kind: type[Record], /, **values: object) -> Record:
        return kind(self._allocate(kind.SIZE)).set(**values)

    def array(self, item: type[Item], length: int) -> Array[Item]:
        return Array(self._allocate(length * size_of(item)), item)

    def numbers(self, values: typing.Sequence[int]) -> Array[int]:
        array = self.array(int, len(values))
        (ctypes.c_int64 * len(values)).from_address(array.address)[:] = list(values)
        return array

    def refs(self, item: type[Record], records: typing.Sequence[Record]) -> Refs[Record]:
        return Refs(self.numbers([record.address for record in records]).address, item)

    def _allocate(self, size: int) -> int:
        size = round_up(size, CACHE_LINE if size >= CACHE_LINE else WORD_BYTES)
        self._next = round_up(self._next, CACHE_LINE if size >= CACHE_LINE else WORD_BYTES)
        if self._next + size >= self._end:
            self._blocks.append(Block(max(size, _ARENA_BLOCK), is_dense=self._is_dense))
            self._next = self._blocks[-1].address
            self._end = self._next + self._blocks[-1].size
        self._next += size
        return self._next - size


def size_of(kind: Any) -> int:
    return WORD_BYTES if kind is int else kind.SIZE if issubclass(kind, Struct) else ctypes.sizeof(kind)


def view(kind: Any, address: int) -> Any:
    if container := typing.get_origin(kind):
        return container(address, *typing.get_args(kind))
    return kind(address) if issubclass(kind, Struct) else kind.from_address(address)


def _stride(kind: Any) -> int:
    container = typing.get_origin(kind)
    return WORD_BYTES if container is Refs else size_of(typing.get_args(kind)[0] if container else kind)


def _load(kind: Any, address: int) -> Any:
    word = ctypes.c_int64.from_address(address).value
    return kind(word) if kind in (int, bool) else view(kind, word) if word else None


def _store(address: int, value: Any) -> None:
    if isinstance(value, _AtAddress):
        value = value.address
    elif isinstance(value, ctypes.Structure):
        value = ctypes.addressof(value)
    ctypes.c_int64.from_address(address).value = value or 0


@functools.cache
def _hints(owner: type) -> dict[str, Any]:
    """A record may name any other of its package, even one whose file imports its own."""
    package = owner.__module__.rpartition(".")[0]
    siblings = {
        each.__name__: each for each in Struct.__subclasses__() if each.__module__.startswith(package)
    }
    return typing.get_type_hints(owner, localns=siblings)


def _without_none(kind: Any) -> Any:
    return typing.get_args(kind)[0] if typing.get_origin(kind) in (types.UnionType, typing.Union) else kind
