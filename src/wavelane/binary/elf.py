"""The tables of a little-endian ELF file, each checked against the file's bounds."""

import operator
import struct
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from wavelane.binary.reader import Reader, align_up, span, unpack, unpack_table
from wavelane.errors import InputError, Unsupported

MAGIC = b"\x7fELF"
MACHINE_AMDGPU = 224

_CLASS_32, _CLASS_64 = 1, 2
_LITTLE_ENDIAN = 1
_LOADABLE_SEGMENT = 1
_WEAK_BINDING = 2
_NOTE_ALIGNMENT = 4
_INDEX_IS_ELSEWHERE = 0xFFFF
# Names may share bytes, so a small corrupt table could otherwise spell gigabytes.
_MOST_USES_OF_A_NAME_BYTE = 64

_HEADER = struct.Struct("<4xBBxBB7xHH4x8xQQI4xH2xHH")
_SECTION = struct.Struct("<IIQQQQIIQ8x")
_PROGRAM_HEADER = struct.Struct("<IIQQ8xQQ8x")
_SYMBOL = struct.Struct("<IBxHQQ")
_RELOCATION = struct.Struct("<QIIq")
# Only TeraScale's objects have 32 bits. They are never linked, and keep their addends in place.
_HEADER_32 = struct.Struct("<4xBBxBB7xHH4x4xIII4xH2xHH")
_SECTION_32 = struct.Struct("<9I4x")
_SYMBOL_32 = struct.Struct("<IIIBxH")
_RELOCATION_32 = struct.Struct("<II")
_ADDEND_32 = struct.Struct("<i")


class FileType(IntEnum):
    RELOCATABLE = 1
    SHARED = 3


class SectionType(IntEnum):
    NULL = 0
    SYMTAB = 2
    RELA = 4
    NOTE = 7
    NOBITS = 8
    REL = 9
    DYNSYM = 11
    RELR = 19


class SectionFlag(IntEnum):
    WRITE = 1
    ALLOC = 2
    EXECUTE = 4
    COMPRESSED = 0x800


class SegmentFlag(IntEnum):
    EXECUTE = 1
    WRITE = 2


class SpecialSection(IntEnum):
    UNDEFINED = 0
    LDS = 0xFF00
    ABSOLUTE = 0xFFF1
    COMMON = 0xFFF2


class SymbolType(IntEnum):
    LABEL = 0
    OBJECT = 1
    FUNCTION = 2


class Header(NamedTuple):
    word_class: int
    byte_order: int
    os_abi: int
    abi_version: int
    type: int
    machine: int
    program_headers_offset: int
    sections_offset: int
    flags: int
    program_header_count: int
    section_count: int
    names_section: int


class _SectionHeader(NamedTuple):
    name_offset: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int


class Section(NamedTuple):
    number: int
    name: str
    type: int
    flags: int
    address: int
    size: int
    link: int
    info: int
    alignment: int
    data: memoryview  # empty for .bss

    def has(self, flag: SectionFlag) -> bool:
        return bool(self.flags & flag)


class LoadableSegment(NamedTuple):
    flags: int
    address: int
    size: int
    data: memoryview


class ElfSymbol(NamedTuple):
    name: str
    type: int
    weak: bool
    section: int
    value: int
    size: int


class Relocation(NamedTuple):
    offset: int
    type: int
    symbol: ElfSymbol | None
    addend: int


def read_header(data: memoryview) -> Header:
    header = Header._make(unpack(_HEADER, data, 0, "the ELF header"))
    if data[: len(MAGIC)] != MAGIC:
        raise InputError("not an ELF file")
    if (header.word_class, header.machine, header.type) == (_CLASS_32, MACHINE_AMDGPU, FileType.RELOCATABLE):
        return Header._make(unpack(_HEADER_32, data, 0, "the ELF header"))
    if (header.word_class, header.byte_order) != (_CLASS_64, _LITTLE_ENDIAN):
        raise InputError("not a 64-bit little-endian ELF file")
    return header


class _StringTable:
    def __init__(self, data: memoryview) -> None:
        self._data = bytes(data)
        self._names: dict[int, str] = {}
        self._budget = _MOST_USES_OF_A_NAME_BYTE * len(data)

    def __getitem__(self, offset: int) -> str:
        if offset not in self._names:
            self._names[offset] = Reader(self._data, "a name", offset).text()
            self._budget -= len(self._names[offset])
            if self._budget < 0:
                raise InputError("corrupt: the names in a string table overlap")
        return self._names[offset]


