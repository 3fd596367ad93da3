"""The parameters of a chip. Each nested class is a section of the chip file."""

import dataclasses
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from wavelane.chips import compute_sections, memory_sections, system_sections
from wavelane.chips.fields import count, flag, text


@dataclass(frozen=True, kw_only=True)
class Hardware:
    title: str = text()
    architecture: str = text()
    target: str = text()
    calibrated: bool = flag()  # against measurements of this very chip
    what_if: bool = flag()  # it has another maker's structure, but runs AMD's code
    clock_mhz: float = count(least=1, most=1_000_000)
    cus: int = count(most=4096)
    shader_engines: int = count(most=4096)
    dies: int = count(most=4096)  # those that hold CUs
    launch: compute_sections.Launch
    dispatch: compute_sections.Dispatch
    group: compute_sections.Group
    cu: compute_sections.ComputeUnit
    simd: compute_sections.Simd
    partition: compute_sections.Partition
    latency: compute_sections.Latency
    slowdown: compute_sections.Slowdown
    matrix: compute_sections.Matrix
    lds: compute_sections.Lds
    instruction_cache: memory_sections.InstructionCache
    scalar_cache: memory_sections.ScalarCache
    coalescer: memory_sections.Coalescer
    texture: memory_sections.Texture
    rays: memory_sections.Rays
    tlb: memory_sections.Tlb
    vector_cache: memory_sections.VectorCache
    array_cache: memory_sections.ArrayCache
    l2: memory_sections.L2
    infinity_cache: memory_sections.InfinityCache
    memory: memory_sections.Memory
    queues: system_sections.Queues
    dma: system_sections.Dma
    pcie: system_sections.Pcie
    paging: system_sections.Paging
    power: system_sections.Power
    energy: system_sections.Energy


class Key(NamedTuple):
    is_number: bool
    is_flag: bool
    is_size: bool
    is_power_of_two: bool


def _keys(section: Any, prefix: str) -> Iterator[tuple[str, Key]]:
    for field in dataclasses.fields(section):
        if dataclasses.is_dataclass(field.type):
            yield from _keys(field.type, f"{prefix}{field.name}.")
        else:
            traits = (field.metadata.get(name, False) for name in ("is_size", "is_power_of_two"))
            yield prefix + field.name, Key(field.type in (int, float), field.type is bool, *traits)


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
