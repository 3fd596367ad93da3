"""Finds the statement at which a GPU's run first parted from the host's."""

import re
from dataclasses import dataclass

import numpy as np

from tools.random_programs.host import Expected
from tools.random_programs.layout import SLICE_BYTES, UNWRITTEN, Memory
from tools.random_programs.program import Program
from tools.random_programs.value_types import BY_NAME

_ASSIGNED = re.compile(r"TRACE\(\w+, (v\d+)\)")
_VARIABLE = re.compile(r"\bv\d+\b")


@dataclass(frozen=True)
class Failure:
    description: str
    line: int | None = None  # of the guilty statement


def find_mismatch(expected: Expected, actual: Memory, lines_before: int) -> Failure | None:
    """None if the runs agree. Line numbers count `lines_before` lines ahead of the program's text."""
    if not np.array_equal(expected.after.traces, actual.traces):
        return _Traces(expected, actual, lines_before).first_difference()
    for area in ("slices", "buffer", "counters"):
        wanted, found = expected.after.outputs[area][0], actual.outputs[area][0]
        if wrong := np.flatnonzero(wanted != found).tolist():
            first = wrong[0]
            heading = (
                f"out->{area}[{first}] is {found[first]:#x}, not {wanted[first]:#x} ({len(wrong)} differ)"
            )
            return Failure("\n".join([heading, *_writers(expected.program, area, first, lines_before)]))
    return None


def _writers(program: Program, area: str, position: int, lines_before: int) -> list[str]:
    numbered = list(enumerate(program.lines, lines_before + 1))
    if area == "counters":
        starts = {int(start) for start in re.findall(r"out->counters \+ (\d+)", program.text)}
        mention = f"out->counters + {max((start for start in starts if start <= position), default=0)} +"
        return [f"line {number}: {line.strip()}" for number, line in numbered if mention in line]
    suspects = [str(number) for number, line in numbered if f"out->{area}" in line]
    return [f"It belongs to work-item {position // SLICE_BYTES}. See lines {', '.join(suspects)}."]


class _Traces:
    def __init__(self, expected: Expected, actual: Memory, lines_before: int) -> None:
        self._program = expected.program
        self._wanted, self._found = expected.after.traces, actual.traces
        self._lines = expected.lines
        self._lines_before = lines_before

    def first_difference(self) -> Failure:
        differs = self._wanted != self._found
        wrong_items = np.flatnonzero(differs.any(axis=1))
        first_entries = differs.argmax(axis=1)
        # A wrong value spreads to later lines and to other lanes, so the earliest line is the cause.
        item = min(wrong_items.tolist(), key=lambda item: self._line_near(item, first_entries[item]))
        entry = int(first_entries[item])
        group, slot = divmod(item, self._program.shape.group_items)
        wave, lane = divmod(slot, self._program.dialect.wave_size)
        place = f"work-item {item} (group {group}, wave {wave}, lane {lane}), trace entry {entry}"
        count = f"{len(wrong_items)} of {len(differs)} work-items differ"
        description = "\n".join([f"{place}; {count}", *self._explain(item, entry)])
        return Failure(description, self._lines_before + self._line_near(item, entry))

    def _explain(self, item: int, entry: int) -> list[str]:
        line = self._line_near(item, entry)
        statement = self._statement(line)
        found, wanted = int(self._found[item, entry]), int(self._wanted[item, entry])
        if not self._lines[item, entry]:
            return [f"The GPU wrote {found:#x} after the host's last statement here:", self._quoted(line)]
        (result,) = _ASSIGNED.findall(statement)
        earlier = {
            name: int(self._wanted[item, position])
            for position, number in enumerate(self._lines[item, :entry].tolist())
            for name in _ASSIGNED.findall(self._statement(number))
        }
        operands = dict.fromkeys(_VARIABLE.findall(_ASSIGNED.sub("", statement).partition("=")[2]))
        return [
            self._quoted(line),
            f"  gpu:  {'never reached' if found == UNWRITTEN else self._shown(result, found)}",
            f"  host: {self._shown(result, wanted)}",
            *(f"  {name} = {self._shown(name, earlier[name])}" for name in operands if name in earlier),
        ]

    def _line_near(self, item: int, entry: int) -> int:
        """The line that wrote the entry on the host, or else the last one before it."""
        return next((line for line in self._lines[item, entry::-1].tolist() if line), 0)

    def _statement(self, line: int) -> str:
        return self._program.lines[line - 1].strip() if line else ""

    def _quoted(self, line: int) -> str:
        return f"line {line + self._lines_before}: {self._statement(line)}"

    def _shown(self, variable: str, bits: int) -> str:
        declaration = re.search(rf"\b([iuf]\d\w*),? {variable}\b", self._program.text)
        assert declaration
        type_ = BY_NAME[declaration[1]]
        values = np.array([bits], np.uint64).view(type_.dtype)[: type_.elements]
        return f"{bits:#0{2 + 2 * type_.size}x} ({type_} {', '.join(map(str, values))})"
