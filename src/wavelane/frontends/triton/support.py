"""Which versions of Triton work, and for which chips."""

import importlib

from wavelane.chips import Chip
from wavelane.errors import InputError, Unsupported

# The driver interface is not stable, so each new series has to be tried.
_SERIES = ("3.9",)
_TARGETS = ("gfx906", "gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1151", "gfx1201", "gfx1250")
_CURE = "pip install 'wavelane[triton]'"


def require_triton() -> None:
    """Call this before importing a module that imports Triton."""
    working = " or ".join(f"{series}.x" for series in _SERIES)
    try:
        triton = importlib.import_module("triton")
    except ImportError as error:
        raise InputError(
            f"this needs Triton {working}, which cannot be imported ({error}); {_CURE}"
        ) from None
    version = str(getattr(triton, "__version__", "of unknown version"))
    if ".".join(version.split(".")[:2]) not in _SERIES:
        raise Unsupported(f"Triton {version} is installed, but wavelane works with Triton {working}; {_CURE}")
    if triton.knobs.runtime.interpret:
        raise InputError("TRITON_INTERPRET is set, so Triton would not compile its kernels; unset it")


def require_target(chip: Chip) -> None:
    if chip.target.name not in _TARGETS:
        raise Unsupported(
            f"Triton cannot compile for {chip.name} ({chip.target.name}), only for {', '.join(_TARGETS)}"
        )
