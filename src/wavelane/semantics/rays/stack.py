"""Each lane's short stack of nodes, a ring in the LDS.

A push takes the children from the last to the first, so that the nearest is visited next. A shader that has
lost entries walks back up the tree, and names the child that it came from: only those after it are pushed.
The manuals' pseudocode has another order and no empty stack; this is what AMD's and Mesa's shaders rely on.
"""

import functools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelane.isa.rays import NO_NODE, STACK_END, NodeType
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.language import (
    U32,
    U64,
    Bool,
    LaneArray,
    Lanes,
    counting,
    first_of,
    for_all_lanes,
    for_lanes,
    select,
)
from wavelane.semantics.memory.transfers import Staging, lanes_where
from wavelane.semantics.refusals import Refusal, refuse
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Access, Piece, Space, Step, Wave, require

_ENTRIES_APART = 32  # dwords
_INDEX_BITS = 18


def _access(wave: Wave, dword_of: Callable[[Lanes], U32], condition: Callable[[Lanes], Bool]) -> Access:
    addresses = LaneArray.computed(wave.size, lambda lanes: dword_of(lanes) * 4)
    return Access(Space.LDS, 4, [Piece(U64(0), wave.exec & lanes_where(wave, condition), addresses.read)])


def _finish(wave: Wave, step: Step, pointer: LaneArray, results: Callable[[Lanes], list[U32]]) -> None:
    def body(lanes: Lanes) -> None:
        write_dwords(wave, step["vaddr"], lanes, [pointer.read(lanes)])
        write_dwords(wave, step["vdst"], lanes, results(lanes))

    for_lanes(wave.size, wave.exec, body)


def _any(conditions: Sequence[Bool]) -> Bool:
    return functools.reduce(Bool.__or__, conditions)


@instruction(offsets=("offset",))
def ds_bvh_stack_rtn_b32(wave: Wave, step: Step) -> None:
    """The pointer counts all that was pushed. A pop leaves NO_NODE behind, which shows a lost entry."""
    size, first = U32(8) << step.offsets["offset"].to(U32).field(12, 2), step["vdata1"].number
    pointer, result = LaneArray.computed(wave.size, wave.vgpr(step["vaddr"].number).read), Staging(wave, 1)

    def is_taken(lanes: Lanes, index: U32) -> Bool:
        last, children = wave.vgpr(step["vdata"].number).read(lanes), dwords_of(wave, step["vdata1"])(lanes)
        came_from = first_of(
            *((child == last, U32(place)) for place, child in reversed(list(enumerate(children)))),
            otherwise=U32(4),
        )
        return (wave.vgpr(first + index).read(lanes) != NO_NODE) & ((last == NO_NODE) | (index > came_from))

    def top(lanes: Lanes) -> U32:
        return (pointer.read(lanes) >> _INDEX_BITS) + (pointer.read(lanes) & size - 1) * _ENTRIES_APART

    def push(lanes: Lanes) -> None:
        has_room = ~pointer.read(lanes) & (1 << _INDEX_BITS) - 1 != 0
        pointer.write(lanes, pointer.read(lanes) + (is_taken(lanes, index) & has_room).to(U32))

    def pop(lanes: Lanes) -> Bool:
        has_next = is_taken(lanes, U32(0))
        pops = ~has_next & (pointer.read(lanes).field(0, _INDEX_BITS) != 0)
        result.deliver(lanes, [select(has_next, wave.vgpr(first).read(lanes), STACK_END)])
        pointer.write(lanes, pointer.read(lanes) - pops.to(U32))
        return pops

    with counting(3) as turn:
        index = 3 - turn
        pushing = _access(wave, top, lambda lanes: is_taken(lanes, index))
        wave.store(pushing, lambda lanes: [wave.vgpr(first + index).read(lanes)])
        for_all_lanes(wave.size, push)
    poppers = lanes_where(wave, pop)
    popping = _access(wave, top, lambda lanes: lanes.bits_of(poppers))
    wave.load(popping, result.deliver)
    wave.store(popping, lambda _: [U32(NO_NODE)])
    _finish(wave, step, pointer, result.supply)


