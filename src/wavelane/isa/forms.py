"""One form of an instruction: where its operands and modifiers lie, and what they may be.

In a table an operand is `field:type,flag...`, or the word `off`. Its type is one of:

- how constants are read (`CONSTANT_TYPES`), followed by `xN` for N of them; or two of those, `wave32/wave64`;
- `mask`, a bit per lane;
- `k16`, `k32`, `k64` or `imm32`, a literal that is always there;
- one of `VARIABLE_TYPES`, whose width depends on the modifiers;
- the syntax of an immediate (see `syntax/immediates.py`).

Its flags are:

- `neg`, `abs`, `sext`: it takes that input modifier;
- `op_sel`: that field picks its half; `true16`: it is written with `.l` or `.h`;
- `vector`, `scalar`, `register`, `no-sgpr`, `no-literal`: what it must be;
- `unaligned`: its range may start at an odd register, on a target where others may not;
- `signed`: an immediate that is sign-extended; `hidden`: it is not printed.

After `|` come the modifiers, by field. `op_sel:013` is a mask, printed as a list of those bits (`-` stands
for a place that is always 0, and a final `*` for a default of all ones). One in parentheses is not printed.
`gds=1` requires a field to have that value. `@32` or `@64` limits a modifier to that wave size, and the word
`wave32` marks a form that wave64 lacks.
"""

from collections.abc import Iterable
from functools import reduce
from operator import or_
from typing import NamedTuple

from wavelane.isa.codes import FIRST_VGPR, Named, operand_codes
from wavelane.isa.dialect import Dialect, Encoding, meaning
from wavelane.isa.fields import Field, sign_extend
from wavelane.isa.operands import Kind, Operand

CONSTANT_TYPES = {"b32": 1, "i16": 1, "f16": 1, "bf16": 1, "pkf16": 1, "pkbf16": 1, "b64": 2, "f64": 2}
LITERAL_TYPES = {"k16": 1, "k32": 1, "imm32": 1, "k64": 2}
VARIABLE_TYPES = frozenset({"address", "coordinates", "texels", "export"})
DESTINATION_OP_SEL = 3
TRUE16_HIGH_HALF = 128

_VECTORS = frozenset({Kind.VGPR, Kind.AGPR})
_REGISTERS = _VECTORS | {Kind.SGPR, Kind.NULL}
_LITERALS = frozenset({Kind.LITERAL, Kind.LITERAL64})
_KINDS_BY_FLAG = {
    "vector": _VECTORS,
    "scalar": frozenset(Kind) - _VECTORS,
    "register": _REGISTERS | {Kind.SPECIAL},
    "no-sgpr": frozenset(Kind) - {Kind.SGPR, Kind.NULL, Kind.SPECIAL},
    "no-literal": frozenset(Kind) - _LITERALS,
}


class Slot:
    """An operand of a form."""

    def __init__(self, token: str, role: str, encoding: Encoding, dialect: Dialect, wave_size: int) -> None:
        name, _, description = token.partition(":")
        type_, *flags = description.split(",")
        self.role = role
        self.field = encoding.fields[name]
        self.flags = frozenset(flags)
        self.type, self.dwords = _parse_type(type_, wave_size)
        self.is_immediate = not self.dwords and self.type not in VARIABLE_TYPES
        self._codes = operand_codes(dialect)
        self._kinds = self._allowed_kinds(encoding)
        self._needs_even = "even" in dialect.record("vectors") and "unaligned" not in flags
        self._numbers_halves = "true16" in flags and "op_sel" not in encoding.fields

        index = (
            DESTINATION_OP_SEL if role == "vdst" else int(meaning(name)[3:] or 0) if "src" in name[:3] else 0
        )
        self.neg_bit, self.abs_bit, self.sext_bit, self.half_bit = (
            encoding.fields[flag].bit(index) if flag in flags else 0
            for flag in ("neg", "abs", "sext", "op_sel")
        )
        self.modifier_bits = self.neg_bit | self.abs_bit | self.sext_bit | self.half_bit
        # Mix instructions are written with - and | |, but hand these on as the masks neg_lo and neg_hi.
        self._operand_bits = self.half_bit if "neg_lo" in encoding.fields else self.modifier_bits
        self._plain_operands: dict[int, Operand | None] = {}

    def read(self, word: int) -> Operand | None:
        """The operand at its usual width, without a literal's value; None if it makes no sense."""
        code = self.field.read(word)
        if self.is_immediate:
            signed = "signed" in self.flags
            return Operand(self.role, Kind.INTEGER, sign_extend(code, self.field.width) if signed else code)
        if code not in self._plain_operands:
            self._plain_operands[code] = self.operand(code, self.dwords)
        operand = self._plain_operands[code]
        if operand is None or not word & self._operand_bits:
            return operand
        return operand._replace(
            neg=bool(word & self.neg_bit),
            abs=bool(word & self.abs_bit),
            sext=bool(word & self.sext_bit),
            high_half=operand.high_half or bool(word & self.half_bit),
        )

    def operand(self, code: int, dwords: int) -> Operand | None:
        named = self.resolve(code, dwords)
        if named is None or named.kind not in self._kinds:
            return None
        if self._needs_even and dwords > 1 and named.kind in _VECTORS and code % 2:
            return None
        return Operand(self.role, named.kind, named.value, dwords, high_half=self.names_high_half(code))

    def resolve(self, code: int, dwords: int) -> Named | None:
        return self._codes.resolve(code - TRUE16_HIGH_HALF * self.names_high_half(code), dwords)

    def names_high_half(self, code: int) -> bool:
        return self._numbers_halves and code >= FIRST_VGPR + TRUE16_HIGH_HALF

    def _allowed_kinds(self, encoding: Encoding) -> frozenset[Kind]:
        kinds = _REGISTERS if self.role == "sdst" else frozenset(Kind)
        if not encoding.takes_literal:
            kinds -= _LITERALS
        if self.dwords != 2:
            kinds -= {Kind.LITERAL64}
        return kinds.intersection(*(_KINDS_BY_FLAG[flag] for flag in self.flags & _KINDS_BY_FLAG.keys()))


