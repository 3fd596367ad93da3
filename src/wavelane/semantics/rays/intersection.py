"""The instructions that test one ray against one node in each lane. A miss of all children is all ones."""

from collections.abc import Callable, Sequence

from wavelane.isa.features import Feature
from wavelane.isa.rays import NO_NODE, NOT_ORIENTED, NodeType
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.images.texel_access import image_instruction
from wavelane.semantics.language import (
    F16,
    F32,
    U32,
    U64,
    Bool,
    Lanes,
    Pointer,
    counting,
    each_set_bit,
    first_of,
    for_lanes,
    join,
    select,
    to_dwords,
    when,
)
from wavelane.semantics.memory.transfers import Staging
from wavelane.semantics.rays.boxes import Children
from wavelane.semantics.rays.tree import FLAGS_SHIFT, NODE_DWORDS, Node, Ray, Tree, Wanted
from wavelane.semantics.rays.triangles import PrimitiveNode, test_triangle
from wavelane.semantics.refusals import Refusal
from wavelane.semantics.wave import Step, Wave

_PRECISION = "the chip's rounding, and its choice between equally near boxes or triangles, are not documented"
_WIDE_RESULTS = 10
_RAY_DWORDS = 6  # an origin and a direction, which follow the wide results
_GEOMETRY_DWORD = 14
_FORCED_OPACITY = 3  # among the flags


def _address_dwords(wave: Wave, step: Step, lanes: Lanes) -> list[U32]:
    places = [place for place in step.places if place.role.startswith("vaddr")]
    return [dword for place in places for dword in dwords_of(wave, place)(lanes)]


def _each_lane(wave: Wave, step: Step, count: int, test: Callable[[Lanes, Pointer], None]) -> None:
    """No register changes until all lanes are through."""
    results, staging = Pointer.on_stack(4 * count), Staging(wave, count)
    with each_set_bit(wave.exec) as lane:
        results.store(U32(NO_NODE).broadcast(count))
        test(Lanes(lane), results)
        staging.deliver(Lanes(lane), [(results + 4 * index).load(U32) for index in range(count)])

    def deliver(lanes: Lanes) -> None:
        dwords = staging.supply(lanes)
        if ray := dwords[_WIDE_RESULTS:]:
            write_dwords(wave, step["vaddr2"], lanes, ray[:3])
            write_dwords(wave, step["vaddr3"], lanes, ray[3:])
        write_dwords(wave, step["vdst"], lanes, dwords[:_WIDE_RESULTS])

    for_lanes(wave.size, wave.exec, deliver)


def _put(results: Pointer, first: U32 | int, dwords: Sequence[U32]) -> None:
    for index, dword in enumerate(dwords):
        (results + first * 4 + 4 * index).store(dword)


def _holds_boxes(kind: U32) -> Bool:
    return kind & 6 == NodeType.HALF_BOXES


def _narrow_node(pointer: U64, kind: U32) -> Wanted:
    halves = first_of((kind == NodeType.BOXES, U32(2)), (kind < NodeType.BOXES, U32(1)), otherwise=U32(0))
    return Wanted(pointer & ~7, _holds_boxes(kind), halves)


@image_instruction("image_bvh_intersect_ray image_bvh64_intersect_ray", inexact=_PRECISION)
def intersect_four(wave: Wave, step: Step) -> None:
    tree, nodes, is_long = Tree(wave, step), Staging(wave, NODE_DWORDS), "bvh64" in step.mnemonic
    tree.refuse(tree.flag("compressed"), Refusal.NODE_FORMATS)

    def pointer_of(lanes: Lanes) -> U64:
        low, high, *_ = _address_dwords(wave, step, lanes)
        return join(low, high) if is_long else low.to(U64)

    def ray_of(lane: Lanes) -> Ray:
        dwords = _address_dwords(wave, step, lane)[1 + is_long :]
        extent, *origin = (each.view(F32) for each in dwords[:4])
        both = [each.view(F32) for each in dwords[4:]]
        if step.modifier("a16"):
            both = [F16.from_bits(each >> shift).to(F32) for each in dwords[4:7] for shift in (0, 16)]
            if wave.target.has(Feature.RAY_POINTER_FLAGS) and step.get("vaddr1"):  # paired by their axis
                both = both[::2] + both[1::2]
        return Ray(extent, origin, both[:3], both[3:6], tree.flag_bits(pointer_of(lane)), U32(0))

    def test(lane: Lanes, results: Pointer) -> None:
        ray, node, kind = ray_of(lane), Node(nodes, lane), pointer_of(lane).to(U32) & 7
        with when(_holds_boxes(kind)):
            children = Children(tree, ray)
            _test_four(tree, children, U32(0), node, kind)
            children.sort(U32(0), U32(4))
            _put(results, 0, [children.pointer(U32(index)) for index in range(4)])
        with when(kind < NodeType.HALF_BOXES):
            _put(results, 0, test_triangle(tree, ray, node, kind, marks_shaders=False))

    tree.fetch(
        nodes,
        lambda lanes: _narrow_node(tree.without_flags(pointer_of(lanes)), pointer_of(lanes).to(U32) & 7),
    )
    _each_lane(wave, step, 4, test)


