"""Reads a profile that was saved as JSON."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pydantic

from wavelane.errors import InputError, Unsupported
from wavelane.profiles.record import PROFILE_FORMAT, ProfileRecord
from wavelane.storage import read_input

LARGEST_PROFILE = 256 << 20
_SMALLEST, _LARGEST = 1e-30, 1e30
_DIMENSIONS = 3
_VALIDATOR = pydantic.TypeAdapter(ProfileRecord)


def read_profile(path: Path) -> ProfileRecord:
    try:
        document = json.loads(read_input(path, LARGEST_PROFILE), parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a profile, since it is not JSON: {error}") from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is int and version > PROFILE_FORMAT:
        raise Unsupported(
            f"{path}: a profile of format {version}, but wavelane reads up to {PROFILE_FORMAT}; upgrade it"
        )
    if version != PROFILE_FORMAT or "cycles" not in document:
        raise InputError(f"{path}: not a profile; `wavelane profile --json` writes one")
    try:
        record = _VALIDATOR.validate_python(document)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path}: a damaged profile: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
    if damage := next(_damage(record), None):
        raise InputError(f"{path}: a damaged profile: {damage}")
    return record


def _damage(record: ProfileRecord) -> Iterator[str]:
    """What has the right type, but cannot have been measured."""
    if wild := _wild_number(record):
        yield f"{'.'.join(wild)} is out of range"
    occupancy = record.occupancy
    required = {
        "cycles": record.cycles,
        "seconds": record.seconds,
        "clock_mhz": record.clock_mhz,
        "wave_cycles": record.wave_cycles,
        "problems": record.problems,
        "utilisation": record.utilisation,
        "by_cu": record.by_cu,
        "by_instruction": record.by_instruction,
        "launch.groups": len(record.launch.groups) == _DIMENSIONS,
        "launch.group_size": len(record.launch.group_size) == _DIMENSIONS,
        "launch.wave_size": record.launch.wave_size,
        "occupancy.wave_slots": occupancy.wave_slots,
        "what_if.seconds": all(each.seconds and each.baseline_seconds for each in record.what_if),
    }
    yield from (f"{name} is zero or incomplete" for name, value in required.items() if not value)
    try:
        _ = occupancy.advice
    except (KeyError, ValueError):
        yield "occupancy.next_wave names no known change"


def _wild_number(value: Any) -> list[str] | None:
    """The keys that lead to the first number with which arithmetic could overflow."""
    if isinstance(value, int | float):
        return None if value == 0 or _SMALLEST <= value <= _LARGEST else []
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping | tuple):
        for key, item in value.items() if isinstance(value, Mapping) else enumerate(value):
            if (keys := _wild_number(item)) is not None:
                return [str(key), *keys]
    return None


def _refuse(constant: str) -> float:
    raise ValueError(f"{constant} is no number")
