"""Turns an ALU bundle into steps that do one thing each, and keep its rule that all read before any writes.

A result goes straight to its register unless a later slot still needs the old value. Then it waits until the
bundle's end. The next bundle finds a forwarded result in whichever of the two places has it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelane.isa.instruction import Instruction, Unit
from wavelane.isa.operands import EXEC, Kind, Operand
from wavelane.isa.terascale import registers, slots
from wavelane.isa.terascale.registers import CHANNELS, GPRS, channel_of, mask, sgpr, vgpr
from wavelane.isa.terascale.slots import Slot, Source
from wavelane.isa.terascale.steps import copy_mask, step

_CONSTANT_BYTES = 16
_LDS_ROLES = ("vaddr", "vdata", "vdata1")


class Window(NamedTuple):
    """The constants that a clause has locked."""

    buffer: int
    first: int
    length: int


class ClauseLowering:
    """Give it the bundles of one clause in order."""

    def __init__(self, windows: Sequence[Window]) -> None:
        self._windows, self._bank = windows, 0
        self._forwarded: dict[int, int] = {}  # the register that has each slot's last result
        self._queued = 0
        self.updates_exec = False

    def lower(
        self, bundle: Sequence[Slot], literals: Sequence[int], after: Sequence[Slot]
    ) -> list[Instruction]:
        """`after` is the next bundle of the clause, or empty."""
        self._literals = literals
        wanted = {each.channel for slot in after for each in slot.sources if each.select == slots.PREVIOUS}
        computing, writing, results = list[Instruction](), list[Instruction](), {}
        for index, slot in enumerate(bundle):
            if slot.uses_lds:
                computing += self._lds(slot)
            elif slot.writes or slot.channel in wanted or _has_effects(slot):
                is_direct = self._can_write_at_once(slot, bundle[index + 1 :])
                waiting_place = registers.RESULTS + self._bank + slot.channel
                result = results[slot.channel] = (
                    channel_of(slot.gpr, slot.channel) if is_direct else waiting_place
                )
                computing += self._compute(slot, result)
                writing += self._write(slot, result, is_written=is_direct)
        self._queued -= any(each.select == slots.POP_LDS_QUEUE for slot in bundle for each in slot.sources)
        self._queued += sum(slot.fills_lds_queue for slot in bundle)
        self._forwarded, self._bank = results, len(CHANNELS) - self._bank
        return computing + writing + [each for slot in bundle for each in self._update_masks(slot)]

    def _can_write_at_once(self, slot: Slot, later: Sequence[Slot]) -> bool:
        sources = [source for each in later for source in each.sources]
        is_plain = slot.writes and not slot.predicate and not slot.is_relative
        is_needed = channel_of(slot.gpr, slot.channel) in map(self._register_of, sources)
        return is_plain and not is_needed and not any(source.is_relative for source in sources)

    def _register_of(self, source: Source) -> int | None:
        if source.select < GPRS:
            return channel_of(source.select, source.channel)
        if source.select == slots.POP_LDS_QUEUE and self._queued == 1:
            return registers.LDS_QUEUE
        return self._forwarded.get(source.channel) if source.select == slots.PREVIOUS else None

    def _operands(self, slot: Slot, roles: Sequence[str]) -> tuple[list[Instruction], list[Operand]]:
        """With the steps that fetch them."""
        fetching: list[Instruction] = []
        operands = []
        for position, (source, role) in enumerate(zip(slot.sources, roles, strict=False)):
            operand = self._operand(source, position, fetching)
            operands.append(operand._replace(role=role, neg=source.neg, abs=source.abs))
        return fetching, operands

    def _operand(self, source: Source, position: int, fetching: list[Instruction]) -> Operand:
        register = self._register_of(source)
        if register is not None and source.select < GPRS and source.is_relative:
            copy = vgpr("vdst", registers.RELATIVE_SOURCES + position)
            index = vgpr("vaddr", registers.ADDRESS)
            fetching.append(step("READ_RELATIVE", Unit.VALU, copy, index, first=register))
            return copy
        if source.is_relative:
            pass
        elif register is not None:
            return vgpr("", register)
        elif source.select == slots.LITERAL:
            return Operand("", Kind.LITERAL, self._literals[source.channel])
        elif source.select in slots.INLINE_CONSTANTS:
            return Operand("", Kind.LITERAL, slots.INLINE_CONSTANTS[source.select][1])
        elif (offset := self._constant_offset(source)) is not None:
            copy = sgpr("sdst", registers.CONSTANTS + position)
            arguments = sgpr("sbase", registers.ARGUMENTS)
            fetching.append(step("READ_CONSTANT", Unit.SALU, copy, arguments, offset=offset))
            return copy
        return Operand("", Kind.SPECIAL, source.text(self._literals))

    def _constant_offset(self, source: Source) -> int | None:
        """Only buffer 0 is bound, and holds the arguments."""
        if source.window is None:
            return None
        window, index = self._windows[source.window], source.select % slots.WINDOW_CONSTANTS
        is_locked = window.buffer == 0 and index < window.length
        return (window.first + index) * _CONSTANT_BYTES + 4 * source.channel if is_locked else None

    def _compute(self, slot: Slot, result: int) -> list[Instruction]:
        fetching, sources = self._operands(slot, ("src0", "src1", "src2"))
        name, modifiers = slot.name, dict(slot.modifiers)
        if name == "MOV" and modifiers.keys() & {"clamp", "omod"}:
            name = "MOV_FLOAT"
        outcome = [mask("sdst", registers.OUTCOME)] * name.startswith("PRED_")
        if outcome:  # here the bits of omod choose between a branch, a break and more
            modifiers["execute_mask_op"] = modifiers.pop("omod", 0)
        modifiers["pred_sel"] = slot.predicate * (slot.predicate < slots.WHERE_FALSE or bool(outcome))
        modifiers["update_pred"] = (slot.updates_exec or slot.updates_predicate) and not outcome
        modifiers["dst_gpr"] = slot.gpr * (name == "MOVA_INT")  # picks another index register
        return [*fetching, step(name, Unit.VALU, vgpr("vdst", result), *outcome, *sources, **modifiers)]

    def _write(self, slot: Slot, result: int, *, is_written: bool) -> list[Instruction]:
        value, register = vgpr("src0", result), channel_of(slot.gpr, slot.channel)
        if slot.name == "MOVA_INT":
            write = step("MOV", Unit.VALU, vgpr("vdst", registers.ADDRESS), value)
        elif is_written or not slot.writes:
            return []
        elif slot.is_relative:
            write = step("WRITE_RELATIVE", Unit.VALU, vgpr("vaddr", registers.ADDRESS), value, first=register)
        else:
            write = step("MOV", Unit.VALU, vgpr("vdst", register), value)
        return _predicated(slot, write)

    def _update_masks(self, slot: Slot) -> Iterator[Instruction]:
        if slot.updates_predicate:
            yield copy_mask(registers.PREDICATE, registers.OUTCOME)
        if slot.updates_exec:
            self.updates_exec = True
            yield copy_mask(registers.NEXT_EXEC, registers.OUTCOME)

    def _lds(self, slot: Slot) -> list[Instruction]:
        fetching, sources = self._operands(slot, _LDS_ROLES)
        result = [vgpr("vdst", registers.LDS_QUEUE)] * slot.fills_lds_queue
        overflows = slot.fills_lds_queue and self._queued > 0
        access = step(slot.name, Unit.LDS, *result, *sources, **slot.modifiers, longer_queue=overflows)
        return fetching + _predicated(slot, access)


def _has_effects(slot: Slot) -> bool:
    return (
        slot.updates_exec or slot.updates_predicate or slot.name == "MOVA_INT" or slot.name.startswith("OP")
    )


def _predicated(slot: Slot, action: Instruction) -> list[Instruction]:
    if not slot.predicate:
        return [action]
    narrowing = "s_and_b64" if slot.predicate == slots.WHERE_TRUE else "s_andn2_b64"
    return [
        copy_mask(registers.WHOLE_EXEC, EXEC),
        step(narrowing, Unit.SALU, mask("sdst"), mask("src0"), mask("src1", registers.PREDICATE)),
        action,
        copy_mask(EXEC, registers.WHOLE_EXEC),
    ]
