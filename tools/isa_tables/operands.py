"""Learning an instruction's operands by changing one field at a time."""

import re
from dataclasses import dataclass, field

from tools.isa_tables.questions import Investigation
from tools.isa_tables.specimen import Specimen
from tools.isa_tables.text import Line, parse_register
from wavelane.isa.codes import ACCUMULATION_BIT, FIRST_FLOAT, FIRST_VGPR, LITERAL, ZERO
from wavelane.isa.dialect import meaning
from wavelane.isa.syntax.immediates import IMMEDIATES

_REGISTER_NUMBER = 24
_REGISTER_CODES = {
    "v": FIRST_VGPR + _REGISTER_NUMBER,
    "s": _REGISTER_NUMBER,
    "a": ACCUMULATION_BIT + FIRST_VGPR + _REGISTER_NUMBER,
}
_IMMEDIATE_VALUES = (1, 2, 0x44, 0x91, 0x1234)
_BRANCH = re.compile(r"s_c?branch|s_call|s_subvector_loop")
_TAKES_LANE_MASK = re.compile(r"v_(dual_)?cndmask|v_(addc|subb)|v_.*_co_ci_")
# Where two fields have the same bits, the instruction decides which is meant. Otherwise the first is.
_PREFERRED_FIELDS = {
    "s_cmpk|s_setreg|s_cbranch|s_waitcnt": ("src",),
    "async_to_lds": ("vlds",),
    "async_from_lds": ("vlds.store",),
    "store|atomic": ("sdata", "vdata"),
    "v_smfmac": ("src2.index",),
    "ds_gws": ("vaddr.gws",),
}


@dataclass
class Described:
    """An operand as the tables write it."""

    field_name: str
    type: str = ""
    flags: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return f"{self.field_name}:{','.join([self.type, *self.flags])}" if self.type else self.field_name


def learn_operands(specimen: Specimen) -> Investigation[list[Described]]:
    if specimen.encoding.family == "EXP":
        return [Described("target", "target"), *(Described(f"src{index}", "export") for index in range(4))]
    located = yield from _locate_immediates(specimen)
    for position, name in (yield from _locate_registers(specimen)).items():
        located[position] = yield from _describe_register(specimen, name, position)
    operands: list[Described] = []
    for position in range(max([len(specimen.line.operands), *(position + 1 for position in located)])):
        operands.append(located.get(position) or (yield from _describe_implied(specimen, position, operands)))
    return _with_conventions(specimen, operands)


def _usable_fields(specimen: Specimen, *, immediate: bool) -> list[str]:
    encoding = specimen.encoding
    names = [
        name
        for name, bits in encoding.operand_fields.items()
        if name != "addresses" and bits.mask & ~encoding.mask and not bits.mask & encoding.opcode.mask
        if (name.endswith(".imm") or name in ("simm16", "attr")) == immediate
    ]
    preferred = [
        name
        for pattern, choices in _PREFERRED_FIELDS.items()
        if re.search(pattern, specimen.line.mnemonic)
        for name in choices
    ]
    return sorted(names, key=lambda name: preferred.index(name) if name in preferred else len(preferred))


def _operand(line: Line | None, position: int) -> str:
    return line.operands[position] if line and position < len(line.operands) else ""


def _locate_registers(specimen: Specimen) -> Investigation[dict[int, str]]:
    """The field behind each position in the text that shows the register that was put in it."""
    fields = specimen.encoding.fields
    trials = [
        (name, file)
        for name in _usable_fields(specimen, immediate=False)
        for file, code in _REGISTER_CODES.items()
        if fields[name].holds(code)
    ]
    lines = yield from specimen.ask(
        fields[name].write(specimen.word, _REGISTER_CODES[file]) for name, file in trials
    )
    located: dict[int, str] = {}
    for (name, file), line in zip(trials, lines, strict=True):
        for position, text in enumerate(line.operands if line else []):
            if (register := parse_register(text)) and register[:2] == (file, _REGISTER_NUMBER):
                located.setdefault(position, name)
    return located


def _locate_immediates(specimen: Specimen) -> Investigation[dict[int, Described]]:
    located = {}
    for name in _usable_fields(specimen, immediate=True):
        bits = specimen.encoding.fields[name]
        words = [specimen.word, *(bits.write(specimen.word, value) for value in _IMMEDIATE_VALUES)]
        answers = [
            (bits.read(word), line)
            for word, line in zip(words, (yield from specimen.ask(words)), strict=True)
            if line
        ]
        for position in range(len(specimen.line.operands) + 1):
            shown = {value: _operand(line, position) for value, line in answers}
            if len(set(shown.values())) > 1 and (type_ := _immediate_type(specimen, shown)):
                located[position] = Described(name, type_)
    return located


def _immediate_type(specimen: Specimen, shown: dict[int, str]) -> str | None:
    for type_, printer in IMMEDIATES.items():
        if all(printer(value, specimen.dialect) == text for value, text in shown.items()):
            return "branch" if type_ == "decimal" and _BRANCH.match(specimen.line.mnemonic) else type_
    return None


