"""What each `--arg` stands for."""

import contextlib
import dataclasses
import math
import re
import reprlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wavelane.errors import InputError, unknown_name
from wavelane.launches import arrays
from wavelane.launches.arrays import ArrayPlan
from wavelane.launches.objects import maker_of, sampler_called
from wavelane.launches.spelling import names_array_file, parse_bytes, parse_number, split_wrapper
from wavelane.runtime import Local, Sampler

Argument = ArrayPlan | Local | Sampler | np.generic | int | float | None

TYPES = {
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    "bf16": "bfloat16",
    "bool": "bool",
}
_MOST_DIMENSIONS = 32
_SHAPE = re.compile(rf"0|[1-9][0-9]{{0,19}}(x[1-9][0-9]{{0,19}}){{0,{_MOST_DIMENSIONS - 1}}}")
_FORMS = (
    "a number, f32:2, null, local:BYTES, sampler:OPTIONS, a .npy or .png file, "
    "or an array such as zeros:f32:1024"
)


def parse_arguments(texts: Sequence[str], seed: int) -> list[Argument]:
    """Arrays are only planned here, so that they can be refused before they take any memory."""
    return [parse_argument(text, index, seed) for index, text in enumerate(texts)]


def parse_argument(text: str, index: int, seed: int) -> Argument:
    with naming_argument(index):
        return _parse(text, seed=(index, seed))


def type_name(dtype: np.dtype[Any]) -> str:
    return next((short for short, name in TYPES.items() if name == dtype.name), dtype.name)


@contextlib.contextmanager
def naming_argument(index: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"argument {index}: {error}") from None


def _parse(text: str, seed: Sequence[int]) -> Argument:
    wrapper, inner = split_wrapper(text)
    if wrapper:
        plan = _parse(inner, seed)
        if not isinstance(plan, ArrayPlan) or plan.maker:
            raise InputError(f"{wrapper} needs an array after it, not {reprlib.repr(inner)}")
        return dataclasses.replace(plan, maker=maker_of(*wrapper.split(":")[:2]))
    if names_array_file(text):
        return arrays.from_file(Path(text))
    match [part.strip() for part in text.split(":")]:
        case ["null"]:
            return None
        case [word] if (number := parse_number(word)) is not None:
            return number
        case ["sampler", *words] if len(words) < 2:
            return sampler_called("".join(words))
        case ["local", size]:
            return Local(parse_bytes(size, "the size of a local"))
        case [pattern, element, shape] if pattern in arrays.PATTERNS:
            return arrays.generated(pattern, dtype_called(element), _shape(shape), seed)
        case [pattern, *_] if pattern in arrays.PATTERNS:
            raise InputError(f"{reprlib.repr(text)} needs a type and a shape, as in {pattern}:f32:1024")
        case [pattern, _, _]:
            raise unknown_name("kind of array", pattern, arrays.PATTERNS)
        case [element, value]:
            return _scalar(element, value)
    raise InputError(f"{reprlib.repr(text)} is not {_FORMS}")


def dtype_called(name: str) -> np.dtype[Any]:
    if name not in TYPES:
        raise InputError(f"unknown type {reprlib.repr(name)}; choose from {', '.join(TYPES)}")
    if name == "bf16":
        import ml_dtypes  # noqa: F401  (teaches NumPy the name)
    return np.dtype(TYPES[name])


def _shape(text: str) -> tuple[int, ...]:
    if not _SHAPE.fullmatch(text):
        raise InputError(f"{reprlib.repr(text)} is not a shape such as 1024 or 256x256")
    return tuple(map(int, text.split("x")))


def _scalar(element: str, text: str) -> np.generic:
    dtype, number = dtype_called(element), parse_number(text)
    if number is None:
        raise InputError(f"{reprlib.repr(text)} is not a number")
    is_exact = dtype.kind in "iub"
    with contextlib.suppress(OverflowError, ValueError), np.errstate(all="ignore"):
        scalar: np.generic = dtype.type(int(number) if is_exact else float(number))
        kept = scalar.item()
        if kept == number if is_exact else math.isfinite(kept) == math.isfinite(number):
            return scalar
    raise InputError(f"{text} does not fit the type {element}")
