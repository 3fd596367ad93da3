"""The records of all the instructions that a kernel's waves can reach."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.chips import Chip
from wavelane.engine.program import Program
from wavelane.errors import Unsupported
from wavelane.isa import Instruction, Register, Unit
from wavelane.isa import Kind as File
from wavelane.isa.instruction import INVALID
from wavelane.isa.operands import EXEC
from wavelane.native import Arena, Refs
from wavelane.native.columns import words_of
from wavelane.timing.operations.describe import Describer
from wavelane.timing.operations.loops import Described, mark_loops, may_wait
from wavelane.timing.records.operation import NUMBER_BITS, Kind, Operation, Tally
from wavelane.timing.records.sampling import Loop

_LONGEST_RUN = 64
_PRIVATE_KINDS = (Kind.PAUSE, Kind.DELAY_HINT, Kind.VECTOR, Kind.SCALAR, Kind.BRANCH, Kind.PRIORITY)
_LAST_OF_A_RUN = (Kind.BRANCH, Kind.BARRIER, Kind.SLEEP, Kind.ALLOCATE_VGPRS, Kind.END)
_EXEC = {Register(File.SGPR, EXEC), Register(File.SGPR, EXEC + 1)}


class _Site(NamedTuple):
    instruction: Instruction
    banks: int


class OperationTable:
    """It grows when a wave jumps through a register to code that it does not have yet."""

    def __init__(self, program: Program, chip: Chip) -> None:
        self._program, self._arena = program, Arena()
        self._start, self._size = program.code.start, program.code.size
        self._describer = Describer(chip, program.wave_size, self._arena)
        self.by_dword: Refs[Operation] = Refs(self._arena.array(int, self._size // 4 + 2).address, Operation)
        self._described: dict[int, Described] = {}
        self._addresses = [0]  # by number
        self._tallies: list[NDArray[np.int64]] = []
        self._loops: list[Loop] = []
        self.may_wait = False
        # Why an instruction has no timing, which matters only if a wave issues it.
        self._refusals: dict[int, Unsupported] = {}

    def holds(self, address: int) -> bool:
        return bool(0 <= address - self._start <= self._size and address % 4 == 0)

    def at(self, address: int) -> Operation:
        if address not in self._described:
            self._add(self._reachable_from(address))
        return self._described[address].operation

    def address_of(self, number: int) -> int:
        return self._addresses[number]

    def clear_tallies(self) -> None:
        for tallies in self._tallies:
            tallies[:] = 0
        for loop in self._loops:
            loop.skipped = 0

    @property
    def described(self) -> Iterable[Described]:
        return self._described.values()

    def require_timings(self) -> None:
        for address, refusal in sorted(self._refusals.items()):
            if self._described[address].operation.tally.issues:
                raise refusal

    def issued(self) -> Iterator[Described]:
        """In the order of the program."""
        self.require_timings()
        return (each for each in _in_order(self.described) if each.operation.tally.issues)

    def _reachable_from(self, start: int) -> dict[int, _Site]:
        found: dict[int, _Site] = {}
        pending = [(start, 0)]
        while pending:
            address, banks = pending.pop()
            if address in found or address in self._described or not self.holds(address):
                continue
            instruction = self._program.decode(address) or _nothing_at(address)
            found[address] = _Site(instruction, banks)
            if instruction.mnemonic == "s_set_vgpr_msb":  # MODE has the destination's bits first
                bits = int(instruction.operands[-1].value) & 0xFF
                banks = (bits << 2 | bits >> 6) & 0xFF
            if instruction.branch_target is not None:
                pending.append((instruction.branch_target, banks))
            if instruction.falls_through:
                pending.append((address + instruction.size, banks))
        return found

    def _add(self, sites: dict[int, _Site]) -> None:
        if len(self._addresses) + len(sites) > 1 << NUMBER_BITS:
            raise Unsupported(f"cannot time a kernel of over {1 << NUMBER_BITS:,} instructions")
        operations, tallies = self._arena.array(Operation, len(sites)), self._arena.array(Tally, len(sites))
        self._tallies.append(words_of(tallies, len(sites)))
        added: dict[int, Described] = {}
        # Backwards, since a run's length comes from the instruction after it.
        for index, address in reversed(list(enumerate(sorted(sites)))):
            (instruction, banks), operation = sites[address], operations[index]
            operation.set(
                number=len(self._addresses) + index, address_on_device=address, tally=tallies[index], run=1
            )
            try:
                self._describer.describe(operation, instruction, banks)
            except Unsupported as refusal:
                self._refusals[address] = refusal
            after = address + instruction.size
            following = added.get(after) or self._described.get(after)
            if following and instruction.falls_through:
                operation.following = following.operation
                if operation.kind == following.operation.kind == Kind.VECTOR_MEMORY:
                    following.operation.is_in_clause = True
                if _is_private(following) and not _ends_run(instruction, operation):
                    operation.run = 1 + following.operation.run % _LONGEST_RUN
            added[address] = Described(instruction, operation)
        for address, described in added.items():
            self.by_dword[(address - self._start) // 4] = described.operation
        self._described |= added
        self._addresses += sorted(sites)
        self._loops += mark_loops(_in_order(added.values()), self._arena)
        self.may_wait = may_wait(list(self._described.values()))


def _in_order(code: Iterable[Described]) -> list[Described]:
    return sorted(code, key=lambda each: each.instruction.order)


def _nothing_at(address: int) -> Instruction:
    return Instruction(address, bytes(4), INVALID, Unit.INTERNAL, (), {})


def _is_private(described: Described) -> bool:
    """Whether it neither sees nor changes anything outside its wave."""
    instruction, operation = described
    reads_lds = any(operand.value == "lds_direct" for operand in instruction.operands)
    return operation.kind in _PRIVATE_KINDS and not operation.clock and not reads_lds


def _ends_run(instruction: Instruction, operation: Operation) -> bool:
    return operation.kind in _LAST_OF_A_RUN or bool(instruction.writes & _EXEC)
