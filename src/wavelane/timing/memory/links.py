"""Units of limited rate, and how addresses are spread over them."""

from wavelane.native import native
from wavelane.timing.records.memory import TICK_SHIFT, Link

_GOLDEN_RATIO = 0x61C8_8646_80B5_83EB


@native
def reserve(link: Link, now: int, ticks: int) -> int:
    """The cycle from which a link serves one more request."""
    start = max(link.free_tick, now << TICK_SHIFT)
    link.free_tick = start + ticks
    return start >> TICK_SHIFT


@native
def scramble(number: int) -> int:
    """31 bits that depend on all of the number's."""
    number *= _GOLDEN_RATIO
    return ((number ^ number >> 29) * _GOLDEN_RATIO) >> 32 & 0x7FFF_FFFF


@native
def spread(number: int, stretch: int, count: int) -> int:
    """One of `count` places. Each stretch of numbers takes consecutive ones, from a start of its own."""
    turn = number // stretch
    place = number - turn * stretch + (scramble(turn) * count >> 31)
    return place if place < count else place - count