class Elf:
    def __init__(self, data: memoryview) -> None:
        self.data = data
        self.header = read_header(data)
        self.is_narrow = self.header.word_class == _CLASS_32
        self._symbol_tables: dict[int, list[ElfSymbol]] = {}

    @cached_property
    def sections(self) -> list[Section]:
        headers = self._section_headers()
        if sum(header.size for header in headers if _has_contents(header)) > len(self.data):
            raise InputError("truncated or corrupt: the sections are larger than the file")
        names_section = self.header.names_section
        if names_section == _INDEX_IS_ELSEWHERE:
            names_section = headers[0].link
        if names_section >= len(headers):
            raise InputError("corrupt: the table of section names is missing")
        names = _StringTable(self._contents(headers[names_section], "the table of section names"))
        return [self._section(number, header, names) for number, header in enumerate(headers)]

    def section(self, number: int) -> Section:
        if number >= len(self.sections):
            raise InputError(f"corrupt: there is no section {number}")
        return self.sections[number]

    def sections_of_type(self, *types: SectionType) -> list[Section]:
        return [section for section in self.sections if section.type in types]

    def loadable_segments(self) -> Iterator[LoadableSegment]:
        table_size = self.header.program_header_count * _PROGRAM_HEADER.size
        table = span(self.data, self.header.program_headers_offset, table_size, "the table of segments")
        for kind, flags, offset, address, file_size, size in _PROGRAM_HEADER.iter_unpack(table):
            if kind != _LOADABLE_SEGMENT or not size:
                continue
            if file_size > size:
                raise InputError("corrupt: a segment is smaller than its contents")
            yield LoadableSegment(flags, address, size, span(self.data, offset, file_size, "a segment"))

    def symbols(self, table: Section) -> list[ElfSymbol]:
        if table.number not in self._symbol_tables:
            names = _StringTable(self.section(table.link).data)
            self._symbol_tables[table.number] = [
                ElfSymbol(names[name], info & 0xF, info >> 4 == _WEAK_BINDING, section, value, size)
                for name, info, section, value, size in self._symbol_rows(table)
            ]
        return self._symbol_tables[table.number]

    def _symbol_rows(self, table: Section) -> Iterable[tuple[int, ...]]:
        rows = unpack_table(_SYMBOL_32 if self.is_narrow else _SYMBOL, table.data, "a symbol table")
        return (map(operator.itemgetter(0, 3, 4, 1, 2), rows)) if self.is_narrow else rows

    def _relocation_rows(self, table: Section) -> Iterator[tuple[int, ...]]:
        if table.type != (SectionType.REL if self.is_narrow else SectionType.RELA):
            raise Unsupported(f"the relocations in {table.name!r} have no explicit addends")
        if not self.is_narrow:
            yield from unpack_table(_RELOCATION, table.data, "a relocation table")
            return
        for offset, info in unpack_table(_RELOCATION_32, table.data, "a relocation table"):
            (addend,) = unpack(_ADDEND_32, self.section(table.info).data, offset, "a relocation")
            yield offset, info & 0xFF, info >> 8, addend

    def relocations(self, table: Section) -> Iterator[Relocation]:
        symbols = self.symbols(self.section(table.link)) if table.link else []
        for offset, kind, index, addend in self._relocation_rows(table):
            if index and index >= len(symbols):
                raise InputError(f"corrupt: a relocation refers to symbol {index}, which does not exist")
            yield Relocation(offset, kind, symbols[index] if index else None, addend)

    def notes(self, owner: bytes, note_type: int) -> Iterator[bytes]:
        for section in self.sections_of_type(SectionType.NOTE):
            reader = Reader(bytes(section.data), "a note")
            while reader.remaining > 0:
                name_size, size, kind = reader.integer(4), reader.integer(4), reader.integer(4)
                name = reader.take(align_up(name_size, _NOTE_ALIGNMENT)).rstrip(b"\0")
                contents = reader.take(size)
                reader.position = align_up(reader.position, _NOTE_ALIGNMENT)
                if (name, kind) == (owner, note_type):
                    yield contents

    def _section_headers(self) -> list[_SectionHeader]:
        what, offset = "the table of sections", self.header.sections_offset
        layout = _SECTION_32 if self.is_narrow else _SECTION
        # A count too large for the ELF header is kept in the first section.
        count = (
            self.header.section_count or _SectionHeader._make(unpack(layout, self.data, offset, what)).size
        )
        if not offset or not count:
            raise InputError(f"{what} is missing")
        table = span(self.data, offset, count * layout.size, what)
        return [_SectionHeader._make(fields) for fields in layout.iter_unpack(table)]

    def _section(self, number: int, header: _SectionHeader, names: _StringTable) -> Section:
        name = names[header.name_offset]
        return Section(
            number=number,
            name=name,
            type=header.type,
            flags=header.flags,
            address=header.address,
            size=header.size,
            link=header.link,
            info=header.info,
            alignment=header.alignment or 1,
            data=self._contents(header, f"section {number}"),
        )

    def _contents(self, header: _SectionHeader, what: str) -> memoryview:
        return span(self.data, header.offset, header.size, what) if _has_contents(header) else self.data[:0]


def _has_contents(header: _SectionHeader) -> bool:
    return header.type not in (SectionType.NULL, SectionType.NOBITS)
