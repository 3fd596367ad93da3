"""Reads a launch kept in a TOML file."""

import os
import re
import reprlib
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import pydantic
from pydantic import Field

from wavelane.errors import InputError, Unsupported, unknown_name
from wavelane.launches.spelling import names_array_file, split_wrapper
from wavelane.storage import decode_text, read_input

FORMAT = 1
MOST_BYTES = 1 << 20

_BACKSLASH_ADVICE = "write a path with / or in 'single quotes'"

_Name = Annotated[str | None, Field(description="text in quotes")]
_Count = Annotated[int | str | None, Field(description="a whole number")]
_Size = Annotated[int | list[int] | str | None, Field(description="a whole number or a list of up to three")]


class _LaunchFile(pydantic.BaseModel, extra="forbid", strict=True):
    """Each description completes the sentence "... must be"."""

    file: Annotated[str, Field(description="the path of the kernel's source or code object")]
    gpu: _Name = None
    kernel: _Name = None
    language: _Name = None
    options: Annotated[list[str], Field(description="a list of compiler options in quotes")] = []
    groups: _Size = None
    group_size: _Size = None
    args: Annotated[list[bool | int | float | str], Field(description="a list of numbers and text")] = []
    seed: _Count = None
    lds: _Count = None
    stack: _Count = None
    max_instructions: _Count = None
    threads: _Count = None
    engine: _Name = None
    set: Annotated[dict[str, Any], Field(description="a table of chip parameters")] = {}


def read_launch_file(name: str) -> dict[str, Any]:
    """The fields of `LaunchOptions` that the file gives, as a command line would spell them."""
    path = Path(name)
    data = read_input(path, MOST_BYTES)
    try:
        return _as_options(_validated(_parsed(data)), path.parent)
    except (InputError, Unsupported) as error:
        raise type(error)(f"{path}: {error}") from None
    except ValueError:  # Python refuses to spell a number of thousands of digits
        raise InputError(f"{path}: holds a number that is far too large") from None


def _parsed(data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(re.sub(r"\r\n?", "\n", decode_text(data)))
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        is_bad_escape = re.search("Unescaped|hex value", str(error))
        raise InputError(
            f"not valid TOML: {error}" + f"; {_BACKSLASH_ADVICE}" * bool(is_bad_escape)
        ) from None


def _validated(table: dict[str, Any]) -> _LaunchFile:
    version = table.pop("format", FORMAT)
    if type(version) is not int or version < FORMAT:
        raise InputError(f"format must be {FORMAT}, not {reprlib.repr(version)}")
    if version > FORMAT:
        raise Unsupported(f"written in format {version}, but this version reads {FORMAT}; upgrade wavelane")
    keys = _LaunchFile.model_fields
    if unknown := [key for key in table if key not in keys]:
        raise unknown_name("key", unknown[0], ["format", *keys])
    try:
        return _LaunchFile.model_validate(table)
    except pydantic.ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        found = f"not {reprlib.repr(table[key])}" if key in table else "but is missing"
        raise InputError(f"{key} must be {keys[key].description}, {found}") from None


def _as_options(launch: _LaunchFile, folder: Path) -> dict[str, Any]:
    simple = launch.model_dump(exclude_none=True, exclude={"args", "options", "set"})
    options: dict[str, Any] = {key: _spelled(value) for key, value in simple.items()}
    options["file"] = _located(launch.file, folder)
    if launch.gpu and (launch.gpu.endswith(".toml") or re.search(r"[/\\]", launch.gpu)):
        options["gpu"] = _located(launch.gpu, folder)
    options["args"] = [
        wrapper + (_located(text, folder) if names_array_file(text) else text)
        for wrapper, text in map(split_wrapper, map(_spelled, launch.args))
    ]
    options["compiler_options"] = list(_with_located_includes(launch.options, folder))
    options["settings"] = list(_dotted(launch.set))
    return options


def _spelled(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _located(text: str, folder: Path) -> str:
    """A path that is relative to the launch file, which may have been written on Windows."""
    if re.search(r"[\x00-\x1f]", text):
        raise InputError(f"the path {text!r} holds a control character; {_BACKSLASH_ADVICE}")
    if not os.path.lexists(folder / text):
        text = text.replace("\\", "/")
    return str(folder / os.path.expanduser(text))  # noqa: PTH111 (Path.expanduser raises for an unknown user)


def _with_located_includes(options: list[str], folder: Path) -> Iterator[str]:
    remaining = iter(options)
    for option in remaining:
        if option.startswith("-I"):
            yield "-I" + _located(option.removeprefix("-I") or next(remaining, ""), folder)
        elif option in ("-include", "-isystem", "-iquote"):
            yield from (option, _located(next(remaining, ""), folder))
        else:
            yield option


def _dotted(table: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={value}"
