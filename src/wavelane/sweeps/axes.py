"""What a sweep varies, and all combinations of that."""

import itertools
import math
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from wavelane.chips.settings import Provenance, setting
from wavelane.errors import InputError

MOST_POINTS = 100_000
Cell = bool | int | float | str | None
_RANGE = re.compile(r"(\d{1,18})([A-Za-z]*)\.\.(\d{1,18})\2(?:([+*])(\d{1,18}))?")
_PLAIN_NUMBER = re.compile(r"0|-?[1-9]\d{0,14}|(-?\d{1,9}\.\d{0,5}[1-9])")


class Point(NamedTuple):
    gpu: str
    kernel: str | None
    defines: dict[str, Cell]
    variables: dict[str, Cell]
    group_size: str
    groups: str
    overrides: dict[str, Cell]


@dataclass(frozen=True)
class Axes:
    gpus: list[str]
    kernels: list[str | None]
    group_sizes: list[str]
    groups: list[str]
    defines: dict[str, list[Cell]] = field(default_factory=dict)
    variables: dict[str, list[Cell]] = field(default_factory=dict)
    overrides: dict[str, list[Cell]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if (count := len(self)) > MOST_POINTS:
            raise InputError(f"a sweep can have at most {MOST_POINTS:,} points, and this has {count:,}")

    def __len__(self) -> int:
        axes: list[Sized] = [self.gpus, self.kernels, self.group_sizes, self.groups]
        axes += (*self.defines.values(), *self.variables.values(), *self.overrides.values())
        return min(math.prod(map(len, axes)), sys.maxsize)

    @property
    def named(self) -> list[str]:
        return [*self.defines, *self.variables, *self.overrides]

    def points(self) -> Iterator[Point]:
        """Those that share their code come together."""
        fields = (self.gpus, self.kernels, _product(self.defines), _product(self.variables))
        for values in itertools.product(*fields, self.group_sizes, self.groups, _product(self.overrides)):
            yield Point(*values)


def _product(axes: Mapping[str, list[Cell]]) -> list[dict[str, Cell]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def values_of(name: str, given: object) -> list[Any]:
    """One value, or any collection of them. Each counts once."""
    is_single = isinstance(given, str | os.PathLike) or not isinstance(given, Iterable)
    listed = [given] if is_single else list(itertools.islice(given, MOST_POINTS + 1))  # type: ignore[call-overload]
    if not listed:
        raise InputError(f"{name} has no values")
    return _distinct(_cell(name, each) for each in listed)


def shapes_of(name: str, given: object) -> list[str]:
    """A tuple is one shape, and a list is several."""
    if given is None:
        raise InputError(f"the sweep needs {name}")
    is_single = isinstance(given, tuple | str) or not isinstance(given, Iterable)
    shapes = [given] if is_single else itertools.islice(given, MOST_POINTS + 1)  # type: ignore[call-overload]
    spelled = [",".join(map(str, each)) if isinstance(each, tuple | list) else str(each) for each in shapes]
    return values_of(name, spelled)


def parameter_values(key: str, given: object) -> list[Cell]:
    """As the chip reads them, so that 4MiB is a number in the table."""
    return _distinct(
        _cell(key, setting(key, each, Provenance.OVERRIDDEN).value) for each in values_of(key, given)
    )


def parse_values(name: str, text: str) -> list[Cell]:
    """`8,16`, `1..4`, `64..304+16` or `1MiB..16MiB*2`."""
    values: list[Cell] = []
    for part in map(str.strip, text.split(",")):
        if found := _RANGE.fullmatch(part):
            values += (f"{each}{found[2]}" if found[2] else each for each in _range(name, found))
        elif not part or re.search(r"\d[A-Za-z]*\.\.\d", part):
            raise InputError(
                f"{name} takes values such as 8,16 or 1..4 or 64..304+16 or 1..64*2, not {text!r}"
            )
        elif number := _PLAIN_NUMBER.fullmatch(part):
            values.append(float(part) if number[1] else int(part))
        else:
            values.append(part)
    return values


def _range(name: str, found: re.Match[str]) -> Iterable[int]:
    first, last, step = int(found[1]), int(found[3]), int(found[5] or 1)
    if last < first or not step or (found[4] == "*" and (step == 1 or not first)):
        raise InputError(f"{name}: the range {found[0]} never gets to its end")
    if found[4] == "*":
        return itertools.takewhile(last.__ge__, (first * step**power for power in itertools.count()))
    if (last - first) // step >= MOST_POINTS:
        raise InputError(f"{name}: a sweep can have at most {MOST_POINTS:,} points")
    return range(first, last + 1, step)


def _cell(name: str, value: object) -> Cell:
    value = value.item() if isinstance(value, np.generic) else value
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if value is not None and not isinstance(value, int | float | str):
        raise InputError(f"the values of {name} must be numbers or text, not {type(value).__name__}")
    return value


def _distinct(values: Iterable[Cell]) -> list[Cell]:
    return list(dict.fromkeys(values))
