"""Source to code object."""

from wavelane.toolchain.build import Build
from wavelane.toolchain.driver import compile_source
from wavelane.toolchain.sources import language_of

__all__ = ["Build", "compile_source", "language_of"]
