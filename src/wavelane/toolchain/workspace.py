"""A temporary folder in which the compiler and the linker run."""

import itertools
import os
import subprocess
from collections.abc import Sequence
from pathlib import Path

from wavelane.errors import InputError
from wavelane.toolchain.request import Request

# These would change what clang builds without showing in the cache's key.
_HIDDEN_VARIABLES = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"}
_ALWAYS = ("-nogpulib", "-fno-crash-diagnostics", "-Wno-unused-command-line-argument")


class Rejected(Exception):
    """The compiler or the linker failed, and wrote this."""


class Workspace:
    def __init__(self, folder: Path, request: Request) -> None:
        self.folder = folder
        self._request = request
        self._serial_numbers = itertools.count()
        source = request.source
        # The assembler would put an accent into its line table as an escape.
        needs_copy = not source.on_disk or (source.language == "asm" and not str(source.name).isascii())
        # A copy lies as deep as the original, so that no "../" in an include leads out of the workspace.
        self._copy = folder.joinpath(*["source"] * len(source.folder.parts), "copy-of-source")
        self.source_file = self._copy if needs_copy else source.name
        if needs_copy:
            self._copy.parent.mkdir(parents=True)
            self._copy.write_bytes(source.content)

    @property
    def naming_flags(self) -> list[str]:
        """Makes line tables and __FILE__ name the user's file and not our copy."""
        return ["-fdebug-compilation-dir=.", f"-ffile-prefix-map={self._copy}={self._request.source.name}"]

    def write(self, suffix: str, text: str) -> Path:
        """A new file with this text."""
        file = self.folder / f"generated-{next(self._serial_numbers)}{suffix}"
        file.write_text(text, encoding="utf-8")
        return file

    def clang(self, *arguments: str | Path) -> str:
        return self._run(self._request.compiler.clang, [*_ALWAYS, *arguments])

    def link(self, *arguments: str | Path) -> str:
        return self._run(self._request.compiler.linker, arguments)

    def _run(self, program: Sequence[str], arguments: Sequence[str | Path]) -> str:
        """Runs a tool and returns what it wrote."""
        environment = {name: value for name, value in os.environ.items() if name not in _HIDDEN_VARIABLES}
        try:
            done = subprocess.run(
                [*program, *arguments],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                env=environment | {"TMPDIR": str(self.folder)},
                check=False,
            )
        except OSError as error:
            raise InputError(f"cannot run {program[0]}: {error.strerror}") from None
        text = done.stdout.decode(errors="replace").replace(str(self._copy), str(self._request.source.name))
        text = text.replace(f"{self.folder}{os.sep}", "")
        if done.returncode < 0:
            raise Rejected(f"{text}{program[0]} crashed with signal {-done.returncode}")
        if done.returncode > 0:
            raise Rejected(text or f"{program[0]} failed with status {done.returncode}")
        return text
