"""Decompression that stops as soon as the data outgrows its stated size."""

import zlib
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from wavelane.errors import InputError

if TYPE_CHECKING:
    from zstandard import ZstdDecompressionObj

MAX_DECOMPRESSED_BYTES = 2 << 30

# zstd can grow 32,768-fold, so one step yields 32 MiB at the most.
_STEP_BYTES = 1024


class Method(Enum):
    ZLIB = auto()
    ZSTD = auto()


class Decompressed(NamedTuple):
    data: bytearray
    consumed: int  # compressed bytes


def decompress(method: Method, data: memoryview, size: int) -> Decompressed:
    """The stream at the start of `data`, which must come to exactly `size` bytes."""
    if size > MAX_DECOMPRESSED_BYTES:
        raise InputError(f"compressed data of {size} bytes is over the limit of {MAX_DECOMPRESSED_BYTES}")
    stream, failure = _open(method)
    output = bytearray()
    consumed = 0
    while not stream.eof and consumed < len(data) and len(output) <= size:
        step = data[consumed : consumed + _STEP_BYTES]
        consumed += len(step)
        try:
            output += stream.decompress(step)
        except failure as error:
            raise InputError(f"corrupt compressed data ({error})") from None
    if not stream.eof or len(output) != size:
        raise InputError(f"truncated or corrupt: compressed data does not come to its stated {size} bytes")
    return Decompressed(output, consumed - len(stream.unused_data))


def _open(method: Method) -> "tuple[zlib._Decompress | ZstdDecompressionObj, type[Exception]]":
    if method is Method.ZLIB:
        return zlib.decompressobj(), zlib.error
    import zstandard

    return zstandard.ZstdDecompressor(
        max_window_size=MAX_DECOMPRESSED_BYTES
    ).decompressobj(), zstandard.ZstdError
