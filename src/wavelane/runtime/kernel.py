"""A kernel that can be launched."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wavelane.binary import KernelInfo, Parameter
from wavelane.chips import VGPR_BLOCKS
from wavelane.engine.stepper import Stepper
from wavelane.errors import InputError, Unsupported
from wavelane.findings import CheckResult
from wavelane.isa import Feature
from wavelane.occupancy import Occupancy
from wavelane.results import Progress, RunResult
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.geometry import Size, usage_of
from wavelane.runtime.launch import DEFAULT_STACK, Device, Launch, Launcher, Request, instruction_limit
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.occupancy import occupancy_of
from wavelane.runtime.profile import Profile

if TYPE_CHECKING:
    from wavelane.runtime.debugging import Debugger


class Kernel:
    def __init__(self, device: Device, code: LoadedCode, info: KernelInfo) -> None:
        self._device, self._code, self._info = device, code, info
        self._launchers: dict[tuple[int, bool], Launcher] = {}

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

    @property
    def scratch_size(self) -> int:
        """The bytes of private memory that each lane has, spilled registers included."""
        return self._info.descriptor.scratch_size

    @property
    def required_group_size(self) -> tuple[int, ...] | None:
        return self._info.required_group_size

    @property
    def max_group_size(self) -> int:
        """In work-items, as the kernel was compiled."""
        return self._info.max_group_size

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
        dynamic_vgprs: int | None = None,
        progress: Callable[[Progress], None] | None = None,
    ) -> RunResult:
        """Execute the kernel and wait for it.

        `lds` is dynamic LDS in bytes. `stack` is the bytes that each lane gets for recursion and indirect
        calls. `offset` is OpenCL's global offset, in work-items. `dynamic_vgprs` switches s_alloc_vgpr on,
        with blocks of 16 or 32 registers. `progress` is called many times a second.
        """
        request = Request(groups, group_size, args, lds, stack, offset, self._vgpr_block(dynamic_vgprs))
        with self._launch(request, is_observed=False) as launch:
            return launch.run(max_instructions, progress)

    def profile(
        self,
        groups: Size,
        group_size: Size,
        args: Sequence[Any],
        *,
        lds: int = 0,
        max_instructions: int | None = None,
        sample: bool = False,
        outputs: bool = True,
        stack: int = DEFAULT_STACK,
        offset: Size = 0,
        dynamic_vgprs: int | None = None,
        progress: Callable[[Progress], None] | None = None,
        what_if: bool = False,
        trace_cus: int | Sequence[int] | None = None,
        trace_cycles: tuple[int, int] | None = None,
    ) -> Profile:
        """The same launch as `run`, through the cycle model.

        `sample` simulates a part of a long launch and estimates the rest, which `outputs=False` need not even
        run. `what_if` runs it again with one limit lifted at a time. `trace_cus` and `trace_cycles` choose
        what the timeline holds; by default, the start of the first CU's.
        """
        from wavelane.runtime.timed_launch import TimedLaunch, checked_trace
        from wavelane.timing.sampling.simulation import SampleRequest

        trace = checked_trace(trace_cus, trace_cycles, self._device.chip.cus)
        request = Request(groups, group_size, args, lds, stack, offset, self._vgpr_block(dynamic_vgprs))

        plain = self._launcher(request, is_observed=False)
        timed = TimedLaunch(
            lambda: self._launch(request, is_observed=True),
            self._code,
            lambda launch: self._occupancy_of(launch, request),
            max_instructions,
            progress,
            SampleRequest(plain.program, plain.tiering, self._device.threads, needs_outputs=outputs)
            if sample
            else None,
        )
        return timed.profile(self._device.profiler, trace, what_if=what_if)

    def check(
        self,
        groups: Size,
        group_size: Size,
        args: Sequence[Any],
        *,
        lds: int = 0,
        max_instructions: int | None = None,
        stack: int = DEFAULT_STACK,
        offset: Size = 0,
        dynamic_vgprs: int | None = None,
        progress: Callable[[Progress], None] | None = None,
        suppress: str | Iterable[str] = (),
    ) -> CheckResult:
        """The same launch as `run`, under the checker.

        `suppress` names findings to leave out, each as KIND or KIND@PLACE: "lds-race@scan.hip:12".
        """
        from wavelane.checks.suppression import parse_suppressions
        from wavelane.runtime.checked_launch import CheckedLaunch

        suppressions, block = parse_suppressions(suppress), self._vgpr_block(dynamic_vgprs)
        request = Request(groups, group_size, args, lds, stack, offset, block, assumes_writes=False)
        with self._launch(request, is_observed=True) as launch:
            return CheckedLaunch(launch, max_instructions).result(progress, suppressions)

    @contextlib.contextmanager
    def debug(
        self,
        groups: Size,
        group_size: Size,
        args: Sequence[Any],
        *,
        lds: int = 0,
        max_instructions: int | None = None,
        stack: int = DEFAULT_STACK,
        offset: Size = 0,
        dynamic_vgprs: int | None = None,
        check: bool = True,
        suppress: str | Iterable[str] = (),
    ) -> Iterator["Debugger"]:
        """The same launch as `run`, stopped before its first instruction. With `check`, findings stop it."""
        from wavelane.checks.suppression import parse_suppressions
        from wavelane.runtime.debugging import Debugger
        from wavelane.runtime.debugging.machine import Machine

        if self._code.target.has(Feature.CLAUSES):
            raise Unsupported(
                f"the debugger does not know the registers and clauses of {self._device.chip.name}"
            )
        suppressions, block = parse_suppressions(suppress), self._vgpr_block(dynamic_vgprs)
        request = Request(groups, group_size, args, lds, stack, offset, block, assumes_writes=not check)
        # All memory stays pinned between restarts too, since each writes its snapshot back.
        self._device.memory.settle()
        with self._device.memory.pinned():
            machine = Machine(
                lambda: self._launch(request, is_observed=True),
                suppressions if check else None,
                instruction_limit(max_instructions),
            )
            with contextlib.closing(machine):
                yield Debugger(machine, args)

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
        request = Request(groups, group_size, args, lds, vgpr_block=self._vgpr_block(None))
        with self._launch(request, is_observed=observe) as launch:
            if whole_number(group, "group", least=0) >= launch.dispatch.grid.total:
                raise InputError(f"the launch has no group {group}")
            with contextlib.closing(
                Stepper(launch.dispatch, group, self._code.base, launch.explain)
            ) as stepper:
                yield stepper

    def occupancy(self, group_size: Size, lds: int = 0, *, dynamic_vgprs: int | None = None) -> Occupancy:
        """How many waves a SIMD holds, what limits them, and what would gain one."""
        lds_size = self._info.descriptor.lds_size + whole_number(lds, "lds", least=0)
        usage = usage_of(self._info, group_size, lds_size, self._vgpr_block(dynamic_vgprs))
        return occupancy_of(self._info, self._device.chip, usage)

    def prepared(
        self, device: Device, request: Request, dynamic_vgprs: int | None, *, is_observed: bool
    ) -> tuple[Launch, Occupancy]:
        """For a queue of `device`."""
        if device is not self._device:
            raise InputError(f"{self.name} was loaded on another Gpu")
        request = request._replace(vgpr_block=self._vgpr_block(dynamic_vgprs))
        launch = self._launch(request, is_observed=is_observed)
        launch.require_feasible()
        return launch, self._occupancy_of(launch, request)

    def _occupancy_of(self, launch: Launch, request: Request) -> Occupancy:
        usage = usage_of(self._info, request.group_size, launch.lds_size, request.vgpr_block)
        return occupancy_of(self._info, self._device.chip, usage)

    def _vgpr_block(self, asked: int | None) -> int:
        if asked is None:
            return VGPR_BLOCKS[-1] if self._info.descriptor.dynamic_vgprs else 0
        if not self._code.target.has(Feature.DYNAMIC_VGPRS) or self.wave_size != 32:
            raise InputError("dynamic VGPRs need wave32 code for gfx1201 or later")
        if asked not in VGPR_BLOCKS:
            raise InputError(f"dynamic_vgprs must be 16 or 32, not {asked!r}")
        return int(asked)

    def _launch(self, request: Request, *, is_observed: bool) -> Launch:
        return Launch(self._launcher(request, is_observed=is_observed), request)

    def _launcher(self, request: Request, *, is_observed: bool) -> Launcher:
        key = request.vgpr_block, is_observed
        if key not in self._launchers:
            program = self._code.program(self._info, request.vgpr_block, is_observed=is_observed)
            self._launchers[key] = Launcher(self._device, self._code, self._info, program)
        return self._launchers[key]
