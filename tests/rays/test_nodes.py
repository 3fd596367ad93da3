"""Nodes that are packed here, field by field, as Mesa's RADV packs them."""

import numpy as np
import pytest

import wavelane as wl
from tests.images.harness import halves
from tests.support.assembly import gpu_for, one_wave

MISS, INFINITY = 0xFFFF_FFFF, float("inf")
SORTS, FLAGS, BARYCENTRICS, TYPE = 1 << 63, 1 << 119, 1 << 120, 8 << 124
COMPRESSED, SORTS_EIGHT, INSTANCES = 1 << 115, 1 << 117, 1 << 118
CULL_BACK, CULL_FRONT, CULL_OPAQUE, FLIP = 1 << 58, 1 << 59, 1 << 60, 1 << 57
ORIGIN, DIRECTION = (0.25, 0.5, -1), (0, 0, 1)
FACING = [(0, 0, 2), (0, 1, 2), (1, 0, 2)]  # anticlockwise, seen from the origin in a right-handed space
SPANS = [(4, 5), (1, 1.5), (20, 30), (2, 8)]  # along z


def bits(*values):
    return np.float32(values).ravel().view(np.uint32).tolist()


def fields(*pairs):
    """Values with their widths, from the lowest bit on, as a number."""
    number = 0
    for value, width in reversed(pairs):
        number = number << width | value
    return number


def dwords(number, count):
    return [number >> 32 * index & MISS for index in range(count)]


