"""One operation of an ALU bundle: its fields and its text."""

import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

from wavelane.isa.terascale import opcodes
from wavelane.isa.terascale.registers import CHANNELS, GPRS
from wavelane.isa.terascale.steps import Word

POP_LDS_QUEUE, LITERAL, PREVIOUS = 221, 253, 254
WINDOW_CONSTANTS = 32
INLINE_CONSTANTS = {
    248: ("0.0", 0),
    249: ("1.0", 0x3F80_0000),
    250: ("1", 1),
    251: ("-1", 0xFFFF_FFFF),
    252: ("0.5", 0x3F00_0000),
}
WHERE_FALSE, WHERE_TRUE = 2, 3

_SOURCE_STARTS = (0, 13, 32)
_OUTPUT_FACTORS = ("", " * 2.0", " * 4.0", " / 2.0")
_PREDICATES = {WHERE_FALSE: "Pred_sel_zero", WHERE_TRUE: "Pred_sel_one"}
_LARGEST_PLAIN_INTEGER = 1 << 24


class Source(NamedTuple):
    select: int  # a GPR, a constant of either window, or one of the special values
    channel: int
    is_relative: bool
    neg: bool
    abs: bool

    @property
    def window(self) -> int | None:
        index = (self.select - GPRS) // WINDOW_CONSTANTS
        return index if index in (0, 1) else None

    def text(self, literals: Sequence[int]) -> str:
        name, letter = f"source {self.select}", CHANNELS[self.channel]
        if self.select < GPRS:
            name = _gpr_text(self.select, self.channel, is_relative=self.is_relative)
        elif self.window is not None:
            name = f"KC{self.window}[{self.select % WINDOW_CONSTANTS}].{letter}"
        elif self.select == LITERAL:
            name = _literal_text(literals[self.channel])
        elif self.select in INLINE_CONSTANTS:
            name = INLINE_CONSTANTS[self.select][0]
        name = {PREVIOUS: f"PV.{letter}", POP_LDS_QUEUE: "OQAP"}.get(self.select, name)
        return "-" * self.neg + (f"|{name}|" if self.abs else name)


class Slot(NamedTuple):
    name: str
    sources: tuple[Source, ...]
    gpr: int
    channel: int  # of the destination, which decides the slot too
    writes: bool
    is_relative: bool
    predicate: int
    updates_exec: bool
    updates_predicate: bool
    modifiers: dict[str, int]
    is_last: bool

    @property
    def uses_lds(self) -> bool:
        return self.name.startswith("LDS_")

    @property
    def fills_lds_queue(self) -> bool:
        return self.uses_lds and self.name.endswith("_RET")

    def text(self, literals: Sequence[int]) -> str:
        operands = [*self._destinations(), *(source.text(literals) for source in self.sources)]
        operands += [_PREDICATES[self.predicate]] if self.predicate in _PREDICATES else []
        return f"{self.name}{'_SAT' * self.modifiers.get('clamp', 0)} {', '.join(operands)}".strip()

    def _destinations(self) -> list[str]:
        if self.uses_lds or not self.sources:
            return ["OQAP"] * self.fills_lds_queue
        if self.name == "MOVA_INT":
            return ["AR.x"]
        flags = ["ExecMask"] * self.updates_exec + ["Pred"] * self.updates_predicate
        gpr = _gpr_text(self.gpr, self.channel, is_relative=self.is_relative)
        names = [gpr] * self.writes + flags or ["_"]
        return [" and ".join(names) + _OUTPUT_FACTORS[self.modifiers.get("omod", 0)]]


def decode_slot(word: Word) -> Slot:
    wide_opcode = word.field(45, 5)
    if wide_opcode == opcodes.LDS_ESCAPE:
        return _lds_slot(word)
    is_wide = wide_opcode >= min(opcodes.THREE_SOURCES)
    table, number = (
        (opcodes.THREE_SOURCES, wide_opcode) if is_wide else (opcodes.TWO_SOURCES, word.field(39, 11))
    )
    name, count = table.get(number, (f"OP{2 + is_wide}_{number:#04x}", 2 + is_wide))
    # The third source takes the place of these flags.
    flags = Word(1 << 4 if is_wide else word.field(32, 7))
    sources = [
        _source(word, start)._replace(
            neg=bool(word.field(start + 12)), abs=index < 2 and bool(flags.field(index))
        )
        for index, start in enumerate(_SOURCE_STARTS[:count])
    ]
    return Slot(
        name,
        tuple(sources),
        gpr=word.field(53, 7),
        channel=word.field(61, 2),
        writes=bool(flags.field(4)),
        is_relative=bool(word.field(60)),
        predicate=word.field(29, 2),
        updates_exec=bool(flags.field(2)),
        updates_predicate=bool(flags.field(3)),
        modifiers=word.unusual(clamp=(63, 1), index_mode=(26, 3)) | flags.unusual(omod=(5, 2)),
        is_last=bool(word.field(31)),
    )


def _lds_slot(word: Word) -> Slot:
    number = word.field(53, 6)
    name, count = opcodes.LDS.get(number, (f"LDS_{number:#04x}", 3))
    has_offset = any(word.field(bit) for bit in (12, 25, 44, 59, 60, 63))
    return Slot(
        name,
        tuple(_source(word, start) for start in _SOURCE_STARTS[:count]),
        gpr=0,
        channel=word.field(61, 2),
        writes=False,
        is_relative=False,
        predicate=word.field(29, 2),
        updates_exec=False,
        updates_predicate=False,
        modifiers=word.unusual(index_mode=(26, 3)) | ({"idx_offset": 1} if has_offset else {}),
        is_last=bool(word.field(31)),
    )


def _source(word: Word, start: int) -> Source:
    return Source(word.field(start, 9), word.field(start + 10, 2), bool(word.field(start + 9)), False, False)


def _gpr_text(gpr: int, channel: int, *, is_relative: bool) -> str:
    return f"T{f'({gpr} + AR.x)' if is_relative else gpr}.{CHANNELS[channel]}"


def _literal_text(bits: int) -> str:
    """The bits do not say which type they have, so this goes by what is likelier."""
    data = bits.to_bytes(4, "little")
    (integer,), (real,) = struct.unpack("<i", data), struct.unpack("<f", data)
    if abs(integer) <= _LARGEST_PLAIN_INTEGER:
        return str(integer)
    return f"{bits:#x}" + f"({real:g})" * (math.isfinite(real) and 1e-12 < abs(real) < 1e12)
