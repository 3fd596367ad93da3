"""Checks the values that a user supplied."""

import reprlib
from collections.abc import Mapping
from typing import Any

import pydantic

from wavelane.chips.schema import KEYS, Hardware
from wavelane.errors import InputError

_ADAPTER = pydantic.TypeAdapter(Hardware)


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
    _check_consistency(hardware)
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
    if hardware.lds.per_group > hardware.lds.per_cu:
        raise InputError(f"lds.per_group must not exceed lds.per_cu, which is {hardware.lds.per_cu}")
