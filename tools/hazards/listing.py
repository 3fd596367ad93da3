"""A code object's hazards, found without running it."""

from wavelane.binary import CodeObject
from wavelane.binary.control_flow import ControlFlow, successors
from wavelane.binary.listing import disassemble
from wavelane.checks.hazards import Hazard, HazardFinder
from wavelane.isa import Instruction, Target

_PADDING = ("s_nop", "s_code_end")


class Listing:
    def __init__(self, code: CodeObject, target: Target) -> None:
        sizes = (kernel.descriptor.wave_size for kernel in code.kernels.values())
        self.target, self.wave_size = target, next(sizes, target.default_wave_size)
        self.finder = HazardFinder(target, self.wave_size)
        by_address = {each.address: each for each in disassemble(code, target)}
        self.flow = ControlFlow(by_address.get)
        # From everywhere, since calls and long branches go through registers.
        for address, instruction in by_address.items():
            if instruction.mnemonic not in _PADDING:
                self.flow.explore(address)

    def hazards(self) -> list[tuple[Instruction, Hazard]]:
        """Each hazard, after the instruction at which it ends."""
        instructions = self.flow.instructions.values()
        return [(each, hazard) for each in instructions for hazard in self.finder.before(each, self.flow)]

    def following(self, instruction: Instruction) -> list[Instruction]:
        known = self.flow.instructions
        return [known[address] for address in successors(instruction) if address in known]
