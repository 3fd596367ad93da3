"""How a kernel for TeraScale begins. Mesa's driver set this convention, and LLVM follows it."""

import operator
import struct
from collections.abc import Sequence

from wavelane.binary import Descriptor
from wavelane.engine.groups import WaveView
from wavelane.engine.state import IdField, round_up
from wavelane.isa import Target
from wavelane.isa.terascale.registers import ARGUMENTS, GRID_BYTES, channel_of
from wavelane.runtime.entry_state import EntryState, Pointers
from wavelane.runtime.geometry import Geometry


class TeraScaleEntryState(EntryState):
    """T0 has the work-item's place in its group, and T1 the group's in the grid."""

    def __init__(
        self, target: Target, descriptor: Descriptor, group_size: Sequence[int], vgpr_block: int
    ) -> None:
        super().__init__(target, descriptor, group_size, vgpr_block)
        self._first_id_vgpr, self.vgprs = channel_of(0), channel_of(2)
        self.id_fields = [IdField(channel_of(1, axis), axis, 0, is_vector=True) for axis in range(3)]

    def write(self, waves: Sequence[WaveView], pointers: Pointers, scratch_size: int) -> None:
        super().write(waves, pointers, scratch_size)
        for wave in waves:
            wave.sgprs[ARGUMENTS] = pointers.kernarg


def with_grid(kernarg: bytearray, geometry: Geometry, offset: Sequence[int], address: int) -> bytearray:
    """Three triples of sizes come before the arguments. What LLVM calls implicit arguments comes after."""
    work_items = map(operator.mul, geometry.groups, geometry.group_size)
    explicit = kernarg[GRID_BYTES:].ljust(round_up(max(0, len(kernarg) - GRID_BYTES), 4), b"\0")
    implicit = struct.pack("<5I", geometry.dimensions, *[*offset, 0, 0, 0][:3], address)
    return bytearray(
        struct.pack("<9I", *geometry.groups, *work_items, *geometry.group_size) + explicit + implicit
    )
