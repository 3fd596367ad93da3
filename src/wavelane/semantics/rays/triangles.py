"""Tests a ray against the triangles of a leaf."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from wavelane.isa.rays import PAIR_BITS, PRIMITIVE_HEADER_BITS, WIDE_NODE_BITS
from wavelane.semantics.language import F32, F64, U32, Bool, Pointer, counting, first_of, select
from wavelane.semantics.rays.tree import Node, Ray, Tree, Vector
from wavelane.semantics.refusals import Refusal

_CORNERS = 0o042_432_231_210  # of a node's five vertices, for each type of triangle, from the right
_CONTROL_DWORD = 15
_PROCEDURAL_VERTEX = 15
_NEXT_PAIR, _NEXT_NODE, _END_OF_RANGE = 0, 1, 3


class Surface(NamedTuple):
    is_opaque: Bool
    is_double_sided: Bool
    is_flipped: Bool
    is_procedural: Bool  # a shader tests it


class Hit(NamedTuple):
    """The distance and the corners' weights are still to be divided. A front face has a positive divisor."""

    is_hit: Bool
    distance: F64
    divisor: F64
    weights: Sequence[F64]
    is_clear: Bool


def _volume(a: Sequence[F64], b: Sequence[F64], c: Sequence[F64]) -> F64:
    """Swapping b and c negates it exactly, so no ray passes between two triangles that share an edge."""
    x, y, z = (a[axis] * (b[axis - 2] * c[axis - 1] - b[axis - 1] * c[axis - 2]) for axis in range(3))
    return x + y + z


def _intersect(ray: Ray, corners: Sequence[Vector], surface: Surface) -> Hit:
    a, b, c = (
        [(each - start).to(F64) for each, start in zip(corner, ray.origin, strict=True)] for corner in corners
    )
    direction, flags = [each.to(F64) for each in ray.direction], ray.flags
    volumes = _volume(a, c, b), _volume(direction, c, b), _volume(direction, a, c), _volume(direction, b, a)
    distance, u, v, w = (select(flags.flips_faces ^ surface.is_flipped, -each, each) for each in volumes)
    is_front, is_back = (
        (u >= 0) & (v >= 0) & (w >= 0) & (distance >= 0),
        (u <= 0) & (v <= 0) & (w <= 0) & (distance <= 0),
    )
    both_count = flags.keeps_both_faces | surface.is_double_sided
    is_hit = is_front & (both_count | ~flags.culls_front) | is_back & (both_count | ~flags.culls_back)
    is_hit = select(
        surface.is_procedural, ~flags.skips_procedural, is_hit & (u + v + w != 0) & ~flags.skips_triangles
    )
    is_opaque = flags.forces_opaque | surface.is_opaque & ~flags.forces_clear
    is_hit &= ~select(is_opaque, flags.culls_opaque, flags.culls_clear)
    return Hit(is_hit, distance, u + v + w, (u, v, w), ~is_opaque)


def _bits(value: F64) -> U32:
    return value.to(F32).view(U32)


def _marked(hit: Hit, surface: Surface, i: F64, j: F64) -> list[U32]:
    """The signs of the barycentrics tell which shader has to run."""
    i, j = (select(surface.is_procedural, F64(1), select(hit.is_hit, abs(each), 0)) for each in (i, j))
    return [_bits(i) | surface.is_procedural.to(U32) << 31, _bits(j) | hit.is_clear.to(U32) << 31]


def test_triangle(tree: Tree, ray: Ray, node: Node, kind: U32, *, marks_shaders: bool) -> list[U32]:
    """A node of five vertices, of which its type picks three."""
    identity = node.dword(_CONTROL_DWORD)
    control = select(tree.flag("has_flags"), identity, identity & 0x0F0F_0F0F) >> kind * 8
    surface = Surface(control.bit(7), control.bit(4), control.bit(5), control.bit(6) & marks_shaders)
    choice = first_of(
        *((kind == each, U32(_CORNERS >> 9 * each & 0o777)) for each in range(4)), otherwise=U32(0)
    )
    hit = _intersect(ray, [node.vector(choice.field(3 * corner, 3) * 3) for corner in range(3)], surface)
    u, v, w = hit.weights
    i, j = (
        first_of((source == 0, u), (source == 1, v), otherwise=w)
        for source in (control & 3, control.field(2, 2))
    )
    barycentrics = (
        _marked(hit, surface, i, j)
        if marks_shaders
        else [select(hit.is_hit, _bits(each), 0) for each in (i, j)]
    )
    distance = first_of((~hit.is_hit, F64(math.inf)), (surface.is_procedural, F64(0)), otherwise=hit.distance)
    divisor = select(hit.is_hit & ~surface.is_procedural, hit.divisor, 1)
    others = zip(barycentrics, (identity, hit.is_hit.to(U32)), strict=True)
    return [
        _bits(distance),
        _bits(divisor),
        *(select(tree.flag("gives_barycentrics"), *pair) for pair in others),
    ]


