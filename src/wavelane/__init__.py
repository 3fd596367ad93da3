"""An AMD GPU in software."""

import importlib
from typing import TYPE_CHECKING, Any

from wavelane.errors import Error, Hang, InputError, KernelFault, Unsupported
from wavelane.findings import CheckResult, Finding
from wavelane.occupancy import Occupancy
from wavelane.results import Progress, RunResult

if TYPE_CHECKING:
    from wavelane.report.comparison import compare
    from wavelane.runtime import (
        Buffer,
        Bvh,
        Event,
        Gpu,
        Image,
        Kernel,
        Local,
        Module,
        Operation,
        Profile,
        Queue,
        Sampler,
        SparseBuffer,
        Timeline,
    )
    from wavelane.runtime.debugging import Debugger
    from wavelane.sweeps import SweepTable, sweep

__all__ = [
    "Buffer",
    "Bvh",
    "CheckResult",
    "Debugger",
    "Error",
    "Event",
    "Finding",
    "Gpu",
    "Hang",
    "Image",
    "InputError",
    "Kernel",
    "KernelFault",
    "Local",
    "Module",
    "Occupancy",
    "Operation",
    "Profile",
    "Progress",
    "Queue",
    "RunResult",
    "Sampler",
    "SparseBuffer",
    "SweepTable",
    "Timeline",
    "Unsupported",
    "compare",
    "sweep",
]
_HOMES = {
    "compare": "wavelane.report.comparison",
    "Debugger": "wavelane.runtime.debugging",
    "sweep": "wavelane.sweeps",
    "SweepTable": "wavelane.sweeps",
}


def __getattr__(name: str) -> Any:
    """The runtime brings NumPy and LLVM with it, which commands such as `disasm` do without."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES.get(name, "wavelane.runtime")), name)


def __dir__() -> list[str]:
    return sorted(__all__)
