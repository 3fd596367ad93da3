"""Checks that the lanes' addresses follow the pattern that a trace expects, and finds their range."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from wavelane.engine.regions.trace import Hint
from wavelane.semantics.language import U32, U64, Bool, Lanes, select


class Pattern(NamedTuple):
    """All addresses share their high dword. The rest is about the low ones."""

    lows: list[U32]  # by pass
    high: U32
    run: int  # or zero, where the lanes are scattered
    is_broadcast: bool
    starts: list[U32]  # of the runs
    stride: int
    lowest: U32  # of the runs' starts, or of the scattered lanes
    highest: U32
    extent: int  # the bytes from such a start

    def runs_in(self, lanes: Lanes) -> Iterator[tuple[range, U64]]:
        """Which lanes of the pass go together, and where they begin."""
        length, first = min(self.run, lanes.width), lanes.first.known or 0
        for lane in range(0, lanes.width, length):
            run, passed = divmod(first + lane, self.run)
            yield range(lane, lane + length), self.starts[run].to(U64) + passed * self.stride


def pattern_of(
    passes: Sequence[Lanes],
    lows: Sequence[U32],
    highs: Sequence[U32],
    size: int,
    hint: Hint,
    guard: Callable[[Bool], None],
) -> Pattern:
    width = passes[0].width
    lows, highs = ([each.broadcast(width) for each in dwords] for dwords in (lows, highs))
    if not hint.run or passes[0].enabled is not None:
        lowest, highest = _extremes(passes, lows)
        high, other = _extremes(passes, highs) if highs else (U32(0), U32(0))
        guard((lowest <= highest) & (high == other))
        return Pattern(list(lows), high, 0, False, [], 0, lowest, highest, size)

    run, stride, high = hint.run, 0 if hint.is_broadcast else size, highs[0].lane(0) if highs else U32(0)
    starts = [lows[first // width].lane(first % width) for first in range(0, width * len(lows), run)]
    differences = [each ^ high for each in highs]
    for index, low in enumerate(lows):
        lanes = range(index * width, (index + 1) * width)
        own = lows[lanes[0] // run * run // width].shuffled([lane // run * run % width for lane in lanes])
        differences.append(low - own ^ U32.per_lane([lane % run * stride for lane in lanes]))
    lowest, highest = functools.reduce(U32.min, starts), functools.reduce(U32.max, starts)
    extent = (run - 1) * stride + size
    # A maximum, because LLVM would turn an or of differences into a comparison for each.
    guard(((functools.reduce(U32.max, differences) != 0).packed() == 0) & (highest <= U32.MAX - extent))
    return Pattern(list(lows), high, run, hint.is_broadcast, starts, stride, lowest, highest, extent)


def _extremes(passes: Sequence[Lanes], dwords: Sequence[U32]) -> tuple[U32, U32]:
    """Of the enabled lanes. With none, the first is the greater."""

    def enabled(otherwise: int) -> Iterator[U32]:
        for lanes, dword in zip(passes, dwords, strict=True):
            yield dword if lanes.enabled is None else select(lanes.bits_of(lanes.enabled), dword, otherwise)

    return (
        functools.reduce(U32.min, enabled(U32.MAX)).across_lanes("umin"),
        functools.reduce(U32.max, enabled(0)).across_lanes("umax"),
    )
