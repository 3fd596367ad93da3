"""The opcode tables: `tables/TARGET.txt` lists the instructions that differ from the predecessor's.

A table is a series of paragraphs. One that starts with `removed` names instructions that the target has lost.
Any other gives some forms, a line each, and then the instructions that come in those forms, a row each:

    VOP2 _e32 vdst:b32 src0:b32 src1:b32
    VOP3 +256 _e64 vdst:b32 src0:b32,neg,abs src1:b32,neg,abs | clamp omod
       1 v_add_f32

A form is an encoding, what to add to the row's opcode, the mnemonic's suffix, operands and modifiers.
`forms.py` explains the last two.
"""

from collections.abc import Iterable
from typing import NamedTuple

from wavelane.isa.dialect import TABLES


class FormLine(NamedTuple):
    encoding: str
    opcode_offset: int
    syntax: str  # suffix, operands and modifiers, not parsed until an instruction needs them

    def __str__(self) -> str:
        offset = f"{self.opcode_offset:+}" if self.opcode_offset else ""
        return " ".join(filter(None, [self.encoding, offset, self.syntax]))


class Row(NamedTuple):
    opcode: int
    forms: tuple[FormLine, ...]


def load_rows(lineage: Iterable[str]) -> dict[str, Row]:
    """The instructions of the last target of `lineage`, by mnemonic."""
    rows: dict[str, Row] = {}
    for target_name in lineage:
        table = (TABLES / f"{target_name}.txt").read_text(encoding="utf-8")
        for paragraph in table.split("\n\n"):
            _apply_paragraph(paragraph, rows)
    return rows


def _apply_paragraph(paragraph: str, rows: dict[str, Row]) -> None:
    if paragraph.startswith("removed"):
        for mnemonic in paragraph.split()[1:]:
            del rows[mnemonic]
        return
    forms: tuple[FormLine, ...] = ()
    for line in paragraph.splitlines():
        if line.startswith(" "):
            opcode, mnemonic = line.split()
            rows[mnemonic] = Row(int(opcode), forms)
        elif not line.startswith("#"):
            forms += (_parse_form(line),)


def _parse_form(line: str) -> FormLine:
    encoding, _, rest = line.partition(" ")
    if not rest.startswith(("+", "-")):
        return FormLine(encoding, 0, rest)
    offset, _, syntax = rest.partition(" ")
    return FormLine(encoding, int(offset), syntax)
