"""Walks a format string, taking values as its conversions ask for them."""

import re
from collections.abc import Callable, Iterator

from wavelane.runtime.printing.conversions import INTEGERS, REALS, Conversion
from wavelane.runtime.printing.values import Unprintable, Values

_DIRECTIVE = re.compile(
    rb"%(?P<flags>[-+ #0']*)(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?(?:v(?P<lanes>16|[2348]))?"
    rb"(?P<length>hh|hl|ll|[hljztL]|)(?P<letter>.?)",
    re.DOTALL,
)
_LONGEST_NUMBER = 10  # digits of a width or a precision


def formatted(
    template: bytes, values: Values, limit: int, complain: Callable[[str], None]
) -> Iterator[bytes]:
    """The text, piece by piece, so that the caller can stop when it has more than `limit` bytes.

    A directive that cannot be carried out stays as it was written.
    """
    position = 0
    for directive in _DIRECTIVE.finditer(template):
        yield template[position : directive.start()]
        position = directive.end()
        try:
            yield from _converted(directive, values, limit + 1)
        except Unprintable as problem:
            complain(f"{problem}, at {directive[0][:20].decode(errors='replace')!r}")
            yield directive[0]
    yield template[position:]


def _converted(directive: re.Match[bytes], values: Values, widest: int) -> Iterator[bytes]:
    letter, lanes = directive["letter"].decode("latin-1"), int(directive["lanes"] or 0)
    if letter == "%":
        yield b"%"
        return
    if not letter or letter not in INTEGERS + REALS + "cspn" * (not lanes):
        raise Unprintable("has no such conversion")
    conversion = _conversion(directive, values, widest)
    value = values.take_string() if letter == "s" else values.take()
    if letter == "n" or (letter in "cs" and conversion.length):
        raise Unprintable("does not implement this conversion")
    if lanes:
        yield from _vector(conversion, value, lanes)
    else:
        yield conversion.of_string(value) if letter == "s" else conversion.of_value(value)


def _conversion(directive: re.Match[bytes], values: Values, widest: int) -> Conversion:
    width = _count(directive["width"], values)
    precision = -1 if directive["precision"] is None else _count(directive["precision"], values)
    return Conversion(
        flags=directive["flags"].decode() + "-" * (width < 0),
        width=min(abs(width), widest),
        precision=None if precision < 0 else min(precision, widest),
        length=directive["length"].decode() or "l" * bool(directive["lanes"]),
        letter=directive["letter"].decode(),
    )


def _count(text: bytes, values: Values) -> int:
    if text == b"*":
        return int.from_bytes(values.take()[:4], "little", signed=True)
    return int(text.lstrip(b"0")[:_LONGEST_NUMBER] or 0)


def _vector(conversion: Conversion, value: bytes, lanes: int) -> Iterator[bytes]:
    """A vector of three takes the room of four."""
    size, remainder = divmod(len(value), lanes + (lanes == 3))
    if remainder or size not in (1, 2, 4, 8):
        raise Unprintable("was given a value of the wrong size")
    for lane in range(lanes):
        yield b"," * (lane > 0) + conversion.of_value(value[lane * size :][:size])
