"""Finds the memory behind a NumPy array or a CPU tensor."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import ArrayLike, NDArray

from wavelane.errors import InputError


class Extent(NamedTuple):
    host: int
    size: int
    writable: bool


class HostArray(NamedTuple):
    owner: Any  # the array or storage that the memory belongs to
    offset: int
    writable: bool


def is_array(value: object) -> bool:
    return isinstance(value, np.ndarray) or hasattr(value, "untyped_storage")


def extent_of(owner: Any) -> Extent:
    if isinstance(owner, np.ndarray):
        flags = owner.flags
        if flags.forc:
            return Extent(owner.ctypes.data, owner.nbytes, flags.writeable)
        low, high = byte_bounds(owner)
        return Extent(low, high - low if owner.size else 0, flags.writeable)
    return Extent(owner.data_ptr(), owner.nbytes(), writable=True)


def inspect_array(array: Any, *, any_strides: bool = False) -> HostArray:
    """`any_strides` is for kernels that are told the strides."""
    if not is_array(array):
        raise InputError(f"expected a NumPy array or a CPU tensor, not {type(array).__name__}")
    return _of_numpy(array, any_strides) if isinstance(array, np.ndarray) else _of_tensor(array, any_strides)


def _of_numpy(array: np.ndarray, any_strides: bool) -> HostArray:
    if not any_strides and not array.flags.c_contiguous:
        raise InputError(
            "the array is not contiguous, and a kernel sees no strides; use np.ascontiguousarray"
        )
    owner = array
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    require_plain_data(array.dtype)
    require_plain_data(owner.dtype, any_byte_order=True)
    is_view = owner is not array and array.size
    offset = array.__array_interface__["data"][0] - extent_of(owner).host if is_view else 0
    return HostArray(owner, offset, array.flags.writeable)


def _of_tensor(tensor: Any, any_strides: bool) -> HostArray:
    if not tensor.is_cpu:
        raise InputError(f"the tensor is on {tensor.device}, not on the CPU")
    if not any_strides and not tensor.is_contiguous():
        raise InputError("the tensor is not contiguous, and a kernel sees no strides; use .contiguous()")
    return HostArray(tensor.untyped_storage(), tensor.storage_offset() * tensor.element_size(), writable=True)


def require_plain_data(dtype: np.dtype[Any], *, any_byte_order: bool = False) -> None:
    if dtype.hasobject:
        raise InputError("the array holds Python objects, not numbers")
    if not dtype.isnative and not any_byte_order:
        raise InputError("the array is big-endian, and the GPU is not; convert it with .astype")


def as_array(array: ArrayLike, refusal: str) -> NDArray[Any]:
    try:
        return np.asarray(array)
    except (TypeError, ValueError) as error:
        raise InputError(f"{refusal}: {error}") from None


def in_native_order(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.isnative else dtype.newbyteorder("=")
