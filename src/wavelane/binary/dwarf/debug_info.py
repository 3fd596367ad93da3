"""Answers questions from debug information. Where it is damaged, the answer is None."""

import contextlib
from collections.abc import Iterator
from functools import cached_property

from wavelane.binary.declarations import OPENCL_BODY_PREFIX, Declaration
from wavelane.binary.dwarf.constants import Attribute, Tag
from wavelane.binary.dwarf.entries import Entry, Unit, read_entries
from wavelane.binary.dwarf.lines import LineTable
from wavelane.binary.dwarf.parameters import declarations
from wavelane.binary.dwarf.ranges import covers
from wavelane.binary.dwarf.sections import Sections
from wavelane.binary.elf import Elf
from wavelane.binary.linking import Linker
from wavelane.binary.source_line import SourceLine
from wavelane.errors import Error


class DebugInfo:
    def __init__(self, elf: Elf, linker: Linker) -> None:
        self._sections = Sections(elf, linker)

    def parameters(self, address: int) -> list[Declaration] | None:
        """Those of the function that starts at `address`."""
        with contextlib.suppress(Error):
            if function := self._functions.get(address):
                return declarations(function)
        return None

    def source_line(self, address: int) -> SourceLine | None:
        with contextlib.suppress(Error):
            for unit, table in self._line_tables.items():
                if place := table.find(address):
                    call_site = self._call_site(unit, address)
                    if place.line <= 0:
                        return call_site
                    return place._replace(
                        call_site=call_site if call_site and call_site.file != place.file else None
                    )
        return None

    @cached_property
    def _entries(self) -> list[Entry]:
        with contextlib.suppress(Error):
            return list(read_entries(self._sections).values())
        return []

    @cached_property
    def _functions(self) -> dict[int, Entry]:
        functions = {}
        for entry in self._entries:
            if entry.tag == Tag.SUBPROGRAM:
                with contextlib.suppress(Error):
                    if (address := entry.address(Attribute.LOW_PC)) is not None:
                        functions[address] = entry
        return functions

    @cached_property
    def _line_tables(self) -> dict[Unit, LineTable]:
        tables = {}
        for unit in dict.fromkeys(entry.unit for entry in self._entries):
            with contextlib.suppress(Error):
                if (offset := unit.root.number(Attribute.STMT_LIST)) is not None:
                    tables[unit] = LineTable(unit, offset)
        return tables

    def _call_site(self, unit: Unit, address: int) -> SourceLine | None:
        """The outermost call that was inlined to give the code at `address`."""
        start = max((start for start in self._functions if start <= address), default=None)
        if start is None or self._functions[start].unit is not unit:
            return None
        for call in _inlined_calls(self._functions[start], address):
            line, file = call.number(Attribute.CALL_LINE), call.number(Attribute.CALL_FILE)
            if line and file is not None and not _is_opencl_body(call):
                return SourceLine(
                    self._line_tables[unit].file(file), line, call.number(Attribute.CALL_COLUMN) or 0
                )
        return None


def _inlined_calls(function: Entry, address: int) -> Iterator[Entry]:
    """Outermost first."""
    pending = list(function.children)
    while pending:
        entry = pending.pop()
        if entry.tag != Tag.INLINED_SUBROUTINE:
            pending += entry.children
        elif covers(entry, address):
            yield entry
            pending = list(entry.children)


def _is_opencl_body(call: Entry) -> bool:
    """Clang makes an OpenCL kernel call a copy of itself, which is no call in the source."""
    callee = call.reference(Attribute.ABSTRACT_ORIGIN) or call
    names = (callee.text(Attribute.LINKAGE_NAME), callee.text(Attribute.NAME))
    return any(name and name.startswith(OPENCL_BODY_PREFIX) for name in names)
