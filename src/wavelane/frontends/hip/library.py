"""Builds the library that a program loads in place of ROCm's."""

import functools
import hashlib
import platform
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import msgpack

from wavelane.storage import DiskCache
from wavelane.toolchain.host import build_shared_libraries

MAJOR_VERSIONS = (5, 6, 7)

_FOLDER = Path(__file__).parent
_UNVERSIONED = "any"
_DEFINED_IN_C = re.compile(r"^\w+ \*?(__hip\w+|hip\w+|__gnu\w+)\(", re.MULTILINE)


def soname(major: int) -> str:
    return f"libamdhip64.so.{major}"


@functools.cache
def exports() -> dict[str, list[str]]:
    """By symbol version."""
    _, *sections = re.split(r"^\[(.+)\]$", (_FOLDER / "exports.txt").read_text(), flags=re.MULTILINE)
    return {version: names.split() for version, names in zip(sections[::2], sections[1::2], strict=True)}


@functools.cache
def function_names() -> list[str]:
    """A function's place here is its number in messages."""
    return [name for names in exports().values() for name in names]


def install(folder: Path) -> None:
    """Under every soname, and the plain name for linking and for dlopen."""
    sources = b"".join(
        file.read_bytes() for file in sorted(_FOLDER.rglob("*")) if file.suffix in (".py", ".c", ".txt")
    )
    cache, key = DiskCache("hip"), hashlib.sha256(sources).hexdigest() + platform.machine()
    if (packed := cache.get(key)) is None:
        cache.put(key, packed := msgpack.packb(_build()))
    for name, library in msgpack.unpackb(packed).items():
        (folder / name).write_bytes(library)
    (folder / "libamdhip64.so").symlink_to(soname(MAJOR_VERSIONS[-1]))


def _build() -> dict[str, bytes]:
    core = (_FOLDER / "library.c").read_text()
    stubs = "".join(_stubs(set(_DEFINED_IN_C.findall(core))))
    sources = {soname(major): f"#define MAJOR {major}\n{core}{stubs}" for major in MAJOR_VERSIONS}
    versioned = {version: names for version, names in exports().items() if version != _UNVERSIONED}
    with tempfile.TemporaryDirectory(prefix="wavelane-") as folder:
        return build_shared_libraries(sources, versioned, Path(folder))


def _stubs(defined: set[str]) -> Iterator[str]:
    from wavelane.frontends.hip.api import function_called

    for number, name in enumerate(function_names()):
        if name in defined:
            continue
        function = function_called(name)
        kinds = function.parameters if function else ()
        parameters = ", ".join(kind.declaration.format(f"p{index}") for index, kind in enumerate(kinds))
        words = [f"p{index}{member}" for index, kind in enumerate(kinds) for member in kind.members]
        message = ", ".join([str(len(words) + 4), str(number), "0", "MAJOR", *words])
        flags = f"{function.registers:d}, {function.can_wait:d}" if function else "0, 0"
        yield f"word {name}({parameters or 'void'}) {{ return call((word[]){{{message}}}, {flags}); }}\n"
