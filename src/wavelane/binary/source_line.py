"""A place in the source code."""

from typing import NamedTuple


class SourceLine(NamedTuple):
    file: str
    line: int
    column: int  # zero if unknown
    # For code inlined from another file, the call in the function that it ended up in.
    call_site: "SourceLine | None" = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"
