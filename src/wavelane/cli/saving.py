"""`--save`: checked before the kernel runs, and written after it has succeeded."""

import contextlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError
from wavelane.launches.arguments import naming_argument
from wavelane.launches.arrays import ArrayPlan, byte_pieces
from wavelane.launches.objects import TREE_MAKERS
from wavelane.launches.pictures import require_picture, write_picture
from wavelane.launches.spelling import names_picture, parse_count, parse_pair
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
        if not isinstance(plan := arguments[index], ArrayPlan) or plan.maker in TREE_MAKERS.values():
            raise InputError(f"--save {text}: argument {index} is not an array (they are counted from 0)")
        if names_picture(name):
            with naming_argument(index):
                require_picture(plan.shape, plan.dtype)
        with writing(name):
            path = writable_path(name)
        if any(path == earlier.path for earlier in saves):
            raise InputError(f"--save names {name} twice")
        saves.append(Save(index, name, path))
    return saves


def write_saves(saves: Sequence[Save], contents: Callable[[int], NDArray[Any]]) -> None:
    """No file is replaced until all are written."""
    with contextlib.ExitStack() as drafts:
        for save in saves:
            drafts.enter_context(writing(save.name))
            stream, array = drafts.enter_context(replacing(save.path)), contents(save.argument)
            (write_picture if names_picture(save.name) else _write_array)(stream, array)
            stream.flush()


def _write_array(stream: BinaryIO, array: NDArray[Any]) -> None:
    np.lib.format.write_array_header_1_0(stream, np.lib.format.header_data_from_array_1_0(array))
    for piece in byte_pieces(array):
        stream.write(piece)
