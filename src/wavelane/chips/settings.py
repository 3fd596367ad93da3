"""One parameter's value, and where it came from."""

import numbers
import re
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from wavelane.chips.schema import KEYS
from wavelane.errors import InputError, unknown_name

_UNITS = {"TiB": 1 << 40, "GiB": 1 << 30, "MiB": 1 << 20, "KiB": 1 << 10, "B": 1}
_QUANTITY = re.compile(r"\s*(?P<whole>[0-9]{1,20})(\.(?P<fraction>[0-9]{1,20}))?\s*(?P<unit>[A-Za-z]*)\s*")
_NOTE = "note"
_FLAGS = {"true": True, "false": False}


class Provenance(StrEnum):
    PUBLISHED = "published"
    FITTED = "fitted"
    ASSUMED = "assumed"
    OVERRIDDEN = "overridden"


_MARKS = (Provenance.PUBLISHED, Provenance.FITTED, Provenance.ASSUMED)


class Setting(NamedTuple):
    key: str
    value: object
    provenance: Provenance


def size_text(size: int) -> str:
    """Such as "64KiB", in the largest unit that divides the size."""
    return (
        next(f"{size // factor}{unit}" for unit, factor in _UNITS.items() if size % factor == 0)
        if size
        else "0"
    )


def setting(key: str, value: object, provenance: Provenance) -> Setting:
    if key not in KEYS:
        raise _unknown_parameter(key)
    if KEYS[key].is_flag and isinstance(value, str):
        value = _FLAGS.get(value.strip().lower(), value)
    return Setting(key, _number(key, value) if KEYS[key].is_number else value, provenance)


def settings_in(table: Mapping[str, object], prefix: str = "") -> Iterator[Setting]:
    """Those of a chip file, where a value without a mark counts as assumed."""
    for name, value in table.items():
        key = f"{prefix}{name}"
        if not isinstance(value, Mapping):
            yield setting(key, value, Provenance.ASSUMED)
        elif key in KEYS:
            yield _marked(key, value)
        elif any(known.startswith(f"{key}.") for known in KEYS):
            yield from settings_in(value, f"{key}.")
        else:
            raise _unknown_parameter(key)


def _marked(key: str, table: Mapping[str, object]) -> Setting:
    marks = [name for name in table if name != _NOTE]
    if len(marks) != 1:
        raise InputError(f"{key} needs exactly one of {', '.join(_MARKS)}")
    if marks[0] not in _MARKS:
        raise InputError(f"{key}: {unknown_name('mark', marks[0], map(str, _MARKS))}")
    if marks[0] == Provenance.FITTED and not table.get(_NOTE):
        raise InputError(f"{key} is fitted, so it needs a note that names the measurement")
    return setting(key, table[marks[0]], Provenance(marks[0]))


def _unknown_parameter(key: str) -> InputError:
    in_a_section = [known for known in KEYS if known.endswith(f".{key}")]
    if len(in_a_section) == 1:
        return InputError(f"unknown chip parameter {key!r}; did you mean {in_a_section[0]!r}?")
    return unknown_name("chip parameter", key, KEYS)


def _number(key: str, value: object) -> object:
    """Text and NumPy's numbers become plain numbers. Anything else is left for validation to refuse."""
    if isinstance(value, str):
        return _parse_quantity(key, value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    return value


def _parse_quantity(key: str, text: str) -> int | float:
    units = {"": 1, **_UNITS} if KEYS[key].is_size else {"": 1}
    quantity = _QUANTITY.fullmatch(text)
    if not quantity or quantity["unit"] not in units:
        expected = 'a size such as 512, "64KiB" or "16GiB"' if KEYS[key].is_size else "a positive number"
        raise InputError(f"{key} must be {expected}, not {text!r}")
    fraction = quantity["fraction"] or ""
    scaled, scale = int(quantity["whole"] + fraction) * units[quantity["unit"]], int(10 ** len(fraction))
    return scaled / scale if scaled % scale else scaled // scale
