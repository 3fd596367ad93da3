"""Array arguments: generated, or read from .npy and PNG files.

Large arrays are handled in pieces, which keeps Ctrl-C prompt and temporary memory small.
"""

import hashlib
import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelane.chips import Chip
from wavelane.errors import InputError
from wavelane.launches.objects import Maker
from wavelane.launches.pictures import read_picture
from wavelane.launches.spelling import names_picture

MOST_BYTES = 16 << 30  # in all arrays of a launch
PATTERNS = ("zeros", "ones", "arange", "random")

_PIECE = 1 << 18  # elements
_RANDOM_BITS = 64
_SIGNIFICANT_BITS = {"bool": 1, "bfloat16": 8, "float16": 11, "float32": 24, "float64": 53}


@dataclass(frozen=True)
class ArrayPlan:
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    # Asked for consecutive ranges of the flattened array. None leaves it zero.
    values: Callable[[slice], Any] | None
    maker: Maker | None = None  # of the object that the kernel gets in its place

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def make(self) -> NDArray[Any]:
        array = np.zeros(self.shape, self.dtype)
        if self.values and self.nbytes:
            flat = array.reshape(-1)
            with np.errstate(over="ignore"):
                for piece in _pieces(array.size):
                    flat[piece] = self.values(piece)
        return array


def _pieces(size: int) -> Iterator[slice]:
    return (slice(start, min(start + _PIECE, size)) for start in range(0, size, _PIECE))


def generated(pattern: str, dtype: np.dtype[Any], shape: tuple[int, ...], seed: Sequence[int]) -> ArrayPlan:
    match pattern:
        case "ones":
            return ArrayPlan(shape, dtype, lambda _: 1)
        case "arange":
            return ArrayPlan(shape, dtype, lambda piece: np.arange(piece.start, piece.stop))
        case "random":
            return ArrayPlan(shape, dtype, _random_values(dtype, seed))
    return ArrayPlan(shape, dtype, None)


def _random_values(dtype: np.dtype[Any], seed: Sequence[int]) -> Callable[[slice], Any]:
    """From the generator's raw bits, which alone are the same in every version of NumPy."""
    generator = np.random.PCG64(seed)
    significant = _SIGNIFICANT_BITS.get(dtype.name)

    def values(piece: slice) -> Any:
        bits = generator.random_raw(piece.stop - piece.start)
        if significant is None:
            return bits  # an integer keeps the low ones
        return (bits >> (_RANDOM_BITS - significant)).view(np.int64) * 2.0**-significant

    return values


def from_file(path: Path) -> ArrayPlan:
    """In C order and the host's byte order, whatever the file has."""
    if names_picture(path.name):
        pixels = read_picture(path)
        return ArrayPlan(pixels.shape, pixels.dtype, pixels.reshape(-1).__getitem__)
    stored = _mapped(path)
    if stored.dtype.kind not in "biufcV":
        raise InputError(f"{path}: holds {stored.dtype}, not numbers")
    if surplus := path.stat().st_size - stored.offset - stored.nbytes:
        raise InputError(f"{path}: damaged, or more than one array: {surplus:,} bytes follow the data")
    flat = stored.reshape(-1) if stored.flags.c_contiguous else stored.flat
    return ArrayPlan(stored.shape, stored.dtype.newbyteorder("="), lambda piece: flat[piece])


def _mapped(path: Path) -> np.memmap[Any, Any]:
    """Mapping reads only the header, and never unpickles."""
    try:
        if path.exists() and not path.is_file():
            raise OSError("not a file")
        with warnings.catch_warnings(action="ignore"):
            return np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-any-return, unused-ignore]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except Exception as error:  # a damaged header can raise nearly anything from Python's parser
        if "Python objects" in str(error):
            raise InputError(f"{path}: holds pickled Python objects, which are never loaded") from None
        raise InputError(f"{path}: not a .npy file, or a truncated or damaged one") from None


def check_total_size(plans: Sequence[ArrayPlan], chip: Chip) -> None:
    total = sum(plan.nbytes for plan in plans)
    limits = {
        f"the memory of {chip.name}": chip.memory_bytes,
        "the limit for a launch": MOST_BYTES,
        "this computer's memory": host_memory(),
    }
    for what, limit in limits.items():
        if total > limit:
            raise InputError(f"the arrays need {total:,} bytes, but {what} is {limit / (1 << 30):.3g} GiB")


def host_memory() -> int:
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else MOST_BYTES


def byte_pieces(array: NDArray[Any]) -> Iterator[memoryview]:
    flat = array.reshape(-1)
    return (flat[piece].view(np.uint8).data for piece in _pieces(flat.size if array.nbytes else 0))


def fingerprint(array: NDArray[Any]) -> bytes:
    """Tells later whether the array has changed, without the memory for a copy."""
    digest = hashlib.sha256()
    for piece in byte_pieces(array):
        digest.update(piece)
    return digest.digest()
