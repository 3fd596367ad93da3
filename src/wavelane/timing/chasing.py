"""Finds the loads that follow pointers: those whose address comes from a load whose address came from one."""

from collections.abc import Iterator, Sequence

from wavelane.isa import Instruction, Kind, Register, Unit

_CHAIN = 2  # loads before one that counts
_LONGEST_LOOP = 512  # instructions; nested ones would take quadratic time


def chasing_loads(instructions: Sequence[Instruction]) -> set[int]:
    """Gives their addresses. Scalar loads are left out, since every kernel finds its arguments by them."""
    depths: dict[Register, int] = {}
    found = set()
    for instruction in _with_loops_repeated(instructions):
        depth = max((depths.get(each, 0) for each in instruction.reads if each.kind is Kind.VGPR), default=0)
        written = [each for each in instruction.writes if each.kind is Kind.VGPR]
        if written and instruction.unit in (Unit.VMEM, Unit.IMAGE, Unit.LDS):
            depth += 1
            if depth > _CHAIN:
                found.add(instruction.address)
        depths.update(dict.fromkeys(written, depth))
    return found


def _with_loops_repeated(instructions: Sequence[Instruction]) -> Iterator[Instruction]:
    """They are in the order of the program, and no other branch is followed."""
    places = {instruction.address: index for index, instruction in enumerate(instructions)}
    for index, instruction in enumerate(instructions):
        yield instruction
        start = places.get(instruction.branch_target or -1, index)
        if index - start < _LONGEST_LOOP:
            yield from list(instructions[start:index]) * _CHAIN
