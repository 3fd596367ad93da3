"""Splits an instruction into its shape, which picks a handler, and the fields that the handler reads."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from wavelane.engine.state import OP_FIELDS
from wavelane.errors import KernelFault, Unsupported
from wavelane.isa import Instruction, Kind, Operand, Target, Unit
from wavelane.isa.operands import SCALAR_REGISTERS
from wavelane.semantics import Definition, find_definition
from wavelane.semantics.mode import Mode

_DWORD_MASK = 0xFFFF_FFFF
_REGISTERS = (Kind.VGPR, Kind.AGPR, Kind.SGPR)
_VECTOR_UNITS = (Unit.VALU, Unit.TRANSCENDENTAL, Unit.MATRIX)
_BANK_SIZE = 256
# Which two bits of MODE's VGPR_MSB field extend the register number of each operand.
_BANK_SHIFTS = {"vdst": 0, "src0": 2, "vaddr": 2, "src1": 4, "vdata": 4, "src2": 6, "vdata1": 6}
# An Op has no room for so many scattered addresses of an image.
_BEYOND_THE_FIELDS = frozenset(f"vaddr{index}" for index in range(6, 13))


class Variant(NamedTuple):
    """What a handler depends on beside its instruction."""

    target: Target
    wave_size: int
    mode: Mode
    is_observed: bool


class RegisterFile(NamedTuple):
    vgprs: int  # all that a wave has, accumulation registers included
    first_agpr: int


class Link(Enum):
    """How a handler finds the one after it."""

    NEXT = auto()  # in the table
    WITHIN = auto()  # the Op's target is the next step of the same instruction
    ONWARD = auto()  # the Op's target is the next instruction


class Shape(NamedTuple):
    mnemonic: str
    size: int
    is_vector: bool
    operands: tuple[Operand, ...]  # with the values that `field_count` puts in fields set to zero
    modifiers: tuple[tuple[str, int], ...]
    parts: tuple["Shape", ...]
    link: Link = Link.NEXT


class Site(NamedTuple):
    shape: Shape
    fields: tuple[int, ...]


def field_count(operand: Operand, definition: Definition) -> int:
    kind = operand.kind
    if operand.role in _BEYOND_THE_FIELDS:
        return 0
    if kind is Kind.INTEGER:
        return 0 if definition.fixes_immediates else 1
    return {Kind.LITERAL: 1, Kind.LITERAL64: 2}.get(kind, int(kind in _REGISTERS))


def definition_of(instruction: Instruction, target: Target) -> Definition:
    definition = find_definition(instruction.mnemonic, target)
    if definition is None:
        raise Unsupported("this instruction")
    if others := instruction.modifiers.keys() - definition.modifiers - set(definition.offsets):
        raise Unsupported(f"the modifier {min(others)}")
    return definition


def split(instruction: Instruction, target: Target, registers: RegisterFile, banks: int = 0) -> Site:
    """Raises if the instruction cannot run. Handlers rely on the register numbers that are checked here."""
    is_vector = instruction.unit in _VECTOR_UNITS
    if instruction.parts:
        parts = [split(part, target, registers, banks) for part in instruction.parts]
        shape = Shape(
            instruction.mnemonic, instruction.size, is_vector, (), (), tuple(part.shape for part in parts)
        )
        return Site(shape, tuple(field for part in parts for field in part.fields))
    definition = definition_of(instruction, target)
    operands: list[Operand] = []
    fields: list[int] = []
    for operand in instruction.operands:
        value = operand.value
        if operand.kind in _REGISTERS:
            value = _register_number(operand, registers, bank_of(instruction, operand, banks))
        if count := field_count(operand, definition):
            fields += _dwords(int(value), count)
            operand = operand._replace(value=0, kind=Kind.VGPR if operand.kind is Kind.AGPR else operand.kind)
        operands.append(operand)
    fields += [instruction.modifiers.get(name, 0) & _DWORD_MASK for name in definition.offsets]
    assert len(fields) <= OP_FIELDS
    fixed = tuple(sorted(item for item in instruction.modifiers.items() if item[0] not in definition.offsets))
    return Site(
        Shape(instruction.mnemonic, instruction.size, is_vector, tuple(operands), fixed, ()), tuple(fields)
    )


def _dwords(value: int, count: int) -> Iterator[int]:
    return (value >> 32 * index & _DWORD_MASK for index in range(count))


def bank_of(instruction: Instruction, operand: Operand, banks: int) -> int:
    if not banks or operand.kind is not Kind.VGPR:
        return 0
    role = operand.role
    if role == "vdata" and "buffer_" in instruction.mnemonic:
        role = "vdst"
    elif role == "vlds":
        role = "vdata" if "_store_" in instruction.mnemonic else "vdst"
    shift = _BANK_SHIFTS.get(role)
    return 0 if shift is None else banks >> shift & 3


def _register_number(operand: Operand, registers: RegisterFile, bank: int) -> int:
    number = int(operand.value) + bank * _BANK_SIZE
    letter, first, count = {
        Kind.SGPR: ("s", 0, SCALAR_REGISTERS),
        Kind.VGPR: ("v", 0, registers.first_agpr),
        Kind.AGPR: ("a", registers.first_agpr, registers.vgprs - registers.first_agpr),
    }[operand.kind]
    if number + operand.dwords > count:
        raise KernelFault(
            f"uses {letter}{number + operand.dwords - 1}, but its descriptor allocates only {count}"
        )
    return first + number
