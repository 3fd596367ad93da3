"""Reads a profile that was saved as JSON."""

import json
from pathlib import Path

import pydantic

from wavelane.errors import InputError, Unsupported
from wavelane.profiles.record import PROFILE_FORMAT, ProfileRecord
from wavelane.storage import read_input

LARGEST_PROFILE = 256 << 20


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
        record = pydantic.TypeAdapter(ProfileRecord).validate_python(document)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{path}: a damaged profile: {'.'.join(map(str, first['loc']))}: {first['msg']}"
        ) from None
    amounts = (record.cycles, record.seconds, record.clock_mhz, record.wave_cycles, len(record.problems))
    if min(amounts) <= 0:
        raise InputError(f"{path}: a damaged profile: it has no time, clock or bottleneck")
    return record


def _refuse(constant: str) -> float:
    raise ValueError(f"{constant} is no number")
