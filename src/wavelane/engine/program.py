"""A kernel's code as tables of Ops, decoded and given handlers as waves come to it."""

import ctypes
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, Protocol

from wavelane.engine.handlers import handler_in, module_for
from wavelane.engine.host_memory import Block
from wavelane.engine.library import library
from wavelane.engine.shape import Link, RegisterFile, Site, Variant, definition_of, split
from wavelane.engine.state import MOST_MODES, MOST_TAGS, OP_BYTES, Code, Context, Op
from wavelane.errors import Error, KernelFault, Unsupported
from wavelane.isa import Feature, Instruction, Target
from wavelane.semantics.mode import VGPR_MSB_SHIFT, Mode, unsupported_mode_bits

_ADDRESS_MASK = (1 << 64) - 1
# How many instructions are bound at once. Some may never run, but each return to Python stops every thread.
_LONGEST_STRETCH = 128


class _Prepared(NamedTuple):
    instruction: Instruction
    steps: list[tuple[Site, str]]  # each with its module


class Decoding(Protocol):
    target: Target
    wave_size: int

    def decode(self, code: bytes, offset: int, address: int) -> Instruction: ...


class Program:
    """Addresses are the device's."""

    def __init__(
        self,
        decoder: Decoding,
        code: bytes,
        start: int,
        registers: RegisterFile,
        *,
        is_observed: bool = False,
    ) -> None:
        self.target: Target = decoder.target
        self.wave_size, self.registers = decoder.wave_size, registers
        self._decoder, self.bytes, self.is_observed = decoder, code, is_observed
        self.code = Code(start=start, size=len(code) & ~3)
        self._tags: dict[tuple[str, ...], int] = {}
        self._sites: dict[tuple[int, int], tuple[Instruction, Site]] = {}
        self._tables: dict[int, Block] = {}
        self._outside: dict[int, Op] = {}
        self._later_steps: list[Op] = []
        self._stops_at: Callable[[Instruction], bool] = lambda instruction: False

    def with_stops(self, stops_at: Callable[[Instruction], bool]) -> "Program":
        """The same code, in which these instructions stay unbound, so that waves return before them."""
        program = Program(
            self._decoder, self.bytes, self.code.start, self.registers, is_observed=self.is_observed
        )
        program._stops_at = stops_at
        return program

    def decode(self, address: int) -> Instruction | None:
        return (
            self._decoder.decode(self.bytes, address - self.code.start, address)
            if self._holds(address)
            else None
        )

    def mnemonics_reached(self, contexts: Sequence[Context]) -> frozenset[str]:
        reached = [bytes(context.reached) for context in contexts]
        groups = (mnemonics for mnemonics, tag in self._tags.items() if any(flags[tag] for flags in reached))
        return frozenset(itertools.chain.from_iterable(groups))

    def bind(self, address: int, mode: int) -> None:
        """Make the instruction at `address` runnable in `mode`, or raise the error that it amounts to."""
        stretch = list(self._prepare_stretch(address, mode))
        # Backwards, so that whatever interrupts this leaves no handler that leads to an empty Op.
        for instruction, steps in reversed(stretch):
            after = instruction.address + instruction.size
            self.op(after, mode)
            target = after if instruction.branch_target is None else instruction.branch_target & _ADDRESS_MASK
            ops = [self.op(instruction.address, mode), *(Op(address=instruction.address) for _ in steps[1:])]
            self._later_steps += ops[1:]
            following = self.op(target, mode)
            for op, (site, module) in reversed(list(zip(ops, steps, strict=True))):
                op.target, following = ctypes.addressof(following), op
                op.fields[: len(site.fields)] = site.fields
                op.tag = self._tag(instruction)
                op.handler = handler_in(module)

    def variant(self, mode: int) -> Variant:
        if setting := unsupported_mode_bits(mode, self.target):
            raise Unsupported(setting)
        return Variant(self.target, self.wave_size, Mode.from_register(mode, self.target), self.is_observed)

    def site_at(self, address: int, mode: int) -> tuple[Instruction, Site]:
        """Raises if the instruction cannot run."""
        if (address, mode) not in self._sites:
            banks = mode >> VGPR_MSB_SHIFT & 0xFF if self.target.has(Feature.VGPR_MSB) else 0
            instruction = self._runnable(address)
            self._sites[address, mode] = instruction, split(instruction, self.target, self.registers, banks)
        return self._sites[address, mode]

    def _sites_at(self, address: int, mode: int) -> tuple[Instruction, list[Site]]:
        instruction = self._runnable(address) if self.target.has(Feature.CLAUSES) else None
        if instruction is None or not instruction.steps:
            instruction, site = self.site_at(address, mode)
            return instruction, [site]
        links = [*[Link.WITHIN] * (len(instruction.steps) - 1), Link.ONWARD]
        sites = (split(step, self.target, self.registers) for step in instruction.steps)
        linked = zip(sites, links, strict=True)
        return instruction, [site._replace(shape=site.shape._replace(link=link)) for site, link in linked]

    def _prepare_stretch(self, address: int, mode: int) -> Iterator[_Prepared]:
        variant = self.variant(mode)
        for count in range(_LONGEST_STRETCH):
            try:
                instruction, sites = self._sites_at(address, mode)
                if self._stops_at(instruction):
                    return
                yield _Prepared(instruction, [(site, module_for(variant, site.shape)) for site in sites])
            except Error:
                if count == 0:
                    raise
                return  # it is an error only if a wave gets there
            address += instruction.size
            is_bound = self.op(address, mode).handler != library().unbound
            if is_bound or not self._goes_on(instruction):
                return

    def _goes_on(self, instruction: Instruction) -> bool:
        if instruction.steps:
            return instruction.falls_through
        return definition_of((instruction.parts or [instruction])[0], self.target).falls_through

    def _runnable(self, address: int) -> Instruction:
        instruction = self.decode(address)
        if instruction is None:
            raise KernelFault("jumped or ran to an address where there is no instruction")
        if not instruction.is_valid or not self._holds(address + instruction.size - 4):
            raise KernelFault(f"reached the illegal instruction {instruction.encoded.hex(' ')}")
        return instruction

    def _holds(self, address: int) -> bool:
        return bool(0 <= address - self.code.start < self.code.size and address % 4 == 0)

    def op(self, address: int, mode: int) -> Op:
        """A table ends with a spare Op, for a wave that runs off the end."""
        if self._holds(address) or address == self.code.start + self.code.size:
            op = Op.from_address(self._table(mode).address + (address - self.code.start) // 4 * OP_BYTES)
        else:
            op = self._outside.setdefault(address, Op())
        if not op.handler:
            op.address, op.handler = address, library().unbound
        return op

    def _table(self, mode: int) -> Block:
        if mode not in self._tables:
            count = self.code.mode_count
            if count == MOST_MODES:
                raise Unsupported(f"more than {MOST_MODES} values of MODE in one kernel")
            self._tables[mode] = Block((self.code.size // 4 + 1) * OP_BYTES)
            self.code.modes[count], self.code.tables[count] = mode, self._tables[mode].address
            self.code.mode_count += 1
        return self._tables[mode]

    def _tag(self, instruction: Instruction) -> int:
        mnemonics = tuple(part.mnemonic for part in instruction.parts or [instruction])
        tag = self._tags.setdefault(mnemonics, len(self._tags))
        assert tag < MOST_TAGS
        return tag
