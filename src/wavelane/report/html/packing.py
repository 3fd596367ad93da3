"""The data of the interactive views, deflated and in base 64, which no text can break out of."""

import base64
import zlib
from collections.abc import Callable

from markupsafe import Markup


def packed(content: bytes) -> Markup:
    return Markup(base64.b64encode(zlib.compress(content)).decode())


def packed_within(budget: int, most: int, encode: Callable[[int], bytes]) -> Markup:
    """`encode(count)` for a count of up to `most` items that fits in `budget` characters."""
    while len(text := packed(encode(most))) > budget and most > 1:
        most = max(1, int(most * 0.9 * budget / len(text)))
    return text
