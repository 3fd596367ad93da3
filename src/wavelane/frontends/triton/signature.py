"""From the arguments of a Triton function to those of its code object."""

import ctypes
import struct
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from triton import TensorWrapper

from wavelane.errors import InputError, Unsupported
from wavelane.frontends.triton.session import current_session
from wavelane.frontends.triton.tensor_descriptors import hardware_descriptor
from wavelane.runtime.arguments import Labelled
from wavelane.runtime.gpu import memory_of
from wavelane.runtime.host_arrays import inspect_array, is_array

_Encoder = Callable[[Any], list[Any]]

_NULL = bytes(8)
# As in C, a value that does not fit is cut.
_NUMBERS: dict[str, Callable[[Any], Any]] = {
    **{f"{sign}{bits}": getattr(ctypes, f"c_int{bits}") for sign in "iu" for bits in (8, 16, 32, 64)},
    **dict.fromkeys(("i1", "u1"), ctypes.c_int8),
    **dict.fromkeys(("fp32", "f32"), ctypes.c_float),
    "fp64": ctypes.c_double,
    "fp16": struct.Struct("<e").pack,
    "bf16": lambda value: bytes(ctypes.c_float(value))[2:],
}


class Signature:
    def __init__(self, types: Mapping[str | int, Any], metadata: Any) -> None:
        self._name, self._waves = metadata.name, metadata.num_warps
        # One for each tensor descriptor, if the chip has a unit that reads them.
        self._layouts = iter(getattr(metadata, "tensordesc_meta", None) or ())
        self._labels = [
            f"argument {index}" + f" ({name})" * isinstance(name, str) for index, name in enumerate(types)
        ]
        self._encoders = {
            index: self._encoder(kind, self._labels[index])
            for index, kind in enumerate(types.values())
            if kind != "constexpr"
        }

    def encode(self, args: Sequence[Any]) -> list[Any]:
        encoded = []
        for index, encode in self._encoders.items():
            if index >= len(args):
                raise InputError(f"{self._labels[index]} of {self._name} is missing")
            try:
                encoded += encode(args[index])
            except (InputError, TypeError, ValueError, OverflowError, struct.error) as error:
                raise InputError(f"{self._labels[index]} of {self._name}: {error}") from None
        return encoded

    def _encoder(self, kind: Any, label: str) -> _Encoder:
        if isinstance(kind, tuple):
            return self._of_tuple(kind, label)
        if kind == "constexpr":
            return lambda _: []
        if kind.startswith("*"):
            return lambda value: [pointer(value, label)]
        if kind.startswith("tensordesc"):
            return self._of_descriptor(label)
        if kind not in _NUMBERS:
            raise Unsupported(f"{label} of {self._name} has the type {kind}, which cannot be passed")
        convert = _NUMBERS[kind]
        return lambda value: [bytes(convert(value))]

    def _of_tuple(self, kinds: tuple[Any, ...], label: str) -> _Encoder:
        members = [self._encoder(kind, f"element {index} of {label}") for index, kind in enumerate(kinds)]
        return lambda values: [
            part for encode, value in zip(members, values, strict=True) for part in encode(value)
        ]

    def _of_descriptor(self, label: str) -> _Encoder:
        layout = next(self._layouts, None)

        def encode(descriptor: Any) -> list[Any]:
            base, strides = pointer(descriptor.base, label), _numbers("i64", descriptor.strides)
            if layout:
                head: list[Any] = [hardware_descriptor(_address(base), descriptor, layout, self._waves)]
            else:
                flags = _numbers("i1", [descriptor.padding == "nan", descriptor.round_f32_to_tf32])
                head = [base, *_numbers("i64", descriptor.shape), *strides, *flags]
            return [*head, *_numbers("i32", descriptor.shape), *strides]

        return encode


def _address(encoded: Labelled | bytes) -> int:
    if isinstance(encoded, Labelled):
        return memory_of(current_session().gpu).address_of(encoded.array)
    return int.from_bytes(encoded, "little")


def _numbers(kind: str, values: Sequence[int]) -> list[bytes]:
    return [bytes(_NUMBERS[kind](value)) for value in values]


def pointer(value: Any, label: str) -> Labelled | bytes:
    if value is None:
        return _NULL
    if isinstance(value, TensorWrapper):
        value = value.base
    if is_array(value):
        return Labelled(label, inspect_array(value, any_strides=True))
    if not isinstance(value, int) and not hasattr(value, "data_ptr"):
        raise InputError(f"expected a tensor or a NumPy array, not {type(value).__name__}")
    return bytes(ctypes.c_uint64(value if isinstance(value, int) else value.data_ptr()))
