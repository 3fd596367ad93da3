"""A region's loads and stores. It takes only those that lie inside one allocation, and calls nothing."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wavelane.engine.codegen import translation
from wavelane.engine.codegen.layouts import dwords_in, read_consecutive, write_consecutive
from wavelane.engine.codegen.memory_port import in_scratch_memory, is_regular
from wavelane.engine.codegen.records import Record
from wavelane.engine.regions.patterns import Pattern, pattern_of
from wavelane.engine.regions.trace import Hint, UnfitError
from wavelane.engine.state import MOST_LANES
from wavelane.semantics.language import (
    U32,
    U64,
    Bool,
    LaneArray,
    Lanes,
    Pointer,
    counting,
    each_set_bit,
    join,
    select,
)
from wavelane.semantics.language.lanes import unrolled_lanes
from wavelane.semantics.wave import Access, Deliver, Space, Supply

_MOST_DWORDS = 4  # of one lane, in all pieces
_LANES_PER_PASS = 4


class _Bounds:
    """The check of one pattern, which is widened for later accesses at other constant distances."""

    def __init__(
        self, pattern: Pattern, origin: U64, limit: U64, host: Pointer, guard: Callable[[Bool], None]
    ):
        self.host = host + origin
        # Not zero, as that would be folded away.
        self._low, self._high = self._marks = U64(1), U64(1)
        self._edges = (
            origin + pattern.lowest.to(U64) + self._low,
            origin + pattern.highest.to(U64) + self._high,
        )
        self._range: tuple[int, int] | None = None
        guard((self._edges[0] <= self._edges[1]) & (self._edges[1] <= limit))

    def cover(self, start: int, end: int) -> None:
        known = self._range or (start, end)
        self._range = min(start, known[0]), max(end, known[1])
        marks = U64(self._range[0]), U64(self._range[1])
        for edge, old, new in zip(self._edges, self._marks, marks, strict=True):
            edge.raw.replace_usage(old.raw, new.raw)
        self._marks = marks


class _Route(NamedTuple):
    origins: list[Pointer]  # of the pieces
    size: int
    pattern: Pattern
    passes: list[Lanes]


class Accesses:
    def __init__(self, state: Record, context: Record, wave_size: int, guard: Callable[[Bool], None]) -> None:
        self._state, self._context, self._wave_size, self._guard = state, context, wave_size, guard
        self._patterns: dict[Any, Pattern] = {}
        self._bounds: dict[Any, _Bounds] = {}

    def load(self, access: Access, hint: Hint, lds_limit: U32, deliver: Deliver) -> None:
        route = self._route(access, hint, lds_limit, is_store=False)
        if route.pattern.run:
            loaded = [
                [dword for at in route.origins for dword in _runs(route, at, lanes)] for lanes in route.passes
            ]
        else:
            staged = self._staged(route)

            def fetch(lane: Lanes, offset: U32) -> None:
                dwords = [
                    dword for at in route.origins for dword in read_consecutive(at + offset, route.size)
                ]
                for array, dword in zip(staged, dwords, strict=True):
                    array.write(lane, dword)

            self._lane_by_lane(route, fetch)
            loaded = [[array.read(lanes) for array in staged] for lanes in route.passes]
        for lanes, dwords in zip(route.passes, loaded, strict=True):
            deliver(lanes, dwords)

    def store(self, access: Access, hint: Hint, lds_limit: U32, supply: Supply) -> None:
        route = self._route(access, hint, lds_limit, is_store=True)

        def write(offset: U32 | U64, dwords: Sequence[U32], count: int) -> None:
            for index, origin in enumerate(route.origins):
                write_consecutive(origin + offset, route.size, dwords[index * dwords_in(route.size) :], count)

        if route.pattern.run:
            for lanes in route.passes:
                dwords = [dword.broadcast(lanes.width) for dword in supply(lanes)]
                for part, offset in route.pattern.runs_in(lanes):
                    write(offset, [dword.shuffled(part) for dword in dwords], len(part))
            return
        staged = self._staged(route)
        for lanes in unrolled_lanes(self._wave_size):
            for array, dword in zip(staged, supply(lanes), strict=False):
                array.write(lanes, dword)
        self._lane_by_lane(route, lambda lane, offset: write(offset, [each.read(lane) for each in staged], 1))

    def load_uniform(self, address: U64, size: int) -> list[U32]:
        window = translation.allocation_at(self._context, address)
        offset = address - window.start
        self._guard((offset < window.size) & (offset + size <= window.size))
        return read_consecutive(window.host + offset, size)

    @functools.cached_property
    def _room(self) -> list[LaneArray]:
        """For the offsets and the data of one scattered access at a time."""
        return [LaneArray.temporary(MOST_LANES) for _ in range(1 + _MOST_DWORDS)]

    def _staged(self, route: _Route) -> list[LaneArray]:
        return self._room[1:][: len(route.origins) * dwords_in(route.size)]

    def _lane_by_lane(self, route: _Route, move: Callable[[Lanes, U32], None]) -> None:
        offsets, enabled = self._room[0], route.passes[0].enabled
        for lanes, low in zip(unrolled_lanes(self._wave_size), route.pattern.lows, strict=True):
            offsets.write(lanes, low)
        if enabled is None:
            with counting(self._wave_size, _LANES_PER_PASS) as first:
                for lane in (Lanes(first + step) for step in range(_LANES_PER_PASS)):
                    move(lane, offsets.read(lane))
        else:
            with each_set_bit(enabled) as index:
                move(Lanes(index), offsets.read(Lanes(index)))

    def _route(self, access: Access, hint: Hint, lds_limit: U32, *, is_store: bool) -> _Route:
        if not is_regular(access) or len(access.pieces) * dwords_in(access.size) > _MOST_DWORDS:
            raise UnfitError
        if access.space is Space.PRIVATE:
            is_plain = hint.is_broadcast and hint.run == self._wave_size and access.size >= 4
            access = in_scratch_memory(access, self._state.scratch_size, self._wave_size)
            hint = hint._replace(run=hint.run * is_plain, is_broadcast=False)
        if is_store and hint.is_broadcast:
            hint = hint._replace(run=0, is_broadcast=False)
        piece, full = access.pieces[0], U64((1 << self._wave_size) - 1)
        if hint.is_full and piece.enabled.known is None:
            self._guard(piece.enabled == full)
        passes = unrolled_lanes(self._wave_size, full if hint.is_full else piece.enabled)
        lows = [piece.low(lanes) for lanes in passes]
        highs = [piece.high(lanes) for lanes in passes] if piece.high else []
        mask = passes[0].enabled
        key = (
            hint.run,
            hint.is_broadcast,
            access.size,
            mask is None or mask.raw,
            *(each.raw for each in lows + highs),
        )
        if key not in self._patterns:
            self._patterns[key] = pattern_of(passes, lows, highs, access.size, hint, self._guard)
        pattern, origins = self._patterns[key], []
        for each in access.pieces:
            base, distance = _without_small_constant(each.base)
            shared = key, access.space, is_store, base.raw, access.space is Space.LDS and lds_limit.raw
            if shared not in self._bounds:
                self._bounds[shared] = self._check(access.space, pattern, base, distance, lds_limit, is_store)
            self._bounds[shared].cover(distance, distance + pattern.extent)
            origins.append(self._bounds[shared].host + distance)
        return _Route(origins, access.size, pattern, passes)

    def _check(
        self, space: Space, pattern: Pattern, base: U64, distance: int, lds_limit: U32, is_store: bool
    ) -> _Bounds:
        state = self._state
        if space in (Space.LDS, Space.PRIVATE):
            if base.known != 0:
                self._guard(base <= U32.MAX)
            if space is Space.LDS:
                return _Bounds(pattern, base, lds_limit.to(U64), state.at + state.lds, self._guard)
            limit = state.scratch_size.to(U64) * self._wave_size
            return _Bounds(pattern, base, limit, state.at + state.scratch, self._guard)
        origin = base + join(U32(0), pattern.high)
        window = translation.allocation_at(self._context, origin + pattern.lowest.to(U64) + distance)
        limit = window.writable_size if is_store else window.size
        bounds = _Bounds(pattern, origin - window.start, limit, window.host, self._guard)
        if is_store:
            self._context.wrote |= window.is_shared
        return bounds


def _without_small_constant(base: U64) -> tuple[U64, int]:
    return (U64(0), base.known) if base.known is not None and base.known <= U32.MAX else (base, 0)


def _runs(route: _Route, origin: Pointer, lanes: Lanes) -> list[U32]:
    """The dwords of one piece, for one pass."""
    parts = list(route.pattern.runs_in(lanes))
    if not route.pattern.is_broadcast:
        loaded = [read_consecutive(origin + offset, route.size, len(part)) for part, offset in parts]
        return [U32.concatenated(column) for column in zip(*loaded, strict=True)]
    dwords = [each.broadcast(lanes.width) for each in read_consecutive(origin + parts[0][1], route.size)]
    for part, offset in parts[1:]:
        is_later = Bool.per_lane([lane >= part.start for lane in range(lanes.width)])
        later = read_consecutive(origin + offset, route.size)
        dwords = [select(is_later, new, old) for new, old in zip(later, dwords, strict=True)]
    return dwords
