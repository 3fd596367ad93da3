"""The kinds of value in a chip file, each with the range that validation enforces."""

import dataclasses
from typing import Any


def _field(**metadata: object) -> Any:
    return dataclasses.field(metadata={"strict": True, **metadata})


def count(*, most: float, least: float | None = None) -> Any:
    return _field(gt=0, le=most) if least is None else _field(ge=least, le=most)


def power_of_two(*, most: int, least: int = 1, is_size: bool = False) -> Any:
    return _field(ge=least, le=most, is_power_of_two=True, is_size=is_size)


def size(*, most: int, least: int = 1) -> Any:
    """Bytes, which a file may also write as "64KiB"."""
    return _field(ge=least, le=most, is_size=True)


def cycles(*, least: float = 0) -> Any:
    return count(least=least, most=100_000)


def nanoseconds() -> Any:
    return count(least=0, most=10_000_000)


def rate() -> Any:
    return count(least=0.01, most=10_000_000)


def fraction() -> Any:
    return count(least=0.001, most=1)


def flag() -> Any:
    return _field()


def text() -> Any:
    return _field(max_length=200, pattern=r"^[^\x00-\x1f\x7f-\x9f]+$")
