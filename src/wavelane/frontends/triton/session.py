"""Launches on one chip in one mode, whatever made them."""

import contextlib
import math
import sys
import warnings
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from wavelane.errors import InputError, unknown_name
from wavelane.findings import CheckResult
from wavelane.frontends.stopwatch import Stopwatch
from wavelane.frontends.triton.host_pointers import HostPointers
from wavelane.results import RunResult
from wavelane.runtime import Gpu, Kernel
from wavelane.runtime.arguments import Labelled
from wavelane.runtime.gpu import memory_of
from wavelane.runtime.snapshot import MemorySnapshot

_MODES = ("run", "profile", "check")

# Triton has one driver for the whole process. It serves the last of these.
open_sessions: list["Session"] = []


class Binary:
    """Triton keeps what it has compiled for as long as the process lives, so this belongs to no Gpu."""

    def __init__(self, name: str, code_object: bytes) -> None:
        self.name, self.code_object = name, code_object


class Call(NamedTuple):
    groups: tuple[int, int, int]
    group_size: int
    args: Sequence[Any]
    lds: int


class Session:
    def __init__(
        self, gpu: Gpu, mode: str, keep: Callable[[RunResult], None], *, sample: bool = False
    ) -> None:
        """`keep` is given the result of each launch."""
        if mode not in _MODES:
            raise unknown_name("mode", str(mode), _MODES)
        self.gpu, self.sample, self._mode, self._keep = gpu, bool(sample), mode, keep
        self.stopwatch, self.host_pointers = Stopwatch(), HostPointers(memory_of(gpu))
        self.is_tuning = False
        self._kernels = weakref.WeakKeyDictionary[Binary, Kernel]()
        self._have_warned: set[Kernel] = set()

    def kernel(self, binary: Binary) -> Kernel:
        if (kernel := self._kernels.get(binary)) is None:
            kernel = self._kernels[binary] = self.gpu.load(binary.code_object)[binary.name]
        return kernel

    @contextlib.contextmanager
    def tuning(self) -> Iterator[None]:
        """The launches inside are trials, whose outputs nobody reads."""
        was_tuning, self.is_tuning = self.is_tuning, True
        try:
            yield
        finally:
            self.is_tuning = was_tuning

    def launch(self, kernel: Kernel, call: Call) -> None:
        if self.host_pointers:
            with self.host_pointers.mapped():
                result = self._execute(kernel, call)
        else:
            result = self._execute(kernel, call)
        self._keep(result)
        if result.printed:
            sys.stdout.write(result.printed)
        if result.warnings and self._mode != "check" and kernel not in self._have_warned:
            self._have_warned.add(kernel)
            warnings.warn("\n".join(result.warnings), RuntimeWarning, stacklevel=1)

    def _execute(self, kernel: Kernel, call: Call) -> RunResult:
        is_timed = self._mode == "profile" or self.stopwatch.is_running
        if self._mode == "check":
            return self._check_and_time(kernel, call) if is_timed else _check(kernel, call)
        if is_timed:
            return self._profile(kernel, call)
        return kernel.run(call.groups, call.group_size, call.args, lds=call.lds)

    def _profile(self, kernel: Kernel, call: Call) -> RunResult:
        profile = kernel.profile(
            call.groups,
            call.group_size,
            call.args,
            lds=call.lds,
            sample=self.sample,
            outputs=not self.is_tuning,
            trace_cus=None if self._mode == "profile" else (),
        )
        self.stopwatch.add(profile.seconds, profile.queued_seconds)
        return profile

    def _check_and_time(self, kernel: Kernel, call: Call) -> RunResult:
        """The program sees one launch."""
        memory = memory_of(self.gpu)
        for each in call.args:
            if isinstance(each, Labelled):
                memory.address_of(each.array)
        with memory.pinned():
            inputs = MemorySnapshot(list(memory.space.windows()))
            result = _check(kernel, call)
            if any(finding.kind in ("out-of-bounds", "barrier-divergence") for finding in result.findings):
                self.stopwatch.add(math.inf, math.inf)  # the cycle model would fault or hang
            else:
                inputs.restore()
                self._profile(kernel, call)
        return result


def _check(kernel: Kernel, call: Call) -> CheckResult:
    return kernel.check(call.groups, call.group_size, call.args, lds=call.lds)


def current_session() -> Session:
    if not open_sessions:
        raise InputError("this kernel was loaded by wavelane, and can only run inside wavelane.triton.use()")
    return open_sessions[-1]
