"""Libraries that only some sweeps need."""

import importlib
from typing import Any

from wavelane.errors import InputError


def optional_module(name: str, purpose: str, extra: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(f"{purpose} needs {name.partition('.')[0]}: install wavelane[{extra}]") from None
