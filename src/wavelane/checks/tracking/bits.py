"""Masks of lanes and of the bytes of a line."""

from wavelane.checks.records import Span
from wavelane.checks.records.shadow import LINE_BYTES, LINE_SHIFT
from wavelane.native import count_ones, lowest_one, native


@native
def low_bits(count: int) -> int:
    return -1 if count >= 64 else (1 << count) - 1


@native
def first_line(span: Span) -> int:
    return span.offset >> LINE_SHIFT


@native
def end_line(span: Span) -> int:
    return span.offset + span.length + LINE_BYTES - 1 >> LINE_SHIFT


@native
def bytes_of(offset: int, length: int, line: int) -> int:
    start = offset - (line << LINE_SHIFT)
    return low_bits(start + length) & -1 << max(start, 0)


@native
def bytes_in_line(span: Span, line: int) -> int:
    return bytes_of(span.offset, span.length, line)


@native
def lanes_at(span: Span, line: int, mask: int) -> int:
    """The lanes that access some bytes of a line; all of the span's, if some of them share an address."""
    if count_ones(span.lanes) * span.size != span.length:
        return span.lanes
    lanes, first = 0, lowest_one(span.lanes)
    while mask:
        lanes |= 1 << first + ((line << LINE_SHIFT) + lowest_one(mask) - span.offset) // span.size
        mask &= mask - 1
    return lanes
