"""The MessagePack note that describes each kernel's arguments and limits."""

from typing import NamedTuple, TypeVar

import msgpack

from wavelane.binary.elf import Elf
from wavelane.binary.reader import naming
from wavelane.errors import InputError

MAX_GROUP_SIZE = 1024

_NOTE_OWNER = b"AMDGPU"
_NOTE_TYPE = 32
_TYPE_WORDS = {int: "a whole number", str: "text", bool: "true or false", list: "a list"}

_T = TypeVar("_T")


class Argument(NamedTuple):
    value_kind: str
    offset: int
    size: int
    name: str | None
    type_name: str | None
    pointee_align: int | None
    is_const: bool


class KernelMetadata(NamedTuple):
    arguments: tuple[Argument, ...] | None
    kernarg_size: int = 0
    max_group_size: int = MAX_GROUP_SIZE
    required_group_size: tuple[int, int, int] | None = None
    cluster_size: tuple[int, int, int] | None = None
    kind: str = "normal"


class Metadata(NamedTuple):
    kernels: dict[str, KernelMetadata]  # by the descriptor's symbol
    printf_formats: list[str]


class _Map:
    """A MessagePack map whose values are checked as they are taken."""

    def __init__(self, value: object, what: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"corrupt metadata: {what} is not a map")
        self._items: dict[object, object] = value

    def optional(self, key: str, kind: type[_T]) -> _T | None:
        return _checked(self._items[key], kind, key) if key in self._items else None

    def required(self, key: str, kind: type[_T]) -> _T:
        if key not in self._items:
            raise InputError(f"corrupt metadata: {key} is missing")
        return _checked(self._items[key], kind, key)

    def sequence(self, key: str) -> list[object]:
        return self.optional(key, list) or []

    def shape(self, key: str) -> tuple[int, int, int] | None:
        match [_checked(extent, int, f"an element of {key}") for extent in self.sequence(key)]:
            case [] | [0, 0, 0]:
                return None
            case [x, y, z] if x and y and z:
                return x, y, z
        raise InputError(f"corrupt metadata: {key} is not three positive numbers")


def _checked(value: object, kind: type[_T], what: str) -> _T:
    if type(value) is not kind or (isinstance(value, int) and value < 0):
        raise InputError(f"corrupt metadata: {what} is not {_TYPE_WORDS[kind]}")
    return value


def read_metadata(elf: Elf) -> Metadata:
    """A code object that was linked from several objects has a note from each."""
    metadata = Metadata({}, [])
    for note in elf.notes(_NOTE_OWNER, _NOTE_TYPE):
        root = _Map(_unpack(note), "the note")
        metadata.printf_formats.extend(
            _checked(text, str, "a format") for text in root.sequence("amdhsa.printf")
        )
        for item in root.sequence("amdhsa.kernels"):
            kernel = _Map(item, "a kernel")
            symbol = kernel.required(".symbol", str)
            with naming(f"kernel {symbol.removesuffix('.kd')!r}"):
                metadata.kernels[symbol] = _kernel(kernel)
    return metadata


def _unpack(note: bytes) -> object:
    try:
        return msgpack.unpackb(note, unicode_errors="replace")
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException):
        raise InputError("corrupt metadata: the note is not valid MessagePack") from None


def _kernel(kernel: _Map) -> KernelMetadata:
    kernarg_size = kernel.required(".kernarg_segment_size", int)
    arguments = tuple(_argument(_Map(item, "an argument")) for item in kernel.sequence(".args"))
    _check_placement(arguments, kernarg_size)
    return KernelMetadata(
        # Hand-written metadata may give the size of the arguments without listing them.
        arguments=None if kernarg_size and not arguments else arguments,
        kernarg_size=kernarg_size,
        max_group_size=kernel.optional(".max_flat_workgroup_size", int) or MAX_GROUP_SIZE,
        required_group_size=kernel.shape(".reqd_workgroup_size"),
        cluster_size=kernel.shape(".cluster_dims"),
        kind=kernel.optional(".kind", str) or "normal",
    )


def _argument(argument: _Map) -> Argument:
    pointee_align = argument.optional(".pointee_align", int)
    if pointee_align is not None and pointee_align.bit_count() != 1:
        raise InputError("corrupt metadata: .pointee_align is not a power of two")
    return Argument(
        value_kind=argument.required(".value_kind", str),
        offset=argument.required(".offset", int),
        size=argument.required(".size", int),
        name=argument.optional(".name", str),
        type_name=argument.optional(".type_name", str),
        pointee_align=pointee_align,
        is_const=argument.optional(".is_const", bool)
        or argument.optional(".address_space", str) == "constant"
        or "read_only" in (argument.optional(".access", str), argument.optional(".actual_access", str)),
    )


def _check_placement(arguments: tuple[Argument, ...], kernarg_size: int) -> None:
    end = 0
    for argument in sorted(arguments, key=lambda argument: (argument.offset, argument.size)):
        if argument.offset < end:
            raise InputError(f"corrupt metadata: two arguments overlap at offset {argument.offset}")
        end = argument.offset + argument.size
    if end > kernarg_size:
        raise InputError(
            f"corrupt metadata: the arguments need {end} bytes, but their segment has {kernarg_size}"
        )
