"""The errors that wavelane raises."""

import difflib
from collections.abc import Iterable


class Error(Exception):
    """Base of every error that wavelane raises."""

    printed: str = ""  # what the kernel had printed before it stopped


class InputError(Error):
    """A file, chip, source text, argument or launch shape is wrong. Nothing has run."""


class KernelFault(Error):
    """The kernel touched unmapped memory, trapped or reached an illegal instruction."""

    def __init__(self, message: str, pc: int = 0, cause: str = "other") -> None:
        super().__init__(message)
        self.pc, self.cause = pc, cause  # "access", "assertion" or "other"


class Hang(Error):
    """No wave can make progress, or the instruction limit was reached."""


class Unsupported(Error):
    """The input is valid, but wavelane cannot do it."""


def unknown_name(what: str, name: str, known: Iterable[str], *, most_listed: int = 24) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = sorted(known)
    message = f"unknown {what} {name!r}"
    if nearest := difflib.get_close_matches(name, names, n=1, cutoff=0.5):
        return InputError(f"{message}; did you mean {nearest[0]!r}?")
    if not names:
        return InputError(f"{message}; there are none")
    more = f" and {len(names) - most_listed} more" if len(names) > most_listed else ""
    return InputError(f"{message}; choose from {', '.join(names[:most_listed])}{more}")
