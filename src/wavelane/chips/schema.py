"""The parameters of a chip. Each nested class is a section of the chip file."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple


def _count(*, most: int) -> Any:
    return dataclasses.field(metadata={"strict": True, "gt": 0, "le": most})


def _size(*, most: int) -> Any:
    """Bytes, which a file may also write as "64KiB"."""
    return dataclasses.field(metadata={"strict": True, "gt": 0, "le": most, "is_size": True})


def _text() -> Any:
    return dataclasses.field(
        metadata={"strict": True, "max_length": 200, "pattern": r"^[^\x00-\x1f\x7f-\x9f]+$"}
    )


@dataclass(frozen=True)
class ComputeUnit:
    simds: int = _count(most=64)
    barriers: int = _count(most=1024)  # a group of more than one wave holds one
    per_wgp: int = _count(most=16)  # CUs that pool their resources in WGP mode


@dataclass(frozen=True)
class Simd:
    wave_slots: int = _count(most=256)
    vgpr_file: int = _size(most=16 << 20)
    vgpr_granule: int = _count(most=1024)  # registers of the target's default wave size
    sgprs: int = _count(most=1 << 16)
    sgpr_granule: int = _count(most=1024)


@dataclass(frozen=True)
class Lds:
    per_cu: int = _size(most=16 << 20)
    per_group: int = _size(most=16 << 20)
    granule: int = _size(most=1 << 20)


@dataclass(frozen=True)
class Group:
    max_size: int = _count(most=1024)  # work-item IDs have ten bits


@dataclass(frozen=True)
class Memory:
    capacity: int = _size(most=1 << 44)


@dataclass(frozen=True, kw_only=True)
class Hardware:
    title: str = _text()
    architecture: str = _text()
    target: str = _text()
    clock_mhz: float = _count(most=1_000_000)
    cus: int = _count(most=4096)
    shader_engines: int = _count(most=4096)
    dies: int = _count(most=4096)  # those that hold CUs
    cu: ComputeUnit
    simd: Simd
    lds: Lds
    group: Group
    memory: Memory


class Key(NamedTuple):
    is_number: bool
    is_size: bool


def _keys(section: Any, prefix: str) -> Iterator[tuple[str, Key]]:
    for field in dataclasses.fields(section):
        if dataclasses.is_dataclass(field.type):
            yield from _keys(field.type, f"{prefix}{field.name}.")
        else:
            yield prefix + field.name, Key(field.type is not str, field.metadata.get("is_size", False))


KEYS = dict(_keys(Hardware, ""))


def assemble(values: Mapping[str, object], section: Any = Hardware, prefix: str = "") -> Any:
    """A section from values by dotted key, without checking them."""
    members = {
        field.name: assemble(values, field.type, f"{prefix}{field.name}.")
        if dataclasses.is_dataclass(field.type)
        else values[prefix + field.name]
        for field in dataclasses.fields(section)
    }
    return section(**members)
