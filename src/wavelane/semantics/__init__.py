"""What each instruction computes. Importing this package registers every definition."""

import importlib
import pkgutil

from wavelane.semantics import families, memory
from wavelane.semantics.registry import Definition, find_definition

for _package in (families, memory):
    for _module in pkgutil.iter_modules(_package.__path__):
        importlib.import_module(f"{_package.__name__}.{_module.name}")

__all__ = ["Definition", "find_definition"]