class Modifier(NamedTuple):
    name: str  # the field's
    key: str  # in `Instruction.modifiers`
    field: Field
    bits: int  # of the instruction, that it may use
    places: str = ""  # of a mask, the bit shown in each place of its list
    defaults_to_ones: bool = False
    is_printed: bool = True


class Form:
    def __init__(
        self, mnemonic: str, encoding: Encoding, syntax: str, dialect: Dialect, wave_size: int
    ) -> None:
        self.mnemonic = mnemonic
        self.encoding = encoding
        self.dialect = dialect
        self.wave_size = wave_size
        operands, _, modifiers = (part.split() for part in syntax.partition("|"))
        self.suffix = operands.pop(0) if operands and operands[0].startswith("_") else ""
        modifiers = [token.removesuffix(f"@{wave_size}") for token in modifiers]
        modifiers = [token for token in modifiers if "@" not in token]
        self.exists = "wave32" not in modifiers or wave_size == 32
        self.written_operands = self._parse_operands(operands)  # None stands for `off`
        self.slots = [slot for slot in self.written_operands if slot]
        self.modifiers = [
            _parse_modifier(token, encoding) for token in modifiers if token != "wave32" and "=" not in token
        ]

        used = union(slot.field.mask | slot.modifier_bits for slot in self.slots)
        used |= union(modifier.bits for modifier in self.modifiers) | encoding.mask | encoding.opcode.mask
        # A modifier that the instruction does not take would otherwise be dropped in silence.
        self.fixed_mask = union(field.mask for field in encoding.modifier_fields.values()) & ~used
        self.fixed_bits = 0
        for name, value in (token.split("=") for token in modifiers if "=" in token):
            self.fixed_mask |= encoding.fields[name].mask
            self.fixed_bits = encoding.fields[name].write(self.fixed_bits, int(value))

    def _parse_operands(self, tokens: list[str]) -> list[Slot | None]:
        slots: list[Slot | None] = []
        sources = 0
        for token in tokens:
            role = meaning(token.partition(":")[0])
            if role.startswith("src"):
                role = f"src{sources}"
                sources += 1
            is_off = token == "off"
            slots.append(None if is_off else Slot(token, role, self.encoding, self.dialect, self.wave_size))
        return slots


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def _parse_type(description: str, wave_size: int) -> tuple[str, int]:
    """The type of a constant given to the operand, and the operand's width in dwords (0 if it has none)."""
    if description == "mask":
        description = "b32/b64"
    description = description.split("/")[0 if wave_size == 32 else -1]
    element, _, count = description.partition("x")
    if element in CONSTANT_TYPES:
        return element, CONSTANT_TYPES[element] * int(count or 1)
    return description, LITERAL_TYPES.get(description, 0)


def _parse_modifier(token: str, encoding: Encoding) -> Modifier:
    name, _, places = token.strip("()*").partition(":")
    field = encoding.fields[name]
    bits = union(field.bit(int(place)) for place in places if place != "-") if places else field.mask
    if name == "op_sel_hi":
        bits = field.mask  # assemblers set the bits of absent sources
    return Modifier(name, meaning(name), field, bits, places, token.endswith("*"), not token.startswith("("))
