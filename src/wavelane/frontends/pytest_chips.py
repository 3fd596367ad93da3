"""The chips of one pytest run, and what the checker finds on them."""

import contextlib
import functools
import importlib.util
from collections.abc import Iterator
from typing import Any

from wavelane.errors import Error
from wavelane.findings import CheckResult, Finding
from wavelane.frontends.triton.patches import Patches
from wavelane.frontends.triton.session import Session
from wavelane.frontends.triton.support import require_triton
from wavelane.report.text import counted, plain_lines
from wavelane.results import RunResult
from wavelane.runtime import Gpu, Kernel


class Chips:
    def __init__(self) -> None:
        self.gpu = functools.cache(Gpu)
        self.trouble_with_triton = ""
        self._findings: dict[tuple[str, str, int], Finding] = {}  # a test may launch a kernel many times

    @contextlib.contextmanager
    def running(self, chip: str, *, checks: bool = False) -> Iterator[None]:
        """Send Triton's launches to the chip. With `checks`, those and `Kernel.run` go to the checker."""
        gpu = self.gpu(chip)
        gpu.flush_caches()  # so that a profile does not depend on which tests ran before
        self._findings.clear()
        with Patches() as patches:
            if checks:
                patches.wrap(Kernel, "run", self._check_instead)
            if self._has_triton:
                from wavelane.frontends.triton.activation import activated

                patches.enter_context(activated(Session(gpu, "check" if checks else "run", self._keep)))
            yield

    def take_report(self) -> str:
        """Of the findings since the last call. Empty if there were none."""
        findings, self._findings = list(self._findings.values()), {}
        if not findings:
            return ""
        heading = f"wavelane's checker has {counted(len(findings), 'finding')}:"
        return plain_lines("\n".join([heading, *map(str, findings)]))

    @functools.cached_property
    def _has_triton(self) -> bool:
        """An unsuitable one may have come with PyTorch, to a project that does not use it."""
        if not importlib.util.find_spec("triton"):
            return False
        try:
            require_triton()
        except Error as error:
            self.trouble_with_triton = f"Triton's kernels will not run on wavelane: {error}"
        return not self.trouble_with_triton

    def _check_instead(self, run: object, kernel: Kernel, /, *args: Any, **kwargs: Any) -> RunResult:
        result = kernel.check(*args, **kwargs)
        self._keep(result)
        return result

    def _keep(self, result: RunResult) -> None:
        for finding in result.findings if isinstance(result, CheckResult) else ():
            self._findings.setdefault((finding.kernel, finding.kind, finding.pc), finding)
