"""Writing a target's table as its differences from its predecessor's."""

import textwrap
from collections import defaultdict

from tools.isa_tables.sweep import Finding
from wavelane.isa.opcodes import FormLine, Row

_HEADER = "# Made by `python -m tools.isa_tables`. opcodes.py explains the format."
_LINE_LENGTH = 110


def rows_from(findings: list[Finding]) -> dict[str, Row]:
    by_mnemonic = defaultdict(list)
    for finding in findings:
        by_mnemonic[finding.mnemonic].append(finding)
    rows = {}
    for mnemonic, forms in by_mnemonic.items():
        opcode = forms[0].opcode
        rows[mnemonic] = Row(
            opcode, tuple(FormLine(form.encoding, form.opcode - opcode, form.syntax) for form in forms)
        )
    return rows


def table_text(rows: dict[str, Row], inherited: dict[str, Row]) -> str:
    paragraphs = [_HEADER]
    if removed := sorted(inherited.keys() - rows.keys()):
        paragraphs.append(
            textwrap.fill(" ".join(["removed", *removed]), _LINE_LENGTH, subsequent_indent="    ")
        )
    groups = defaultdict(list)
    for mnemonic, row in rows.items():
        if inherited.get(mnemonic) != row:
            groups[row.forms].append(f" {row.opcode:4} {mnemonic}")
    paragraphs += ["\n".join([*map(str, forms), *lines]) for forms, lines in groups.items()]
    return "\n\n".join(paragraphs) + "\n"
