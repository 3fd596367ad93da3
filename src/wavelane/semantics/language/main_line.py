"""Emitting several instructions as one straight line, in which their values can stay in host registers."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


class Nesting(Enum):
    BRANCH = auto()
    LOOP = auto()


@dataclass
class MainLine:
    """On it, loops over lanes are unrolled, and leaving a `block` early gives up on the line."""

    width: int  # the lanes in a host vector
    give_up: Callable[[], None]
    nesting: list[Nesting] = field(default_factory=list)  # what lies between here and the line itself
    lane_bits: dict[tuple[Any, int], Any] = field(default_factory=dict)  # by a mask and the first lane


_current: ContextVar[MainLine | None] = ContextVar("main line", default=None)


def main_line() -> MainLine | None:
    return _current.get()


@contextlib.contextmanager
def on_main_line(line: MainLine) -> Iterator[None]:
    token = _current.set(line)
    try:
        yield
    finally:
        _current.reset(token)


@contextlib.contextmanager
def nested(kind: Nesting) -> Iterator[None]:
    nesting = line.nesting if (line := main_line()) else []
    nesting.append(kind)
    try:
        yield
    finally:
        nesting.pop()
