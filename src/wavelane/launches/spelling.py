"""Numbers, sizes and pairs as the command line spells them."""

import math
import re
import reprlib

from wavelane.errors import InputError

_LONGEST_NUMBER = 300  # characters; a longer integer may not fit a float
_UNITS = {"KiB": 1 << 10, "MiB": 1 << 20}
_TRUTHS = {"true": True, "false": False}


def names_array_file(text: str) -> bool:
    return text.lower().endswith((".npy", ".png"))


def names_picture(text: str) -> bool:
    return text.lower().endswith(".png")


def split_wrapper(text: str) -> tuple[str, str]:
    """An array can have `image:OPTIONS:`, `bvh:` or `bvh8:` before it."""
    wrapper = re.match(r"image:[\w+ ]*:|bvh8?:|", text)
    assert wrapper
    return wrapper[0], text[wrapper.end() :]


def parse_number(text: str) -> int | float | None:
    """None if the text is not a number."""
    text = text.strip().lower()
    if len(text) > _LONGEST_NUMBER:
        return None
    if text in _TRUTHS:
        return _TRUTHS[text]
    is_hexadecimal = text.lstrip("+-").startswith("0x")
    try:
        return int(text, 16 if is_hexadecimal else 10)
    except ValueError:
        return _parse_float(text, is_hexadecimal)


def _parse_float(text: str, is_hexadecimal: bool) -> float | None:
    try:
        number = float.fromhex(text) if is_hexadecimal else float(text)
    except ValueError:
        return None
    except OverflowError:
        number = math.inf
    if math.isinf(number) and "inf" not in text:
        raise InputError(f"{text} is too large for any type")
    return number


def parse_count(text: str, what: str, *, least: int = 0) -> int:
    number = parse_number(text)
    if number is None or isinstance(number, bool) or number % 1 != 0 or number < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {reprlib.repr(text)}")
    return int(number)


def parse_bytes(text: str, what: str) -> int:
    unit = next((unit for unit in _UNITS if text.endswith(unit)), "")
    return parse_count(text.removesuffix(unit), what) * _UNITS.get(unit, 1)


def parse_dimensions(text: str, what: str, *, least: int = 1) -> tuple[int, ...]:
    lengths = text.split(",")
    # In 1,024 the comma was hardly meant to part two dimensions.
    if len(lengths) > 3 or re.search(r",0\d\d", text):
        raise InputError(f"{what} takes X, X,Y or X,Y,Z, not {reprlib.repr(text)}")
    return tuple(parse_count(length, what, least=least) for length in lengths)


def parse_coordinates(text: str, what: str) -> tuple[int, ...]:
    return parse_dimensions(text, what, least=0)


def parse_pair(text: str, option: str, form: str) -> tuple[str, str]:
    key, _, value = text.partition("=")
    if not key.strip() or not value:
        raise InputError(f"{option} takes {form}, not {text!r}")
    return key.strip(), value
