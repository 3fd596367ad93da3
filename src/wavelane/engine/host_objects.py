"""Looks inside the object files that LLVM makes for the host."""

import struct
from collections.abc import Iterator

_ELF64 = b"\x7fELF\x02\x01"
_SECTION_TABLE = struct.Struct("<40xQ12xH")  # in the file's header: its offset and count
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_SYMBOL = struct.Struct("<I2xH16x")  # name, section
_SYMBOL_TABLE = 2
_PROVIDED_BY_LINKER = ("", "_GLOBAL_OFFSET_TABLE_")


def undefined_symbols(code: bytes) -> Iterator[str]:
    """Only ELF objects are read."""
    if not code.startswith(_ELF64):
        return
    table, count = _SECTION_TABLE.unpack_from(code)
    sections = list(_SECTION.iter_unpack(code[table : table + count * _SECTION.size]))
    for kind, offset, size, link in sections:
        if kind == _SYMBOL_TABLE:
            _, names, _, _ = sections[link]
            for start, section in _SYMBOL.iter_unpack(code[offset : offset + size]):
                name = code[names + start : code.index(0, names + start)].decode()
                if section == 0 and name not in _PROVIDED_BY_LINKER:
                    yield name
