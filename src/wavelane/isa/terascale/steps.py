"""Makes `Instruction`s whose text and effects are known from the start."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from wavelane.isa.instruction import Counter, Effects, Instruction, Unit
from wavelane.isa.operands import Kind, Operand, Register
from wavelane.isa.terascale.registers import mask

_DESTINATIONS = ("vdst", "sdst")
_LANEWISE = (Unit.VALU, Unit.LDS, Unit.VMEM)


class Word(int):
    """An instruction's bits."""

    def field(self, first: int, count: int = 1) -> int:
        return self >> first & (1 << count) - 1

    def unusual(self, **fields: tuple[int, int]) -> dict[str, int]:
        """Those that are not zero. No definition accepts them as modifiers."""
        return {name: value for name, place in fields.items() if (value := self.field(*place))}


class _Known(NamedTuple):
    words: str
    known_effects: Effects

    def text(self, instruction: Instruction) -> str:
        return self.words

    def effects(self, instruction: Instruction) -> Effects:
        return self.known_effects


def _registers(operands: Iterable[Operand]) -> frozenset[Register]:
    return frozenset(
        Register(operand.kind, int(operand.value) + dword)
        for operand in operands
        if operand.kind in (Kind.VGPR, Kind.SGPR)
        for dword in range(operand.dwords)
    )


def step(mnemonic: str, unit: Unit, *operands: Operand, **modifiers: int) -> Instruction:
    """One of the things that the engine does for an instruction."""
    sources = [each for each in operands if each.role not in _DESTINATIONS]
    reads = _registers(sources + [mask("exec")] * (unit in _LANEWISE))
    writes = _registers(each for each in operands if each.role in _DESTINATIONS)
    modifiers = {name: value for name, value in modifiers.items() if value}
    return Instruction(0, b"", mnemonic, unit, operands, modifiers, origin=_Known("", Effects(reads, writes)))


def copy_mask(destination: int, source: int) -> Instruction:
    return step("s_mov_b64", Unit.SALU, mask("sdst", destination), mask("src0", source))


def described(
    instruction: Instruction,
    text: str,
    *,
    counter: Counter | None = None,
    waits: Mapping[Counter, int] = {},
    doing: Sequence[Instruction] = (),
) -> Instruction:
    """Its effects are those of what it is `doing`, in that order."""
    reads, writes = frozenset[Register](), frozenset[Register]()
    for each in doing or [instruction]:
        reads, writes = reads | (each.reads - writes), writes | each.writes
    effects = Effects(reads, writes, frozenset([counter] if counter else []), waits)
    return replace(instruction, origin=_Known(text, effects))
