"""Learning which modifiers an instruction takes, by setting each and seeing whether the text shows it."""

import re

from tools.isa_tables.operands import Described
from tools.isa_tables.questions import Investigation
from tools.isa_tables.specimen import Specimen
from tools.isa_tables.text import Line
from wavelane.isa.dialect import meaning
from wavelane.isa.forms import DESTINATION_OP_SEL, union
from wavelane.isa.syntax.modifiers import PRINTERS, Context

_MASKS = ("op_sel", "op_sel_hi", "neg_lo", "neg_hi")
_INPUT_MODIFIERS = {"neg": ("-", "neg("), "abs": ("|",), "sext": ("sext(",)}
_DPP_CONTROLS = {
    "dpp16": ("dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl", "fi"),
    "dpp8": ("lane_selects", "fi"),
}
_NEVER_PRINTED = ("dfmt", "nfmt", "en", "nsa")
# Bits that compilers set, although the text has no place for them.
_SET_UNPRINTED = {"buffer_wbl2": ("glc", "scc")}
_PRINTED_FIRST = {"v_interp": ("high", "clamp", "omod"), "buffer_store_lds": ("offset", "lds")}
_TRIAL_VALUES = {"th": (2,), "format": (2,), "dmask": (1, 3, 15), "offset": (1, 0x102)}
# Operands whose bit of op_sel picks no 16-bit half: it picks a byte, has another use, or has none.
_WHOLE_OPERANDS = {
    r"v_permlane|v_align|v_cvt_.*f32_[fb][fp][468]$": "vdst src0 src1 src2",
    r"v_cvt_.*_[fb][fp][468]$": "src0 src1 src2",
    r"v_cvt_.*(sr_[fb][fp]8|fp4)_": "vdst src0 src1 src2",
    r"v_cvt_.*_f32$|v_cvt_scale|v_ashr_pk": "src0 src1 src2",
    r"v_cvt_scalef32_pk_(?!fp8_|bf8_)|v_cvt_pk_?norm|v_pack_|v_cvt_f32_|v_cvt_[iu]32_": "vdst",
    r"v_mad_[iu]32_[iu]16": "vdst src2",
    r"v_dot2_": "src0 src1",
}


def learn_modifiers(specimen: Specimen, operands: list[Described]) -> Investigation[list[str]]:
    """The form's modifiers as the tables write them. Input modifiers are added to `operands` as flags."""
    encoding = specimen.encoding
    taken = union(encoding.fields[operand.field_name].mask for operand in operands if operand.type)
    free = {name: field for name, field in encoding.modifier_fields.items() if not field.mask & taken}
    for name in _INPUT_MODIFIERS:
        if name in free:
            yield from _flag_input_modifier(specimen, name, operands)

    tokens = []
    found: set[str] = set()
    for name in PRINTERS:
        if name not in free or not free[name].mask or meaning(name) in found:
            continue
        if name in _MASKS:
            token = yield from _learn_mask(specimen, name, operands)
        else:
            is_dpp_control = any(name in _DPP_CONTROLS[kind] for kind in _DPP_CONTROLS.keys() & free.keys())
            token = name if is_dpp_control or (yield from _is_taken(specimen, name)) else ""
        if token:
            tokens.append(token)
            found.add(meaning(name))
    unprinted = (*_NEVER_PRINTED, *_SET_UNPRINTED.get(specimen.line.mnemonic, ()))
    tokens += [f"({name})" for name, field in free.items() if not field.mask or name in unprinted]
    tokens = _in_printed_order(specimen.line.mnemonic, _with_unprinted_masks(specimen, tokens, operands))
    return tokens + (yield from _required_values(specimen, found))


def _in_printed_order(mnemonic: str, tokens: list[str]) -> list[str]:
    first = next((names for start, names in _PRINTED_FIRST.items() if mnemonic.startswith(start)), ())
    return sorted(tokens, key=lambda token: token not in first)


def _required_values(specimen: Specimen, printed: set[str]) -> Investigation[list[str]]:
    """The fields that the specimen has to have set."""
    fields = specimen.encoding.fields
    names = ["gds", "glc", "unorm", "r128", *(name for name in ("dmask", "dst_sel") if name not in printed)]
    names = [
        name
        for name in names
        if name in fields and specimen.word & fields[name].mask & ~specimen.encoding.mask
    ]
    lines = yield from specimen.ask(fields[name].write(specimen.word, 0) for name in names)
    return [
        f"{name}={fields[name].read(specimen.word)}"
        for name, line in zip(names, lines, strict=True)
        if not line
    ]


