"""One launch of a kernel: its memory, its entry state, and running it."""

import contextlib
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from wavelane.binary import KernelInfo
from wavelane.chips import Chip
from wavelane.engine.dispatch import Dispatch, WaveError, Worker
from wavelane.engine.execution import Execution, StandstillError
from wavelane.engine.groups import GroupLayout
from wavelane.engine.program import Program
from wavelane.engine.state import Window, round_up
from wavelane.errors import Error, InputError, Unsupported
from wavelane.profiles.parts import LaunchShape
from wavelane.results import Progress, RunResult
from wavelane.runtime import packets
from wavelane.runtime.arguments import Arguments, pack, whole_number
from wavelane.runtime.diagnosis import Diagnosis, with_output
from wavelane.runtime.entry_state import EntryState, Pointers
from wavelane.runtime.geometry import MOST_WORK_ITEMS, Size, checked_geometry, resident_groups
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.memory import DeviceMemory, Part
from wavelane.runtime.services import Services
from wavelane.semantics import find_definition

if TYPE_CHECKING:
    from wavelane.runtime.profiling import Profiler

DEFAULT_STACK = 16 * 1024
MOST_SCRATCH = 256 * 1024  # bytes a lane
# Compilers widen loads of the last arguments, and read the hidden ones without declaring them.
_KERNARG_PADDING = 256
_LARGEST_OFFSET = (1 << 64) - 1 - MOST_WORK_ITEMS


@dataclass(frozen=True)
class Request:
    """What the user asked for, not yet checked."""

    groups: Size
    group_size: Size
    args: Sequence[Any]
    lds: int = 0
    stack: int = DEFAULT_STACK
    offset: Size = 0  # OpenCL's global offset, in work-items
    vgpr_block: int = 0  # switches dynamic VGPRs on


@dataclass(frozen=True)
class Device:
    chip: Chip
    memory: DeviceMemory
    threads: int
    fuses: bool

    @functools.cached_property
    def profiler(self) -> "Profiler":
        from wavelane.runtime.profiling import Profiler

        return Profiler(self.chip)


class Runner(Protocol):
    """Takes a launch to its end, or raises."""

    workers: list[Worker]

    @property
    def instructions(self) -> int: ...

    @property
    def finished_groups(self) -> int: ...

    def run(self, report_progress: Callable[[], None]) -> None: ...


