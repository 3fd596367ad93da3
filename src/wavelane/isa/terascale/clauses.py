"""Decodes the contents of ALU clauses and fetch clauses."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from wavelane.isa.instruction import INVALID, Counter, Instruction, Unit
from wavelane.isa.operands import EXEC
from wavelane.isa.terascale import registers, slots
from wavelane.isa.terascale.bundles import ClauseLowering, Window
from wavelane.isa.terascale.memory import decode_fetch
from wavelane.isa.terascale.registers import CHANNELS, channel_of, vgpr
from wavelane.isa.terascale.slots import Slot, decode_slot
from wavelane.isa.terascale.steps import Word, copy_mask, described, step

WORD_BYTES = 8
FETCH_BYTES = 16
_BARRIER = "GROUP_BARRIER"


class Clause(NamedTuple):
    address: int
    data: bytes
    caller: int  # the address of the control-flow instruction that runs it

    def placed(self, instruction: Instruction, start: int, end: int) -> Instruction:
        """The last goes back to the control-flow program."""
        is_last = end >= len(self.data)
        return replace(
            instruction,
            address=self.address + start,
            encoded=self.data[start:end],
            caller=self.caller,
            branch_target=self.caller + WORD_BYTES if is_last else None,
            always_branches=is_last,
        )


class _Bundle(NamedTuple):
    start: int
    end: int
    slots: list[Slot]
    literals: list[int]


def fetches_of(clause: Clause) -> Iterator[Instruction]:
    for start in range(0, len(clause.data), FETCH_BYTES):
        fetch = decode_fetch(Word.from_bytes(clause.data[start : start + FETCH_BYTES], "little"))
        yield clause.placed(replace(fetch, steps=(fetch,)), start, start + FETCH_BYTES)


def bundles_of(
    clause: Clause, windows: Sequence[Window], ending: Sequence[Instruction]
) -> Iterator[Instruction]:
    """`ending` is what the control-flow instruction does after the clause."""
    lowering = ClauseLowering(windows)
    for bundle, following in itertools.pairwise([*_split(clause.data), None]):
        assert bundle
        if not _is_whole(bundle, len(clause.data)):
            yield clause.placed(Instruction(0, b"", INVALID, Unit.INTERNAL, (), {}), bundle.start, bundle.end)
            return
        working = [slot for slot in bundle.slots if slot.name != _BARRIER]
        steps = lowering.lower(working, bundle.literals, following.slots if following else ())
        if following is None:
            steps += [copy_mask(EXEC, registers.NEXT_EXEC)] * lowering.updates_exec + list(ending)
        # A wave that waits is at the next instruction already, so the barrier comes last.
        steps += [step(_BARRIER, Unit.INTERNAL)] * (len(working) < len(bundle.slots))
        yield clause.placed(
            _instruction(bundle, steps or [step("s_nop", Unit.INTERNAL)]), bundle.start, bundle.end
        )


def _split(data: bytes) -> Iterator[_Bundle]:
    end = 0
    while (start := end) < len(data):
        found: list[Slot] = []
        while end < len(data) and not (found and found[-1].is_last):
            found.append(decode_slot(Word.from_bytes(data[end : end + WORD_BYTES], "little")))
            end += WORD_BYTES
        # Literals follow in pairs.
        used = [each.channel for slot in found for each in slot.sources if each.select == slots.LITERAL]
        places = range(end, end + (max(used, default=-1) // 2 + 1) * WORD_BYTES, 4)
        end = places.stop
        yield _Bundle(start, end, found, [int.from_bytes(data[at : at + 4], "little") for at in places])


def _is_whole(bundle: _Bundle, clause_bytes: int) -> bool:
    """Each slot is taken once, in order, and the clause holds all of it."""
    are_in_order = all(first.channel < second.channel for first, second in itertools.pairwise(bundle.slots))
    return are_in_order and bundle.slots[-1].is_last and bundle.end <= clause_bytes


def _instruction(bundle: _Bundle, steps: Sequence[Instruction]) -> Instruction:
    parts = tuple(_part(slot, bundle.literals) for slot in bundle.slots)
    leading = next((part for part in parts if part.unit is not Unit.VALU), parts[0])
    pops = any(each.select == slots.POP_LDS_QUEUE for slot in bundle.slots for each in slot.sources)
    operands = next((each.operands for each in steps if each.unit is Unit.LDS), ())
    return described(
        Instruction(0, b"", leading.mnemonic, leading.unit, operands, {}, parts, steps=tuple(steps)),
        _text(bundle.slots, [part.text for part in parts]),
        counter=Counter.LGKM if leading.unit is Unit.LDS else None,
        waits={Counter.LGKM: 0} if pops or leading.mnemonic == _BARRIER else {},
        doing=steps,
    )


def _part(slot: Slot, literals: Sequence[int]) -> Instruction:
    """Its operands are the registers that it names. A forwarded result has the number of its slot."""
    unit = Unit.LDS if slot.uses_lds else Unit.INTERNAL if slot.name == _BARRIER else Unit.VALU
    operands = [vgpr("vdst", channel_of(slot.gpr, slot.channel))] * slot.writes
    for position, source in enumerate(slot.sources):
        if source.select < registers.GPRS:
            operands.append(vgpr(f"src{position}", channel_of(source.select, source.channel)))
        elif source.select == slots.PREVIOUS:
            operands.append(vgpr(f"src{position}", registers.RESULTS + source.channel))
    part = replace(step(slot.name, unit, *operands), modifiers={"slot": slot.channel})
    return described(part, slot.text(literals))


def _text(bundle: Sequence[Slot], texts: Sequence[str]) -> str:
    """An operation that takes several slots is written once, with all their letters."""
    pieces = []
    for _, group in itertools.groupby(
        zip(bundle, texts, strict=True), lambda each: (each[0].name, each[0].sources)
    ):
        members = list(group)
        kept = [text for slot, text in members if slot.writes]
        if len(members) > 1 and len(kept) == 1:
            pieces.append(("".join(CHANNELS[slot.channel] for slot, _ in members), kept[0]))
        else:
            pieces += [(CHANNELS[slot.channel], text) for slot, text in members]
    return "; ".join(f"{letters.lower()}: {text}" for letters, text in pieces)