def _test_four(tree: Tree, children: Children, first: U32, node: Node, kind: U32) -> None:
    tree.refuse((kind == NodeType.HALF_BOXES) & tree.flag("precise_boxes"), Refusal.PRECISE_BOXES)
    children.test_four(first, node, kind == NodeType.HALF_BOXES)


def _inverted(direction: Sequence[F32]) -> list[F32]:
    return [F32(1) / each for each in direction]


class _WideTest:
    """Its address is a base, an extent, an instance mask, a ray, and the offsets of nodes."""

    def __init__(self, wave: Wave, step: Step, *, is_compressed: bool) -> None:
        self._wave, self._step, self._is_compressed, self.tree = wave, step, is_compressed, Tree(wave, step)
        self.tree.refuse(self.tree.flag("compressed") ^ is_compressed, Refusal.NODE_FORMATS)

    def _base(self, lanes: Lanes) -> U64:
        return join(*dwords_of(self._wave, self._step["vaddr"])(lanes))

    def offset(self, lanes: Lanes, which: int = 0) -> U32:
        return dwords_of(self._wave, self._step["vaddr4"])(lanes)[which]

    def pointer(self, lanes: Lanes, offset: U32) -> U64:
        return self.tree.without_flags(self._base(lanes)) + offset.to(U64)

    def is_instance(self, kind: U32) -> Bool:
        return (kind == NodeType.INSTANCE) & self.tree.flag("has_instances")

    def ray(self, lane: Lanes, results: Pointer) -> Ray:
        """It goes back unchanged, unless it enters an instance."""
        _, _, extent, mask, *dwords = _address_dwords(self._wave, self._step, lane)
        _put(results, _WIDE_RESULTS, dwords[:_RAY_DWORDS])
        origin, direction = ([each.view(F32) for each in dwords[start:][:3]] for start in (0, 3))
        return Ray(
            extent.view(F32),
            origin,
            direction,
            _inverted(direction),
            self.tree.flag_bits(self._base(lane)),
            mask & 0xFF,
        )

    def enter_instance(self, ray: Ray, node: Node, results: Pointer) -> None:
        child, user_data = join(node.dword(12), node.dword(13)), node.dword(15)
        kept = select(ray.flag_bits & _FORCED_OPACITY != 0, U32(~_FORCED_OPACITY), U32.MAX)
        flag_bits = (child >> FLAGS_SHIFT).to(U32) & kept | ray.flag_bits
        _put(results, 2, to_dwords(child.with_field(FLAGS_SHIFT, 64 - FLAGS_SHIFT, flag_bits)))
        _put(results, 6, [user_data.field(0, 24)])
        is_skipped = select(child.bit(62), ray.flags.skips_procedural, ray.flags.skips_triangles)
        with when((user_data >> 24 & ray.instance_mask != 0) & ~is_skipped):
            origin, direction = [], []
            for row in range(3):
                (x, y, z), shift = node.vector(U32(4 * row)), node.dword(4 * row + 3).view(F32)
                origin.append(ray.origin[0].fma(x, ray.origin[1].fma(y, ray.origin[2].fma(z, shift))))
                direction.append(ray.direction[0].fma(x, ray.direction[1].fma(y, ray.direction[2] * z)))
            _put(results, _WIDE_RESULTS, [each.view(U32) for each in origin + direction])
            inside = Ray(ray.extent, origin, direction, _inverted(direction), U32(0), ray.instance_mask)
            _put(results, 7, [self._roots_hit(inside, node) if self._is_compressed else node.dword(14)])

    def _roots_hit(self, ray: Ray, instance: Node) -> U32:
        """A byte for each."""
        children, packed = Children(self.tree, ray), U32(0)
        children.test_quantised(instance, header=16, records=20, firsts=(U32(0), U32(0)), most=4)
        children.sort(U32(0), U32(4))
        for index in range(4):
            packed = packed.with_field(8 * index, 8, children.pointer(U32(index)))
        return packed


