"""Reads a chip file, and the files that it extends."""

import contextlib
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path

from wavelane.chips import catalog
from wavelane.chips.settings import Provenance, Setting, settings_in
from wavelane.errors import InputError, Unsupported
from wavelane.storage import decode_text

FORMAT = 1
MAX_FILE_BYTES = 1 << 20
MAX_CHAIN_LENGTH = 64


@contextlib.contextmanager
def naming(source: object) -> Iterator[None]:
    try:
        yield
    except (InputError, Unsupported) as error:
        raise type(error)(f"{source}: {error}") from None


def locate(name_or_path: str | os.PathLike[str], directory: Path) -> Path:
    """Text is a built-in name if it can be. A path is relative to `directory`."""
    text = os.fspath(name_or_path)
    if isinstance(name_or_path, str) and (built_in := catalog.find_built_in(text)):
        return built_in
    path = directory / os.path.expanduser(text)  # noqa: PTH111 (Path.expanduser raises for an unknown user)
    looks_like_a_path = not isinstance(name_or_path, str) or text.endswith(catalog.SUFFIX) or os.sep in text
    if looks_like_a_path or _is_file(path):
        return path
    raise catalog.unknown_chip(text)


def read_settings(path: Path) -> dict[str, Setting]:
    """A file's settings over those that it inherits. The title is never inherited."""
    settings: dict[str, Setting] = {}
    visited: list[Path] = []
    next_file: Path | None = path
    while next_file:
        current = next_file
        with naming(current):
            table = _read_table(current)
            _check_chain(visited, current)
            visited.append(current.resolve())
            next_file = _parent(table.pop("extends", None), current)
            inherited = [_as_inherited(setting, settings) for setting in settings_in(table)]
            settings = {setting.key: setting for setting in inherited} | settings
        settings.setdefault("title", Setting("title", path.stem, Provenance.ASSUMED))
    return settings


def _as_inherited(setting: Setting, later: Mapping[str, Setting]) -> Setting:
    """What was fitted to one chip is only assumed of another. A file that says `calibrated` is another."""
    is_borrowed = setting.provenance is Provenance.FITTED and "calibrated" in later
    return setting._replace(provenance=Provenance.ASSUMED) if is_borrowed else setting


def _parent(extends: object, path: Path) -> Path | None:
    if extends is None:
        return None
    if not isinstance(extends, str):
        raise InputError("extends must be the name of a chip or the path of a chip file")
    return locate(extends, path.parent)


def _check_chain(visited: list[Path], path: Path) -> None:
    if path.resolve() in visited:
        cycle = [*visited[visited.index(path.resolve()) :], path]
        raise InputError(f"extends itself: {' -> '.join(member.name for member in cycle)}")
    if len(visited) == MAX_CHAIN_LENGTH:
        raise InputError(f"more than {MAX_CHAIN_LENGTH} chip files extend one another")


def _read_table(path: Path) -> dict[str, object]:
    try:
        table = tomllib.loads(_read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid TOML: {error}") from None
    version = table.pop("format", None)
    if type(version) is not int or version < FORMAT:
        raise InputError(f"a chip file must start with format = {FORMAT}")
    if version > FORMAT:
        raise Unsupported(
            f"written in a newer format than {FORMAT}, which this version reads; upgrade wavelane"
        )
    return table


def _read_text(path: Path) -> str:
    if not _is_file(path):
        raise InputError("no such chip file")
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB for a chip file")
    try:
        return decode_text(data)
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text") from None


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
