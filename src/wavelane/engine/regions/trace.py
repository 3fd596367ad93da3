"""What a region is compiled from: a path through the code, and what to expect along it."""

from enum import IntEnum
from typing import Any, NamedTuple


class Way(IntEnum):
    """How a trace goes on after an instruction."""

    ON = 0
    TAKEN = 1
    # Like those, but waves often go the other way too.
    MOSTLY_ON = 2
    MOSTLY_TAKEN = 3


class Hint(NamedTuple):
    """Guesses. A region checks each one as it runs, and leaves to the handlers where one is wrong."""

    is_full: bool = False  # all lanes are active
    run: int = 0  # so many lanes in a row have consecutive addresses; or zero
    is_broadcast: bool = False  # or rather the same address
    way: int = Way.ON

    @property
    def is_taken(self) -> bool:
        return self.way in (Way.TAKEN, Way.MOSTLY_TAKEN)

    @property
    def is_fork(self) -> bool:
        return self.way >= Way.MOSTLY_ON


class Trace(NamedTuple):
    """Offsets count from the start of the code, so that it is the same wherever that is loaded."""

    mode: int
    offsets: tuple[int, ...]
    hints: tuple[Hint, ...]
    repeats: bool  # it ends at its own start, and keeps its registers from one lap to the next

    @classmethod
    def from_json(cls, fields: list[Any]) -> "Trace":
        mode, offsets, hints, repeats = fields
        return cls(mode, tuple(offsets), tuple(Hint(*each) for each in hints), repeats)


class UnfitError(Exception):
    """An instruction needs more than a region offers, and so stays with its handler."""
