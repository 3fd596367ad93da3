"""The addresses that an entry covers."""

from collections.abc import Iterator
from enum import IntEnum

from wavelane.binary.dwarf.constants import Attribute
from wavelane.binary.dwarf.entries import Entry, Unit
from wavelane.binary.dwarf.forms import OFFSET_BYTES, Meaning
from wavelane.errors import InputError


class _Item(IntEnum):
    END = 0
    INDEXED_BASE = 1
    INDEXED_START_AND_END = 2
    INDEXED_START_AND_LENGTH = 3
    OFFSET_PAIR = 4
    BASE = 5
    START_AND_END = 6
    START_AND_LENGTH = 7


def covers(entry: Entry, address: int) -> bool:
    return any(address in covered for covered in _ranges(entry))


def _ranges(entry: Entry) -> Iterator[range]:
    unit = entry.unit
    if listed := entry.values.get(Attribute.RANGES):
        offset = listed.number
        if listed.meaning is Meaning.RANGE_LIST_INDEX:
            offset = unit.indexed(".debug_rnglists", Attribute.RNGLISTS_BASE, listed.number, OFFSET_BYTES)
            offset += unit.root.number(Attribute.RNGLISTS_BASE) or 0
        read_list = _version_5_list if unit.version >= 5 else _version_4_list
        yield from read_list(unit, offset, unit.root.address(Attribute.LOW_PC) or 0)
    elif (start := entry.address(Attribute.LOW_PC)) is not None:
        length = entry.number(Attribute.HIGH_PC) or 0
        yield range(start, entry.address(Attribute.HIGH_PC) or start + length)


def _version_4_list(unit: Unit, offset: int, base: int) -> Iterator[range]:
    reader = unit.sections.reader(".debug_ranges", offset)
    while True:
        start, end = reader.integer(unit.address_bytes), reader.integer(unit.address_bytes)
        if start == end == 0:
            return
        if start == (1 << 8 * unit.address_bytes) - 1:
            base = end
        else:
            yield range(base + start, base + end)


def _version_5_list(unit: Unit, offset: int, base: int) -> Iterator[range]:
    reader = unit.sections.reader(".debug_rnglists", offset)
    while (item := reader.byte()) != _Item.END:
        match item:
            case _Item.INDEXED_BASE:
                base = unit.indexed_address(reader.leb())
            case _Item.BASE:
                base = reader.integer(unit.address_bytes)
            case _Item.OFFSET_PAIR:
                yield range(base + reader.leb(), base + reader.leb())
            case _Item.INDEXED_START_AND_END:
                yield range(unit.indexed_address(reader.leb()), unit.indexed_address(reader.leb()))
            case _Item.START_AND_END:
                yield range(reader.integer(unit.address_bytes), reader.integer(unit.address_bytes))
            case _Item.INDEXED_START_AND_LENGTH:
                start = unit.indexed_address(reader.leb())
                yield range(start, start + reader.leb())
            case _Item.START_AND_LENGTH:
                start = reader.integer(unit.address_bytes)
                yield range(start, start + reader.leb())
            case _:
                raise InputError(f"unknown kind of range {item}")
