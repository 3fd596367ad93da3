"""The types that programs compute with, and values of them that tend to expose mistakes."""

from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Kind(Enum):
    SIGNED = "i"
    UNSIGNED = "u"
    FLOAT = "f"
    TRUTH = "b"


@dataclass(frozen=True)
class Type:
    kind: Kind
    bits: int  # of one element
    elements: int = 1

    def __str__(self) -> str:
        if self.kind is Kind.TRUTH:
            return "bool"
        return f"{self.kind.value}{self.bits}" + (f"x{self.elements}" if self.elements > 1 else "")

    @property
    def size(self) -> int:
        return self.bits * self.elements // 8

    @property
    def is_float(self) -> bool:
        return self.kind is Kind.FLOAT

    @property
    def element(self) -> "Type":
        return Type(self.kind, self.bits)

    @property
    def raw(self) -> "Type":
        """The unsigned integer of the same size."""
        return Type(Kind.UNSIGNED, 8 * self.size)

    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy's type for one element."""
        return np.dtype(f"{self.kind.value}{self.bits // 8}")


BOOL = Type(Kind.TRUTH, 8)
SIGNED = I8, I16, I32, I64 = tuple(Type(Kind.SIGNED, bits) for bits in (8, 16, 32, 64))
UNSIGNED = U8, U16, U32, U64 = tuple(Type(Kind.UNSIGNED, bits) for bits in (8, 16, 32, 64))
FLOATS = F16, F32, F64 = tuple(Type(Kind.FLOAT, bits) for bits in (16, 32, 64))
INTEGER_PAIRS = I16X2, U16X2 = Type(Kind.SIGNED, 16, 2), Type(Kind.UNSIGNED, 16, 2)
FLOAT_PAIRS = F16X2, F32X2 = Type(Kind.FLOAT, 16, 2), Type(Kind.FLOAT, 32, 2)
INTEGERS = SIGNED + UNSIGNED
SCALARS = INTEGERS + FLOATS
PAIRS = INTEGER_PAIRS + FLOAT_PAIRS
STORABLE = SCALARS + PAIRS
BY_NAME = {str(type_): type_ for type_ in (*STORABLE, BOOL)}


def sample(type_: Type, count: int, rng: np.random.Generator) -> NDArray[Any]:
    """A mixture of arbitrary bits, edge cases and everyday values of a scalar type."""
    arbitrary = np.frombuffer(rng.bytes(count * type_.size), type_.dtype)
    edges = rng.choice(edge_values(type_), count)
    if type_.is_float:
        everyday = (rng.standard_normal(count) * 2.0 ** rng.integers(-6, 12, count)).astype(type_.dtype)
        small = (rng.integers(-16, 17, count) / 4).astype(type_.dtype)
    else:
        everyday = arbitrary[::-1] >> rng.integers(0, type_.bits, count).astype(type_.dtype)
        small = rng.integers(-4, 9, count).astype(type_.dtype)
    return np.choose(rng.choice(4, count, p=(0.3, 0.25, 0.3, 0.15)), (arbitrary, edges, everyday, small))


@cache
def edge_values(type_: Type) -> NDArray[Any]:
    patterns = _float_edges(type_) if type_.is_float else _integer_edges(type_)
    return np.array([pattern % 2**type_.bits for pattern in patterns], type_.raw.dtype).view(type_.dtype)


def _integer_edges(type_: Type) -> list[int]:
    powers = [2**power for power in (0, 5, 7, 8, 15, 16, 23, 24, 31, 32, 53, 63) if power < type_.bits]
    return [sign * power + step for power in powers for sign in (1, -1) for step in (-1, 0, 1)]


def _float_edges(type_: Type) -> list[int]:
    info = np.finfo(type_.dtype)
    smallest_normal = 1 << info.nmant
    sign = 1 << (type_.bits - 1)
    infinity = sign - smallest_normal
    one = (info.maxexp - 1) * smallest_normal
    # Where rounding, or a conversion to a narrower type, changes its behaviour.
    powers = (-149, -126, -25, -24, -14, -1, 0, 1, 7, 8, 10, 15, 16, 23, 24, 31, 32, 52, 63, 64, 128)
    landmarks = [one + power * smallest_normal for power in powers if info.minexp < power < info.maxexp]
    neighbours = [landmark + step for landmark in landmarks for step in (-1, 0, 1)]
    denormals = [1, 3, smallest_normal // 2, smallest_normal // 3, smallest_normal - 1]
    extremes = [smallest_normal, smallest_normal + 1, 3 * smallest_normal // 2, infinity - 1]
    specials = [0, 0, 0, infinity, infinity, infinity + 1, infinity + smallest_normal // 2]
    magnitudes = neighbours + 3 * (denormals + extremes + specials)
    return magnitudes + [sign | magnitude for magnitude in magnitudes]