def _is_taken(specimen: Specimen, name: str) -> Investigation[bool]:
    field, context = specimen.encoding.fields[name], Context(specimen.dialect)
    if shown := PRINTERS[name](field.read(specimen.word), context):
        return shown in specimen.line.modifiers
    values = [value for value in _TRIAL_VALUES.get(meaning(name), (1, 2)) if field.holds(value)]
    lines = yield from specimen.ask(field.write(specimen.word, value) for value in values)
    outcomes = [
        line is not None
        and len(line.operands) == len(specimen.line.operands)
        and PRINTERS[name](value, context) in line.modifiers
        for value, line in zip(values, lines, strict=True)
    ]
    return any(outcomes) if name == "dmask" else all(outcomes)


def _flag_input_modifier(specimen: Specimen, name: str, operands: list[Described]) -> Investigation[None]:
    field = specimen.encoding.fields[name]
    lines = yield from specimen.ask(specimen.word | field.bit(index) for index in range(field.width))
    for index, line in enumerate(lines):
        for operand, text in zip(operands, line.operands if line else [], strict=False):
            if meaning(operand.field_name) == f"src{index}" and text.startswith(_INPUT_MODIFIERS[name]):
                operand.flags.append(name)


def _listed(line: Line | None, name: str) -> list[str] | None:
    texts = [text for text in (line.modifiers if line else []) if text.startswith(f"{name}:[")]
    return re.findall(r"\d", texts[0]) if texts else None


def _learn_mask(specimen: Specimen, name: str, operands: list[Described]) -> Investigation[str]:
    field = specimen.encoding.fields[name]
    lines = yield from specimen.ask(specimen.word ^ field.bit(index) for index in range(field.width))
    before = _listed(specimen.line, name)
    places: dict[int, str] = {}
    length, defaults_to_ones = 0, False
    for index, line in enumerate(lines):
        if listed := _listed(line, name):
            was_set = bool(specimen.word & field.bit(index))
            usual = before or [str(int(was_set))] * len(listed)
            changed = [place for place, bit in enumerate(listed) if bit != usual[place]]
            if len(changed) == 1:
                places[changed[0]] = str(index)
                length, defaults_to_ones = len(listed), was_set != bool(before)
        if name == "op_sel" and line and "neg_lo" not in specimen.encoding.fields:
            _flag_half(specimen, index, line, operands, is_listed=str(index) in places.values())
    listing = "".join(places.get(place, "-") for place in range(length))
    return f"{name}:{listing}{'*' * defaults_to_ones}" if places else ""


def _flag_half(
    specimen: Specimen, index: int, line: Line, operands: list[Described], *, is_listed: bool
) -> None:
    role = "vdst" if index == DESTINATION_OP_SEL else f"src{index}"
    is_whole = any(
        re.match(pattern, line.mnemonic) and role in roles.split()
        for pattern, roles in _WHOLE_OPERANDS.items()
    )
    has_halves = any("true16" in operand.flags for operand in operands)
    for operand, text in zip(operands, line.operands, strict=False):
        may_be_half = is_listed and not (is_whole or has_halves) and not re.search("x|64", operand.type)
        if (
            operand.field_name == role
            and (text.endswith(".h") or may_be_half)
            and "cbsz" not in specimen.encoding.fields
        ):
            operand.flags.append("op_sel")


def _with_unprinted_masks(specimen: Specimen, tokens: list[str], operands: list[Described]) -> list[str]:
    """Masks that the text leaves out, or shows only on the operands."""
    fields = specimen.encoding.fields
    printed = {token.partition(":")[0] for token in tokens}
    flags = {"op_sel": "op_sel"} | ({"neg_lo": "neg", "neg_hi": "abs"} if "neg_lo" in fields else {})
    for name, flag in flags.items():
        roles = [operand.field_name for operand in operands if flag in operand.flags]
        if roles and name not in printed:
            places = sorted(str(DESTINATION_OP_SEL) if role == "vdst" else role[3] for role in roles)
            tokens.append(f"({name}:{''.join(places)})")
    if "op_sel_hi" in fields and "op_sel_hi" not in printed:
        tokens.append("(op_sel_hi)")
    return tokens
