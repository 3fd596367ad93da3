"""A kernel that can be launched."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from wavelane.binary import KernelInfo, Parameter
from wavelane.chips import Residency
from wavelane.engine.program import Program
from wavelane.engine.stepper import Stepper
from wavelane.errors import InputError
from wavelane.results import Progress, RunResult
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.geometry import Size, residency_of
from wavelane.runtime.launch import DEFAULT_STACK, Device, Launch, Request
from wavelane.runtime.loaded_code import LoadedCode


class Kernel:
    def __init__(self, device: Device, code: LoadedCode, info: KernelInfo) -> None:
        self._device, self._code, self._info = device, code, info
        self._programs: dict[bool, Program] = {}

    def __repr__(self) -> str:
        return f"<Kernel {self._info.demangled} on {self._device.chip.name}>"

    @property
    def symbol(self) -> str:
        return self._info.symbol

    @property
    def name(self) -> str:
        """As the source has it, without template arguments."""
        return self._info.name

    @property
    def parameters(self) -> tuple[Parameter, ...] | None:
        """None if the code object does not list them."""
        return self._info.parameters

    @property
    def wave_size(self) -> int:
        return self._info.descriptor.wave_size

    def run(
        self,
        groups: Size,
        group_size: Size,
        args: Sequence[Any],
        *,
        lds: int = 0,
        max_instructions: int | None = None,
        stack: int = DEFAULT_STACK,
        offset: Size = 0,
        progress: Callable[[Progress], None] | None = None,
    ) -> RunResult:
        """Execute the kernel and wait for it.

        `lds` is dynamic LDS in bytes. `stack` is the bytes that each lane gets for recursion and indirect
        calls. `offset` is OpenCL's global offset, in work-items. `progress` is called many times a second.
        """
        with self._launch(Request(groups, group_size, args, lds, stack, offset), is_observed=False) as launch:
            return launch.run(max_instructions, progress)

    @contextlib.contextmanager
    def stepping(
        self,
        groups: Size,
        group_size: Size,
        args: Sequence[Any],
        *,
        lds: int = 0,
        group: int = 0,
        observe: bool = True,
    ) -> Iterator[Stepper]:
        """Start one group of the launch, counted with x fastest, and leave its waves to be stepped."""
        with self._launch(Request(groups, group_size, args, lds), is_observed=observe) as launch:
            if whole_number(group, "group", least=0) >= launch.dispatch.grid.total:
                raise InputError(f"the launch has no group {group}")
            with contextlib.closing(
                Stepper(launch.dispatch, group, self._code.base, launch.explain)
            ) as stepper:
                yield stepper

    def occupancy(self, group_size: Size, lds: int = 0) -> Residency:
        lds_size = self._info.descriptor.lds_size + whole_number(lds, "lds", least=0)
        return residency_of(self._info, self._device.chip, group_size, lds_size)

    def _launch(self, request: Request, *, is_observed: bool) -> Launch:
        if is_observed not in self._programs:
            self._programs[is_observed] = self._code.program(
                self._info, is_observed=is_observed, fuses=self._device.fuses
            )
        return Launch(self._device, self._code, self._info, self._programs[is_observed], request)
