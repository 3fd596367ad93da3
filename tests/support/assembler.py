"""The bundled assembler, given one instruction a line."""

import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from elftools.elf.elffile import ELFFile

from tools.isa_tables.llvm import TRIPLE, features


class Assembled(NamedTuple):
    line: str
    address: int
    encoded: bytes


def assemble_lines(
    target_name: str, wave_size: int, lines: Sequence[str], output: Path | None = None
) -> list[Assembled]:
    """The lines that the assembler accepts, with their bytes. The object is left at `output`."""
    with tempfile.TemporaryDirectory() as folder:
        output = output or Path(folder) / "lines.o"
        while refused := _try_to_assemble(target_name, wave_size, lines, output):
            lines = [line for index, line in enumerate(lines) if index not in refused]
        with output.open("rb") as stream:
            elf = ELFFile(stream)
            code, ends = (elf.get_section_by_name(name).data() for name in (".text", ".data"))
    limits = [0, *(end for (end,) in struct.iter_unpack("<I", ends))]
    return [
        Assembled(line, start, code[start:end])
        for line, start, end in zip(lines, limits, limits[1:], strict=False)
    ]


def _try_to_assemble(target_name: str, wave_size: int, lines: Sequence[str], output: Path) -> set[int]:
    """The indices of the lines that it refuses."""
    source = [f"{line}\n.Lend{index}:" for index, line in enumerate(lines)]
    source += [".data", *(f".long .Lend{index} - .Lstart" for index in range(len(lines)))]
    command = [
        sys.executable,
        "-m",
        "ziglang",
        "clang",
        "-cc1as",
        "-triple",
        TRIPLE,
        "-target-cpu",
        target_name,
    ]
    for feature in features(target_name, wave_size).split(","):
        command += ["-target-feature", feature]
    command += ["-filetype", "obj", "-o", str(output), "-"]
    finished = subprocess.run(
        command, input="\n".join([".Lstart:", *source, ""]), capture_output=True, text=True
    )
    refused = {int(line) // 2 - 1 for line in re.findall(r"<stdin>:(\d+):\d+: error", finished.stderr)}
    assert refused or finished.returncode == 0, finished.stderr
    return refused
