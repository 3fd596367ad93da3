"""Where a code object's contents lie in memory: as the linker decided, or as we do for an unlinked one."""

import itertools
from typing import NamedTuple

from wavelane.binary.elf import Elf, ElfSymbol, FileType, Section, SectionFlag, SegmentFlag, SpecialSection
from wavelane.binary.reader import align_up
from wavelane.errors import InputError

MAX_IMAGE_BYTES = 1 << 30

_PAGE_BYTES = 4096
_MOST_PADDING_BYTES = 64 << 10
_SPECIAL_SECTIONS = frozenset(SpecialSection)


class Segment(NamedTuple):
    address: int
    size: int
    writable: bool
    executable: bool


class Contents(NamedTuple):
    address: int
    data: memoryview


class Layout:
    def __init__(self, elf: Elf, table_bytes: int) -> None:
        """`table_bytes` is the room that an unlinked object needs for its global offset table."""
        self.segments: list[Segment] = []
        self.contents: list[Contents] = []
        self.table_address = 0
        self._elf = elf
        self._linked = elf.header.type == FileType.SHARED
        self._addresses: dict[int, int] = {}
        if self._linked:
            self._adopt_segments()
        else:
            self._place_sections(table_bytes)
        if self.size > MAX_IMAGE_BYTES:
            raise InputError(
                f"needs {self.size} bytes of memory, over the limit of {MAX_IMAGE_BYTES >> 30} GiB"
            )

    @property
    def size(self) -> int:
        return self.segments[-1].address + self.segments[-1].size if self.segments else 0

    def section_address(self, section: Section) -> int:
        """Sections that are not loaded, such as debug information, count as lying at zero."""
        return self._addresses.get(section.number, 0)

    def symbol_address(self, symbol: ElfSymbol) -> int:
        return symbol.value if self._linked else self._addresses.get(symbol.section, 0) + symbol.value

    def is_loaded(self, symbol: ElfSymbol) -> bool:
        return symbol.section in self._addresses and symbol.section not in _SPECIAL_SECTIONS

    def read(self, address: int, size: int) -> memoryview | None:
        """The file's bytes at an address, before relocation."""
        for start, data in self.contents:
            if start <= address and address + size <= start + len(data):
                return data[address - start :][:size]
        return None

    def _adopt_segments(self) -> None:
        for segment in self._elf.loadable_segments():
            if segment.address < self.size:
                raise InputError("corrupt: segments overlap or are out of order")
            writable, executable = segment.flags & SegmentFlag.WRITE, segment.flags & SegmentFlag.EXECUTE
            self.segments.append(Segment(segment.address, segment.size, bool(writable), bool(executable)))
            self.contents.append(Contents(segment.address, segment.data))
        for section in self._loaded_sections():
            if section.data and self.read(section.address, section.size) != section.data:
                raise InputError(f"corrupt: section {section.name!r} is not in any segment")
            self._addresses[section.number] = section.address
        end = max((section.address + section.size for section in self._loaded_sections()), default=0)
        if self.size > end + _MOST_PADDING_BYTES:
            raise InputError("corrupt: a segment is much larger than its sections")

    def _place_sections(self, table_bytes: int) -> None:
        """.text comes first, at zero, so that addresses agree with a disassembler's."""
        sections = sorted(
            self._loaded_sections(), key=lambda section: (_access(section), section.name != ".text")
        )
        for access, group in itertools.groupby(sections, key=_access):
            start = end = align_up(self.size, _PAGE_BYTES)
            for section in group:
                address = self._addresses[section.number] = align_up(end, section.alignment)
                self.contents.append(Contents(address, section.data))
                end = address + section.size
            self._add_segment(start, end - start, access)
        self.table_address = align_up(self.size, _PAGE_BYTES)
        self._add_segment(self.table_address, table_bytes, _Access(is_data=True, writable=False))

    def _add_segment(self, address: int, size: int, access: "_Access") -> None:
        if size:
            self.segments.append(Segment(address, size, access.writable, executable=not access.is_data))

    def _loaded_sections(self) -> list[Section]:
        return [section for section in self._elf.sections if section.has(SectionFlag.ALLOC)]


class _Access(NamedTuple):
    """Sorts as code, constants, variables."""

    is_data: bool
    writable: bool


def _access(section: Section) -> _Access:
    return _Access(not section.has(SectionFlag.EXECUTE), section.has(SectionFlag.WRITE))
