"""A code object's instructions, in order."""

from collections.abc import Iterator

from wavelane.binary.code_object import CodeObject
from wavelane.isa import Decoder, Feature, Instruction, Target
from wavelane.isa.terascale import ClauseDecoder


def disassemble(code: CodeObject, target: Target) -> Iterator[Instruction]:
    """Decoding begins afresh at each function, so padding or data before one cannot spoil it."""
    if target.has(Feature.CLAUSES):
        for kernel in code.kernels.values():
            section = next(each for each in reversed(code.code_ranges) if each.address <= kernel.entry)
            data = section.data[kernel.entry - section.address :]
            yield from ClauseDecoder(target, data, kernel.entry).instructions.values()
        return
    wave_sizes = {kernel.entry: kernel.descriptor.wave_size for kernel in code.kernels.values()}
    # Other functions have no descriptor, and are built like the kernels that call them.
    usual_size = next(iter(wave_sizes.values()), target.default_wave_size)
    functions = {function.address for function in code.functions} | wave_sizes.keys()
    for section in code.code_ranges:
        end = section.address + len(section.data)
        starts = sorted({section.address} | {each for each in functions if section.address < each < end})
        for start, stop in zip(starts, [*starts[1:], end], strict=True):
            decoder = Decoder(target, wave_sizes.get(start, usual_size))
            yield from decoder.decode_all(
                section.data[start - section.address : stop - section.address], start
            )
