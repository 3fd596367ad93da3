"""Tells which instructions cannot run, without running them."""

from collections.abc import Iterable

from wavelane.engine.codegen.handler import emit_handler
from wavelane.engine.shape import RegisterFile, Shape, Variant, definition_of, split
from wavelane.errors import Unsupported
from wavelane.isa import Instruction, Kind, Target
from wavelane.semantics.mode import Mode

_ANY_REGISTERS = RegisterFile(vgprs=2048, first_agpr=1024)


def unsupported_mnemonics(instructions: Iterable[Instruction], target: Target) -> list[str]:
    missing: set[str] = set()
    tried: set[Shape] = set()
    for instruction in (
        part for each in instructions if each.is_valid for part in each.steps or each.parts or [each]
    ):
        try:
            definition = definition_of(instruction, target)
            # A definition can also refuse a particular register or message, which only emitting it shows.
            if definition.fixes_immediates or any(each.kind is Kind.SPECIAL for each in instruction.operands):
                shape = split(instruction, target, _ANY_REGISTERS).shape
                if shape not in tried:
                    tried.add(shape)
                    emit_handler(Variant(target, target.default_wave_size, Mode(), is_observed=False), shape)
        except Unsupported:
            missing.add(instruction.mnemonic)
    return sorted(missing)
