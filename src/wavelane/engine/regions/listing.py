"""A program's instructions in one mode, with what regions need to know about them."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

from wavelane.engine.program import Program
from wavelane.engine.regions.traits import Masking, Traits, masking_of, traits_of
from wavelane.engine.shape import Shape, Site, Variant, definition_of, field_count
from wavelane.errors import Error
from wavelane.isa import Instruction, Kind, Operand, Unit
from wavelane.isa.operands import EXEC

# These reach registers or code that their operands do not name.
_HANDLERS_ONLY = (Unit.MATRIX, Unit.IMAGE)
_OPAQUE = ("movrel", "swaprel", "s_swappc", "s_swap_pc", "s_call", "_fork", "_join", "subvector", "s_trap")


@dataclass
class Entry:
    instruction: Instruction
    site: Site
    variant: Variant
    following: int  # offsets
    branch_target: int | None

    @functools.cached_property
    def traits(self) -> Traits | None:
        return None if self.instruction.unit in _HANDLERS_ONLY else traits_of(self.variant, self.site.shape)

    @functools.cached_property
    def address_register(self) -> Operand | None:
        return next(
            (each for _, each in self.registers if each.role == "vaddr" and each.kind is Kind.VGPR), None
        )

    @functools.cached_property
    def is_access(self) -> bool:
        return self.instruction.unit in (Unit.LDS, Unit.VMEM)

    @property
    def has_lanes(self) -> bool:
        return self.is_access or self.site.shape.is_vector

    @property
    def ends_wave(self) -> bool:
        return self.instruction.mnemonic.startswith("s_endpgm")

    @functools.cached_property
    def is_opaque(self) -> bool:
        # Before RDNA, an image's descriptor decides how many registers its address has.
        if self.variant.mode.indexes_vgprs or self.instruction.unit is Unit.IMAGE:
            return True
        first = (self.instruction.parts or [self.instruction])[0]
        falls_through = definition_of(first, self.variant.target).falls_through
        is_jump = self.instruction.mnemonic == "s_branch"
        return not (falls_through or is_jump) or any(word in first.mnemonic for word in _OPAQUE)

    @functools.cached_property
    def registers(self) -> list[tuple[int, Operand]]:
        """Each with the index of its field. Its value is its number in the wave."""
        operands = self._with_fields(self.site.shape, iter(range(len(self.site.fields))))
        return [(index, operand._replace(value=self.site.fields[index])) for index, operand in operands]

    def vgprs(self, role: str = "") -> set[int]:
        chosen = [each for _, each in self.registers if each.kind is Kind.VGPR and each.role.startswith(role)]
        return {int(each.value) + dword for each in chosen for dword in range(each.dwords)}

    @functools.cached_property
    def read_and_overwritten(self) -> tuple[set[int], set[int]]:
        """VGPRs: all that it may read, and those that it is sure to set in its active lanes."""
        read, overwritten = set[int](), set[int]()
        for index, operand in self.registers:
            for dword in range(operand.dwords if operand.kind is Kind.VGPR else 0):
                is_set = operand.role == "vdst" and self.traits and (index, dword) in self.traits.overwritten
                (overwritten if is_set else read).add(int(operand.value) + dword)
        return read, overwritten

    @functools.cached_property
    def may_write_exec(self) -> bool:
        if self.traits is None:
            has_none = self.instruction.unit is Unit.MATRIX or self.is_access
            return not (has_none or self.instruction.mnemonic.startswith("s_barrier"))
        return self.traits.writes_exec or self._names_exec_as_result

    @functools.cached_property
    def may_activate_lanes(self) -> bool:
        if not self.may_write_exec:
            return False
        return self._names_exec_as_result or not (self._masking and self._masking.only_narrows_exec)

    @property
    def keeps_to_active_lanes(self) -> bool:
        """In the VGPRs that it reads."""
        return self._masking is not None and not self._masking.reads_inactive_lanes

    @functools.cached_property
    def _masking(self) -> Masking | None:
        return masking_of(self.variant, self.site.shape) if self.traits else None

    @property
    def _names_exec_as_result(self) -> bool:
        named = [
            each for _, each in self.registers if each.kind is Kind.SGPR and not each.role.startswith("src")
        ]
        return any(EXEC - each.dwords < int(each.value) <= EXEC + 1 for each in named)

    def _with_fields(self, shape: Shape, indices: Iterator[int]) -> Iterator[tuple[int, Operand]]:
        for part, instruction in zip(
            shape.parts or [shape], self.instruction.parts or [self.instruction], strict=True
        ):
            definition = definition_of(instruction, self.variant.target)
            for operand in part.operands:
                own = [next(indices) for _ in range(field_count(operand, definition))]
                if own and operand.kind in (Kind.VGPR, Kind.SGPR):
                    yield own[0], operand


class Listing:
    def __init__(self, program: Program, mode: int) -> None:
        self.program, self.mode, self.variant = program, mode, program.variant(mode)
        self._entries: dict[int, Entry | None] = {}

    def at(self, offset: int) -> Entry | None:
        """None for what cannot run."""
        if offset not in self._entries:
            self._entries[offset] = self._entry(offset)
        return self._entries[offset]

    def __getitem__(self, offset: int) -> Entry:
        entry = self.at(offset)
        assert entry
        return entry

    def _entry(self, offset: int) -> Entry | None:
        start = self.program.code.start
        try:
            instruction, site = self.program.site_at(start + offset, self.mode)
        except Error:
            return None
        target = None if instruction.branch_target is None else instruction.branch_target - start
        return Entry(instruction, site, self.variant, offset + instruction.size, target)
