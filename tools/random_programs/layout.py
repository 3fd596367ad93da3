"""The memory that a program reads and writes, described once for NumPy and for C."""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tools.random_programs.value_types import BY_NAME, SCALARS, sample

MAX_GROUP_SIZE = 256
MAX_ITEMS = 512
POOL_SIZE = 2 * MAX_ITEMS  # values of each type among the inputs
SLICE_BYTES = 32  # what a work-item owns in each address space
COUNTERS = 128  # 64-bit cells that all work-items update atomically
UNWRITTEN = 0xDEAD_BEEF_DEAD_BEEF  # fills the traces beforehand

# Passed by value, to the kernel and on to functions. The order leaves holes.
RECORD = np.dtype(
    [("tiny", "i1"), ("real", "f4"), ("brief", "u2"), ("wide", "i8"), ("words", "u4", 8), ("precise", "f8")],
    align=True,
)
# Passed one by one, after the record.
ARGUMENTS = np.dtype(
    [("arg_u8", "u1"), ("arg_i16", "i2"), ("arg_u32", "u4"), ("arg_f32", "f4"), ("arg_u64", "u8")], align=True
)
INPUTS = np.dtype([(f"{type_}s", type_.dtype, POOL_SIZE) for type_ in SCALARS])
_SLICES = (MAX_ITEMS * SLICE_BYTES,)
OUTPUTS = np.dtype([("slices", "u1", _SLICES), ("buffer", "u1", _SLICES), ("counters", "u8", COUNTERS)])


@dataclass(frozen=True)
class Shape:
    """A launch. Both tuples have as many entries as it has dimensions."""

    groups: tuple[int, ...]
    group_size: tuple[int, ...]

    @classmethod
    def draw(cls, rng: random.Random) -> "Shape":
        dimensions = rng.choice((1, 1, 2, 3))
        sizes = _SIZES_BY_DIMENSIONS[dimensions]
        while True:
            groups = tuple(rng.randint(1, 3) for _ in range(dimensions))
            shape = cls(groups, tuple(rng.choice(sizes) for _ in range(dimensions)))
            if shape.group_items <= MAX_GROUP_SIZE and MAX_ITEMS // 8 <= shape.items <= MAX_ITEMS:
                return shape

    @property
    def group_items(self) -> int:
        return math.prod(self.group_size)

    @property
    def items(self) -> int:
        return math.prod(self.groups) * self.group_items


_SIZES_BY_DIMENSIONS = {
    1: (23, 32, 33, 64, 65, 96, 100, 128, 191, 256),
    2: (1, 3, 7, 8, 13, 16, 32),
    3: (1, 2, 3, 4, 5, 8),
}


@dataclass(frozen=True)
class Memory:
    """Everything that one run is given. It changes `outputs` and `traces`."""

    inputs: NDArray[np.void]
    record: NDArray[np.void]
    arguments: NDArray[np.void]
    outputs: NDArray[np.void]
    traces: NDArray[np.uint64]  # a row for each work-item

    @classmethod
    def draw(cls, seed: int, items: int, trace_length: int) -> "Memory":
        rng = np.random.default_rng(seed)
        outputs = np.frombuffer(rng.bytes(OUTPUTS.itemsize), OUTPUTS).copy()
        outputs["counters"] = 0
        traces = np.full((items, trace_length), UNWRITTEN, np.uint64)
        return cls(_filled(INPUTS, rng), _filled(RECORD, rng), _filled(ARGUMENTS, rng), outputs, traces)

    def copy(self) -> "Memory":
        return Memory(self.inputs, self.record, self.arguments, self.outputs.copy(), self.traces.copy())


@dataclass(frozen=True)
class Member:
    name: str
    type_name: str
    length: int | None  # for an array

    def __str__(self) -> str:
        return f"{self.type_name} {self.name}" + (f"[{self.length}]" if self.length else "")


def members(struct: np.dtype[np.void]) -> list[Member]:
    return [_member(name, struct[name]) for name in struct.names or ()]


def c_declarations() -> str:
    structs = {"Record": RECORD, "Arguments": ARGUMENTS, "Inputs": INPUTS, "Outputs": OUTPUTS}
    lines = [
        f"typedef struct {{ {' '.join(f'{member};' for member in members(struct))} }} {name};"
        for name, struct in structs.items()
    ]
    arguments = members(ARGUMENTS)
    lines.append(f"#define SCALAR_PARAMETERS {', '.join(map(str, arguments))}")
    lines.append(f"#define SCALARS_OF(all) {', '.join(f'all->{member.name}' for member in arguments)}")
    lines.append(f"#define MAX_GROUP_SIZE {MAX_GROUP_SIZE}")
    return "\n".join(lines) + "\n"


def _member(name: str, dtype: np.dtype[Any]) -> Member:
    return Member(
        name, f"{dtype.base.kind}{8 * dtype.base.itemsize}", dtype.shape[0] if dtype.shape else None
    )


def _filled(struct: np.dtype[np.void], rng: np.random.Generator) -> NDArray[np.void]:
    filled = np.zeros(1, struct)
    for member in members(struct):
        filled[member.name] = sample(BY_NAME[member.type_name], member.length or 1, rng)
    return filled