def _describe_register(specimen: Specimen, name: str, position: int) -> Investigation[Described]:
    bits = specimen.encoding.fields[name]
    trials = {"s": _REGISTER_CODES["s"], "v": _REGISTER_CODES["v"], "a": _REGISTER_CODES["a"]}
    trials |= {"odd": _REGISTER_CODES["v" if bits.holds(FIRST_VGPR) else "a"] + 1}
    trials |= {"zero": ZERO, "half": FIRST_FLOAT, "1/2pi": FIRST_FLOAT + 8}
    words = {label: bits.write(specimen.word, code) for label, code in trials.items() if bits.holds(code)}
    if bits.holds(LITERAL) and specimen.encoding.takes_literal:
        for literal in (0x3C00, 0x3F80, 0xFFFF, 0x3FF00000):
            words[hex(literal)] = bits.write(specimen.word, LITERAL) | literal << 8 * specimen.encoding.size
    lines = yield from specimen.ask(words.values())
    shown = {
        label: _operand(line, position)
        for label, line in zip(words, lines, strict=True)
        if line and line.is_clean
    }

    register_text = next(text for label in "vas" if parse_register(text := shown.get(label, "")))
    register = parse_register(register_text)
    assert register
    element = _constant_type(shown, register.dwords)
    count = register.dwords // (2 if element.endswith("64") else 1)
    flags = _restrictions(set(words), shown) if meaning(name) != "sdst" else []
    if specimen.dialect.record("vectors") and register.dwords > 1 and "odd" in shown:
        flags.append("unaligned")
    flags += ["true16"] if register_text.endswith(".l") else []
    return Described(name, element if count == 1 else f"{element}x{count}", flags)


def _constant_type(shown: dict[str, str], dwords: int) -> str:
    def is_inline(label: str) -> bool:
        return shown.get(label, "").startswith("lit(")

    if shown.get("half") == "0x3800":
        return "i16"
    if is_inline("0x3c00") or is_inline("0x3f80"):
        return ("" if is_inline("0xffff") else "pk") + ("f16" if is_inline("0x3c00") else "bf16")
    if shown.get("0x3ff00000") == "1.0" and dwords == 2:
        return "f64"
    is_wide = shown["1/2pi"] == "0.15915494309189532" if "1/2pi" in shown else dwords == 2
    return "b64" if is_wide and dwords % 2 == 0 else "b32"


def _restrictions(tried: set[str], shown: dict[str, str]) -> list[str]:
    accepted = {
        label for label in "sva" if (found := parse_register(shown.get(label, ""))) and found.file == label
    }
    accepted |= {"zero"} if shown.get("zero") == "0" else set()
    accepted |= {"0xffff"} if "0xffff" in shown.get("0xffff", "") else set()
    refused = tried - accepted
    if {"s", "zero"} <= refused:
        return ["vector"]
    flags = ["scalar"] if tried & {"v", "a"} and not accepted & {"v", "a"} else []
    flags += ["no-sgpr"] if "s" in refused else []
    return flags + (["register"] if "zero" in refused else ["no-literal"] if "0xffff" in refused else [])


def _describe_implied(
    specimen: Specimen, position: int, earlier: list[Described]
) -> Investigation[Described]:
    """An operand that no register or immediate field changes."""
    text, encoding = specimen.line.operands[position], specimen.encoding
    if text == "off":
        return Described("vaddr", "address") if "offen" in encoding.fields else Described("off")
    if text in ("vcc", "vcc_lo"):
        follows_source = any(operand.field_name.startswith("src") for operand in earlier)
        return Described("src.vcc" if follows_source else "sdst.vcc", "mask")
    if text == "null":
        return Described("saddr", "b64") if "saddr" in encoding.fields else Described("soffset", "b32")
    if "dmask" in encoding.fields:
        return Described("vaddr", "coordinates")
    if "src.k" not in encoding.fields:
        raise ValueError(f"no field explains operand {position} of {specimen.line}")
    if "lit64" in text or "_f64" in specimen.line.mnemonic:
        return Described("src.k64", "k64")
    (line,) = yield from specimen.ask([specimen.word | 1 << 8 * encoding.size])
    return Described("src.k", "k32" if _operand(line, position) == "0x1" else "imm32")


def _with_conventions(specimen: Specimen, operands: list[Described]) -> list[Described]:
    """Adds what the text does not show."""
    mnemonic, fields = specimen.line.mnemonic, specimen.encoding.fields
    if "simm16" in fields and not any(operand.field_name == "simm16" for operand in operands):
        operands.append(Described("simm16", "decimal", ["hidden"]))
    if mnemonic == "v_dual_cndmask_b32" and "src.vcc" in fields:
        operands.append(Described("src.vcc", "mask", ["hidden"]))
    for operand in operands:
        if operand.field_name == "simm16" and (operand.type == "branch" or mnemonic.endswith("_i32")):
            operand.flags.append("signed")
        if meaning(operand.field_name) == "src2" and _TAKES_LANE_MASK.match(mnemonic):
            operand.type, operand.flags = "mask", ["scalar", "register"]  # LLVM would print a VGPR here too
        if "dim" in fields and operand.field_name == "vaddr":
            operand.type = "coordinates"
        if "dmask" in fields and operand.field_name in ("vdst", "vdata") and "bvh" not in mnemonic:
            operand.type = "texels"
    return operands
