"""The debug sections of a code object, decompressed and relocated on first use."""

import struct

from wavelane.binary.compression import Method, decompress
from wavelane.binary.elf import Elf, Section, SectionFlag
from wavelane.binary.linking import Linker
from wavelane.binary.reader import Reader, unpack
from wavelane.errors import InputError

_COMPRESSION_HEADER = struct.Struct("<I4xQ8x")  # method, decompressed size
_METHODS = {1: Method.ZLIB, 2: Method.ZSTD}


class Sections:
    def __init__(self, elf: Elf, linker: Linker) -> None:
        # Type units bring further sections of the same names, which come first.
        self._sections = {section.name: section for section in elf.sections}
        self._linker = linker
        self._contents: dict[str, bytes] = {}

    def reader(self, name: str, position: int = 0) -> Reader:
        if name not in self._contents:
            self._contents[name] = b""  # stays so if the section is missing or damaged
            if name in self._sections:
                self._contents[name] = self._load(self._sections[name])
        return Reader(self._contents[name], name, position)

    def _load(self, section: Section) -> bytes:
        data = _decompressed(section) if section.has(SectionFlag.COMPRESSED) else bytearray(section.data)
        self._linker.relocate_unloaded(section, data)
        return bytes(data)


def _decompressed(section: Section) -> bytearray:
    method, size = unpack(_COMPRESSION_HEADER, section.data, 0, section.name)
    if method not in _METHODS:
        raise InputError(f"unknown compression method {method}")
    return decompress(_METHODS[method], section.data[_COMPRESSION_HEADER.size :], size).data
