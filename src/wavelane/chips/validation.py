"""Checks the values that a user supplied."""

import reprlib
from collections.abc import Mapping
from typing import Any

import pydantic

from wavelane.chips.compute_sections import WARP_SIZE
from wavelane.chips.memory_sections import Tags
from wavelane.chips.schema import KEYS, Hardware
from wavelane.errors import InputError
from wavelane.isa.targets import find_target

_ADAPTER = pydantic.TypeAdapter(Hardware)
_CACHE_LEVELS = (
    ("instruction_cache", "scalar_cache", "vector_cache"),
    ("array_cache",),
    ("l2",),
    ("infinity_cache",),
)
_OPTIONAL = ("array_cache", "infinity_cache")


def validate(values: Mapping[str, object]) -> Hardware:
    """`values` is keyed by dotted name."""
    if missing := [key for key in KEYS if key not in values]:
        raise InputError(f"{missing[0]} is missing; give it, or extend a chip that has it")
    try:
        hardware = _ADAPTER.validate_python(_nested(values))
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        key = ".".join(map(str, first["loc"]))
        complaint = first["msg"].removeprefix("Input ").removeprefix("String ")
        if first["type"] == "string_pattern_mismatch":
            complaint = "should be one line of text"
        raise InputError(f"{key} {complaint}, not {_shown(first['input'])}") from None
    for key, kind in KEYS.items():
        value = values[key]
        if kind.is_power_of_two and isinstance(value, int) and value.bit_count() != 1:
            raise InputError(f"{key} should be a power of two, not {value}")
    _check_consistency(hardware)
    _check_caches(hardware)
    return hardware


def _shown(value: object) -> str:
    """Python refuses to print a number of thousands of digits."""
    return (
        "such a large number" if isinstance(value, int) and value.bit_length() > 128 else reprlib.repr(value)
    )


def _nested(values: Mapping[str, object]) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for key, value in values.items():
        *sections, name = key.split(".")
        table = root
        for section in sections:
            table = table.setdefault(section, {})
        table[name] = value
    return root


def _check_consistency(hardware: Hardware) -> None:
    if hardware.cus % hardware.cu.per_wgp:
        raise InputError(f"cus must be a multiple of cu.per_wgp, which is {hardware.cu.per_wgp}")
    if hardware.partition.single_issue and find_target(hardware.target).default_wave_size != WARP_SIZE:
        raise InputError(f"partition.single_issue needs a target with waves of {WARP_SIZE}")
    if hardware.lds.per_group > hardware.lds.per_cu:
        raise InputError(f"lds.per_group must not exceed lds.per_cu, which is {hardware.lds.per_cu}")
    if hardware.memory.refresh_ns >= hardware.memory.refresh_interval_ns:
        raise InputError("memory.refresh_ns must be less than memory.refresh_interval_ns")
    cache = hardware.vector_cache
    if cache.shares_lds and cache.size < hardware.lds.per_cu + cache.line * cache.ways:
        raise InputError("vector_cache.size includes the LDS, so it must exceed lds.per_cu by a set of lines")
    if hardware.tlb.shared_entries < hardware.tlb.shared_ways:
        raise InputError(f"tlb.shared_entries must be at least tlb.shared_ways, {hardware.tlb.shared_ways}")
    if hardware.power.lowest_mhz >= hardware.power.full_voltage_mhz:
        raise InputError("power.lowest_mhz must be less than power.full_voltage_mhz")
    if hardware.power.idle_watts >= hardware.power.limit_watts:
        raise InputError(f"power.limit_watts must exceed power.idle_watts, {hardware.power.idle_watts:g}")


def _check_caches(hardware: Hardware) -> None:
    longest_above = 0
    for names in _CACHE_LEVELS:
        caches: dict[str, Tags] = {name: getattr(hardware, name) for name in names}
        present = {name: cache for name, cache in caches.items() if cache.size or name not in _OPTIONAL}
        for name, cache in present.items():
            least = cache.line * cache.ways * (hardware.dies if name == "l2" and hardware.l2.per_die else 1)
            if cache.size < least:
                raise InputError(f"{name}.size must be at least {least}, to hold {name}.ways lines")
            if cache.line < longest_above:
                raise InputError(f"{name}.line must be at least {longest_above}, as in the cache above it")
        longest_above = max([longest_above, *(cache.line for cache in present.values())])
