"""The tree of entries in .debug_info. An entry's attributes are decoded only when asked for."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from wavelane.binary.dwarf.constants import Attribute
from wavelane.binary.dwarf.forms import (
    ADDRESS,
    IMPLICIT_CONSTANT,
    OFFSET_BYTES,
    SIZED_ADDRESSES,
    Meaning,
    Value,
    fixed_size,
    read_value,
)
from wavelane.binary.dwarf.sections import Sections
from wavelane.binary.reader import Reader
from wavelane.errors import InputError

_COMPILE_UNIT = 1
_MOST_ATTRIBUTES = 128


class _Specification(NamedTuple):
    attribute: int
    form: int
    constant: int


class _Abbreviation(NamedTuple):
    tag: int
    has_children: bool
    specifications: list[_Specification]
    size: int | None  # of the attributes together, if it is always the same


class Entry:
    def __init__(self, unit: "Unit", abbreviation: _Abbreviation, position: int) -> None:
        self.unit = unit
        self.tag = abbreviation.tag
        self.children: list[Entry] = []
        self._abbreviation = abbreviation
        self._position = position

    @cached_property
    def values(self) -> dict[int, Value]:
        reader = self.unit.sections.reader(".debug_info", self._position)
        return {
            attribute: Value(Meaning.NUMBER, constant)
            if form == IMPLICIT_CONSTANT
            else read_value(reader, form)
            for attribute, form, constant in self._abbreviation.specifications
        }

    def number(self, attribute: Attribute) -> int | None:
        value = self.values.get(attribute)
        return value.number if value and value.meaning is Meaning.NUMBER else None

    def text(self, attribute: Attribute) -> str | None:
        value = self.values.get(attribute)
        return self.unit.text(value) if value else None

    def address(self, attribute: Attribute) -> int | None:
        match self.values.get(attribute):
            case Value(Meaning.ADDRESS, address):
                return address
            case Value(Meaning.ADDRESS_INDEX, index):
                return self.unit.indexed_address(index)
        return None

    def reference(self, attribute: Attribute) -> "Entry | None":
        value = self.values.get(attribute)
        if value is None:
            return None
        starts = {Meaning.UNIT_REFERENCE: self.unit.offset, Meaning.SECTION_REFERENCE: 0}
        if value.meaning in starts and (entry := self.unit.entries.get(starts[value.meaning] + value.number)):
            return entry
        raise InputError("a reference leads nowhere")


class Unit:
    """One source file's entries. `entries` is shared by all units, and keyed by offset in the section."""

    def __init__(
        self, sections: Sections, entries: dict[int, Entry], offset: int, version: int, address_bytes: int
    ) -> None:
        self.sections = sections
        self.entries = entries
        self.offset = offset
        self.version = version
        self.address_bytes = address_bytes
        self.top_level: list[Entry] = []

    @property
    def root(self) -> Entry:
        if not self.top_level:
            raise InputError("a unit is empty")
        return self.top_level[0]

    def text(self, value: Value) -> str:
        match value.meaning:
            case Meaning.TEXT:
                return value.text
            case Meaning.STRING_OFFSET:
                return self.sections.reader(".debug_str", value.number).text()
            case Meaning.LINE_STRING_OFFSET:
                return self.sections.reader(".debug_line_str", value.number).text()
            case Meaning.STRING_INDEX:
                offset = self.indexed(
                    ".debug_str_offsets", Attribute.STR_OFFSETS_BASE, value.number, OFFSET_BYTES
                )
                return self.sections.reader(".debug_str", offset).text()
        raise InputError("a name is not a string")

    def indexed_address(self, index: int) -> int:
        return self.indexed(".debug_addr", Attribute.ADDR_BASE, index, self.address_bytes)

    def indexed(self, section: str, base_attribute: Attribute, index: int, size: int) -> int:
        """An element of this unit's table in another section."""
        base = self.root.number(base_attribute)
        if base is None:
            raise InputError(f"a unit has no table in {section}")
        return self.sections.reader(section, base + index * size).integer(size)


def read_entries(sections: Sections) -> dict[int, Entry]:
    entries: dict[int, Entry] = {}
    tables: dict[tuple[int, int], dict[int, _Abbreviation]] = {}
    section = sections.reader(".debug_info")
    while section.remaining:
        offset = section.position
        reader = section.part(section.integer(OFFSET_BYTES))
        version = reader.integer(2)
        if version >= 5:
            kind, address_size, table = reader.byte(), reader.byte(), reader.integer(OFFSET_BYTES)
        else:
            kind, table, address_size = _COMPILE_UNIT, reader.integer(OFFSET_BYTES), reader.byte()
        if kind == _COMPILE_UNIT and address_size in SIZED_ADDRESSES:
            if (key := (table, address_size)) not in tables:
                tables[key] = _read_abbreviations(sections.reader(".debug_abbrev", table), address_size)
            _read_tree(reader, Unit(sections, entries, offset, version, address_size), tables[key])
    return entries


def _read_tree(reader: Reader, unit: Unit, abbreviations: dict[int, _Abbreviation]) -> None:
    open_lists = [unit.top_level]
    while reader.remaining and open_lists:
        offset = reader.position
        code = reader.leb()
        if not code:
            open_lists.pop()
            continue
        if code not in abbreviations:
            raise InputError(f"unknown abbreviation {code}")
        abbreviation = abbreviations[code]
        entry = unit.entries[offset] = Entry(unit, abbreviation, reader.position)
        open_lists[-1].append(entry)
        if abbreviation.has_children:
            open_lists.append(entry.children)
        _skip_attributes(reader, abbreviation)


def _skip_attributes(reader: Reader, abbreviation: _Abbreviation) -> None:
    if abbreviation.size is not None:
        reader.skip(abbreviation.size)
        return
    for specification in abbreviation.specifications:
        read_value(reader, specification.form)


def _read_abbreviations(reader: Reader, address_bytes: int) -> dict[int, _Abbreviation]:
    table = {}
    while code := reader.leb():
        tag, has_children = reader.leb(), bool(reader.byte())
        specifications = list(_read_specifications(reader, address_bytes))
        sizes = [fixed_size(specification.form) for specification in specifications]
        size = None if None in sizes else sum(filter(None, sizes))
        table[code] = _Abbreviation(tag, has_children, specifications, size)
    return table


def _read_specifications(reader: Reader, address_bytes: int) -> Iterator[_Specification]:
    for _ in range(_MOST_ATTRIBUTES):
        attribute, form = reader.leb(), reader.leb()
        if not attribute and not form:
            return
        form = SIZED_ADDRESSES[address_bytes] if form == ADDRESS else form
        yield _Specification(attribute, form, reader.leb(signed=True) if form == IMPLICIT_CONSTANT else 0)
    raise InputError("an abbreviation does not end")
