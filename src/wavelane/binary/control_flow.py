"""The instructions that a kernel can reach, and the ways between them."""

import collections
import itertools
from collections.abc import Callable, Iterator

from wavelane.isa import Instruction


def successors(instruction: Instruction) -> list[int]:
    """The addresses that can come next, as far as the instruction itself tells."""
    target = [] if instruction.branch_target is None else [instruction.branch_target]
    return [*target, instruction.address + instruction.size] if instruction.falls_through else target


def _banks_after(instruction: Instruction, banks: int) -> int:
    if instruction.mnemonic != "s_set_vgpr_msb":
        return banks
    bits = int(instruction.operands[-1].value) & 0xFF
    return (bits << 2 | bits >> 6) & 0xFF  # MODE has the destination's bits first


class ControlFlow:
    """Jumps through registers are not followed: explore from their targets once those are known.

    `decode` gives the instruction at an address, or None outside the code.
    """

    def __init__(self, decode: Callable[[int], Instruction | None]) -> None:
        self._decode = decode
        self.instructions: dict[int, Instruction] = {}
        self.banks: dict[int, int] = {}  # the high bits of VGPR numbers, as MODE has them
        self._jumps_to: dict[int, list[Instruction]] = collections.defaultdict(list)
        self._falls_to: dict[int, Instruction] = {}

    def explore(self, start: int) -> list[Instruction]:
        """Returns the instructions that are new."""
        found, pending = [], [(start, 0)]
        while pending:
            address, banks = pending.pop()
            instruction = None if address in self.instructions else self._decode(address)
            if instruction is None:
                continue
            found.append(instruction)
            self.instructions[address], self.banks[address] = instruction, banks
            if instruction.branch_target is not None:
                self._jumps_to[instruction.branch_target].append(instruction)
            if instruction.falls_through:
                self._falls_to[address + instruction.size] = instruction
            pending += [(each, _banks_after(instruction, banks)) for each in successors(instruction)]
        return found

    def is_jumped_to(self, instruction: Instruction) -> bool:
        return instruction.address in self._jumps_to

    def previous(self, instruction: Instruction) -> Instruction | None:
        return self._falls_to.get(instruction.address)

    def predecessors(self, instruction: Instruction) -> list[Instruction]:
        previous = self.previous(instruction)
        return [*([previous] if previous else []), *self._jumps_to.get(instruction.address, ())]

    def onwards(self, address: int) -> Iterator[Instruction]:
        """In the order of their addresses, for as long as there is no gap."""
        while instruction := self.instructions.get(address):
            yield instruction
            address += instruction.size

    def after(self, instruction: Instruction, count: int) -> list[Instruction]:
        return list(itertools.islice(self.onwards(instruction.address + instruction.size), count))
