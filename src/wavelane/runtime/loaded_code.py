"""A code object in device memory."""

from collections.abc import Mapping

import numpy as np

from wavelane.binary import CodeObject, KernelInfo
from wavelane.engine.program import Program
from wavelane.engine.shape import RegisterFile
from wavelane.errors import InputError
from wavelane.isa import Decoder, Feature, Target
from wavelane.isa.terascale import ClauseDecoder
from wavelane.isa.terascale.registers import CHANNELS, FIRST_GPR, GPRS
from wavelane.runtime.memory import DeviceMemory, Part
from wavelane.runtime.source_files import SourceFiles

MOST_VGPR_BLOCKS = 8


class LoadedCode:
    def __init__(
        self, code_object: CodeObject, target: Target, memory: DeviceMemory, compiled: Mapping[str, bytes]
    ) -> None:
        if code_object.built_for.sramecc is False and target.has(Feature.D16_CLEARS_OTHER_HALF):
            raise InputError(
                f"{code_object.name}: built for {code_object.built_for.target_id}, but the chip has ECC"
            )
        self.code_object, self.target = code_object, target
        with memory.lock:
            self.base = memory.space.reserve(code_object.image_size, self)
            self.image = np.frombuffer(code_object.image(self.base), np.uint8)
            parts = [
                Part(segment.address, segment.size, segment.writable, _label(code_object, segment.writable))
                for segment in code_object.segments
            ]
            memory.map(self.image, self.base, parts)
        self.is_initialised = False
        self.sources = SourceFiles(code_object, compiled)

    def program(self, kernel: KernelInfo, vgpr_block: int, *, is_observed: bool) -> Program:
        ranges = self.code_object.code_ranges
        start, end = ranges[0].address, ranges[-1].address + len(ranges[-1].data)
        code = self.image[start:end].tobytes()
        if self.target.has(Feature.CLAUSES):
            clauses = ClauseDecoder(self.target, code[kernel.entry - start :], self.base + kernel.entry)
            # LLVM does not count the registers of an array that is only ever indexed.
            count = FIRST_GPR + (
                len(CHANNELS) * GPRS if clauses.indexes_registers else kernel.descriptor.vgprs
            )
            return Program(
                clauses, code, self.base + start, RegisterFile(count, count), is_observed=is_observed
            )
        decoder = Decoder(self.target, kernel.descriptor.wave_size)
        return Program(
            decoder, code, self.base + start, self._registers(kernel, vgpr_block), is_observed=is_observed
        )

    def _registers(self, kernel: KernelInfo, vgpr_block: int) -> RegisterFile:
        if vgpr_block:
            return RegisterFile(MOST_VGPR_BLOCKS * vgpr_block, MOST_VGPR_BLOCKS * vgpr_block)
        count, first_agpr = kernel.descriptor.vgprs, kernel.descriptor.accum_offset
        if first_agpr is not None:
            return RegisterFile(count, min(first_agpr, count))
        has_second_file = self.target.has(Feature.ACCUMULATION_REGISTERS)
        return RegisterFile(2 * count if has_second_file else count, count)


def _label(code_object: CodeObject, writable: bool) -> str:
    return f"the {'variables' if writable else 'code and constants'} of {code_object.name}"
