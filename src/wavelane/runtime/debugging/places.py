"""From a source line, a label or an address to a kernel's instructions."""

import functools
import re
from collections.abc import Iterator
from pathlib import PurePath

from wavelane.errors import InputError, unknown_name
from wavelane.isa import Instruction, Unit
from wavelane.profiles.parts import Place
from wavelane.runtime.launch import Launcher

_LINE = re.compile(r"((?P<file>.+):)?(?P<line>[0-9]{1,9})")
_ADDRESS = re.compile(r"\*?(0x[0-9a-f]{1,16})|\*([0-9]{1,19})", re.IGNORECASE)


class Places:
    """Addresses are those of the module's disassembly."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher, self._code = launcher, launcher.code
        self.place_of, self.lines_of = self._code.sources.place_of, self._code.sources.lines_of

    @functools.cached_property
    def instructions(self) -> dict[int, Instruction]:
        """Of the kernel, and of the functions that it might call."""
        code = self._code.code_object
        others = {each.entry for each in code.kernels.values()} - {self._launcher.kernel.entry}
        starts = sorted({self._launcher.kernel.entry, *others, *(each.address for each in code.functions)})
        sizes = {each.address: each.size for each in code.functions}
        last = code.code_ranges[-1]
        return {
            pc: instruction
            for start, end in zip(starts, [*starts[1:], last.address + len(last.data)], strict=True)
            if start not in others
            for pc, instruction in self._decode(start, start + sizes[start] if sizes.get(start) else end)
        }

    def _decode(self, pc: int, end: int) -> Iterator[tuple[int, Instruction]]:
        while pc < end and (instruction := self._launcher.program.decode(self._code.base + pc)):
            yield pc, instruction
            pc += instruction.size

    @functools.cached_property
    def labels(self) -> dict[str, int]:
        code, kernel = self._code.code_object, self._launcher.kernel
        named = {each.name: each.address for each in (*code.labels, *code.functions)}
        named[kernel.name] = kernel.entry
        return {name: pc for name, pc in named.items() if name and pc in self.instructions}

    @functools.cached_property
    def files(self) -> list[str]:
        """The kernel's own comes first."""
        entry = self._launcher.kernel.entry
        places = map(self.place_of, sorted(self.instructions, key=lambda pc: pc < entry))
        return list(dict.fromkeys(place.file for place in places if place))

    def resolve(self, text: str) -> tuple[str, tuple[int, ...]]:
        """The place as it was understood, and its instructions."""
        if address := _ADDRESS.fullmatch(text):
            pc = int(address[1], 16) if address[1] else int(address[2])
            if pc not in self.instructions:
                raise InputError(f"no instruction of {self._launcher.kernel.name} starts at {pc:#x}")
            return f"{pc:#x}", (pc,)
        if line := _LINE.fullmatch(text):
            place = self._line_with_code(self.file_called(line["file"]), int(line["line"]))
            return str(place), tuple(self._starts_of(place))
        if text not in self.labels:
            raise unknown_name("label", text, self.labels)
        return text, (self.labels[text],)

    def file_called(self, name: str | None) -> str:
        if not self.files:
            raise InputError("the code has no line tables; compile it with -g, or give a label or an address")
        if name is None:
            return self.files[0]
        parts = PurePath(name).parts
        for file in self.files:
            if PurePath(file).parts[-len(parts) :] == parts:
                return file
        raise unknown_name("source file", name, (PurePath(file).name for file in self.files))

    def _line_with_code(self, file: str, line: int) -> Place:
        places = filter(None, map(self.place_of, self.instructions))
        lines = [place.line for place in places if place.file == file and place.line >= line]
        if not lines:
            raise InputError(f"{self._launcher.kernel.name} has no code at or after {file}:{line}")
        return Place(file, min(lines))

    def _starts_of(self, place: Place) -> Iterator[int]:
        """A compiler mixes lines, so only a line's first instruction in each basic block counts."""
        targets = {each.branch_target for each in self.instructions.values()}
        is_found = False
        for pc, instruction in self.instructions.items():
            is_found &= instruction.address not in targets
            if not is_found and self.place_of(pc) == place:
                is_found = True
                yield pc
            is_found &= instruction.unit is not Unit.BRANCH and instruction.mnemonic != "s_endpgm"
