"""A BVH's descriptor, the flags in a pointer to it, and fetching a node for each lane."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.isa.rays import POINTER_SHIFT, TREE_FIELDS, TREE_TYPE
from wavelane.semantics.apply.operands import uniform_dwords
from wavelane.semantics.images.descriptors import Fields
from wavelane.semantics.language import F32, U32, U64, Bool, Lanes, counting, join, select, to_dwords
from wavelane.semantics.memory.transfers import Staging, lanes_where, scope_of
from wavelane.semantics.refusals import Refusal, refuse
from wavelane.semantics.wave import Access, Piece, Space, Step, Wave

FLAGS_SHIFT = 54
NODE_DWORDS = 32
_HALF_BYTES, _PIECE_BYTES = 64, 16
_AT_THE_START = U32(0)
_LATER_FIELDS = {
    Feature.RAY_POINTER_FLAGS: ("heuristic", "has_flags"),
    Feature.WIDE_RAY_NODES: (
        "triangles_first",
        "compressed",
        "precise_boxes",
        "sorts_eight",
        "has_instances",
    ),
}

Vector = Sequence[F32]


class Flags(NamedTuple):
    forces_opaque: Bool
    forces_clear: Bool
    keeps_both_faces: Bool
    flips_faces: Bool
    culls_back: Bool
    culls_front: Bool
    culls_opaque: Bool
    culls_clear: Bool
    skips_triangles: Bool
    skips_procedural: Bool

    def culls_by_opacity(self, *, is_opaque: Bool, is_clear: Bool) -> Bool:
        opaque = (is_opaque | self.forces_opaque) & ~self.forces_clear
        clear = (is_clear | self.forces_clear) & ~self.forces_opaque
        return opaque & self.culls_opaque | clear & self.culls_clear


class Ray(NamedTuple):
    extent: F32
    origin: Vector
    direction: Vector
    inverse: Vector
    flag_bits: U32
    instance_mask: U32

    @property
    def flags(self) -> Flags:
        return Flags(*(self.flag_bits.bit(index) for index in range(len(Flags._fields))))


class Node(NamedTuple):
    """One lane's."""

    contents: Staging
    lane: Lanes
    start: U32 = _AT_THE_START

    def dword(self, index: U32 | int) -> U32:
        return self.contents.dword(self.start + index).read(self.lane)

    def vector(self, first: U32) -> Vector:
        return [self.dword(first + axis).view(F32) for axis in range(3)]

    def bits(self, start: U32, count: U32) -> U32:
        """At most 32 of them."""
        both = join(self.dword(start >> 5), self.dword((start >> 5) + 1)) >> (start & 31)
        return (both & (U64(1) << count) - 1).to(U32)


class Wanted(NamedTuple):
    """What a lane fetches."""

    pointer: U64  # with no type
    is_box: Bool
    halves: U32  # of 64 bytes


class Tree(Fields):
    def __init__(self, wave: Wave, step: Step) -> None:
        absent = {
            name for feature, names in _LATER_FIELDS.items() if not wave.target.has(feature) for name in names
        }
        fields = {name: bits for name, bits in TREE_FIELDS.items() if name not in absent}
        super().__init__(uniform_dwords(wave, step["srsrc"]), fields)
        self._wave, self._step = wave, step
        self.refuse(self["type"] != TREE_TYPE, Refusal.TREE_TYPE)

    def refuse(self, condition: Bool, refusal: Refusal) -> None:
        refuse(self._wave, condition & (self._wave.exec != 0), refusal)

    def without_flags(self, pointer: U64) -> U64:
        return select(self.flag("has_flags"), pointer.field(0, FLAGS_SHIFT), pointer)

    def flag_bits(self, pointer: U64) -> U32:
        return select(self.flag("has_flags"), (pointer >> FLAGS_SHIFT).to(U32), 0)

    def fetch(self, nodes: Staging, wanted: Callable[[Lanes], Wanted], first: U32 = _AT_THE_START) -> None:
        """In four accesses, which tell the cycle model what is tested: two for leaves, two for boxes."""
        wave, addresses = self._wave, Staging(self._wave, 2)

        def is_outside(lanes: Lanes) -> Bool:
            pointer, _, halves = wanted(lanes)
            addresses.deliver(lanes, to_dwords((self.wide("base") << 8) + (pointer << POINTER_SHIFT)))
            return (halves != 0) & (pointer >> POINTER_SHIFT > self.wide("last_node"))

        def takes_part(lanes: Lanes) -> Bool:
            _, is_box, halves = wanted(lanes)
            return (is_box.to(U32) == turn >> 1) & (halves > turn & 1)

        def keep(lanes: Lanes, dwords: Sequence[U32]) -> None:
            for index, dword in enumerate(dwords):
                nodes.dword(first + (turn & 1) * len(dwords) + index).write(lanes, dword)

        self.refuse(wave.exec & lanes_where(wave, is_outside) != 0, Refusal.NODE_OUTSIDE)
        low, high = (addresses.dword(U32(index)).read for index in range(2))
        with counting(4) as turn:
            enabled, start = wave.exec & lanes_where(wave, takes_part), (turn & 1).to(U64) * _HALF_BYTES
            pieces = [Piece(start + each, enabled, low, high) for each in range(0, _HALF_BYTES, _PIECE_BYTES)]
            wave.load(Access(Space.GLOBAL, _PIECE_BYTES, pieces, scope_of(self._step)), keep)
