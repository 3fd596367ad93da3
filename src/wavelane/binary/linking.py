"""Applies relocations, doing the linker's work too for an unlinked code object."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from wavelane.binary.elf import (
    Elf,
    ElfSymbol,
    FileType,
    Relocation,
    Section,
    SectionFlag,
    SectionType,
    SpecialSection,
)
from wavelane.binary.layout import Layout
from wavelane.errors import InputError, Unsupported

_NO_RELOCATION = 0
_POINTER_BYTES = 8
_DWORD_BYTES = 4


class _Value(Enum):
    ABSOLUTE = auto()  # the symbol's address
    RELATIVE = auto()  # the distance to the symbol
    TABLE_SLOT = auto()  # the distance to a slot that holds the symbol's address
    BASE = auto()  # the address at which the image is loaded
    BRANCH = auto()  # the distance in dwords from the next instruction


class _Rule(NamedTuple):
    value: _Value
    size: int
    shift: int = 0
    must_fit: bool = False


_RULES = {
    1: _Rule(_Value.ABSOLUTE, 4),  # ABS32_LO
    2: _Rule(_Value.ABSOLUTE, 4, shift=32),  # ABS32_HI
    3: _Rule(_Value.ABSOLUTE, 8),  # ABS64
    4: _Rule(_Value.RELATIVE, 4, must_fit=True),  # REL32
    5: _Rule(_Value.RELATIVE, 8),  # REL64
    6: _Rule(_Value.ABSOLUTE, 4, must_fit=True),  # ABS32
    7: _Rule(_Value.TABLE_SLOT, 4, must_fit=True),  # GOTPCREL
    8: _Rule(_Value.TABLE_SLOT, 4),  # GOTPCREL32_LO
    9: _Rule(_Value.TABLE_SLOT, 4, shift=32),  # GOTPCREL32_HI
    10: _Rule(_Value.RELATIVE, 4),  # REL32_LO
    11: _Rule(_Value.RELATIVE, 4, shift=32),  # REL32_HI
    13: _Rule(_Value.BASE, 8),  # RELATIVE64
    14: _Rule(_Value.BRANCH, 2, must_fit=True),  # REL16
}


class _Patch(NamedTuple):
    address: int
    relocation: Relocation


class Linker:
    def __init__(self, elf: Elf) -> None:
        self._elf = elf
        self._linked = elf.header.type == FileType.SHARED
        self._slots = self._allot_table_slots()
        self.layout = Layout(elf, table_bytes=len(self._slots) * _POINTER_BYTES)
        self._patches = list(self._find_patches())
        self._relocation_at = dict(self._patches)

    def image(self, base: int) -> bytearray:
        image = bytearray(self.layout.size)
        for address, data in self.layout.contents:
            image[address : address + len(data)] = data
        for symbol, offset in self._slots.items():
            _store(image, self.layout.table_address + offset, _POINTER_BYTES, self._resolve(symbol, base))
        for patch in self._patches:
            self._apply(image, patch, base)
        return image

    def distance_at(self, address: int, stored: int) -> int:
        """A 64-bit field that holds a distance within the image, given what the file has there."""
        relocation = self._relocation_at.get(address)
        if relocation is None:
            return stored
        return self._resolve(relocation.symbol, base=0) + relocation.addend - address

    def relocate_unloaded(self, section: Section, data: bytearray) -> None:
        """Patch the contents of a section such as .debug_info, to refer to virtual addresses."""
        for table in self._tables():
            if not self._linked and table.info == section.number:
                for relocation in self._relocations(table):
                    # Variables in LDS or other files have no address, but spoil nothing else.
                    if relocation.symbol and self._is_defined(relocation.symbol):
                        self._apply(data, _Patch(relocation.offset, relocation), base=0)

    def _tables(self) -> list[Section]:
        return self._elf.sections_of_type(SectionType.RELA, SectionType.REL, SectionType.RELR)

    def _image_tables(self) -> list[Section]:
        if self._linked:
            return [table for table in self._tables() if table.has(SectionFlag.ALLOC)]
        return [table for table in self._tables() if self._elf.section(table.info).has(SectionFlag.ALLOC)]

    def _relocations(self, table: Section) -> Iterator[Relocation]:
        for relocation in self._elf.relocations(table):
            if relocation.type in _RULES:
                yield relocation
            elif relocation.type != _NO_RELOCATION:
                raise Unsupported(f"relocations of type {relocation.type} cannot be applied")

    def _allot_table_slots(self) -> dict[ElfSymbol | None, int]:
        slots: dict[ElfSymbol | None, int] = {}
        for table in self._image_tables():
            for relocation in self._relocations(table):
                if _RULES[relocation.type].value is _Value.TABLE_SLOT:
                    slots.setdefault(relocation.symbol, len(slots) * _POINTER_BYTES)
        if slots and self._linked:
            raise InputError("corrupt: a linked code object has relocations that only a linker applies")
        return slots

    def _find_patches(self) -> Iterator[_Patch]:
        for table in self._image_tables():
            start, size = 0, self.layout.size
            if not self._linked:
                section = self._elf.section(table.info)
                start, size = self.layout.section_address(section), section.size
            for relocation in self._relocations(table):
                if relocation.offset + _RULES[relocation.type].size > size:
                    raise InputError(f"corrupt: a relocation in {table.name!r} is out of bounds")
                yield _Patch(start + relocation.offset, relocation)

    def _apply(self, memory: bytearray, patch: _Patch, base: int) -> None:
        rule = _RULES[patch.relocation.type]
        value = self._value(rule.value, patch, base) >> rule.shift
        lowest = 0 if rule.value is _Value.ABSOLUTE else -(1 << 8 * rule.size - 1)
        if rule.must_fit and not 0 <= value - lowest < 1 << 8 * rule.size:
            name = patch.relocation.symbol.name if patch.relocation.symbol else ""
            raise InputError(
                f"the reference to {name!r} at {patch.address:#x} does not fit in {rule.size} bytes"
            )
        _store(memory, patch.address, rule.size, value)

    def _value(self, kind: _Value, patch: _Patch, base: int) -> int:
        symbol, addend = patch.relocation.symbol, patch.relocation.addend
        place = base + patch.address
        match kind:
            case _Value.ABSOLUTE:
                return self._resolve(symbol, base) + addend
            case _Value.RELATIVE:
                return self._resolve(symbol, base) + addend - place
            case _Value.TABLE_SLOT:
                return base + self.layout.table_address + self._slots.get(symbol, 0) + addend - place
            case _Value.BASE:
                return base + addend
            case _Value.BRANCH:
                return (self._resolve(symbol, base) + addend - place - _DWORD_BYTES) // _DWORD_BYTES

    def _resolve(self, symbol: ElfSymbol | None, base: int) -> int:
        if symbol is None:
            return 0
        match symbol.section:
            case SpecialSection.ABSOLUTE:
                return symbol.value
            case SpecialSection.UNDEFINED if symbol.weak:
                return 0
            case SpecialSection.UNDEFINED:
                raise InputError(
                    f"undefined symbol {symbol.name!r}; link the object with the one that defines it"
                )
            case SpecialSection.LDS:
                raise Unsupported(f"the LDS variable {symbol.name!r} has not been given an address")
            case SpecialSection.COMMON:
                raise Unsupported(f"{symbol.name!r} is a common symbol; link the object or use -fno-common")
        if not self._is_defined(symbol):
            raise InputError(f"corrupt: symbol {symbol.name!r} is in a section that does not exist")
        return base + self.layout.symbol_address(symbol)

    def _is_defined(self, symbol: ElfSymbol) -> bool:
        return 0 < symbol.section < len(self._elf.sections)


def _store(memory: bytearray, address: int, size: int, value: int) -> None:
    if address + size > len(memory):
        raise InputError("corrupt: a relocation is out of bounds")
    memory[address : address + size] = (value % (1 << 8 * size)).to_bytes(size, "little")
