"""A glance at an array: its first values and its range."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_FIRST_VALUES = 8
_PIECE = 1 << 18  # elements


class Contents(NamedTuple):
    """The minimum, maximum and mean leave NaNs out, and are None if that leaves nothing."""

    first: list[float]
    min: float | None = None
    max: float | None = None
    mean: float | None = None
    nans: int = 0


class ArraySummary(NamedTuple):
    argument: int
    name: str | None
    type: str
    shape: tuple[int, ...]
    contents: Contents | None  # only for an array that the kernel changed

    def to_dict(self) -> dict[str, Any]:
        described = {"argument": self.argument, "name": self.name, "type": self.type, "shape": self.shape}
        contents = self.contents._asdict() if self.contents else {}
        return {**described, "changed": self.contents is not None, **contents}


def summarise(array: NDArray[Any]) -> Contents:
    if issubclass(array.dtype.type, np.void | np.complexfloating):
        return Contents(first=[])
    flat = array.reshape(-1)
    extremes, sums, count = [], [], 0
    with np.errstate(all="ignore"):
        for start in range(0, flat.size, _PIECE):
            piece = _widened(flat[start : start + _PIECE])
            numbers = piece[piece == piece]
            if numbers.size:
                extremes += [numbers.min().item(), numbers.max().item()]
                sums.append(float(numbers.sum(dtype=np.float64)))
                count += numbers.size
        first = _widened(flat[:_FIRST_VALUES]).tolist()
    if not count:
        return Contents(first, nans=flat.size)
    return Contents(first, min(extremes), max(extremes), sum(sums) / count, flat.size - count)


def _widened(values: NDArray[Any]) -> NDArray[Any]:
    if values.dtype.kind in "iu":
        return values
    return values.astype(np.uint8 if values.dtype.kind == "b" else np.float64)


def number_text(number: float) -> str:
    if isinstance(number, int):
        return str(number)
    is_whole = math.isfinite(number) and number.is_integer() and abs(number) < 1e9
    return f"{number:.0f}" if is_whole else f"{number:.6g}"
