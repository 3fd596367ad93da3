"""The FILE of a command: whether it is source, and which target it names."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

from wavelane.cli.options import CodeOptions
from wavelane.errors import InputError
from wavelane.launches.code import named_target, source_language
from wavelane.report.text import plain_lines

if TYPE_CHECKING:
    from wavelane.toolchain import Build


class CodeFile:
    def __init__(self, options: CodeOptions) -> None:
        self.path = Path(options.file)
        self.language = options.language or source_language(self.path)  # None for a binary
        self._options = options
        if self.language is None and (options.compiler_flags or options.compiler):
            raise InputError(f"{self.path} is not source, so it takes no compiler options; see --language")

    @property
    def chip(self) -> str:
        """The one that was asked for, or else the target that the file names."""
        gpu = self._options.gpu
        return named_target(self.path, self.language) if gpu is None else gpu


def show_compiler_warnings(build: "Build") -> None:
    if build.warnings:
        print(plain_lines(build.warnings), file=sys.stderr)
