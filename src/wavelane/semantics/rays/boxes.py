"""Tests a ray against the boxes of a node's children, and sorts those that it hits."""

import functools

from wavelane.isa.rays import NO_NODE, PLANE_BITS, NodeType
from wavelane.semantics.language import (
    F16,
    F32,
    I32,
    U32,
    U64,
    Bool,
    Pointer,
    Variable,
    counting,
    first_of,
    join,
    loop,
    select,
    when,
)
from wavelane.semantics.rays.tree import Node, Ray, Tree, Vector

_MOST_CHILDREN = 8
_LARGEST_FIRST, _BY_MIDPOINT = 1, 2
_CULLING_DWORD = 28
_MISSED = 4  # among the classes by which children are sorted first


def _larger(a: F32, b: F32) -> F32:
    return select((a > b) | b.is_nan, a, b)


def _smaller(a: F32, b: F32) -> F32:
    return select((a < b) | b.is_nan, a, b)


def _in_order(key: F32) -> U32:
    return key.view(U32) ^ select(key.is_negative, U32(U32.MAX), 1 << 31)


class Children:
    """Their pointers, or NO_NODE for those that the ray misses."""

    def __init__(self, tree: Tree, ray: Ray) -> None:
        self._tree, self._ray = tree, ray
        self._pointers, self._keys = (
            Pointer.on_stack(4 * _MOST_CHILDREN),
            Pointer.on_stack(8 * _MOST_CHILDREN),
        )

    def pointer(self, index: U32) -> U32:
        return (self._pointers + index * 4).load(U32)

    def _key(self, index: U32) -> U64:
        return (self._keys + index * 8).load(U64)

    def _put(self, index: U32, pointer: U32, key: U64) -> None:
        (self._pointers + index * 4).store(pointer)
        (self._keys + index * 8).store(key)

    def _test(self, index: U32, pointer: U32, low: Vector, high: Vector, contents: U32) -> None:
        """`contents` has a bit each for: only opaque, only clear, only triangles, only procedural."""
        tree, ray, flags = self._tree, self._ray, self._ray.flags
        entries, exits = [], []
        for start, inverse, *planes in zip(ray.origin, ray.inverse, low, high, strict=True):
            lower, upper = ((plane - start) * inverse for plane in planes)
            entries.append(select(inverse >= 0, lower, upper))
            exits.append(select(inverse >= 0, upper, lower))
        entry, leaving = functools.reduce(_larger, entries), functools.reduce(_smaller, exits)
        near, far = _larger(entry, F32(0)), _smaller(leaving, ray.extent)
        is_culled = flags.culls_by_opacity(is_opaque=contents.bit(0), is_clear=contents.bit(1))
        is_culled |= contents.bit(2) & flags.skips_triangles | contents.bit(3) & flags.skips_procedural
        is_box = ~(low[0].is_nan | entry.is_nan | leaving.is_nan) & (pointer != NO_NODE)
        hits = is_box & ~is_culled & (near <= far * (F32.of(tree["growth"].to(I32)) * 2**-24 + 1))
        heuristic, kind = tree["heuristic"], pointer & 7
        key = first_of(
            (heuristic == _LARGEST_FIRST, near - far),
            (heuristic == _BY_MIDPOINT, entry + leaving),
            otherwise=near,
        )
        rank = select(
            tree.flag("triangles_first"), (kind >= NodeType.HALF_BOXES).to(U32) * 2 + (kind != 1).to(U32), 0
        )
        self._put(index, select(hits, pointer, NO_NODE), join(_in_order(key), select(hits, rank, _MISSED)))

    def test_four(self, first: U32, node: Node, has_halves: Bool) -> None:
        with counting(4) as child:
            halves = [
                F16.from_bits(node.dword(child * 3 + 4 + index // 2) >> 16 * index).to(F32)
                for index in range(6)
            ]
            singles = [*node.vector(child * 6 + 4), *node.vector(child * 6 + 7)]
            planes = [select(has_halves, half, single) for half, single in zip(halves, singles, strict=True)]
            contents = select(has_halves, U32(0), node.dword(_CULLING_DWORD) >> child * 8)
            self._test(first + child, node.dword(child), planes[:3], planes[3:], contents)

    def test_quantised(
        self, node: Node, header: int, records: int, firsts: tuple[U32, U32], most: int
    ) -> None:
        """The children of each kind lie in a row, from `firsts`: boxes, and leaves."""
        origin, exponents = node.vector(U32(header)), node.dword(header + 3)
        steps = [F32.from_bits(exponents.field(8 * axis, 8) << 23) * 2**-PLANE_BITS for axis in range(3)]
        next_box, next_leaf, last_hit = Variable(firsts[0]), Variable(firsts[1]), Variable(U32(NO_NODE))
        with counting(most) as child:
            words = [node.dword(child * 3 + records + index) for index in range(3)]
            ticks = [word.field(start, PLANE_BITS).to(I32) for word in words for start in (0, PLANE_BITS)]
            planes = [
                origin[index % 3] + F32.of(tick + index // 3) * steps[index % 3]
                for index, tick in enumerate(ticks)
            ]
            kind, length = words[2].field(24, 4), words[2] >> 28 << 4
            is_box = kind == NodeType.BOXES
            pointer = select(is_box, next_box.value, next_leaf.value) | kind
            next_box.value += select(is_box, length, 0)
            next_leaf.value += select(is_box, U32(0), length)
            # Neighbours can be parts of one child, which is then given once.
            is_wanted = (child <= exponents.field(28, 3)) & (words[1] >> 24 & self._ray.instance_mask != 0)
            is_wanted &= pointer != last_hit.value
            self._test(child, select(is_wanted, pointer, NO_NODE), planes[:3], planes[3:], words[0] >> 24)
            last_hit.value = self.pointer(child)

    def sort(self, first: U32, count: U32) -> None:
        with when(self._tree.flag("sorts")), counting(count) as index:
            place, pointer, key = (
                Variable(first + index),
                self.pointer(first + index),
                self._key(first + index),
            )
            with loop() as settled:
                before = (place.value - 1).min(_MOST_CHILDREN - 1)
                with when((place.value == first) | (self._key(before) <= key)):
                    settled.jump()
                self._put(place.value, self.pointer(before), self._key(before))
                place.value = before
            self._put(place.value, pointer, key)

    def sort_eight(self) -> None:
        count = select(self._tree.flag("sorts_eight"), U32(8), 4)
        with counting(U32(8) // count) as half:
            self.sort(half * 4, count)
