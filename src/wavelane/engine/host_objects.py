"""Looks inside the object files that LLVM makes for the host."""

import re
import struct
from collections.abc import Iterator

_ELF64 = b"\x7fELF\x02\x01"
_SECTION_TABLE = struct.Struct("<40xQ12xH")  # in the file's header: its offset and count
_SECTION = struct.Struct("<4xI16xQQI20x")  # type, offset, size, link
_SYMBOL = struct.Struct("<I2xH16x")  # name, section
_SYMBOL_TABLE = 2
_PROVIDED_BY_LINKER = ("", "_GLOBAL_OFFSET_TABLE_")
# An EVEX prefix, whose three bytes are captured; the opcode; and a ModRM byte that names memory.
_TERNARY_LOGIC_ON_MEMORY = re.compile(rb"\x62(?=(...)\x25[\x00-\xbf])", re.DOTALL)
_MAP_0F3A, _PREFIX_66, _ZEROES = 3, 1, 0x80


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


def may_merge_ternary_logic_on_memory(code: bytes) -> bool:
    """Whether the bytes of a `vpternlog` with a memory operand and a merging mask occur anywhere."""
    return any(
        first & 7 == _MAP_0F3A and second & 3 == _PREFIX_66 and third & 7 and not third & _ZEROES
        for first, second, third in _TERNARY_LOGIC_ON_MEMORY.findall(code)
    )
