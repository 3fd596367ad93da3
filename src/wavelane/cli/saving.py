"""`--save`: checked before the kernel runs, and written after it has succeeded."""

import contextlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wavelane.cli.arrays import ArrayPlan, byte_pieces
from wavelane.cli.spelling import parse_count, parse_pair
from wavelane.errors import InputError
from wavelane.storage import replacing


class Save(NamedTuple):
    argument: int
    name: str  # as the user gave it
    path: Path  # with links followed, so that a link stays one


def checked_saves(texts: Sequence[str], arguments: Sequence[object]) -> list[Save]:
    saves: list[Save] = []
    for text in texts:
        index_text, name = parse_pair(text, "--save", "INDEX=PATH")
        index = parse_count(index_text, "the index of --save")
        if index >= len(arguments):
            raise InputError(f"--save {text}: there are {len(arguments)} arguments, counted from 0")
        if not isinstance(arguments[index], ArrayPlan):
            raise InputError(f"--save {text}: argument {index} is not an array (they are counted from 0)")
        with _writing(name):
            path = _writable_path(name)
        if any(path == earlier.path for earlier in saves):
            raise InputError(f"--save names {name} twice")
        saves.append(Save(index, name, path))
    return saves


def write_saves(saves: Sequence[Save], values: Sequence[Any]) -> None:
    """No file is replaced until all are written."""
    with contextlib.ExitStack() as drafts:
        for save in saves:
            drafts.enter_context(_writing(save.name))
            stream, array = drafts.enter_context(replacing(save.path)), values[save.argument]
            np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
            for piece in byte_pieces(array):
                stream.write(piece)
            stream.flush()


@contextlib.contextmanager
def _writing(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {name}: {getattr(error, 'strerror', None) or error}") from None


def _writable_path(name: str) -> Path:
    # The shell leaves a ~ after = alone.
    path = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
    if path.is_dir() or name.endswith(("/", os.sep)):
        raise OSError("it is a folder")
    if not path.parent.is_dir():
        raise OSError(f"there is no folder {Path(name).parent}")
    if os.path.lexists(path) and not path.is_file():
        raise OSError("it is not an ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError("it is read-only")
    tempfile.TemporaryFile(dir=path.parent).close()
    return path
