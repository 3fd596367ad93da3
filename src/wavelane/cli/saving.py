"""`--save`: checked before the kernel runs, and written after it has succeeded."""

import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from wavelane.errors import InputError
from wavelane.launches.arrays import ArrayPlan, byte_pieces
from wavelane.launches.spelling import parse_count, parse_pair
from wavelane.storage import replacing, writable_path, writing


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
        with writing(name):
            path = writable_path(name)
        if any(path == earlier.path for earlier in saves):
            raise InputError(f"--save names {name} twice")
        saves.append(Save(index, name, path))
    return saves


def write_saves(saves: Sequence[Save], values: Sequence[Any]) -> None:
    """No file is replaced until all are written."""
    with contextlib.ExitStack() as drafts:
        for save in saves:
            drafts.enter_context(writing(save.name))
            stream, array = drafts.enter_context(replacing(save.path)), values[save.argument]
            np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
            for piece in byte_pieces(array):
                stream.write(piece)
            stream.flush()
