"""What launches of a kernel have in common when their groups have one shape. It is made once and reused."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from wavelane.binary import KernelInfo
from wavelane.chips import Chip
from wavelane.chips.compute_sections import WARP_SIZE
from wavelane.engine.address_space import AddressSpace
from wavelane.engine.dispatch import Dispatch
from wavelane.engine.groups import GroupLayout
from wavelane.engine.host_memory import Block
from wavelane.engine.program import Program
from wavelane.engine.state import round_up
from wavelane.errors import InputError, Unsupported
from wavelane.isa import Feature
from wavelane.runtime import packets
from wavelane.runtime.entry_state import EntryState, Pointers
from wavelane.runtime.geometry import Geometry, resident_groups
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.terascale_entry import TeraScaleEntryState, with_grid

MOST_SCRATCH = 256 * 1024  # bytes a lane
_QUEUE_START = packets.QUEUE_BYTES
_KERNARG_START = 2 * packets.QUEUE_BYTES
# Compilers widen loads of the last arguments, and read the hidden ones without declaring them.
_KERNARG_PADDING = 256


class GroupShape(NamedTuple):
    group_size: tuple[int, ...]
    lds_size: int
    stack: int
    vgpr_block: int
    kernarg_size: int


class Setup:
    """It serves one launch at a time. The packet, the queue and the arguments share `constants`."""

    def __init__(
        self,
        chip: Chip,
        space: AddressSpace,
        code: LoadedCode,
        kernel: KernelInfo,
        program: Program,
        shape: GroupShape,
    ) -> None:
        _refuse_unsupported(kernel)
        if chip.hardware.partition.single_issue and program.wave_size > WARP_SIZE:
            raise Unsupported(f"{kernel.name} is wave64 code, and {chip.name} runs warps of 32 only")
        self.shape, self._kernel, self._descriptor = shape, kernel, code.base + kernel.descriptor_address
        self.resident_groups = resident_groups(
            kernel, chip, shape.group_size, shape.lds_size, shape.vgpr_block
        )
        self._has_clauses = code.target.has(Feature.CLAUSES)
        entry_state = TeraScaleEntryState if self._has_clauses else EntryState
        self._entry = entry_state(code.target, kernel.descriptor, shape.group_size, shape.vgpr_block)
        self.layout = GroupLayout(
            waves=self._entry.waves,
            wave_size=program.wave_size,
            vgprs=program.registers.vgprs,
            lds_size=round_up(shape.lds_size, chip.lds_granule),
            scratch_size=_scratch_size(kernel, shape.stack),
        )
        self.constants = Block(_KERNARG_START + shape.kernarg_size + _KERNARG_PADDING)
        self.constants.data[_QUEUE_START:_KERNARG_START] = packets.queue_record()
        address = space.reserve(self.constants.size, self)
        self.pointers = Pointers(
            code.base + kernel.entry, address + _KERNARG_START, address, address + _QUEUE_START
        )
        self.dispatch = Dispatch(program, self.layout, self._entry.id_fields, self._entry.vgprs)
        self._entry.write(self.dispatch.entry_waves, self.pointers, self.layout.scratch_size)

    def write(
        self, kernarg: bytearray, geometry: Geometry, offset: Sequence[int], hidden: Mapping[str, int]
    ) -> None:
        """Fill in what differs from one launch to the next."""
        if self._has_clauses:
            kernarg = with_grid(kernarg, geometry, offset, self.pointers.kernarg)
        elif self._kernel.hidden:
            hidden = {"hidden_queue_ptr": self.pointers.queue, **hidden}
            packets.write_hidden_arguments(kernarg, self._kernel, geometry, offset, hidden)
        data = self.constants.data
        data[: packets.PACKET_BYTES] = packets.dispatch_packet(
            geometry,
            scratch_size=self.layout.scratch_size,
            lds_size=self.shape.lds_size,
            descriptor=self._descriptor,
            kernarg=self.pointers.kernarg,
        )
        data[_KERNARG_START : _KERNARG_START + len(kernarg)] = kernarg
        self._entry.preload(kernarg)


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


def _scratch_size(kernel: KernelInfo, stack: int) -> int:
    descriptor = kernel.descriptor
    size = descriptor.scratch_size + stack * descriptor.uses_dynamic_stack
    if size > MOST_SCRATCH:
        raise InputError(
            f"{kernel.name} needs {size:,} bytes of scratch a lane, over the limit of {MOST_SCRATCH:,}"
        )
    return round_up(size, 16)
