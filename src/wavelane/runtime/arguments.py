"""Lays out a launch's explicit arguments as the kernel expects them."""

import contextlib
import math
import operator
import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wavelane.binary import KernelInfo, Parameter, ParameterKind
from wavelane.engine.state import round_up
from wavelane.errors import InputError, Unsupported
from wavelane.runtime.bvh import Bvh
from wavelane.runtime.host_arrays import HostArray, inspect_array, is_array, require_plain_data
from wavelane.runtime.images import Image, Sampler
from wavelane.runtime.images.image import declared_kind
from wavelane.runtime.memory import Buffer, DeviceMemory

_WIDEST_ALIGNMENT = 8
_LOCAL_ALIGNMENT = 16
_DESCRIBED: dict[ParameterKind, tuple[type[Any], str]] = {
    ParameterKind.IMAGE: (Image, "an image, which takes gpu.image(array)"),
    ParameterKind.SAMPLER: (Sampler, "a sampler, which takes a wl.Sampler"),
}
# The commonest numbers, which are quicker to convert without NumPy.
_INTEGERS = {
    name: struct.Struct(f"<{code}")
    for name, code in {"int32": "i", "uint32": "I", "int64": "q", "uint64": "Q"}.items()
}


@dataclass(frozen=True)
class Local:
    """The argument for an OpenCL `local` pointer: so many bytes of LDS."""

    nbytes: int


class Labelled(NamedTuple):
    """An array from a front end that knows a better name for it than the code object does."""

    label: str
    array: HostArray


@dataclass
class Arguments:
    kernarg: bytearray
    lds_size: int
    arrays: dict[str, HostArray] = field(default_factory=dict)  # by the name that messages use
    addresses: dict[str, int] = field(default_factory=dict)  # likewise, the pointers that came as bits


def pack(kernel: KernelInfo, values: Sequence[Any], memory: DeviceMemory, lds: int) -> Arguments:
    if not isinstance(values, list | tuple):
        raise InputError(f"the arguments must be a list, not {type(values).__name__}")
    parameters = kernel.parameters
    if parameters is None:
        parameters = _guessed_parameters(kernel, values, memory.space.pointer_bytes)
    if len(values) != len(parameters):
        names = ", ".join(parameter.name or parameter.type_name or "?" for parameter in parameters)
        raise InputError(f"{kernel.name} takes {len(parameters)} arguments ({names}), but got {len(values)}")
    arguments = Arguments(bytearray(kernel.descriptor.kernarg_size), kernel.descriptor.lds_size + lds)
    kernarg = arguments.kernarg
    for index, parameter in enumerate(parameters):
        value, end = values[index], parameter.offset + parameter.size
        try:
            is_ready = type(value) is bytes and parameter.kind is not ParameterKind.LOCAL
            encoded = value if is_ready else _encode(parameter, value, index, arguments, memory)
            if len(encoded) != parameter.size:
                raise InputError(f"has {len(encoded)} bytes, but the parameter takes {parameter.size}")
        except InputError as error:
            raise InputError(f"{_label(index, parameter)} of {kernel.name}: {error}") from None
        if is_ready and parameter.kind is ParameterKind.POINTER:
            arguments.addresses[_label(index, parameter)] = int.from_bytes(value, "little")
        if end > len(kernarg):
            kernarg.extend(bytes(end - len(kernarg)))
        kernarg[parameter.offset : end] = encoded
    return arguments


def _label(index: int, parameter: Parameter) -> str:
    return f"argument {index} ({parameter.name})" if parameter.name else f"argument {index}"


def _guessed_parameters(
    kernel: KernelInfo, values: Sequence[Any], pointer_bytes: int
) -> tuple[Parameter, ...]:
    """Without metadata, each argument goes where a C struct would have it."""
    parameters, end = [], 0
    for value in values:
        is_pointer = value is None or isinstance(value, Buffer | Bvh | Image | Sampler) or is_array(value)
        size = pointer_bytes if is_pointer else len(_raw_bytes(value) or b"    ")
        alignment = (
            value.dtype.alignment if isinstance(value, np.generic) else math.gcd(size, _WIDEST_ALIGNMENT)
        )
        kind = ParameterKind.POINTER if is_pointer else ParameterKind.VALUE
        start = round_up(end, alignment)
        parameters.append(Parameter(None, kernel.first_argument + start, size, kind, None, False, None, None))
        end = start + size
    expected = kernel.descriptor.kernarg_size
    if expected and end > expected:
        raise InputError(f"{kernel.name} takes {expected} bytes of arguments, but got {end}")
    return tuple(parameters)


def _raw_bytes(value: Any) -> bytes | None:
    if isinstance(value, bytes | bytearray):
        return bytes(value)
    if isinstance(value, np.generic):
        require_plain_data(value.dtype)
        return value.tobytes()
    return None


