"""What one launch has printed."""

from typing import NamedTuple

from wavelane.runtime.printing.formatting import MOST_BYTES, formatted
from wavelane.runtime.printing.values import Unprintable, Values

_MOST_COMPLAINTS = 8
_MOST_ASSERTIONS = 4
# HIP's own. The built-in headers use it too.
_ASSERTION = b"%s:%u: %s: Device-side assertion `%s' failed.\n"


class Assertion(NamedTuple):
    file: str
    line: int
    function: str
    condition: str


class Transcript:
    def __init__(self) -> None:
        self._text = bytearray()
        self._complaints: list[str] = []
        self.has_overflowed = False
        self.assertions: list[Assertion] = []  # those that failed, each once

    @property
    def text(self) -> str:
        return self._text[:MOST_BYTES].decode(errors="replace")

    def warnings(self, kernel: str) -> list[str]:
        overflow = f"{kernel} printed more than the limit of {MOST_BYTES >> 20} MiB; the rest is dropped"
        complaints = [f"in {kernel}, printf {complaint}" for complaint in self._complaints]
        return complaints + [overflow] * self.has_overflowed

    def print(self, template: bytes, values: Values) -> None:
        if template == _ASSERTION:
            self._note_assertion(values)
        elif len(self._text) <= MOST_BYTES:
            for piece in formatted(template, values, self.complain):
                self._text += piece
                if len(self._text) > MOST_BYTES:
                    self.has_overflowed = True
                    break

    def complain(self, complaint: str) -> None:
        """`complaint` completes "printf ..."."""
        if complaint not in self._complaints and len(self._complaints) < _MOST_COMPLAINTS:
            self._complaints.append(complaint)

    def _note_assertion(self, values: Values) -> None:
        def text() -> str:
            return values.take_string().decode(errors="replace")

        try:
            assertion = Assertion(text(), int.from_bytes(values.take()[:4], "little"), text(), text())
        except Unprintable:
            return
        # Another wave's trap may have come while this one was still writing.
        if all(assertion) and assertion not in self.assertions and len(self.assertions) < _MOST_ASSERTIONS:
            self.assertions.append(assertion)
