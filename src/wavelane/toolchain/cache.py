"""Builds on disk. An entry lists the files that it was made from, and is good while they stay the same."""

import hashlib
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

import msgpack

from wavelane.storage import DiskCache
from wavelane.toolchain.build import Build
from wavelane.toolchain.compilers import ziglang_folder
from wavelane.toolchain.request import Request
from wavelane.toolchain.rocm import Rocm

_PACKAGE = Path(__file__).parent
_INCLUDED_NAME = re.compile(rb"(?:#\s*include|__has_include\s*\()\s*[\"<]([^\">\n]+)")
# The compiler does not tell which files these read, or they read the clock.
_UNTRACEABLE = re.compile(rb"\.inc(?:lude|bin)\b|__(?:DATE|TIME|TIMESTAMP)__")
_SEARCH_OPTIONS = ("-I", "-iquote", "-isystem", "-idirafter", "--include-directory=")


class BuildCache:
    """The cache's entry for one request."""

    def __init__(self, request: Request, rocm: Rocm | None) -> None:
        self._request = request
        self._rocm = rocm
        self._disk = DiskCache("builds")
        self._key = _key(request, rocm)
        self._started = time.time_ns()

    def get(self) -> Build | None:
        payload = self._disk.get(self._key)
        if payload is None:
            return None
        entry = msgpack.unpackb(payload, unicode_errors="surrogateescape")
        unchanged = all(_digest(Path(file)) == digest for file, digest in entry["inputs"].items())
        return Build(**entry["build"]) if unchanged else None

    def put(self, build: Build, included: Iterable[Path]) -> None:
        """Keeps a build, unless there is any doubt about what it depends on."""
        files = {*included, *(self._rocm.libraries if self._rocm else ()), *_files_in(self._request.options)}
        if any(option.startswith(("@", "--config")) for option in self._request.options):
            return
        try:
            if any(file.stat().st_mtime_ns > self._started for file in files):
                return
            own_texts = {file: file.read_bytes() for file in files if not self._is_installed(file)}
        except OSError:
            return
        own_texts[self._request.source.name.absolute()] = self._request.source.content
        if any(_UNTRACEABLE.search(text) for text in own_texts.values()):
            return
        inputs = {str(file): _digest(file) for file in files | set(self._candidates(own_texts))}
        entry = {"inputs": inputs, "build": asdict(build)}
        self._disk.put(self._key, msgpack.packb(entry, unicode_errors="surrogateescape"))

    def _is_installed(self, file: Path) -> bool:
        folders = [_PACKAGE, ziglang_folder()]
        if self._rocm:
            folders += [self._rocm.libraries[0].parent, self._rocm.headers or _PACKAGE]
        return any(file.is_relative_to(folder) for folder in folders)

    def _candidates(self, own_texts: dict[Path, bytes]) -> Iterator[Path]:
        """Every place where an include was sought. A file that appears in one may change the build."""
        search_path = [self._request.source.folder, *_search_folders(self._request.options)]
        for file, text in own_texts.items():
            for name in _INCLUDED_NAME.findall(text):
                yield from (folder / name.decode(errors="replace") for folder in (file.parent, *search_path))


def read_dependencies(file: Path) -> list[Path]:
    """The prerequisites in a Makefile rule written by the compiler."""
    if not file.exists():
        return []
    rule = file.read_text(encoding="utf-8", errors="surrogateescape").partition(": ")[2]
    words = re.findall(r"(?:\\ |\S)+", rule.replace("\\\n", " "))
    return [Path(re.sub(r"\\([ #])", r"\1", word).replace("$$", "$")).absolute() for word in words]


def _key(request: Request, rocm: Rocm | None) -> str:
    source = request.source
    tools = sorted({*request.compiler.programs, *_PACKAGE.rglob("*.py")})
    return repr(
        (
            request.target.name,
            (source.language, source.name, source.folder, hashlib.sha256(source.content).hexdigest()),
            (request.options, Path.cwd() if request.options else None),
            (request.compiler, rocm),
            [(tool, tool.stat().st_size, tool.stat().st_mtime_ns) for tool in tools],
        )
    )


def _digest(file: Path) -> bytes | None:
    try:
        return hashlib.sha256(file.read_bytes()).digest() if file.is_file() else None
    except (OSError, ValueError):
        return None


def _files_in(options: tuple[str, ...]) -> Iterator[Path]:
    """Options may name further inputs, such as a library of bitcode."""
    for option in options:
        file = Path(option.rpartition("=")[2]).absolute()
        if _digest(file):
            yield file


def _search_folders(options: tuple[str, ...]) -> Iterator[Path]:
    for option, following in zip(options, (*options[1:], ""), strict=False):
        for prefix in _SEARCH_OPTIONS:
            if option.startswith(prefix):
                yield Path(option.removeprefix(prefix) or following).absolute()
