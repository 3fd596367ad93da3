"""From a name or a file, and overrides, to a chip."""

import os
from collections.abc import Mapping
from pathlib import Path

from wavelane.chips import catalog
from wavelane.chips.chip import Chip
from wavelane.chips.files import locate, naming, read_settings
from wavelane.chips.schema import Hardware, assemble
from wavelane.chips.settings import Provenance, setting
from wavelane.errors import InputError
from wavelane.isa.targets import find_target


def load_chip(name_or_path: str | os.PathLike[str], overrides: Mapping[str, object] | None = None) -> Chip:
    """A built-in chip, a gfx target's usual chip, or a chip file. `overrides` has dotted keys."""
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputError(
            f"a chip is given by its name or its file's path, not by {type(name_or_path).__name__}"
        )
    if not isinstance(overrides, Mapping | None):
        raise InputError(f"overrides must map parameters to values, and not be a {type(overrides).__name__}")
    path = locate(name_or_path, Path())
    built_in = path.parent == catalog.DIRECTORY
    settings = read_settings(path)
    with naming(path.stem if built_in else path):
        for key, value in (overrides or {}).items():
            settings[key] = setting(str(key), value, Provenance.OVERRIDDEN)
        values = {key: item.value for key, item in settings.items()}
        # Importing pydantic is slow, and the tests have validated the built-in files.
        hardware = assemble(values) if built_in and not overrides else _validated(values)
        return Chip(path.stem, find_target(hardware.target), hardware, settings)


def _validated(values: Mapping[str, object]) -> Hardware:
    from wavelane.chips.validation import validate

    return validate(values)
