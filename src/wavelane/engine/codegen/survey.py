"""Recognises the usual access, in which all lanes stay inside one window, and often follow a pattern."""

from collections.abc import Callable
from typing import NamedTuple

from wavelane.semantics.language import (
    CHUNK,
    I64,
    U32,
    U64,
    Bool,
    Lanes,
    Pointer,
    Variable,
    for_lanes,
    select,
)
from wavelane.semantics.wave import Piece

# Consecutive offsets this high could wrap around within one host vector.
_HIGHEST_OFFSET = U32.MAX - CHUNK * 64


class Span(NamedTuple):
    """What a survey found out about the low dwords of a piece's addresses."""

    lowest: U32
    highest: U32
    shares_high_dword: Bool
    # These two hold within each chunk of lanes, and only if every lane is enabled.
    is_broadcast: Bool
    is_consecutive: Bool

    def fits(self, origin: U64, size: int, limit: U64, *, origin_may_be_negative: bool = True) -> Bool:
        """Whether `size` bytes at `origin` plus each offset lie between zero and `limit`."""
        start = origin.to(I64) + self.lowest.to(I64) if origin_may_be_negative else origin.to(I64)
        end = origin + self.highest.to(U64) + size
        is_plain = self.shares_high_dword & (self.highest <= _HIGHEST_OFFSET)
        return is_plain & (start >= 0) & (start.to(U64) <= end) & (end <= limit)


class Route(NamedTuple):
    """An access that needs no further checks: lanes find each piece at its origin plus their offset."""

    origins: list[Pointer]
    offset: Callable[[Lanes], U32]
    size: int
    span: Span


def survey(piece: Piece, size: int, wave_size: int, first: Lanes) -> Span:
    def lanes_of(value: int) -> Variable[U32]:
        return Variable(U32(value).broadcast(CHUNK))

    lowest, highest = lanes_of(U32.MAX), lanes_of(0)
    high_changes, changes, gaps = lanes_of(0), lanes_of(0), lanes_of(0)
    first_low, first_high = piece.low(first), piece.high(first) if piece.high else U32(0)

    def body(lanes: Lanes) -> None:
        low, high = piece.low(lanes).broadcast(CHUNK), piece.high(lanes) if piece.high else U32(0)
        if lanes.enabled is None:
            distance = low - low.lane(0)
            changes.value |= distance
            # A maximum, because LLVM would turn an or of differences into a comparison for each.
            gaps.value = gaps.value.max(distance ^ U32.per_lane(range(0, CHUNK * size, size)))
        else:
            is_enabled = lanes.bits_of(lanes.enabled)
            low, high = select(is_enabled, low, first_low), select(is_enabled, high, first_high)
            changes.value = gaps.value = U32(1)
        lowest.value, highest.value = lowest.value.min(low), highest.value.max(low)
        high_changes.value |= high ^ first_high

    for_lanes(wave_size, piece.enabled, body)
    return Span(
        lowest.value.across_lanes("umin"),
        highest.value.across_lanes("umax"),
        _all_zero(high_changes.value) if piece.high else Bool(True),
        _all_zero(changes.value),
        _all_zero(gaps.value),
    )


def _all_zero(value: U32) -> Bool:
    return (value != 0).packed() == 0
