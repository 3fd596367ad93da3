"""What the host does for a running kernel, which finds it through hidden arguments."""

import math
import struct

from wavelane.binary import KernelInfo
from wavelane.engine.address_space import AddressSpace, Mapping
from wavelane.engine.host_memory import Block
from wavelane.runtime.geometry import Geometry
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.printing import HostcallBuffer, PrintfBuffer, Transcript

_MISSING = {
    "hidden_heap_v1": "a heap for malloc",
    "hidden_default_queue": "a queue for launches from the device",
}
_SERVICES = {"hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_multigrid_sync_arg", *_MISSING}
# What ROCm's grid-wide barrier reads: the number of grids and of their work-items, two words of its own,
# and the number of groups.
_GRID_RECORD = struct.Struct("<12xI8xQ8xI")


class Services:
    """Many kernels declare these and never use them, so their memory stays untouched until one does."""

    def __init__(
        self, kernel: KernelInfo, space: AddressSpace, geometry: Geometry, resident_waves: int
    ) -> None:
        self._space, self._geometry = space, geometry
        self._mappings: list[Mapping] = []
        self._transcript, self._is_read = Transcript(), False
        self._printf: PrintfBuffer | None = None
        self._hostcall: HostcallBuffer | None = None
        self.hidden_arguments: dict[str, int] = {}
        if declared := {argument.value_kind for argument in kernel.hidden} & _SERVICES:
            try:
                self._provide(declared, resident_waves)
            except BaseException:
                self.unmap()
                raise

    def _provide(self, declared: set[str], resident_waves: int) -> None:
        if "hidden_printf_buffer" in declared:
            self._printf = PrintfBuffer()
            self._map("hidden_printf_buffer", self._printf.block, "the printf buffer")
        if "hidden_hostcall_buffer" in declared:
            self._hostcall = HostcallBuffer(resident_waves, self._transcript)
            mapping = self._map("hidden_hostcall_buffer", self._hostcall.block, "the hostcall buffer")
            self._hostcall.place_at(mapping.start)
        if "hidden_multigrid_sync_arg" in declared:
            groups, self._grid = math.prod(self._geometry.groups), Block(_GRID_RECORD.size)
            _GRID_RECORD.pack_into(
                self._grid.data, 0, 1, groups * self._geometry.work_items % (1 << 64), groups % (1 << 32)
            )
            self._map("hidden_multigrid_sync_arg", self._grid, "the grid's barrier")
        for value_kind in sorted(declared & _MISSING.keys()):
            # An empty mapping, so that a use is recognised.
            self._map(value_kind, None, _MISSING[value_kind]).stands_for_missing_service = True

    def unmap(self) -> None:
        for mapping in self._mappings:
            self._space.unmap(mapping, remember=False)

    def on_interrupt(self) -> None:
        if self._hostcall:
            self._hostcall.serve()

    def transcript(self, code: LoadedCode) -> Transcript:
        """Once every wave has stopped."""
        if self._printf and not self._is_read:
            self._printf.read_into(self._transcript, code)
        self._is_read = True
        return self._transcript

    def printed_so_far(self, code: LoadedCode) -> str:
        buffered = Transcript()
        if self._printf and not self._is_read:
            self._printf.read_into(buffered, code)
        return self._transcript.text + buffered.text

    def _map(self, value_kind: str, block: Block | None, label: str) -> Mapping:
        mapping = self._space.map(block.address if block else 0, block.size if block else 0, label)
        self._mappings.append(mapping)
        self.hidden_arguments[value_kind] = mapping.start
        return mapping
