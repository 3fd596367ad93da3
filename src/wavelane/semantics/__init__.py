"""What each instruction computes. Importing this package registers every definition."""

import importlib
import pkgutil

from wavelane.isa.targets import Target
from wavelane.semantics import families, images, memory, rays, registry, terascale
from wavelane.semantics.matrix import matrix_definition
from wavelane.semantics.registry import Definition

for _package in (families, memory, images, rays, terascale):
    for _module in pkgutil.iter_modules(_package.__path__):
        importlib.import_module(f"{_package.__name__}.{_module.name}")


def find_definition(mnemonic: str, target: Target) -> Definition | None:
    return registry.find_definition(mnemonic, target) or matrix_definition(mnemonic, target)


__all__ = ["Definition", "find_definition"]