class Launch:
    """Enter it before use. It then holds the device's memory still until it is left."""

    def __init__(
        self, device: Device, code: LoadedCode, kernel: KernelInfo, program: Program, request: Request
    ) -> None:
        _refuse_unsupported(kernel)
        self._device, self._code, self._kernel, self._program = device, code, kernel, program
        self._geometry = checked_geometry(request.groups, request.group_size, kernel, device.chip)
        self._offset, self._vgpr_block = _checked_offset(request.offset), request.vgpr_block
        self._dynamic_lds = whole_number(request.lds, "lds", least=0)
        self._arguments = pack(kernel, request.args, device.memory, self._dynamic_lds)
        self._resident_groups = resident_groups(
            kernel, device.chip, self._geometry, self._arguments.lds_size, self._vgpr_block
        )
        self._layout = GroupLayout(
            waves=-(-self._geometry.work_items // program.wave_size),
            wave_size=program.wave_size,
            vgprs=program.registers.vgprs,
            lds_size=round_up(self._arguments.lds_size, device.chip.lds_granule),
            scratch_size=_scratch_size(kernel, request.stack),
        )
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> "Launch":
        with contextlib.ExitStack() as cleanup:
            memory = self._device.memory
            cleanup.enter_context(memory.pinned())
            labels = _protect_arguments(self._arguments, memory, cleanup)
            self.array_addresses, self._lasting = list(labels), memory.space.starts()
            groups_at_once = min(self._resident_groups, math.prod(self._geometry.groups))
            self._services = Services(
                self._kernel, memory.space, groups_at_once * self._layout.waves, cleanup
            )
            pointers, kernarg = self._map_constants(cleanup)
            entry = EntryState(
                self._code.target, self._kernel.descriptor, self._geometry, vgpr_block=self._vgpr_block
            )
            windows = memory.space.windows()
            self.dispatch = Dispatch(
                self._program, windows, self._layout, self._geometry.groups, entry.id_fields, entry.vgprs
            )
            self.dispatch.on_interrupt = self._services.on_interrupt
            entry.write(self.dispatch.entry_waves, pointers, kernarg, self._layout.scratch_size)
            self._diagnosis = Diagnosis(
                self._kernel, self._code, self._program, self._layout, memory.space, labels
            )
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._cleanup:
            if isinstance(error, WaveError):
                raise self.explain(error) from None

    def explain(self, stopped: WaveError) -> Error:
        transcript = self._services.transcript(self._code)
        return with_output(self._diagnosis.error(stopped, transcript.assertions), transcript.text)

    @property
    def lds_size(self) -> int:
        return self._arguments.lds_size

    @property
    def shape(self) -> LaunchShape:
        return LaunchShape(self._geometry.groups, self._geometry.group_size, self._program.wave_size)

    @property
    def lasting_windows(self) -> list[Window]:
        """The memory that is there after the launch too."""
        return [window for window in self.dispatch.windows if window.start in self._lasting]

    def run(self, max_instructions: int | None, progress: Callable[[Progress], None] | None) -> RunResult:
        execution = Execution(
            self.dispatch,
            threads=self._device.threads,
            resident_groups=self._resident_groups,
            max_instructions=instruction_limit(max_instructions),
        )
        return self.complete(execution, progress)

    def complete(self, execution: Runner, progress: Callable[[Progress], None] | None) -> RunResult:
        def report() -> None:
            if progress:
                progress(
                    Progress(execution.finished_groups, self.dispatch.grid.total, execution.instructions)
                )

        try:
            execution.run(report)
        except StandstillError as standstill:
            hang = self._diagnosis.hang(standstill, execution.instructions)
            raise with_output(hang, self._services.transcript(self._code).text) from None
        return self._result(execution)

    def _result(self, execution: Runner) -> RunResult:
        transcript = self._services.transcript(self._code)
        contexts = [worker.context for worker in execution.workers]
        mnemonics = self._program.mnemonics_reached(contexts)
        definitions = {
            mnemonic: find_definition(mnemonic, self._code.target) for mnemonic in sorted(mnemonics)
        }
        return RunResult(
            kernel=self._kernel.demangled,
            gpu=self._device.chip.name,
            instructions=execution.instructions,
            printed=transcript.text,
            warnings=self._diagnosis.warnings(contexts) + transcript.warnings(self._kernel.name),
            inexact={
                mnemonic: each.inexact for mnemonic, each in definitions.items() if each and each.inexact
            },
            mnemonics=mnemonics,
        )

    def _map_constants(self, cleanup: contextlib.ExitStack) -> tuple[Pointers, bytes]:
        """The packet, the queue and the arguments share one read-only allocation."""
        memory, kernel, kernarg = self._device.memory, self._kernel, self._arguments.kernarg
        kernarg_start = packets.QUEUE_BYTES * 2
        block = np.zeros(kernarg_start + len(kernarg) + _KERNARG_PADDING, np.uint8)
        self.constants = address = memory.space.reserve(block.size)
        pointers = Pointers(
            self._code.base + kernel.entry, address + kernarg_start, address, address + packets.QUEUE_BYTES
        )
        hidden = {"hidden_queue_ptr": pointers.queue, "hidden_dynamic_lds_size": self._dynamic_lds}
        hidden |= self._services.hidden_arguments
        packets.write_hidden_arguments(kernarg, kernel, self._geometry, self._offset, hidden)
        packet = packets.dispatch_packet(
            self._geometry,
            scratch_size=self._layout.scratch_size,
            lds_size=self._arguments.lds_size,
            descriptor=self._code.base + kernel.descriptor_address,
            kernarg=pointers.kernarg,
        )
        contents = packet.ljust(packets.QUEUE_BYTES, b"\0") + packets.queue_record() + kernarg
        block[: len(contents)] = np.frombuffer(contents, np.uint8)
        memory.map(block, address, [Part(0, block.size, False, "the kernel's arguments")])
        cleanup.callback(lambda: memory.release(id(block), remember=False))
        return pointers, bytes(kernarg)


def instruction_limit(max_instructions: int | None) -> int | None:
    return None if max_instructions is None else whole_number(max_instructions, "max_instructions", least=0)


def _refuse_unsupported(kernel: KernelInfo) -> None:
    descriptor = kernel.descriptor
    needs = {
        "traps on arithmetic exceptions": descriptor.exceptions_enabled,
        "shared VGPRs": descriptor.shared_vgprs,
        "clusters of groups": kernel.cluster_size and max(kernel.cluster_size) > 1,
    }
    for need, is_needed in needs.items():
        if is_needed:
            raise Unsupported(f"{kernel.name} needs {need}, which is not implemented")


def _checked_offset(offset: Any) -> list[int]:
    numbers = list(offset) if isinstance(offset, list | tuple) or np.ndim(offset) == 1 else [offset]
    starts = [whole_number(number, "offset", least=0) for number in numbers]
    if not 1 <= len(starts) <= 3 or max(starts) > _LARGEST_OFFSET:
        raise InputError(f"offset takes one to three numbers of at most {_LARGEST_OFFSET:,}")
    return starts


def _scratch_size(kernel: KernelInfo, stack: int) -> int:
    descriptor = kernel.descriptor
    size = descriptor.scratch_size + whole_number(stack, "stack", least=0) * descriptor.uses_dynamic_stack
    if size > MOST_SCRATCH:
        raise InputError(
            f"{kernel.name} needs {size:,} bytes of scratch a lane, over the limit of {MOST_SCRATCH:,}"
        )
    return round_up(size, 16)


def _protect_arguments(
    arguments: Arguments, memory: DeviceMemory, cleanup: contextlib.ExitStack
) -> dict[int, str]:
    """Make storage read-only while only read-only views of it are passed. Returns the arguments' labels."""
    labels: dict[int, str] = {}
    for label, array in arguments.arrays.items():
        mapping = memory.mapping_of(array)
        if mapping.start in labels:
            labels[mapping.start] += f" and {label}"
            mapping.writable |= array.writable
        else:
            labels[mapping.start] = label
            cleanup.callback(setattr, mapping, "writable", mapping.writable)
            mapping.writable = array.writable
    return labels