@image_instruction("image_bvh8_intersect_ray", inexact=_PRECISION)
def intersect_eight(wave: Wave, step: Step) -> None:
    wide, nodes = _WideTest(wave, step, is_compressed=True), Staging(wave, NODE_DWORDS)

    def wanted(lanes: Lanes) -> Wanted:
        kind = wide.offset(lanes) & 7
        has_boxes = (kind == NodeType.BOXES) | wide.is_instance(kind)
        halves = select(has_boxes | (kind < NodeType.HALF_BOXES), U32(2), 0)
        return Wanted(wide.pointer(lanes, wide.offset(lanes) & ~15), has_boxes, halves)

    def test(lane: Lanes, results: Pointer) -> None:
        ray, node, offset = wide.ray(lane, results), Node(nodes, lane), wide.offset(lane)
        with when(offset & 7 == NodeType.BOXES):
            wide.tree.refuse(node.dword(7) & NOT_ORIENTED != NOT_ORIENTED, Refusal.ORIENTED_BOXES)
            children = Children(wide.tree, ray)
            children.test_quantised(node, header=3, records=8, firsts=(node.dword(0), node.dword(1)), most=8)
            children.sort_eight()
            _put(results, 0, [children.pointer(U32(index)) for index in range(8)])
        with when(offset & 7 < NodeType.HALF_BOXES):
            PrimitiveNode(wide.tree, node).test_pair(ray, offset & 3 | offset >> 1 & 4, results)
        with when(wide.is_instance(offset & 7)):
            wide.enter_instance(ray, node, results)

    wide.tree.fetch(nodes, wanted)
    _each_lane(wave, step, _WIDE_RESULTS + _RAY_DWORDS, test)


@image_instruction("image_bvh_dual_intersect_ray", inexact=_PRECISION)
def intersect_two_nodes(wave: Wave, step: Step) -> None:
    wide, both = _WideTest(wave, step, is_compressed=False), Staging(wave, 2 * NODE_DWORDS)
    tree = wide.tree

    def offset_of(lanes: Lanes) -> U32:
        return select(which == 0, wide.offset(lanes, 0), wide.offset(lanes, 1))

    def wanted(lanes: Lanes) -> Wanted:
        plain = _narrow_node(wide.pointer(lanes, offset_of(lanes)), offset_of(lanes) & 7)
        return plain._replace(halves=select(wide.is_instance(offset_of(lanes) & 7), U32(1), plain.halves))

    def test(lane: Lanes, results: Pointer) -> None:
        ray, kinds = wide.ray(lane, results), [wide.offset(lane, index) & 7 for index in range(2)]
        children, sorts_eight = Children(tree, ray), _holds_boxes(kinds[0]) & _holds_boxes(kinds[1])
        with counting(2) as side:
            kind, node = select(side == 0, kinds[0], kinds[1]), Node(both, lane, side * NODE_DWORDS)
            with when(_holds_boxes(kind)):
                _test_four(tree, children, side * 4, node, kind)
                children.sort(side * 4, U32(4))
                _put(results, side * 4, [children.pointer(side * 4 + index) for index in range(4)])
            with when(kind < NodeType.HALF_BOXES):
                _put(results, side * 4, test_triangle(tree, ray, node, kind, marks_shaders=True))
                _put(results, side + 8, [node.dword(_GEOMETRY_DWORD)])
        with when(sorts_eight):
            children.sort_eight()
            _put(results, 0, [children.pointer(U32(index)) for index in range(8)])
        with when(wide.is_instance(kinds[0]) & ~wide.is_instance(kinds[1])):
            wide.enter_instance(ray, Node(both, lane), results)

    with counting(2) as which:
        tree.fetch(both, wanted, which * NODE_DWORDS)
    _each_lane(wave, step, _WIDE_RESULTS + _RAY_DWORDS, test)