class _Ring(NamedTuple):
    """The pointer of RDNA 4, which also tracks where the entries of an instance's parent tree begin."""

    entries: U32
    above_parent: U32
    position: U32
    base: U32
    has_parent: U32
    has_lost: U32
    is_back_in_parent: U32

    @classmethod
    def unpacked(cls, bits: U32) -> "_Ring":
        return cls(*(bits.field(start, length) for start, length in _RING_FIELDS))

    def packed(self) -> U32:
        fields = (
            value.field(0, length) << start for value, (start, length) in zip(self, _RING_FIELDS, strict=True)
        )
        return functools.reduce(U32.__or__, fields)

    def pushed(self, size: U32) -> "_Ring":
        return self._replace(
            entries=(self.entries + 1).min(size),
            above_parent=(self.above_parent + 1).min(size),
            position=select(self.position + 1 >= size, U32(0), self.position + 1),
            has_parent=select(self.above_parent == size, U32(0), self.has_parent),
            has_lost=self.has_lost | (self.entries == size).to(U32),
        )

    @property
    def is_at_parent(self) -> Bool:
        return (self.above_parent == 0) & (self.has_parent != 0)

    def shortened(self, size: U32) -> "_Ring":
        return self._replace(
            entries=self.entries - 1,
            above_parent=self.above_parent.saturating_sub(1),
            position=select(self.position == 0, size, self.position) - 1,
        )

    def popped(self, size: U32, node: U32) -> "_Ring":
        after, enters = self.shortened(size), node & 7 == NodeType.INSTANCE
        has_parent = select(self.is_at_parent, U32(0), self.has_parent)
        is_nested = enters & (has_parent != 0)  # only one parent is tracked
        return after._replace(
            entries=select(is_nested, after.above_parent, after.entries),
            above_parent=select(enters, U32(0), after.above_parent),
            has_parent=has_parent | enters.to(U32),
            has_lost=self.has_lost | is_nested.to(U32),
            is_back_in_parent=self.is_at_parent.to(U32),
        )


_RING_FIELDS = (0, 5), (5, 5), (10, 5), (15, 14), (29, 1), (30, 1), (31, 1)


def _is_marker(node: U32) -> Bool:
    return node | 7 == NO_NODE


def _is_leaf(node: U32) -> Bool:
    return node & 7 < NodeType.HALF_BOXES


def _continues_range(last: U32, has_ranges: Bool) -> Bool:
    """Then the low bits of `last` are what a primitive node said about the way on."""
    return has_ranges & _is_marker(last) & ~last.bit(2)


def _next_in_range(node: U32, last: U32) -> U32:
    return first_of((last.bit(0), (node | 15) + 1), (node & 15 == 3, node ^ 11), otherwise=node + 1)


