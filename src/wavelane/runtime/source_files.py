"""The source that a code object's line tables point at."""

import contextlib
import functools
from collections.abc import Mapping
from pathlib import Path

from wavelane.binary import CodeObject
from wavelane.errors import InputError
from wavelane.profiles.parts import Place
from wavelane.storage import decode_text, read_input

# A line table can name any file, and reports are passed around, so only what looks like source is read.
_SUFFIXES = ".hip .cl .c .cc .cpp .cxx .cu .cuh .h .hh .hpp .inc .inl .py .s .asm .ll"
LARGEST_SOURCE = 1 << 20


class SourceFiles:
    def __init__(self, code_object: CodeObject, compiled: Mapping[str, bytes]) -> None:
        """`compiled` has the text that the compiler was given, which the disk may no longer have."""
        self._code_object, self._compiled = code_object, compiled
        self.place_of = functools.cache(self._place_of)
        self.lines_of = functools.cache(self._lines_of)

    def _place_of(self, pc: int) -> Place | None:
        line = self._code_object.source_line(pc)
        line = line and (line.call_site or line)
        return Place(line.file, line.line) if line else None

    def _lines_of(self, file: str) -> tuple[str, ...]:
        """Empty if it cannot be read."""
        content = self._compiled.get(file, b"")
        return _split(content) if content else read_lines(file)


def read_lines(file: str) -> tuple[str, ...]:
    with contextlib.suppress(InputError):
        if Path(file).suffix.lower() in _SUFFIXES.split():
            return _split(read_input(Path(file), LARGEST_SOURCE))
    return ()


def _split(content: bytes) -> tuple[str, ...]:
    if len(content) > LARGEST_SOURCE:
        return ()
    return tuple(line.decode() for line in decode_text(content, "replace").encode().splitlines())
