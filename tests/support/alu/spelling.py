"""Writes the instructions that a rule covers as assembly, with each operand in a register of its own."""

import functools
import itertools
import re
from collections import defaultdict
from typing import NamedTuple

from tests.support.alu.numbers import FLAG
from tests.support.alu.rules import Constant, Rule, Signature, signature_of
from wavelane.isa import TARGETS, Decoder

SOURCE_VGPRS, RESULT_VGPR = (0, 32, 64), 96
SOURCE_SGPRS, RESULT_SGPR = (8, 12, 16), 20
# The other half of a dual instruction, in a register bank that is free.
_IDLE_PARTNER = "v_dual_mov_b32 v131, v131"


class Line(NamedTuple):
    text: str
    mnemonic: str
    rule: Rule
    signature: Signature
    registers: dict[int, int]  # by source
    constants: dict[int, Constant]
    destination: int
    writes_vcc: bool

    @property
    def is_scalar(self):
        return _is_scalar(self.mnemonic)


def _is_scalar(mnemonic):
    return mnemonic.startswith(("s_", "v_s_"))


@functools.cache
def _forms(target, wave_size):
    """By mnemonic, the shortest first."""
    decoder, forms = Decoder(TARGETS[target], wave_size), defaultdict(list)
    for _, form in decoder.forms({name for name in decoder.mnemonics if name.startswith(("s_", "v_"))}):
        if "dpp" not in form.suffix:
            forms[form.mnemonic].append(form)
    return {
        name: sorted(each, key=lambda form: ("sdwa" in form.suffix, form.encoding.size))
        for name, each in forms.items()
    }


@functools.cache
def _every_mnemonic():
    return sorted(
        {name for target in TARGETS.values() for name in Decoder(target, target.default_wave_size).mnemonics}
    )


@functools.cache
def _matching(pattern):
    """The halves of dual instructions follow the rules of their namesakes."""
    matches = re.compile(pattern).fullmatch
    names = [name for name in _every_mnemonic() if matches(name.replace("v_dual_", "v_"))]
    assert names, f"no target has {pattern}"
    return names


def _source_slots(form):
    return [slot for slot in form.slots if slot.role.startswith(("src", "simm"))]


def _high_halves(form, signature):
    """The slots that need their high half. The rules of mix instructions pick halves themselves."""
    if "_mix" in form.mnemonic:
        return []
    slots = [slot for slot, kind in zip(_source_slots(form), signature.sources, strict=False) if kind.shift]
    return [form.slots[0], *slots] if signature.results[0].shift else slots


def _can_encode(form, rule, signature):
    names = {modifier.key for modifier in form.modifiers}
    if not names.issuperset(re.findall(r"(?:^| )(\w+)", re.sub("mul:|div:", "omod:", rule.modifiers))):
        return False
    slots = _source_slots(form)
    for slot, around in zip(slots, rule.around, strict=False):
        if any(
            sign in around and flag not in slot.flags
            for sign, flag in (("-", "neg"), ("|", "abs"), ("sext", "sext"))
        ):
            return False
    if "dual" in form.mnemonic and rule.constants:
        return False
    takes_constants = all(
        index == 0 or form.encoding.size > 4 or _is_scalar(form.mnemonic) for index in rule.constants
    )
    return takes_constants and all(
        slot.flags & {"op_sel", "true16"} for slot in _high_halves(form, signature)
    )


def _register(letter, first, dwords):
    return f"{letter}{first}" if dwords == 1 else f"{letter}[{first}:{first + dwords - 1}]"


def _text(form, line):
    letter, vcc = "s" if line.is_scalar else "v", "vcc" if form.wave_size == 64 else "vcc_lo"
    high, sources, operands = _high_halves(form, line.signature), _source_slots(form), []
    for slot in (slot for slot in form.slots if "hidden" not in slot.flags):
        index = sources.index(slot) if slot in sources else None
        first = line.registers.get(index) if index is not None else line.destination
        if index in line.constants:
            text = line.constants[index].text
        elif first is None or (slot.role == "sdst" and not line.is_scalar):
            text = vcc
        else:
            half = (".h" if slot in high else ".l") if "true16" in slot.flags else ""
            text = _register(letter, first, slot.dwords) + half
        operands.append(dict(enumerate(line.rule.around)).get(index, "{}").format(text))
    text = f"{form.mnemonic}{form.suffix} {', '.join(operands)} {line.rule.modifiers}"
    if any("true16" not in slot.flags for slot in high):
        text += f" op_sel:{[int(slot in high) for slot in (*sources, form.slots[0])]}"
    if "dual" in form.mnemonic:
        return f"{text} :: {_IDLE_PARTNER}" if form.encoding.partner else f"{_IDLE_PARTNER} :: {text}"
    return text


def _constant_choices(form, rule, signature):
    """An immediate takes a few of its type's edge cases, in a line each."""
    for index, slot in enumerate(_source_slots(form)):
        if slot.is_immediate or slot.type in ("k16", "k32", "k64"):
            edges = signature.sources[index].edges[2::3]
            # The assembler would take a short number for the high half of a double.
            return [{index: Constant(hex(bits), bits)} for bits in edges if slot.type != "k64" or bits >> 32]
    return [dict(rule.constants)]


def _lines_of_form(form, rule, signature):
    is_scalar = _is_scalar(form.mnemonic)
    firsts, result = (SOURCE_SGPRS, RESULT_SGPR) if is_scalar else (SOURCE_VGPRS, RESULT_VGPR)
    may_overlap = rule.may_overlap and signature.old is None and signature.results[0] is not FLAG
    destinations = [result, firsts[0]] if may_overlap else [result]
    writes_vcc = not is_scalar and any(slot.role == "sdst" for slot in form.slots)
    for constants, destination in itertools.product(_constant_choices(form, rule, signature), destinations):
        registers = {
            index: destination if index == signature.old else firsts[index]
            for index, kind in enumerate(signature.sources)
            if kind is not FLAG and index not in constants
        }
        line = Line("", form.mnemonic, rule, signature, registers, constants, destination, writes_vcc)
        yield line._replace(text=_text(form, line))


def lines_of(rule, target, wave_size):
    if not re.fullmatch(rule.on, target):
        return
    forms = _forms(target, wave_size)
    for mnemonic in filter(forms.__contains__, _matching(rule.pattern)):
        signature = signature_of(rule, mnemonic)
        if form := next((form for form in forms[mnemonic] if _can_encode(form, rule, signature)), None):
            yield from _lines_of_form(form, rule, signature)
