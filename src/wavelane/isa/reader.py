"""Reading the bits of an instruction whose form is known."""

from collections.abc import Container, Mapping

from wavelane.isa import widths
from wavelane.isa.accesses import accesses_of
from wavelane.isa.forms import Form
from wavelane.isa.instruction import Effects, Instruction, Unit
from wavelane.isa.operands import Kind, Operand
from wavelane.isa.syntax.disassembler import instruction_text
from wavelane.isa.syntax.modifiers import LAST_QUAD_PERMUTATION, SELECTIONS, UNUSED_BITS
from wavelane.isa.targets import Target
from wavelane.isa.units import counters_of, unit_of, waits_of

DWORD = 4
_LITERAL_SIZES = {Kind.LITERAL: 4, Kind.LITERAL64: 8}
_ADDRESS_MASK = (1 << 64) - 1


class Reader:
    """Makes the instructions of one form, and is their `Origin`."""

    def __init__(self, form: Form, target: Target) -> None:
        self.form = form
        self._target = target
        self._unit = unit_of(form.mnemonic)
        self._slots = sorted(
            (slot for slot in form.slots if slot.role != "offset"), key=lambda slot: slot.role == "simm16"
        )
        # Matrix instructions set unprinted bits that mean nothing.
        meaningful = [
            modifier for modifier in form.modifiers if modifier.is_printed or self._unit is not Unit.MATRIX
        ]
        self._modifier_readers = [(modifier.key, modifier.field.read) for modifier in meaningful]
        self._modifier_readers += [
            (slot.role, slot.field.read) for slot in form.slots if slot.role == "offset"
        ]
        self._source_mask = (1 << sum(slot.role.startswith("src") for slot in form.slots)) - 1
        self._legal_values = _legal_values(form)
        self._has_variable_widths = widths.has_variable_widths(form)
        self._is_branch = any(slot.type == "branch" for slot in form.slots)

    def read(self, word: int, code: bytes, address: int) -> Instruction | None:
        """The instruction at the start of `code`, whose bits are `word`; None if it is malformed."""
        form = self.form
        if word & form.fixed_mask != form.fixed_bits or (modifiers := self.modifiers(word)) is None:
            return None
        if (operands := self._operands(word, modifiers)) is None:
            return None
        size = form.encoding.size + DWORD * modifiers.pop("nsa", 0)
        for index, operand in enumerate(operands):
            if operand.kind is Kind.LITERAL or operand.kind is Kind.LITERAL64:
                end = form.encoding.size + _LITERAL_SIZES[operand.kind]
                if size not in (form.encoding.size, end):
                    return None
                size = end
                operands[index] = operand._replace(
                    value=int.from_bytes(code[form.encoding.size : end], "little")
                )
        if size > len(code):
            return None
        target = address + size + DWORD * int(operands[-1].value) & _ADDRESS_MASK if self._is_branch else None
        return Instruction(
            address, code[:size], form.mnemonic, self._unit, tuple(operands), modifiers, (), target, self
        )

    def modifiers(self, word: int) -> dict[str, int] | None:
        modifiers = {key: value for key, read in self._modifier_readers if (value := read(word))}
        for key, legal in self._legal_values.items():
            if modifiers.get(key, 0) not in legal:
                return None
        if "op_sel_hi" in modifiers and (selected := modifiers.pop("op_sel_hi") & self._source_mask):
            modifiers["op_sel_hi"] = selected
        return modifiers

    def text(self, instruction: Instruction) -> str:
        if instruction.parts:
            return " :: ".join(part.text for part in instruction.parts)
        word = int.from_bytes(instruction.encoded, "little")
        return instruction_text(self.form, word, self.modifiers(word) or {})

    def effects(self, instruction: Instruction) -> Effects:
        if instruction.parts:
            first, second = instruction.parts
            return Effects(first.reads | second.reads, first.writes | second.writes)
        reads, writes = accesses_of(instruction, self.form, self._target)
        return Effects(reads, writes, counters_of(instruction, self.form), waits_of(instruction, self.form))

    def _operands(self, word: int, modifiers: Mapping[str, int]) -> list[Operand] | None:
        if self._has_variable_widths:
            return self._operands_of_variable_width(word, modifiers)
        operands = []
        for slot in self._slots:
            if (operand := slot.read(word)) is None:
                return None
            operands.append(operand)
        return operands

    def _operands_of_variable_width(self, word: int, modifiers: Mapping[str, int]) -> list[Operand] | None:
        operands: list[Operand | None] = []
        for slot in self._slots:
            if slot.is_immediate:
                operands.append(slot.read(word))
                continue
            if (spans := widths.spans(self.form, slot, word, modifiers)) is None:
                return None
            for index, span in enumerate(spans):
                operand = slot.operand(*span)
                operands.append(
                    operand._replace(role=f"{slot.role}{index}") if operand and index else operand
                )
        return None if None in operands else [operand for operand in operands if operand]


def _legal_values(form: Form) -> dict[str, Container[int]]:
    """For the modifiers that have reserved values."""
    legal: dict[str, Container[int]] = {}
    if "sdwa" in form.encoding.fields:
        legal = dict.fromkeys(("dst_sel", "src0_sel", "src1_sel"), range(len(SELECTIONS)))
        legal["dst_unused"] = range(len(UNUSED_BITS))
    if "dpp16" in form.encoding.fields:
        controls = form.dialect.ranges("dpp")
        if any(slot.dwords > 1 and slot.role in ("vdst", "src0") for slot in form.slots):
            legal["dpp_ctrl"] = controls.get("row_newbcast") or controls.get("row_share", ())
        else:
            legal["dpp_ctrl"] = frozenset(range(LAST_QUAD_PERMUTATION + 1)).union(*controls.values())
    return legal