class PrimitiveNode:
    """Up to eight pairs of triangles, whose vertices and indices are packed into as few bits as they need."""

    def __init__(self, tree: Tree, node: Node) -> None:
        self._tree, self._node = tree, node
        low, high = node.dword(0), node.dword(1)
        self._vertex_bits = [low.field(5 * axis, 5) + 1 for axis in range(3)]
        self._zero_bits, self._last_pair = low.field(15, 5), low.field(28, 3)
        self._geometry_bits = low.field(20, 4) * 2, low.field(24, 4) * 2  # of the first, and of each other
        self._primitive_bits, self._middle = (high.field(0, 5), high.field(5, 5)), high.field(10, 10)
        tree.refuse(low.bit(31), Refusal.VERTEX_TYPE)

    def _read(self, start: U32, count: U32, is_needed: Bool) -> U32:
        is_outside = (count > 32) | (start > WIDE_NODE_BITS) | (start + count > WIDE_NODE_BITS)
        self._tree.refuse(is_needed & is_outside, Refusal.MALFORMED_NODE)
        return self._node.bits(start, count)

    def _vertex(self, index: U32, is_needed: Bool) -> Vector:
        """The coordinates of all vertices share their high bits, which come first."""
        own_bits = self._vertex_bits
        shared_bits = [32 - each - self._zero_bits for each in own_bits]
        shared_at = U32(PRIMITIVE_HEADER_BITS)
        own_at = (
            shared_at
            + shared_bits[0]
            + shared_bits[1]
            + shared_bits[2]
            + index * (own_bits[0] + own_bits[1] + own_bits[2])
        )
        coordinates = []
        for shared, own in zip(shared_bits, own_bits, strict=True):
            high, low = self._read(shared_at, shared, is_needed), self._read(own_at, own, is_needed)
            coordinates.append((high << 32 - shared | low << self._zero_bits).view(F32))
            shared_at, own_at = shared_at + shared, own_at + own
        return coordinates

    def _index(self, triangle: U32, widths: tuple[U32, U32], is_needed: Bool, *, is_downwards: bool) -> U32:
        """Later ones replace the low bits of the first."""
        first, other = widths
        distance = first + other * triangle
        first_at, own_at = (
            (self._middle - first, self._middle - distance)
            if is_downwards
            else (self._middle, self._middle + distance - other)
        )
        anchor, own = (
            self._read(first_at, first, is_needed),
            self._read(own_at, other, is_needed & (triangle != 0)),
        )
        return select(triangle == 0, anchor, anchor >> other << other | own)

    def test_pair(self, ray: Ray, pair: U32, results: Pointer) -> None:
        self._tree.refuse(pair > self._last_pair, Refusal.MALFORMED_NODE)
        both = self._node.bits(WIDE_NODE_BITS - (pair + 1) * PAIR_BITS, U32(PAIR_BITS))
        onward = first_of(
            (both.bit(0), U32(_END_OF_RANGE)),
            (pair == self._last_pair, U32(_NEXT_NODE)),
            otherwise=U32(_NEXT_PAIR),
        )
        with counting(2) as side:
            own, triangle = both >> select(side == 0, U32(15), 1), pair * 2 + side
            corners = [own.field(2 + 4 * corner, 4) for corner in range(3)]
            exists = (side == 0) | (own.field(2, 12) != 0)
            surface = Surface(
                own.bit(1), own.bit(0), Bool(False), corners[0] & corners[1] == _PROCEDURAL_VERTEX
            )
            hit = _intersect(
                ray, [self._vertex(each, exists & ~surface.is_procedural) for each in corners], surface
            )
            hit = hit._replace(is_hit=hit.is_hit & exists)
            distance = first_of(
                (~hit.is_hit, F64(math.inf)),
                (surface.is_procedural, F64(0)),
                otherwise=hit.distance / hit.divisor,
            )
            is_back = hit.is_hit & ~surface.is_procedural & (hit.divisor < 0)
            primitive = self._index(triangle, self._primitive_bits, exists, is_downwards=False)
            geometry = self._index(triangle, self._geometry_bits, exists, is_downwards=True)
            barycentrics = _marked(hit, surface, *(each / hit.divisor for each in hit.weights[1:]))
            identity = select(exists, primitive << 1 | is_back.to(U32), 0)
            (results + side * 16).store(U32.concatenated([_bits(distance), *barycentrics, identity]))
            (results + 32 + side * 4).store(geometry << 2 | onward)
