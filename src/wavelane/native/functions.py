"""Marks the functions that become native code. Importing them does not import Numba."""

import ctypes
from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

NATIVE_FUNCTIONS: list[Callable[..., Any]] = []
_WORD = (1 << 64) - 1


def native(function: Function) -> Function:
    """It may use numbers, records and other native functions, and must not raise or allocate."""
    NATIVE_FUNCTIONS.append(function)
    return function


def count_ones(bits: int) -> int:
    return (bits & _WORD).bit_count()


def lowest_one(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return (bits & -bits).bit_length() - 1


def prefetch(record: object, offset: int) -> None:
    """Have the host start to load the byte so far into a record."""


def call(address: int, first: object, second: object, number: int) -> None:
    """Call a routine of the engine with two records, and a number if it takes one."""
    routine = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int64)(address)
    routine(*(ctypes.addressof(record) for record in (first, second)), number)  # type: ignore[arg-type]