def _chosen(children: Sequence[U32], last: U32, has_ranges: Bool) -> U32:
    """A bit for each child to push. A marker's clear bits 1 and 2 skip the rest of the low and high four."""
    walks_back, continues = ~_is_marker(last), _continues_range(last, has_ranges)
    visited = [walks_back & ((child == last) | has_ranges & _is_leaf(child)) for child in children]
    goes_on = (~walks_back | _any(visited) | has_ranges & _is_leaf(last)) & ~(continues & last.bit(1))
    skips, chosen = [Bool(False), Bool(False)], U32(0)
    for index, child in reversed(list(enumerate(children))):
        counts = _is_marker(child) & goes_on & ~skips[index // 4]
        skips = [skip | counts & ~child.bit(1 + half) for half, skip in enumerate(skips)]
        goes_on &= ~visited[index]
        chosen |= (goes_on & ~_is_marker(child) & ~skips[index // 4]).to(U32) << index
        goes_on &= ~continues
    return chosen


@instruction(
    "ds_bvh_stack_push4_pop1_rtn_b32 ds_bvh_stack_push8_pop1_rtn_b32 ds_bvh_stack_push8_pop2_rtn_b64",
    offsets=("offset",),
)
def push_and_pop(wave: Wave, step: Step) -> None:
    options, count, pops = step.offsets["offset"].to(U32), step["vdata1"].dwords, step["vdst"].dwords
    size, splits_pairs, has_ranges = options.field(0, 5), options.bit(8), options.bit(9)
    require(wave, size != 0, size)
    refuse(wave, splits_pairs & (pops == 1), Refusal.PAIR_OPTIMISATION)
    pointer, last = (
        LaneArray.computed(wave.size, wave.vgpr(step["vaddr"].number).read),
        wave.vgpr(step["vdata"].number),
    )
    children, results = dwords_of(wave, step["vdata1"]), Staging(wave, 2)
    chosen = LaneArray.computed(
        wave.size, lambda lanes: _chosen(children(lanes), last.read(lanes), has_ranges)
    )

    def ring(lanes: Lanes) -> _Ring:
        return _Ring.unpacked(pointer.read(lanes))

    def place_of(state: _Ring) -> U32:
        return state.base + state.position * _ENTRIES_APART

    def child(lanes: Lanes) -> list[U32]:
        node, before = wave.vgpr(step["vdata1"].number + index).read(lanes), last.read(lanes)
        return [select(_continues_range(before, has_ranges), _next_in_range(node, before), node)]

    def push(lanes: Lanes) -> None:
        pointer.write(
            lanes,
            select(chosen.read(lanes).bit(index), ring(lanes).pushed(size).packed(), pointer.read(lanes)),
        )

    def read_top(slot: int, condition: Callable[[Lanes], Bool]) -> None:
        access = _access(wave, lambda lanes: place_of(ring(lanes).shortened(size)), condition)
        wave.load(access, lambda lanes, dwords: results.dword(U32(slot)).write(lanes, dwords[0]))

    def pop(lanes: Lanes) -> None:
        state, node = ring(lanes), results.supply(lanes)[0]
        emptied, is_empty = state._replace(has_parent=U32(0), is_back_in_parent=U32(0)), state.entries == 0
        results.deliver(
            lanes,
            [select(is_empty, select(state.has_lost != 0, U32(NO_NODE), STACK_END), node), U32(NO_NODE)],
        )
        pointer.write(lanes, select(is_empty, emptied.packed(), state.popped(size, node).packed()))

    def is_pair(lanes: Lanes) -> Bool:
        return splits_pairs & (results.supply(lanes)[0] & 7 == 1)

    def pop_another(lanes: Lanes) -> None:
        first, second = results.supply(lanes)
        is_taken = (second != NO_NODE) & (second & 7 != NodeType.INSTANCE)
        pointer.write(lanes, select(is_taken, ring(lanes).shortened(size).packed(), pointer.read(lanes)))
        other, has_two = select(is_pair(lanes), first & ~7, second), is_taken | is_pair(lanes)
        results.deliver(lanes, [select(has_two, other, first), select(has_two, first, NO_NODE)])

    with counting(count) as turn:
        index = count - 1 - turn
        wave.store(
            _access(wave, lambda lanes: place_of(ring(lanes)), lambda lanes: chosen.read(lanes).bit(index)),
            child,
        )
        for_all_lanes(wave.size, push)
    results.clear()
    read_top(0, lambda lanes: ring(lanes).entries != 0)
    for_all_lanes(wave.size, pop)
    if pops == 2:
        read_top(1, lambda lanes: (ring(lanes).entries != 0) & ~ring(lanes).is_at_parent & ~is_pair(lanes))
        for_all_lanes(wave.size, pop_another)
    _finish(wave, step, pointer, lambda lanes: results.supply(lanes)[:pops])
