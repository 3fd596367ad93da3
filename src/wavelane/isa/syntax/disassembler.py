"""The text of a whole instruction."""

from collections.abc import Mapping

from wavelane.isa import widths
from wavelane.isa.forms import Form, Modifier, Slot
from wavelane.isa.operands import Kind
from wavelane.isa.syntax.constants import float_text, literal64_text, literal_text
from wavelane.isa.syntax.immediates import IMMEDIATES
from wavelane.isa.syntax.modifiers import PRINTERS, Context, list_text


def instruction_text(form: Form, word: int, modifiers: Mapping[str, int]) -> str:
    operands = [
        _operand_text(form, slot, word, modifiers) if slot else "off"
        for slot in form.written_operands
        if slot is None or "hidden" not in slot.flags
    ]
    # No comma follows the target of an export.
    target = operands.pop(0) if form.encoding.family == "EXP" else ""
    context = Context(form.dialect, modifiers.get("scope", 0))
    endings = [_modifier_text(modifier, word, context) for modifier in form.modifiers if modifier.is_printed]
    return " ".join(filter(None, [form.mnemonic + form.suffix, target, ", ".join(operands), *endings]))


def _modifier_text(modifier: Modifier, word: int, context: Context) -> str:
    value = modifier.field.read(word)
    if not modifier.places:
        return PRINTERS[modifier.name](value, context)
    text = list_text(modifier.name, value, modifier.places)
    return text if ("0" if modifier.defaults_to_ones else "1") in text else ""


def _operand_text(form: Form, slot: Slot, word: int, modifiers: Mapping[str, int]) -> str:
    if slot.is_immediate:
        return IMMEDIATES[slot.type](slot.field.read(word), form.dialect)
    spans = widths.spans(form, slot, word, modifiers) or []
    texts = [_value_text(slot, span, word, word >> 8 * form.encoding.size) for span in spans]
    return f"[{', '.join(texts)}]" if len(texts) > 1 else "".join(texts) or "off"


def _value_text(slot: Slot, span: widths.Span, word: int, literal: int) -> str:
    named = slot.resolve(*span)
    assert named, "the decoder has checked it"
    match named.kind:
        case Kind.INTEGER:
            text = str(named.value)
        case Kind.FLOAT:
            text = float_text(float(named.value), slot.type)
        case Kind.LITERAL:
            text = literal_text(literal & 0xFFFF_FFFF, slot.type)
        case Kind.LITERAL64:
            text = literal64_text(literal, slot.type)
        case Kind.VGPR if "true16" in slot.flags:
            is_high = word & slot.half_bit or slot.names_high_half(span.code)
            text = named.text + (".h" if is_high else ".l")
        case _:
            text = named.text
    return _with_input_modifiers(text, slot, word, is_number=not named.text and not text.startswith("lit"))


def _with_input_modifiers(text: str, slot: Slot, word: int, *, is_number: bool) -> str:
    if word & slot.sext_bit:
        return f"sext({text})"
    if word & slot.abs_bit:
        text, is_number = f"|{text}|", False
    if word & slot.neg_bit:
        return f"neg({text})" if is_number else f"-{text}"
    return text
