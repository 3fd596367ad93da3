"""Runs unmodified Triton kernels on a simulated chip."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from wavelane.errors import InputError
from wavelane.findings import CheckResult, Finding
from wavelane.frontends.triton.session import Session
from wavelane.frontends.triton.support import require_target, require_triton
from wavelane.runtime import Gpu

__all__ = ["Device", "use"]


@dataclass(frozen=True)
class Device:
    gpu: Gpu
    # One for each launch: what `kernel.run`, `kernel.profile` or `kernel.check` returns.
    results: list[Any] = field(default_factory=list, repr=False)

    @property
    def findings(self) -> list[Finding]:
        """Those of all launches."""
        checked = (result for result in self.results if isinstance(result, CheckResult))
        return [finding for result in checked for finding in result.findings]


@contextlib.contextmanager
def use(
    chip: str | os.PathLike[str] | Gpu,
    mode: str = "run",
    *,
    sample: bool = False,
    threads: int | None = None,
    overrides: Mapping[str, object] | None = None,
) -> Iterator[Device]:
    """Inside the block, Triton compiles for `chip` and launches on it, and "cuda" tensors live on the CPU.

    `mode` is "run", "profile" or "check". With `sample`, profiles and autotuning time only some of a large
    grid's groups. `threads` and `overrides` are those of `Gpu`.
    """
    if isinstance(chip, Gpu) and (threads is not None or overrides is not None):
        raise InputError("threads and overrides go with a chip's name; a Gpu has its own")
    device = Device(chip if isinstance(chip, Gpu) else Gpu(chip, threads=threads, overrides=overrides))
    session = Session(device.gpu, mode, device.results.append, sample=sample)
    require_target(device.gpu.chip)
    require_triton()
    from wavelane.frontends.triton.activation import activated

    with activated(session):
        yield device
