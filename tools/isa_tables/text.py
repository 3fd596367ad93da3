"""Taking apart a line of LLVM's disassembly."""

import re
from typing import NamedTuple

from wavelane.isa.syntax.modifiers import PRINTERS

_SUFFIX = re.compile(r"(_e32|_e64_dpp|_e64|_dpp|_sdwa)$")
_KEYWORDS = {name.partition(".")[0] for name in PRINTERS} - {"scc"} | {
    "mul",
    "div",
    "neg",
    "quad_perm",
    "dpp8",
}
_FIRST_MODIFIER = re.compile(rf"(?:^|\s)(?:{'|'.join(_KEYWORDS)}|scc)(?=[:\s]|$)")
# An operand runs to the next comma outside brackets, which nest two deep in the addresses of images.
_OPERAND = re.compile(r"(?:\([^()]*\)|\[(?:\[[^]]*\]|[^]])*\]|[^,])+")
_REGISTER = re.compile(r"([vsa])(?:(\d+)(?:\.[lh])?|\[(\d+):(\d+)\])")


class Line(NamedTuple):
    mnemonic: str
    suffix: str
    operands: list[str]
    modifiers: list[str]
    is_clean: bool  # LLVM had no complaint about an operand

    @property
    def length(self) -> int:
        return len(self.operands) + len(self.modifiers)


class Register(NamedTuple):
    file: str
    first: int
    dwords: int


def parse_line(text: str) -> Line:
    text = re.sub(r"/\* .*? \*/", "", text)
    is_clean = "/*" not in text
    name, _, rest = re.sub(r"/\*.*?\*/", "?", text).partition(" ")
    if name in ("exp", "export"):
        rest = rest.replace(" ", ", ", 1)
    split = found.start() if (found := _FIRST_MODIFIER.search(rest)) else len(rest)
    operands = [operand.strip() for operand in _OPERAND.findall(rest[:split]) if operand.strip()]
    mnemonic = _SUFFIX.sub("", name)
    return Line(mnemonic, name[len(mnemonic) :], operands, rest[split:].split(), is_clean)


def parse_register(text: str) -> Register | None:
    if not (found := _REGISTER.fullmatch(text)):
        return None
    file, only, first, last = found.groups()
    return Register(file, int(only), 1) if only else Register(file, int(first), int(last) - int(first) + 1)
