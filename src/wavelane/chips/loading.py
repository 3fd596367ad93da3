"""From a name or a file, and overrides, to a chip."""

import os
from collections.abc import Mapping
from pathlib import Path

from wavelane.chips import catalog
from wavelane.chips.chip import Chip
from wavelane.chips.files import locate, naming, read_settings
from wavelane.chips.schema import Hardware, assemble
from wavelane.chips.settings import Provenance, Setting, setting
from wavelane.errors import InputError
from wavelane.isa.targets import find_target


def load_chip(chip: str | os.PathLike[str] | Chip, overrides: Mapping[str, object] | None = None) -> Chip:
    """By name, by gfx target, from a file, or from another chip. `overrides` has dotted keys."""
    if not isinstance(chip, str | os.PathLike | Chip):
        raise InputError(f"a chip is given by its name or its file's path, not by {type(chip).__name__}")
    if not isinstance(overrides, Mapping | None):
        raise InputError(f"overrides must map parameters to values, and not be a {type(overrides).__name__}")
    if isinstance(chip, Chip):
        with naming(chip.name):
            return _overridden(chip.name, dict(chip.settings), overrides, is_valid=True)
    path = locate(chip, Path())
    built_in = path.parent == catalog.DIRECTORY
    settings = read_settings(path)
    with naming(path.stem if built_in else path):
        # The tests have validated the built-in files.
        return _overridden(path.stem, settings, overrides, is_valid=built_in)


def _overridden(
    name: str, settings: dict[str, Setting], overrides: Mapping[str, object] | None, *, is_valid: bool
) -> Chip:
    for key, value in (overrides or {}).items():
        settings[key] = setting(str(key), value, Provenance.OVERRIDDEN)
    values = {key: item.value for key, item in settings.items()}
    # Importing pydantic is slow.
    hardware = assemble(values) if is_valid and not overrides else _validated(values)
    return Chip(name, find_target(hardware.target), hardware, settings)


def _validated(values: Mapping[str, object]) -> Hardware:
    from wavelane.chips.validation import validate

    return validate(values)
