"""Lets NumPy's arrays and scalars stand where Triton expects tensors and numbers."""

from typing import Any

import numpy as np

from wavelane.errors import InputError
from wavelane.runtime.host_arrays import extent_of, inspect_array

_NEED_ADAPTING = (np.ndarray, np.generic, tuple)


class _TensorLike(np.ndarray[Any, Any]):
    """A view with the methods that Triton's compiler and autotuner call."""

    def data_ptr(self) -> int:
        return self.ctypes.data

    def ptr_range(self) -> int:
        """Within 2 GiB the compiler uses buffer instructions, whose offsets cannot be negative."""
        if any(stride < 0 for stride in self.strides):
            return np.iinfo(np.int64).max
        return extent_of(inspect_array(self, any_strides=True).owner).size

    def stride(self, dimension: int | None = None) -> Any:
        strides = tuple(stride // self.itemsize for stride in self.strides)
        return strides if dimension is None else strides[dimension]

    def clone(self) -> Any:
        return self.copy()

    def copy_(self, other: Any) -> None:
        np.copyto(self, other)

    def zero_(self) -> None:
        self.fill(0)


def adapted(value: Any) -> Any:
    if not isinstance(value, _NEED_ADAPTING) or isinstance(value, _TensorLike):
        return value
    if isinstance(value, np.ndarray):
        _require_known_type(value.dtype)
        return value.view(_TensorLike)
    if isinstance(value, np.generic):
        return value.item()
    members = [adapted(member) for member in value]
    if all(new is old for new, old in zip(members, value, strict=True)):
        return value
    return type(value)(*members) if hasattr(value, "_fields") else tuple(members)


def _require_known_type(dtype: np.dtype[Any]) -> None:
    from triton._utils import type_canonicalisation_dict

    if not dtype.isnative or dtype.name not in type_canonicalisation_dict:
        raise InputError(f"Triton has no type for an array of {dtype}; convert it with .astype")
