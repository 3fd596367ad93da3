"""A unit's line table: runs the program in .debug_line and looks addresses up in its rows."""

import bisect
import posixpath
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from wavelane.binary.dwarf.constants import Attribute
from wavelane.binary.dwarf.entries import Unit
from wavelane.binary.dwarf.forms import OFFSET_BYTES, read_value
from wavelane.binary.reader import Reader
from wavelane.binary.source_line import SourceLine
from wavelane.errors import InputError

_VERSIONS = range(2, 6)
_LAST_OPCODE = 255
_CONTENT_PATH = 1
_CONTENT_DIRECTORY = 2


class _Opcode(IntEnum):
    EXTENDED = 0
    COPY = 1
    ADVANCE_PC = 2
    ADVANCE_LINE = 3
    SET_FILE = 4
    SET_COLUMN = 5
    CONST_ADD_PC = 8
    FIXED_ADVANCE_PC = 9


class _Extended(IntEnum):
    END_SEQUENCE = 1
    SET_ADDRESS = 2


class _Encoding(NamedTuple):
    address_step: int
    line_base: int
    line_range: int
    first_special: int
    operand_counts: bytes  # of the standard opcodes, from 1


class _Path(NamedTuple):
    name: str
    directory: int = 0


class _Row(NamedTuple):
    address: int
    file: int
    line: int
    column: int


class _Span(NamedTuple):
    row: _Row
    end: int


class LineTable:
    def __init__(self, unit: Unit, offset: int) -> None:
        section = unit.sections.reader(".debug_line", offset)
        program = section.part(section.integer(OFFSET_BYTES))
        version = program.integer(2)
        if version not in _VERSIONS:
            raise InputError(f"unknown line table version {version}")
        program.skip(2 if version >= 5 else 0)  # the sizes of addresses and segment selectors
        header = program.part(program.integer(OFFSET_BYTES))
        encoding = _read_encoding(header, version)
        if version >= 5:
            self._directories = list(_described_paths(header, unit))
            self._files = list(_described_paths(header, unit))
        else:
            working_directory = _Path(unit.root.text(Attribute.COMP_DIR) or "")
            self._directories = [working_directory, *map(_Path, iter(header.text, ""))]
            self._files = [_Path(""), *_listed_files(header)]
        self._spans = sorted(_spans(program, encoding))

    def find(self, address: int) -> SourceLine | None:
        """Line 0 marks code that belongs to no one line."""
        after = bisect.bisect_right(self._spans, address, key=lambda span: span.row.address)
        if not after or address >= self._spans[after - 1].end:
            return None
        row = self._spans[after - 1].row
        return SourceLine(self.file(row.file), row.line, row.column)

    def file(self, number: int) -> str:
        if not 0 <= number < len(self._files) or not 0 <= self._files[number].directory < len(
            self._directories
        ):
            raise InputError(f"the line table has no file {number}")
        name, directory = self._files[number]
        # Other directories are relative to the first, unless they are absolute.
        within = self._directories[directory].name if directory else ""
        return posixpath.normpath(posixpath.join(self._directories[0].name, within, name))


def _read_encoding(header: Reader, version: int) -> _Encoding:
    address_step = header.byte()
    header.skip(2 if version >= 4 else 1)  # operations per instruction, and the default of is_stmt
    line_base, line_range, first_special = header.integer(1, signed=True), header.byte(), header.byte()
    if not line_range:
        raise InputError("the line range is zero")
    return _Encoding(address_step, line_base, line_range, first_special, header.take(first_special - 1))


def _described_paths(header: Reader, unit: Unit) -> Iterator[_Path]:
    columns = [(header.leb(), header.leb()) for _ in range(header.byte())]
    for _ in range(header.leb()):
        values = {content: read_value(header, form) for content, form in columns}
        if _CONTENT_PATH not in values:
            raise InputError("a file has no name")
        directory = values[_CONTENT_DIRECTORY].number if _CONTENT_DIRECTORY in values else 0
        yield _Path(unit.text(values[_CONTENT_PATH]), directory)


def _listed_files(header: Reader) -> Iterator[_Path]:
    while name := header.text():
        directory, _time, _size = header.leb(), header.leb(), header.leb()
        yield _Path(name, directory)


def _spans(program: Reader, encoding: _Encoding) -> Iterator[_Span]:
    """A row holds until the next one in its sequence."""
    while program.remaining:
        previous = None
        for row in _sequence(program, encoding):
            if previous and previous.address < row.address:
                yield _Span(previous, row.address)
            previous = row


def _sequence(program: Reader, encoding: _Encoding) -> Iterator[_Row]:
    address, file, line, column = 0, 1, 1, 0
    while True:
        match opcode := program.byte():
            case _ if opcode >= encoding.first_special:
                steps, lines = divmod(opcode - encoding.first_special, encoding.line_range)
                address += steps * encoding.address_step
                line += encoding.line_base + lines
                yield _Row(address, file, line, column)
            case _Opcode.EXTENDED:
                operands = program.part(program.leb())
                extended = operands.byte()
                if extended == _Extended.END_SEQUENCE:
                    yield _Row(address, file, line, column)
                    return
                if extended == _Extended.SET_ADDRESS:
                    address = operands.integer(operands.remaining)
            case _Opcode.COPY:
                yield _Row(address, file, line, column)
            case _Opcode.ADVANCE_PC:
                address += program.leb() * encoding.address_step
            case _Opcode.ADVANCE_LINE:
                line += program.leb(signed=True)
            case _Opcode.SET_FILE:
                file = program.leb()
            case _Opcode.SET_COLUMN:
                column = program.leb()
            case _Opcode.CONST_ADD_PC:
                address += (
                    (_LAST_OPCODE - encoding.first_special) // encoding.line_range * encoding.address_step
                )
            case _Opcode.FIXED_ADVANCE_PC:
                address += program.integer(2)
            case _:
                for _ in range(encoding.operand_counts[opcode - 1]):
                    program.leb()
