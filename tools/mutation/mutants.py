"""Changes to a code object that each take away a little synchronisation."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from wavelane.binary.elf import Elf
from wavelane.isa import Decoder, Instruction

NOP = (0xBF80_0000).to_bytes(4, "little")  # s_nop 0, on every target
_IMMEDIATE_BITS = 16


class Mutant(NamedTuple):
    description: str
    replacements: Sequence[Instruction]


ORIGINAL = Mutant("unchanged", ())


def patched(code_object: bytes, changes: Mapping[int, bytes]) -> bytes:
    """`changes` has new bytes by their address in the disassembly."""
    data = bytearray(code_object)
    for segment in Elf(memoryview(code_object)).loadable_segments():
        start = code_object.index(segment.data)
        for address, encoded in changes.items():
            if 0 <= address - segment.address < len(segment.data):
                offset = start + address - segment.address
                data[offset : offset + len(encoded)] = encoded
    return bytes(data)


def mutants_of(instructions: Sequence[Instruction], decoder: Decoder) -> Iterator[Mutant]:
    def removal(*removed: Instruction) -> Mutant:
        names = " and ".join(f"{each.address:#x}: {each.text}" for each in removed)
        return Mutant(f"{names} removed", [decoder.decode(NOP, 0, each.address) for each in removed])

    signal = None
    for instruction in instructions:
        is_wait = instruction.mnemonic.startswith("s_wait") and instruction.waits
        if is_wait or instruction.mnemonic.startswith("s_barrier"):
            yield removal(instruction)
        if is_wait:
            for weaker in _weaker_waits(instruction, decoder):
                yield Mutant(f"{instruction.address:#x}: {instruction.text} made {weaker.text}", [weaker])
        elif instruction.mnemonic == "s_barrier_signal":
            signal = instruction
        elif instruction.mnemonic == "s_barrier_wait" and signal:
            yield removal(signal, instruction)


def _weaker_waits(wait: Instruction, decoder: Decoder) -> Iterator[Instruction]:
    """With one count one higher. The fields move between generations, so the decoder says which is which."""
    word = int.from_bytes(wait.encoded, "little")
    wanted = [{**wait.waits, counter: count + 1} for counter, count in wait.waits.items()]
    for bit in range(_IMMEDIATE_BITS):
        changed = decoder.decode((word + (1 << bit)).to_bytes(4, "little"), 0, wait.address)
        if changed.mnemonic == wait.mnemonic and changed.waits in wanted:
            yield changed