def _encode(
    parameter: Parameter, value: Any, index: int, arguments: Arguments, memory: DeviceMemory
) -> bytes:
    if parameter.kind is ParameterKind.LOCAL:
        return _place_in_lds(parameter, value, arguments).to_bytes(parameter.size, "little")
    if isinstance(value, Labelled):
        return _point_at(value.array, value.label, arguments, memory)
    if isinstance(value, Local):
        raise InputError("is not a `local` pointer; give dynamic LDS as lds=")
    if (raw := _raw_bytes(value)) is not None:
        return raw
    if isinstance(value, Image | Sampler) or parameter.kind in _DESCRIBED:
        return _point_at_descriptor(parameter, value, _label(index, parameter), arguments, memory)
    if parameter.kind is ParameterKind.VALUE:
        return _by_value(parameter, value)
    if parameter.kind is not ParameterKind.POINTER:
        raise Unsupported(f"{_label(index, parameter)} is a pipe or a queue, which cannot be passed")
    if value is None or (isinstance(value, int) and not isinstance(value, bool)):
        return _number_as(value or 0, f"uint{8 * memory.space.pointer_bytes}")
    array = _array_of(value, memory)
    if not array.writable and parameter.type_name and not parameter.is_const:
        raise InputError(f"the array is read-only, but the parameter is a writable {parameter.type_name}")
    return _point_at(array, _label(index, parameter), arguments, memory)


def _point_at(array: HostArray, label: str, arguments: Arguments, memory: DeviceMemory) -> bytes:
    arguments.arrays[label] = array
    return memory.address_of(array).to_bytes(memory.space.pointer_bytes, "little")


def _point_at_descriptor(
    parameter: Parameter, value: Any, label: str, arguments: Arguments, memory: DeviceMemory
) -> bytes:
    expected, advice = _DESCRIBED.get(parameter.kind, (type(value), ""))
    if not isinstance(value, expected):
        raise InputError(f"is {advice}, not {type(value).__name__}")
    if isinstance(value, Sampler):
        return _point_at(inspect_array(value.descriptor(memory.target)), label, arguments, memory)
    if declared_kind(parameter.type_name) not in (None, value.kind):
        raise InputError(f"is an {parameter.type_name}, and the image is {value.kind}")
    arguments.arrays[label] = _array_of(value.buffer, memory)
    return _point_at(inspect_array(value.descriptor), f"the descriptor of {label}", arguments, memory)


def _array_of(value: Any, memory: DeviceMemory) -> HostArray:
    if isinstance(value, Bvh):
        value = value.buffer
    if not isinstance(value, Buffer):
        return inspect_array(value)
    if value.memory is not memory:
        raise InputError("the buffer belongs to another Gpu")
    return value.host_array


def _place_in_lds(parameter: Parameter, value: Any, arguments: Arguments) -> int:
    if not isinstance(value, Local):
        raise InputError("is a `local` pointer; give its size as wl.Local(nbytes)")
    start = round_up(arguments.lds_size, parameter.pointee_align or _LOCAL_ALIGNMENT)
    arguments.lds_size = start + whole_number(value.nbytes, "the size of a Local", least=0)
    return min(start, (1 << 8 * parameter.size) - 1)  # the launch refuses a size that large


def _by_value(parameter: Parameter, value: Any) -> bytes:
    if isinstance(value, np.ndarray) and (value.ndim == 0 or (value.dtype.names and value.size == 1)):
        require_plain_data(value.dtype)
        return value.tobytes()
    if not isinstance(value, int | float):
        expected = parameter.type_name or f"a value of {parameter.size} bytes"
        raise InputError(
            f"the parameter is {expected}, not a pointer, so it cannot take {type(value).__name__}"
        )
    if parameter.scalar_type is None:
        raise InputError(
            f"its type is not known to be a number; pass a NumPy scalar of {parameter.size} bytes"
        )
    return _number_as(value, parameter.scalar_type)


def _number_as(value: float, type_name: str) -> bytes:
    if type(value) is int and (integer := _INTEGERS.get(type_name)):
        with contextlib.suppress(struct.error):
            return integer.pack(value)
    refusal = InputError(f"{value!r} does not fit a {type_name}; pass a NumPy scalar if you mean those bits")
    if type_name == "bfloat16":
        import ml_dtypes  # noqa: F401  (teaches NumPy the name)
    dtype = np.dtype(type_name)
    try:
        with np.errstate(all="ignore"):
            converted = np.array(value if dtype.kind in "iub" else float(value), dtype)
    except (OverflowError, ValueError):
        raise refusal from None
    is_kept = (
        converted.item() == value if dtype.kind in "iub" else math.isfinite(converted) == math.isfinite(value)
    )
    if not is_kept:
        raise refusal
    return converted.tobytes()


def whole_number(value: Any, what: str, *, least: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{what} must be a whole number, not {value!r}") from None
    if number < least:
        raise InputError(f"{what} must be at least {least}, not {number}")
    return number
