"""One launch of a kernel: its memory, its entry state, and running it."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from wavelane.binary import KernelInfo
from wavelane.chips import Chip
from wavelane.engine.address_space import Mapping
from wavelane.engine.dispatch import WaveError, Worker
from wavelane.engine.execution import Execution, StandstillError
from wavelane.engine.program import Program
from wavelane.engine.regions.tiering import Tiering
from wavelane.engine.state import Window
from wavelane.errors import Error, InputError
from wavelane.isa import Feature, Target
from wavelane.profiles.parts import LaunchShape
from wavelane.results import Progress, RunResult
from wavelane.runtime.arguments import Arguments, pack, whole_number
from wavelane.runtime.diagnosis import Diagnosis, with_output
from wavelane.runtime.geometry import MOST_WORK_ITEMS, Geometry, Size, check_geometry, geometry_of
from wavelane.runtime.launch_setup import GroupShape, Setup
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.memory import DeviceMemory
from wavelane.runtime.services import Services
from wavelane.semantics import find_definition

if TYPE_CHECKING:
    from wavelane.runtime.profiling import Profiler

DEFAULT_STACK = 16 * 1024
_MOST_IDLE_SETUPS = 8


class Request(NamedTuple):
    """What the user asked for, not yet checked."""

    groups: Size
    group_size: Size
    args: Sequence[Any]
    lds: int = 0
    stack: int = DEFAULT_STACK
    offset: Size = 0  # OpenCL's global offset, in work-items
    vgpr_block: int = 0  # switches dynamic VGPRs on
    assumes_writes: bool = True  # the checker instead sees which bytes the kernel writes


@dataclass(frozen=True)
class Device:
    chip: Chip
    memory: DeviceMemory
    threads: int
    engine: str = "auto"

    @functools.cached_property
    def profiler(self) -> "Profiler":
        from wavelane.runtime.profiling import Profiler

        return Profiler(self.chip)


class Worked(Protocol):
    workers: list[Worker]

    @property
    def instructions(self) -> int: ...


class Runner(Worked, Protocol):
    """Takes a launch to its end, or raises."""

    @property
    def finished_groups(self) -> int: ...

    def run(self, report_progress: Callable[[], None]) -> None: ...


class Launcher:
    """Makes the launches of one program, and keeps what the next can reuse."""

    def __init__(self, device: Device, code: LoadedCode, kernel: KernelInfo, program: Program) -> None:
        self.device, self.code, self.kernel, self.program = device, code, kernel, program
        has_regions = device.engine != "handlers" and not (
            program.is_observed or code.target.has(Feature.CLAUSES)
        )
        self.tiering = (
            Tiering(program, kernel.entry, is_forced=device.engine == "regions") if has_regions else None
        )
        self._idle: dict[GroupShape, Setup] = {}
        self._last_checked: Geometry | None = None

    def checked_geometry(self, request: Request) -> Geometry:
        geometry = geometry_of(request.groups, request.group_size)
        if geometry != self._last_checked:
            check_geometry(geometry, self.kernel, self.device.chip)
            self._last_checked = geometry
        return geometry

    def take_setup(self, shape: GroupShape) -> Setup:
        device = self.device
        return self._idle.pop(shape, None) or Setup(
            device.chip, device.memory.space, self.code, self.kernel, self.program, shape
        )

    def give_back(self, setup: Setup) -> None:
        setup.dispatch.on_interrupt = None
        self._idle[setup.shape] = setup
        if len(self._idle) > _MOST_IDLE_SETUPS:
            del self._idle[next(iter(self._idle))]


class Launch:
    """Enter it before use. It then holds the device's memory still until it is left."""

    def __init__(self, launcher: Launcher, request: Request) -> None:
        self.launcher, self._request = launcher, request
        self._device, self._code = launcher.device, launcher.code
        self._kernel, self._program = launcher.kernel, launcher.program
        self._geometry = launcher.checked_geometry(request)
        self._offset = _checked_offset(request.offset, self._device.memory.space.pointer_bytes)
        self._dynamic_lds = whole_number(request.lds, "lds", least=0)
        self._arguments = pack(self._kernel, request.args, self._device.memory, self._dynamic_lds)
        self._group_shape = GroupShape(
            self._geometry.group_size,
            self._arguments.lds_size,
            whole_number(request.stack, "stack", least=0),
            request.vgpr_block,
            len(self._arguments.kernarg),
        )
        self._cleanups: list[Callable[[], object]] = []
        self._is_beside_others = False

    def __enter__(self) -> "Launch":
        self._device.memory.settle()
        self._pinned = self._device.memory.pinned()
        self._pinned.__enter__()
        try:
            self._prepare(self._cleanups)
        except BaseException:
            self._release()
            raise
        return self

    def require_feasible(self) -> None:
        """Raise now what entering would."""
        with self._device.memory.lock:
            self.launcher.give_back(self.launcher.take_setup(self._group_shape))

    @contextlib.contextmanager
    def beside_others(self, freed: Sequence[Mapping]) -> Iterator[None]:
        """Enter it without holding memory still. It sees neither `freed` nor what other launches own."""
        memory, protections, own = self._device.memory, list[Callable[[], object]](), []
        try:
            with memory.pinned(), memory.space.hiding([*freed, *memory.of_launches]):
                owners, before = memory.owners(), set(memory.space.mappings)
                try:
                    self._prepare(protections)
                finally:
                    _undo(protections)
                own = [mapping for mapping in memory.space.mappings if mapping not in before]
            memory.of_launches += own
            self._is_beside_others = True
            yield
            del owners
        finally:
            with memory.lock:
                memory.of_launches[:] = [mapping for mapping in memory.of_launches if mapping not in own]
                _undo(self._cleanups)

    def _prepare(self, protections: list[Callable[[], object]]) -> None:
        memory, setup = self._device.memory, self.launcher.take_setup(self._group_shape)
        self._cleanups.append(functools.partial(self.launcher.give_back, setup))
        self.dispatch, self.resident_groups = setup.dispatch, setup.resident_groups
        # The arguments' names, by the start of their mapping.
        self.labels = _protect_arguments(self._arguments, memory, protections)
        if self._request.assumes_writes:
            memory.assume_written(self.labels)
        groups_at_once = min(self.resident_groups, math.prod(self._geometry.groups))
        self._services = Services(
            self._kernel, memory.space, self._geometry, groups_at_once * setup.layout.waves
        )
        self._cleanups.append(self._services.unmap)
        self.dispatch.on_interrupt = self._services.on_interrupt
        hidden = {"hidden_dynamic_lds_size": self._dynamic_lds, **self._services.hidden_arguments}
        setup.write(self._arguments.kernarg, self._geometry, self._offset, hidden)
        self.constants, block = setup.pointers.packet, setup.constants
        mapping = memory.space.map(
            block.address, block.size, "the kernel's arguments", writable=False, at=self.constants
        )
        self._cleanups.append(functools.partial(memory.space.unmap, mapping, remember=False))
        self.dispatch.begin(memory.space.windows(), self._geometry.groups)
        self.diagnosis = Diagnosis(
            self._kernel, self._code, self._program, setup.layout, memory.space, self.labels
        )

    def _release(self) -> None:
        try:
            _undo(self._cleanups)
        finally:
            self._pinned.__exit__(None, None, None)

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            if isinstance(error, WaveError):
                raise self.explain(error) from None
        finally:
            self._release()

    def explain(self, stopped: WaveError) -> Error:
        transcript, protections = self._services.transcript(self._code), list[Callable[[], object]]()
        try:
            if self._is_beside_others:  # the message says what is read-only to this launch
                _protect_arguments(self._arguments, self._device.memory, protections)
            return with_output(self.diagnosis.error(stopped, transcript.assertions), transcript.text)
        finally:
            _undo(protections)

    def hang(self, standstill: StandstillError, instructions: int) -> Error:
        hang = self.diagnosis.hang(standstill, instructions)
        return with_output(hang, self._services.transcript(self._code).text)

    @property
    def printed(self) -> str:
        """So far."""
        return self._services.printed_so_far(self._code)

    @property
    def array_addresses(self) -> list[int]:
        return list(self.labels)

    @property
    def lds_size(self) -> int:
        return self._arguments.lds_size

    @property
    def shape(self) -> LaunchShape:
        return LaunchShape(self._geometry.groups, self._geometry.group_size, self._program.wave_size)

    @property
    def lasting_windows(self) -> list[Window]:
        """The memory that is there after the launch too."""
        passing = {0, self.constants, *self._services.hidden_arguments.values()}
        return [window for window in self.dispatch.windows if window.start not in passing]

    def run(self, max_instructions: int | None, progress: Callable[[Progress], None] | None) -> RunResult:
        return self.complete(self.execution(max_instructions), progress)

    def execution(self, max_instructions: int | None) -> Execution:
        return Execution(
            self.dispatch,
            self.launcher.tiering,
            threads=self._device.threads,
            resident_groups=self.resident_groups,
            max_instructions=instruction_limit(max_instructions),
        )

    def complete(self, execution: Runner, progress: Callable[[Progress], None] | None) -> RunResult:
        def report() -> None:
            if progress:
                progress(
                    Progress(execution.finished_groups, self.dispatch.grid.total, execution.instructions)
                )

        try:
            execution.run(report)
        except StandstillError as standstill:
            raise self.hang(standstill, execution.instructions) from None
        return self.result(execution)

    def result(self, execution: Worked) -> RunResult:
        transcript = self._services.transcript(self._code)
        contexts = [worker.context for worker in execution.workers]
        mnemonics = frozenset[str]().union(*(worker.mnemonics_reached() for worker in execution.workers))
        return RunResult(
            kernel=self._kernel.demangled,
            gpu=self._device.chip.name,
            instructions=execution.instructions,
            printed=transcript.text,
            warnings=self.diagnosis.warnings(contexts) + transcript.warnings(self._kernel.name),
            inexact=dict(_inexact(mnemonics, self._code.target)),
            mnemonics=mnemonics,
            caveat=self._device.chip.caveat,
        )


