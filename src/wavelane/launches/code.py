"""Whether a file of code is source, and which target it names."""

import re
from pathlib import Path

from wavelane.binary import load_code_objects
from wavelane.errors import InputError
from wavelane.storage import read_input

# Enough to spare the usual binaries the import of the toolchain.
_BINARY_SUFFIXES = ("", ".hsaco", ".co", ".o", ".so")
_TARGET_IN_SOURCE = {
    "asm": rb'(?m)^[ \t]*\.amdgcn_target[ \t]+"[^"\n]*?-(gfx[\w:+-]+)',
    "llvm": rb'"target-cpu"="(gfx[\w-]+)"',
}


def source_language(path: Path) -> str | None:
    """None for a binary."""
    if path.suffix in _BINARY_SUFFIXES:
        return None
    from wavelane.toolchain import language_of

    return language_of(path)


def named_target(path: Path, language: str | None) -> str:
    if language is None:
        return load_code_objects(read_input(path), str(path), None)[0].target.name
    from wavelane.toolchain.sources import find_source

    source = find_source(path, None, language)
    pattern = _TARGET_IN_SOURCE.get(source.language)
    if pattern and (named := re.search(pattern, source.content)):
        return named[1].decode().partition(":")[0]
    raise InputError(f"{path} names no target; choose a chip with --gpu (see `wavelane gpus`)")
