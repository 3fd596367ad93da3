"""Walks a format string, taking values as its conversions ask for them."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wavelane.runtime.printing.conversions import INTEGERS, REALS, Conversion
from wavelane.runtime.printing.values import Unprintable, Values

MOST_BYTES = 16 << 20  # that a launch can print

_DIRECTIVE = re.compile(
    rb"%(?P<flags>[-+ #0']*)(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?(?:v(?P<lanes>16|[2348]))?"
    rb"(?P<length>hh|hl|ll|[hljztL]|)(?P<letter>.?)",
    re.DOTALL,
)
_LONGEST_NUMBER = 10  # digits of a width or a precision


class _Directive(NamedTuple):
    conversion: Conversion
    lanes: int  # zero for a scalar
    takes_width: bool
    takes_precision: bool


def formatted(template: bytes, values: Values, complain: Callable[[str], None]) -> Iterator[bytes]:
    """The text, piece by piece, so that the caller can stop at the limit.

    A directive that cannot be carried out stays as it was written.
    """
    position = 0
    for match in _DIRECTIVE.finditer(template):
        yield template[position : match.start()]
        position = match.end()
        try:
            yield b"%" if match["letter"] == b"%" else _converted(_parsed(match[0]), values)
        except Unprintable as problem:
            complain(f"{problem}, at {match[0][:20].decode(errors='replace')!r}")
            yield match[0]
    yield template[position:]


@functools.lru_cache(maxsize=64)
def _parsed(text: bytes) -> _Directive:
    match = _DIRECTIVE.match(text)
    assert match
    letter, lanes = match["letter"].decode("latin-1"), int(match["lanes"] or 0)
    if not letter or letter not in INTEGERS + REALS + "cspn" * (not lanes):
        raise Unprintable("has no such conversion")
    conversion = Conversion(
        flags=match["flags"].decode(),
        width=_written_count(match["width"]),
        precision=None if match["precision"] is None else _written_count(match["precision"]),
        length=match["length"].decode() or "l" * bool(lanes),
        letter=letter,
    )
    return _Directive(conversion, lanes, match["width"] == b"*", match["precision"] == b"*")


def _converted(directive: _Directive, values: Values) -> bytes:
    conversion = directive.conversion
    if directive.takes_width:
        width = _given_count(values)
        conversion = conversion._replace(width=abs(width), flags=conversion.flags + "-" * (width < 0))
    if directive.takes_precision:
        precision = _given_count(values)
        conversion = conversion._replace(precision=None if precision < 0 else precision)
    value = values.take_string() if conversion.letter == "s" else values.take()
    if conversion.letter == "n" or (conversion.letter in "cs" and conversion.length):
        raise Unprintable("does not implement this conversion")
    if directive.lanes:
        return _vector(conversion, value, directive.lanes)
    return conversion.of_string(value) if conversion.letter == "s" else conversion.of_value(value)


def _written_count(digits: bytes) -> int:
    return _limited(int(digits.lstrip(b"0*")[:_LONGEST_NUMBER] or 0))


def _given_count(values: Values) -> int:
    return _limited(int.from_bytes(values.take()[:4], "little", signed=True))


def _limited(count: int) -> int:
    """Just past the limit, so that the overflow is noticed."""
    return max(-MOST_BYTES - 1, min(count, MOST_BYTES + 1))


def _vector(conversion: Conversion, value: bytes, lanes: int) -> bytes:
    """A vector of three takes the room of four."""
    size, remainder = divmod(len(value), lanes + (lanes == 3))
    if remainder or size not in (1, 2, 4, 8):
        raise Unprintable("was given a value of the wrong size")
    return b",".join(conversion.of_value(value[lane * size :][:size]) for lane in range(lanes))