@functools.lru_cache(maxsize=256)
def _inexact(mnemonics: frozenset[str], target: Target) -> dict[str, str]:
    definitions = {mnemonic: find_definition(mnemonic, target) for mnemonic in sorted(mnemonics)}
    return {mnemonic: each.inexact for mnemonic, each in definitions.items() if each and each.inexact}


def _undo(cleanups: list[Callable[[], object]]) -> None:
    while cleanups:
        cleanups.pop()()


def instruction_limit(max_instructions: int | None) -> int | None:
    return None if max_instructions is None else whole_number(max_instructions, "max_instructions", least=0)


def _checked_offset(offset: Any, pointer_bytes: int) -> list[int]:
    if type(offset) is int and offset == 0:
        return []
    numbers = list(offset) if isinstance(offset, list | tuple) or np.ndim(offset) == 1 else [offset]
    starts = [whole_number(number, "offset", least=0) for number in numbers]
    largest = max((1 << 8 * pointer_bytes) - 1 - MOST_WORK_ITEMS, MOST_WORK_ITEMS)
    if not 1 <= len(starts) <= 3 or max(starts) > largest:
        raise InputError(f"offset takes one to three numbers of at most {largest:,}")
    return starts


def _protect_arguments(
    arguments: Arguments, memory: DeviceMemory, cleanups: list[Callable[[], object]]
) -> dict[int, str]:
    """Make storage read-only while only read-only views of it are passed. Returns the arguments' labels."""
    labels: dict[int, str] = {}
    writable: dict[Mapping, bool] = {}
    for label, array in arguments.arrays.items():
        mapping = memory.mapping_of(array)
        labels[mapping.start] = f"{labels[mapping.start]} and {label}" if mapping in writable else label
        writable[mapping] = array.writable or writable.get(mapping, False)
    for label, address in arguments.addresses.items():
        if pointed_at := memory.space.holding(address):
            labels.setdefault(pointed_at.start, f"{pointed_at.label}, {label}")
    for mapping, is_writable in writable.items():
        if mapping.writable != is_writable:
            cleanups.append(functools.partial(memory.space.protect, mapping, mapping.writable))
            memory.space.protect(mapping, is_writable)
    return labels