def execute(target, line, nodes, options, address, results=4):
    memory = np.zeros(256, np.uint32)
    for start, contents in nodes.items():
        memory[start // 4 :][: len(contents)] = contents
    descriptor = gpu_for(target).address(memory) >> 8 | 15 << 64 | TYPE ^ options
    with one_wave(target, line) as wave:
        wave.sgprs[4:8], wave.vgprs[16 : 16 + len(address)] = (
            dwords(descriptor, 4),
            np.uint32(address)[:, None],
        )
        wave.finish()
        return wave.vgprs[:results, 5].tolist(), wave.vgprs[20:26, 5].view("f4").tolist()


def four(target, node, pointer, options=0, extent=10):
    address = "v[16:27]" if target == "gfx1030" else "[v[16:17], v18, v[19:21], v[22:24], v[25:27]]"
    ray = [*dwords(pointer, 2), *bits(extent, *ORIGIN, *DIRECTION, INFINITY, INFINITY, 1)]
    return execute(target, f"image_bvh64_intersect_ray v[0:3], {address}, s[4:7]", {128: node}, options, ray)[
        0
    ]


def boxes(flags=0):
    return [100, 109, 117, 125, *bits(*[(0, 0, near, 1, 1, far) for near, far in SPANS]), flags]


def triangle(control=9):
    return [*bits(*FACING, (1, 1, 5), (9, 9, 9)), control]


def hit_of(answer):
    distance, divisor, i, j = np.uint32(answer).view("f4").tolist()
    return distance / divisor, i / divisor, j / divisor, divisor > 0


@pytest.mark.parametrize("target", ["gfx1030", "gfx1100", "gfx1201"])
def test_boxes_and_triangles(target):
    in_halves = [*boxes()[:4], *halves(*np.float32(boxes()[4:28]).astype("u4").view("f4"))]
    assert four(target, boxes(), 16 + 5) == [100, 109, MISS, 125]
    assert (
        four(target, boxes(), 16 + 5, SORTS)
        == four(target, in_halves, 16 + 4, SORTS)
        == [109, 125, 100, MISS]
    )
    assert four(target, boxes(), 16 + 5, SORTS, extent=2.5) == [109, MISS, MISS, MISS]
    assert four(target, boxes(), 16 + 6) == four(target, boxes(), MISS) == [MISS] * 4
    assert hit_of(four(target, triangle(), 16, BARYCENTRICS)) == (3, 0.5, 0.25, True)
    assert hit_of(four(target, triangle(fields((2, 2), (0, 2))), 16, BARYCENTRICS))[1:3] == (0.25, 0.25)
    assert four(target, triangle(), 16)[2:] == [9, 1]
    assert four(target, triangle(), 16 + 1, BARYCENTRICS) == [*bits(INFINITY, 1), 0, 0]


@pytest.mark.parametrize("target", ["gfx1030", "gfx1100"])
def test_sixteen_bit_rays(target):
    direction, inverse = np.float32([0.125, 0, 1]), np.float32([8, INFINITY, 1])
    order = [*direction, *inverse] if target == "gfx1030" else np.ravel([direction, inverse], "F")
    address = "v[16:23]" if target == "gfx1030" else "[v16, v17, v[18:20], v[21:23]]"
    line, ray = (
        f"image_bvh_intersect_ray v[0:3], {address}, s[4:7] a16",
        [*bits(99, *ORIGIN), *halves(*order)],
    )
    assert execute(target, line, {0: boxes()}, SORTS, [5, *ray])[0] == [109, 125, 100, MISS]
    assert hit_of(
        execute(
            target, line, {0: bits(*np.multiply(FACING, [2, 2, 1])) + [0] * 6 + [9]}, BARYCENTRICS, [0, *ray]
        )[0]
    )[:3] == (3, 0.25, 0.3125)


def test_heuristics_and_flags():
    assert four("gfx1100", boxes(), 21, SORTS | 1 << 53)[:3] == [125, 100, 109]  # the longest stretch first
    assert four("gfx1100", boxes(), 21, SORTS | 2 << 53)[:3] == [109, 100, 125]  # by midpoints
    assert four("gfx1100", boxes(flags=1 << 8), 21 | CULL_OPAQUE, FLAGS) == [100, MISS, MISS, 125]
    for flags, control, is_hit in [
        (CULL_BACK, 9, 1),
        (CULL_FRONT, 9, 0),
        (CULL_BACK | FLIP, 9, 0),
        (CULL_OPAQUE, 137, 0),
    ]:
        assert four("gfx1100", triangle(control), 16 | flags, FLAGS)[3] == is_hit


@pytest.mark.parametrize(
    ("pointer", "options", "cause"), [(16 * 8 + 5, 0, "beyond the size"), (5, 8 << 124, "not a BVH's")]
)
def test_a_malformed_descriptor_or_pointer_is_a_fault(pointer, options, cause):
    with pytest.raises(wl.KernelFault, match=cause):
        four("gfx1030", boxes(), pointer, options)


def wide(nodes, *pointers, options=0, mask=0xFF):
    name, last = ("bvh8", "v26") if len(pointers) == 1 else ("bvh_dual", "v[26:27]")
    line = f"image_{name}_intersect_ray v[0:9], [v[16:17], v[18:19], v[20:22], v[23:25], {last}], s[4:7]"
    options |= SORTS | BARYCENTRICS | COMPRESSED * (len(pointers) == 1)
    return execute(
        "gfx1201", line, nodes, options, [0, 0, *bits(10), mask, *bits(*ORIGIN, *DIRECTION), *pointers], 10
    )


def child(near, far, kind, size=1, mask=0xFF):
    """Its planes count in 1/128, from -8."""
    planes = [(1024, 12), (1024, 12), (0, 8), (1024 + 128 * near, 12), (1151, 12), (mask, 8), (1151, 12)]
    return dwords(fields(*planes, (1023 + 128 * far, 12), (kind, 4), (size, 4)), 3)


def quantised(children):
    grid = [*bits(-8, -8, -8), fields(*[(127 + 5, 8)] * 3, (0, 4), (len(children) - 1, 4))]
    return grid, [dword for each in children for dword in each]


def test_eight_quantised_boxes():
    header, records = quantised(
        [
            child(7, 8, 5),
            child(6, 7, 0, size=2),
            child(5, 6, 5),
            child(20, 21, 5),
            child(3, 4, 2),
            child(1, 2, 5, mask=2),
        ]
    )
    node = {0: [0x100, 0x800, 0, *header, 0x7F, *records]}
    assert wide(node, 5, options=SORTS_EIGHT)[0][:8] == [0x135, 0x822, 0x115, 0x800, 0x105, *[MISS] * 3]
    assert wide(node, 5, mask=1)[0][:8] == [0x115, 0x800, 0x105, MISS, 0x822, *[MISS] * 3]
    with pytest.raises(wl.Unsupported, match="oriented"):
        wide({0: [0, 0, 0, *header, 3]}, 5)


def test_a_compressed_node_of_two_pairs():
    """All coordinates are from 2 to 4, so they share nine bits. Four more tell them apart."""
    vertices = np.array([(2, 2, 2), (2, 3, 2), (3, 2, 2), (2, 2, 3.5), (3, 2, 3.5), (2, 3, 3.5)])
    own = [(each >> 19 & 15, 4) for each in bits(*vertices)]
    header = [*[(3, 5)] * 3, (19, 5), (3, 4), (1, 4), (1, 3), (0, 1), (10, 5), (3, 5), (500, 10)]
    geometries, primitives = (
        fields((3, 2), (2, 2), (1, 2), (0b101000, 6)),
        fields((512, 10), (1, 3), (6, 3), (7, 3)),
    )
    second = fields((1, 1), (0, 2), (3, 4), (4, 4), (5, 4), (0b10, 2), (0, 4), (1, 4), (2, 4))
    procedural = fields((0, 15), (0b10, 2), (15, 4), (15, 4), (0, 4))
    node = fields(*header, *[(0x40000000 >> 23, 9)] * 3, *own) | geometries << 488 | primitives << 500
    node |= fields((second, 29), (procedural, 29)) << 1024 - 58
    instance = [
        *bits(1, 0, 0, 2, 0, 1, 0, 2, 0, 0, 1, 0),
        0x40,
        0,
        0,
        1 << 24 | 77,
        *(dword for part in quantised([child(0, 1, 5), child(0, 1, 1)]) for dword in part),
    ]
    instance[16:18] = bits(-6, -6)
    answer, ray = wide({0: instance}, 6, options=INSTANCES)
    assert (answer[2:4], answer[6:8], ray) == ([0x40, 0], [77, 0xFFFF_0105], [2.25, 2.5, -1, 0, 0, 1])
    assert wide({0: instance}, 6, options=INSTANCES, mask=2) == (
        answer[:7] + [MISS] * 3,
        [*ORIGIN, *DIRECTION],
    )

    def test_pair(pair):
        line = "image_bvh8_intersect_ray v[0:9], [v[16:17], v[18:19], v[20:22], v[23:25], v26], s[4:7]"
        return execute(
            "gfx1201", line, {0: dwords(node, 32)}, COMPRESSED, [0, 0, *bits(10), 1, *bits(*ray), pair], 10
        )[0]

    front, back_and_clear = [*bits(3, 0.5, 0.25), 518 << 1], [*bits(4.5, 0.25, -0.5), 519 << 1 | 1]
    assert test_pair(1) == [*front, *back_and_clear, 0b101010 << 2 | 3, 0b101011 << 2 | 3]
    assert test_pair(0)[:5] + test_pair(0)[8:9] == [*bits(0, -1, 1), 512 << 1, *bits(INFINITY), 0b101000 << 2]
    with pytest.raises(wl.KernelFault, match="primitive node"):
        test_pair(2)


def test_two_nodes_at_once():
    nodes = {0: boxes(), 128: [n + 1000 for n in boxes()[:4]] + boxes()[4:], 256: triangle(137)}
    assert wide(nodes, 5, 21, options=SORTS_EIGHT)[0][:8] == [109, 1109, 125, 1125, 100, 1100, MISS, MISS]
    answer, _ = wide(nodes, 32, 21, options=FLAGS)
    assert (hit_of(answer[:4]), answer[4:9]) == ((3, 0.5, 0.25, True), [1109, 1125, 1100, MISS, *bits(9)])


def test_the_builder_writes_mesas_layout():
    vertices = np.float32(FACING)
    nodes = gpu_for("gfx1030").bvh(vertices).buffer.numpy().tolist()
    assert nodes[:10] == [16, MISS, MISS, MISS, *bits(0, 0, 2, 1, 1, 2)]
    assert nodes[32:] == [*bits(*FACING), 0, 0, 0, 0, 0, 0, 128 | 9]
