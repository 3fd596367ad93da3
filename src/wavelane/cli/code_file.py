"""The FILE of a command: whether it is source, and which target it names."""

import re
import sys
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from wavelane.binary import load_code_objects
from wavelane.cli.options import CodeOptions
from wavelane.errors import InputError
from wavelane.report.text import plain_lines
from wavelane.storage import read_input

if TYPE_CHECKING:
    from wavelane.toolchain import Build

# Enough to spare the usual binaries the import of the toolchain.
_BINARY_SUFFIXES = ("", ".hsaco", ".co", ".o", ".so")
_TARGET_IN_SOURCE = {
    "asm": rb'(?m)^[ \t]*\.amdgcn_target[ \t]+"[^"\n]*?-(gfx[\w:+-]+)',
    "llvm": rb'"target-cpu"="(gfx[\w-]+)"',
}


class CodeFile:
    def __init__(self, options: CodeOptions) -> None:
        self.path = Path(options.file)
        self.language = options.language or _language_of(self.path)  # None for a binary
        self._options = options
        if self.language is None and (options.compiler_flags or options.compiler):
            raise InputError(f"{self.path} is not source, so it takes no compiler options; see --language")

    @property
    def chip(self) -> str:
        """The one that was asked for, or else the target that the file names."""
        if self._options.gpu is not None:
            return self._options.gpu
        if self.language is None:
            return load_code_objects(read_input(self.path), str(self.path), None)[0].target.name
        if self._target_id:
            return self._target_id.partition(":")[0]
        raise InputError(f"{self.path} names no target; choose a chip with --gpu (see `wavelane gpus`)")

    @cached_property
    def _target_id(self) -> str | None:
        from wavelane.toolchain.sources import find_source

        source = find_source(self.path, None, self.language)
        pattern = _TARGET_IN_SOURCE.get(source.language)
        named = re.search(pattern, source.content) if pattern else None
        return named[1].decode() if named else None


def _language_of(path: Path) -> str | None:
    if path.suffix in _BINARY_SUFFIXES:
        return None
    from wavelane.toolchain import language_of

    return language_of(path)


def show_compiler_warnings(build: "Build") -> None:
    if build.warnings:
        print(plain_lines(build.warnings), file=sys.stderr)
