"""Finding a valid instruction for an opcode, as the starting point for learning its form."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product

from tools.isa_tables import llvm
from tools.isa_tables.questions import Investigation
from tools.isa_tables.text import Line, parse_line
from wavelane.isa.codes import FIRST_VGPR
from wavelane.isa.dialect import Dialect, Encoding

DUAL_MOVE = 8
# Encodings that share their identifying bits with another are told apart by their instructions.
_OWN_MNEMONICS = {
    "MFMA": r"v_mfma_(?!ld_|scale)|v_smfmac",
    "MTBUF": "tbuffer_",
    "TENSOR": "tensor_(load|store)",
}
# Some instructions are only valid with these fields set.
_SEEDS: tuple[dict[str, int], ...] = (
    {},
    {"op_sel_hi": 7},
    {"op_sel_hi": 3},
    {"gds": 1},
    {"dst_sel": 6},
    {"glc": 1},
    {"sdst": 126},
    {"dmask": 1},
    {"dmask": 3},
    {"dmask": 15, "unorm": 1, "r128": 1},
    {"dmask": 15, "r128": 1},
    {"dmask": 1, "dim": 6},
)


@dataclass(frozen=True)
class Specimen:
    dialect: Dialect
    encoding: Encoding
    word: int
    line: Line

    def ask(self, words: Iterable[int]) -> Investigation[list[Line | None]]:
        """The text of each variation; None where it is no longer this instruction."""
        lines = [read_answer(self.encoding, answer) for answer in (yield list(words))]
        own = self.line.mnemonic, self.line.suffix
        return [line if line and (line.mnemonic, line.suffix) == own else None for line in lines]


def find_specimen(dialect: Dialect, encoding: Encoding, opcode: int) -> Investigation[Specimen | None]:
    words = [encoding.opcode.write(word, opcode) for word in _candidates(dialect, encoding)]
    words = [word for word in words if not any(rival.matches(word) for rival in _rivals(dialect, encoding))]
    specimens = [
        Specimen(dialect, encoding, word, line)
        for word, answer in zip(words, (yield words), strict=True)
        if answer and answer.size >= encoding.size and (line := read_answer(encoding, answer))
        if line.is_clean and _belongs(line, encoding)
    ]
    return min(specimens, key=lambda specimen: specimen.line.length, default=None)


def read_answer(encoding: Encoding, answer: llvm.Disassembly | None) -> Line | None:
    return parse_line(answer.text.split(" :: ")[0 if encoding.partner else -1]) if answer else None


def _belongs(line: Line, encoding: Encoding) -> bool:
    if encoding.family in _OWN_MNEMONICS:
        return bool(re.match(_OWN_MNEMONICS[encoding.family], line.mnemonic))
    if ("sdwa" in encoding.fields) != any("_sel:" in modifier for modifier in line.modifiers):
        return False
    if ("dpp16" in encoding.fields or "dpp8" in encoding.fields) != bool(
        re.search("row_mask|dpp8", "".join(line.modifiers))
    ):
        return False
    return not any(re.match(pattern, line.mnemonic) for pattern in _OWN_MNEMONICS.values())


@cache
def _rivals(dialect: Dialect, encoding: Encoding) -> list[Encoding]:
    """The encodings that are special cases of this one."""
    return [
        other
        for other in dialect.all_encodings()
        if other.mask != encoding.mask and other.mask & encoding.mask == encoding.mask
        if any(encoding.matches(pattern) for pattern in other.patterns)
    ]


@cache
def _candidates(dialect: Dialect, encoding: Encoding) -> list[int]:
    return list(dict.fromkeys(_seeded_words(dialect, encoding)))


def _seeded_words(dialect: Dialect, encoding: Encoding) -> Iterator[int]:
    start = encoding.patterns[0]
    for other in dialect.all_encodings():
        if other.name == encoding.partner or other.partner == encoding.name:
            start = other.opcode.write(start, DUAL_MOVE)
    sources = [field for name, field in encoding.fields.items() if re.fullmatch(r"src\d", name)]
    for seed, codes in product(_SEEDS, product((FIRST_VGPR, 0), repeat=len(sources))):
        if seed.keys() <= encoding.fields.keys():
            word = start
            for field, code in zip(sources, codes, strict=True):
                word = field.write(word, code)
            for name, value in seed.items():
                word = encoding.fields[name].write(word, value)
            if encoding.matches(word):
                yield word
