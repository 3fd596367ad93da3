"""Everything that the caller chose about one compilation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wavelane.errors import InputError
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.toolchain.compilers import Compiler
from wavelane.toolchain.sources import Source

USUAL_CODE_OBJECT_VERSION = 6
# From version 5, a function that needs an aperture or the queue looks among the hidden arguments, and LLVM 22
# has it look for those at address zero.
_VERSION_WITHOUT_APERTURE_REGISTERS = 4


@dataclass(frozen=True)
class Request:
    target: Target
    source: Source
    options: tuple[str, ...]
    compiler: Compiler

    def option(self, pattern: str) -> str:
        """The last option that matches, as that is the one that counts. Empty if there is none."""
        return next((option for option in reversed(self.options) if re.fullmatch(pattern, option)), "")

    @property
    def macros(self) -> list[str]:
        """The names that the options define."""
        return re.findall(r"(?:^|\0)-D[\0 ]?(\w+)", "\0".join(self.options))

    @property
    def wave_size(self) -> int:
        wide = self.option("-m(no-)?wavefrontsize64") == "-mwavefrontsize64"
        return 64 if wide else self.target.default_wave_size

    @property
    def code_object_version(self) -> int:
        if version := self.option(r"-mcode-object-version=\d").partition("=")[2]:
            return int(version)
        if self.source.language in ("hip", "opencl") and not self.target.has(Feature.APERTURE_REGISTERS):
            return _VERSION_WITHOUT_APERTURE_REGISTERS
        return USUAL_CODE_OBJECT_VERSION


def checked_options(options: Sequence[str]) -> tuple[str, ...]:
    if isinstance(options, str | bytes) or not isinstance(options, Sequence):
        raise InputError(f"compiler options are a list of strings, such as ['-O1', '-DN=4'], not {options!r}")
    for option in options:
        if not isinstance(option, str) or "\0" in option:
            raise InputError(f"{option!r} cannot be a compiler option")
    return tuple(options)
