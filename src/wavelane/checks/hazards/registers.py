"""The registers of an instruction as sets of bits, which are quick to intersect."""

from collections.abc import Iterable
from functools import cached_property

from wavelane.engine.shape import bank_of
from wavelane.isa import Instruction, Kind, Operand, Register, operands
from wavelane.isa.codes import VECTOR_REGISTERS

_HARDWARE_REGISTERS = 64  # those of s_getreg and s_setreg
_FIRST_HARDWARE_BIT = operands.SCALAR_REGISTERS
_FIRST_BIT = {Kind.SGPR: 0, Kind.AGPR: 256, Kind.VGPR: 512}
_VGPR_BANKS = 4
_DESTINATIONS = ("vdst", "sdst")
_ANY_DESTINATION = Operand("vdst", Kind.VGPR)
_SCALAR_NAMES = {
    operands.VCC: "vcc",
    operands.VCC + 1: "vcc_hi",
    operands.M0: "m0",
    operands.EXEC: "exec",
    operands.EXEC + 1: "exec_hi",
    **{number: f"ttmp{number - operands.TTMP0}" for number in range(operands.TTMP0, operands.M0)},
}


def _span(kind: Kind, first: int, count: int) -> int:
    return ((1 << count) - 1) << (_FIRST_BIT[kind] + first)


def hardware_register(number: int) -> int:
    return 1 << (_FIRST_HARDWARE_BIT + number % _HARDWARE_REGISTERS)


VCC = _span(Kind.SGPR, operands.VCC, 2)
EXEC = _span(Kind.SGPR, operands.EXEC, 2)
M0 = _span(Kind.SGPR, operands.M0, 1)
SCALARS = _span(Kind.SGPR, 0, operands.SCALAR_REGISTERS)
SGPRS = SCALARS & ~(VCC | EXEC | M0)
AGPRS = _span(Kind.AGPR, 0, VECTOR_REGISTERS)
VGPRS = _span(Kind.VGPR, 0, _VGPR_BANKS * VECTOR_REGISTERS)
VECTORS = VGPRS | AGPRS
# What two instructions have in common when a rule asks for no register.
NO_REGISTER = 1 << (_FIRST_HARDWARE_BIT + _HARDWARE_REGISTERS)
EVERYTHING = -1


def first_name(registers: int) -> str:
    bit = (registers & -registers).bit_length() - 1
    if bit >= _FIRST_BIT[Kind.VGPR]:
        return f"v{bit - _FIRST_BIT[Kind.VGPR]}"
    if bit >= _FIRST_BIT[Kind.AGPR]:
        return f"a{bit - _FIRST_BIT[Kind.AGPR]}"
    if bit >= _FIRST_HARDWARE_BIT:
        return f"hardware register {bit - _FIRST_HARDWARE_BIT}"
    return _SCALAR_NAMES.get(bit, f"s{bit}")


class Step:
    """An instruction, wherever it stands. `banks` holds the high bits of VGPR numbers, as MODE does."""

    def __init__(self, instruction: Instruction, banks: int) -> None:
        self.instruction = instruction
        self.mnemonic = instruction.mnemonic
        self._banks = banks
        self._by_role: dict[str, int] = {}
        self.sources = self.destinations = 0  # as the text names them
        for part in instruction.parts or (instruction,):
            for operand in part.operands:
                if operand.kind in _FIRST_BIT:
                    self._add(part, operand)
        self.writes = self._implied(instruction.writes)

    @cached_property
    def reads(self) -> int:
        """The sources, implicit registers, and a destination that it accumulates into."""
        if not self._banks:
            return self._implied(self.instruction.reads)
        named = {
            Register(operand.kind, int(operand.value) + index)
            for part in self.instruction.parts or (self.instruction,)
            for operand in part.operands
            if operand.kind is Kind.VGPR and operand.role not in _DESTINATIONS
            for index in range(operand.dwords)
        }
        return self.sources | self._implied(self.instruction.reads - named)

    @property
    def immediate(self) -> int:
        return int(self.instruction.operands[-1].value)

    def role(self, name: str) -> int:
        return self._by_role.get(name, 0)

    def _add(self, part: Instruction, operand: Operand) -> None:
        first = int(operand.value) + VECTOR_REGISTERS * bank_of(part, operand, self._banks)
        registers = _span(operand.kind, first, operand.dwords)
        self._by_role[operand.role] = self.role(operand.role) | registers
        if operand.role in _DESTINATIONS:
            self.destinations |= registers
        else:
            self.sources |= registers

    def _implied(self, registers: Iterable[Register]) -> int:
        """Any VGPRs among these are in the destination's bank."""
        bits = 0
        for kind, number in registers:
            if kind is not Kind.SPECIAL:
                bits |= 1 << (_FIRST_BIT[kind] + int(number))
        bank = bank_of(self.instruction, _ANY_DESTINATION, self._banks)
        return (bits & ~VGPRS) | (bits & VGPRS) << (bank * VECTOR_REGISTERS)
