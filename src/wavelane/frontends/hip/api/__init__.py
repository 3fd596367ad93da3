"""HIP's functions, a file for each chapter of its reference."""

from wavelane.frontends.hip.api import (
    arrays,
    contexts,
    copies,
    devices,
    errors,
    launches,
    memory,
    modules,
    pools,
    streams,
    textures,
)
from wavelane.frontends.hip.registry import FUNCTIONS, Function

__all__ = [
    "arrays",
    "contexts",
    "copies",
    "devices",
    "errors",
    "function_called",
    "launches",
    "memory",
    "modules",
    "pools",
    "streams",
    "textures",
]


def function_called(name: str) -> Function | None:
    """A variant for a default stream per thread does the same here."""
    return FUNCTIONS.get(name.removesuffix("_spt"))
