"""The instructions that a kernel can reach, and the ways between them."""

import collections
import itertools
from collections.abc import Iterator

from wavelane.engine.program import Program
from wavelane.isa import Instruction
from wavelane.isa.instruction import INVALID

_NEVER_FALL_THROUGH = ("s_branch", "s_endpgm", "s_setpc", "s_set_pc", "s_add_pc", "s_code_end", INVALID)


class Flow:
    """It grows when a wave jumps through a register to code that it does not have yet."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self.instructions: dict[int, Instruction] = {}
        self.banks: dict[int, int] = {}  # the high bits of VGPR numbers, as MODE has them
        self._jumps_to: dict[int, list[Instruction]] = collections.defaultdict(list)
        self._falls_to: dict[int, Instruction] = {}

    def explore(self, start: int) -> list[Instruction]:
        """Returns the instructions that are new."""
        found, pending = [], [(start, 0)]
        while pending:
            address, banks = pending.pop()
            instruction = None if address in self.instructions else self._program.decode(address)
            if instruction is None:
                continue
            found.append(instruction)
            self.instructions[address], self.banks[address] = instruction, banks
            if instruction.mnemonic == "s_set_vgpr_msb":  # MODE has the destination's bits first
                bits = int(instruction.operands[-1].value) & 0xFF
                banks = (bits << 2 | bits >> 6) & 0xFF
            if instruction.branch_target is not None:
                self._jumps_to[instruction.branch_target].append(instruction)
                pending.append((instruction.branch_target, banks))
            if not instruction.mnemonic.startswith(_NEVER_FALL_THROUGH):
                self._falls_to[address + instruction.size] = instruction
                pending.append((address + instruction.size, banks))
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
