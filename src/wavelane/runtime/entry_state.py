"""The registers that a wave begins with."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavelane.binary import Descriptor, UserSgpr
from wavelane.engine.groups import WaveView
from wavelane.engine.state import IdField
from wavelane.errors import InputError
from wavelane.isa import Feature, Target
from wavelane.isa.operands import EXEC, FLAT_SCRATCH, TTMP0
from wavelane.semantics import mode
from wavelane.semantics.wave import SCRATCH_ADDRESS

_PRELOAD_FALLBACK_BYTES = 256
_PACKED_ID_BITS = 10
_WAVE_ID_SHIFT = 25  # in ttmp8
_GRID_YZ_VALID = 1 << 30  # in ttmp8
_LARGER_VGPR_BLOCK = 32


class Pointers(NamedTuple):
    entry: int
    kernarg: int
    packet: int
    queue: int


class EntryState:
    def __init__(
        self, target: Target, descriptor: Descriptor, group_size: Sequence[int], vgpr_block: int
    ) -> None:
        """A `vgpr_block` switches dynamic VGPRs on, as the descriptor can too."""
        self._target, self._descriptor, self._group_size = target, descriptor, group_size
        self._work_items = math.prod(group_size)
        self.waves = -(-self._work_items // descriptor.wave_size)
        self._preloaded: list[memoryview] = []
        self._vgpr_block = vgpr_block or _LARGER_VGPR_BLOCK * descriptor.dynamic_vgprs
        self._ids_in_ttmp = target.has(Feature.GROUP_IDS_IN_TTMP)
        self.vgprs = 1 if target.has(Feature.PACKED_THREAD_IDS) else descriptor.thread_id_dimensions
        self._first_id_vgpr = 0
        enabled = [
            dimension
            for dimension in range(3)
            if descriptor.group_id_enabled[dimension] and not self._ids_in_ttmp
        ]
        self.id_fields = [
            IdField(descriptor.user_sgpr_count + index, each, 0) for index, each in enumerate(enabled)
        ]
        self._group_info_sgpr = descriptor.user_sgpr_count + len(enabled)
        if self._ids_in_ttmp:
            self.id_fields += [IdField(TTMP0 + 9, 0, 0), IdField(TTMP0 + 7, 1, 0)]
            # Code that has no use for z reads y from the whole register.
            self.id_fields += [IdField(TTMP0 + 7, 2, 16)] * descriptor.group_id_enabled[2]

    def write(self, waves: Sequence[WaveView], pointers: Pointers, scratch_size: int) -> None:
        descriptor = self._descriptor
        user_sgprs = np.frombuffer(self._user_data(pointers, scratch_size), np.uint32)
        if len(user_sgprs) > descriptor.user_sgpr_count:
            raise InputError(
                f"the kernel's descriptor enables {len(user_sgprs)} user SGPRs, but counts fewer"
            )
        ids, lanes = self._work_item_ids(len(waves)), descriptor.wave_size
        for index, wave in enumerate(waves):
            wave.state.pc = pointers.entry + _PRELOAD_FALLBACK_BYTES * bool(descriptor.preload_length)
            wave.state.mode = self._mode()
            wave.state.group_waves, wave.state.vgpr_block = len(waves), self._vgpr_block
            wave.state.barrier_count = descriptor.named_barriers if len(waves) > 1 else 0
            wave.sgprs[: len(user_sgprs)] = user_sgprs
            wave.vgprs[self._first_id_vgpr :][: len(ids)] = ids[:, index]
            active = (1 << min(lanes, self._work_items - index * lanes)) - 1
            wave.sgprs[EXEC : EXEC + 2] = divmod(active, 1 << 32)[::-1]
            if descriptor.group_info_enabled:
                wave.sgprs[self._group_info_sgpr] = (index == 0) << 31 | index << 20 | len(waves)
            if self._ids_in_ttmp:
                wave.sgprs[TTMP0 + 8] = index << _WAVE_ID_SHIFT | _GRID_YZ_VALID
            if self._target.has(Feature.ARCHITECTED_SCRATCH) and not self._target.has(Feature.WAVE32):
                wave.sgprs[FLAT_SCRATCH : FLAT_SCRATCH + 2] = divmod(SCRATCH_ADDRESS, 1 << 32)[::-1]
            if descriptor.preload_length:
                preloaded = wave.sgprs[len(user_sgprs) - descriptor.preload_length : len(user_sgprs)]
                self._preloaded.append(preloaded.view(np.uint8).data)

    def preload(self, kernarg: bytearray) -> None:
        """Give the waves of `write` the arguments that they expect to find in registers."""
        if self._preloaded:
            start, length = 4 * self._descriptor.preload_offset, 4 * self._descriptor.preload_length
            values = kernarg[start : start + length].ljust(length, b"\0")
            for registers in self._preloaded:
                registers[:] = values

    def _mode(self) -> int:
        descriptor = self._descriptor
        return (
            descriptor.float_mode
            | descriptor.dx10_clamp << mode.DX10_CLAMP_BIT
            | descriptor.ieee_mode << mode.IEEE_BIT
            | descriptor.fp16_overflow << mode.FP16_OVERFLOW_BIT
        )

    def _user_data(self, pointers: Pointers, scratch_size: int) -> bytes:
        """A wave's offset into scratch memory is always zero, since each finds its own at the same
        address."""
        is_pointer = self._target.has(Feature.FLAT_SCRATCH_IS_POINTER)
        values = {
            UserSgpr.PRIVATE_SEGMENT_BUFFER: self._scratch_resource(),
            UserSgpr.DISPATCH_PTR: pointers.packet,
            UserSgpr.QUEUE_PTR: pointers.queue,
            UserSgpr.KERNARG_PTR: pointers.kernarg,
            UserSgpr.DISPATCH_ID: 0,
            UserSgpr.FLAT_SCRATCH_INIT: SCRATCH_ADDRESS if is_pointer else scratch_size << 32,
            UserSgpr.PRIVATE_SEGMENT_SIZE: scratch_size,
        }
        descriptor = self._descriptor
        enabled = b"".join(values[each].to_bytes(4 * each.dwords, "little") for each in descriptor.user_sgprs)
        return enabled + bytes(4 * descriptor.preload_length)

    def _scratch_resource(self) -> int:
        """A buffer that interleaves the lanes of one wave by dword, with no range check."""
        swizzled, records, adds_lane = 1 << 63, 0xFFFF_FFFF << 64, 1 << 119
        index_stride = (self._descriptor.wave_size // 32 + 1) << 117
        element_size = self._target.has(Feature.BUFFER_ELEMENT_SIZE_FIELD) << 115
        unchecked = self._target.has(Feature.BUFFER_OOB_SELECT) << 125
        return SCRATCH_ADDRESS | swizzled | records | adds_lane | index_stride | element_size | unchecked

    def _work_item_ids(self, waves: int) -> np.ndarray:
        """Indexed by register, wave and lane."""
        width, height, _ = self._group_size
        items = np.arange(waves * self._descriptor.wave_size, dtype=np.uint32).reshape(waves, -1)
        ids = np.stack([items % width, items // width % height, items // (width * height)])
        ids = ids[: self._descriptor.thread_id_dimensions] * (items < self._work_items)
        if not self._target.has(Feature.PACKED_THREAD_IDS):
            return ids
        return sum(
            (each << _PACKED_ID_BITS * dimension for dimension, each in enumerate(ids)),
            np.zeros_like(ids[:1]),
        )
