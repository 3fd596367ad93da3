"""Targets, and their machine code as instructions."""

from wavelane.isa.decoder import Decoder
from wavelane.isa.features import Feature
from wavelane.isa.instruction import Counter, Instruction, Unit
from wavelane.isa.operands import Kind, Operand, Register
from wavelane.isa.targets import TARGETS, Target, find_target

__all__ = [
    "TARGETS",
    "Counter",
    "Decoder",
    "Feature",
    "Instruction",
    "Kind",
    "Operand",
    "Register",
    "Target",
    "Unit",
    "find_target",
]
