"""A tree's nodes as dwords: all those of boxes, and then the leaves, laid out as Mesa's are."""

import numpy as np
from numpy.typing import NDArray

from wavelane.isa.rays import (
    NO_NODE,
    NOT_ORIENTED,
    PAIR_BITS,
    PLANE_BITS,
    PRIMITIVE_HEADER_BITS,
    WIDE_NODE_BITS,
    NodeType,
)
from wavelane.runtime.bvh.splitting import Tree, Triangles

_NODE, _SMALL_NODE = 16, 8  # their sizes, in the units of a pointer
_OPAQUE_IN_ORDER = 0x89  # the barycentrics are the weights of the second and the third corner
_INDEX_BITS = 28
_EVERY_RAY = 0xFF


def four_wide(tree: Tree, corners: NDArray[np.float32]) -> NDArray[np.uint32]:
    nodes, leaves = np.zeros((len(tree.children), 32), np.uint32), np.zeros((len(tree.leaves), 16), np.uint32)
    leaf_pointers = len(nodes) * _NODE + tree.children * _SMALL_NODE
    pointers = np.where(tree.is_leaf, leaf_pointers, tree.children * _NODE + NodeType.BOXES)
    nodes[:, :4] = np.where(tree.children < 0, NO_NODE, pointers)
    nodes[:, 4:28] = tree.boxes.reshape(-1, 24).view(np.uint32)
    triangles = np.concatenate(tree.leaves)
    leaves[:, :9] = corners[triangles].reshape(-1, 9).view(np.uint32)
    leaves[:, 12], leaves[:, 15] = triangles, _OPAQUE_IN_ORDER
    return np.concatenate([nodes.ravel(), leaves.ravel()])


def eight_wide(tree: Tree, corners: NDArray[np.float32]) -> NDArray[np.uint32]:
    nodes, exists = np.zeros((len(tree.children), 32), np.uint32), tree.children >= 0
    for dword, (is_chosen, start) in enumerate(((exists & ~tree.is_leaf, 0), (tree.is_leaf, len(nodes)))):
        firsts = np.take_along_axis(tree.children, is_chosen.argmax(axis=1)[:, None], axis=1)[:, 0]
        nodes[:, dword] = (start + firsts) * _NODE
    nodes[:, 2] = np.where(tree.parents < 0, NO_NODE, tree.parents * _NODE + NodeType.BOXES)
    origins, exponents, planes = _quantised(tree.boxes)
    nodes[:, 3:6] = origins.view(np.uint32)
    nodes[:, 6] = (exponents << [0, 8, 16]).sum(axis=1) | exists.sum(axis=1) - 1 << 28
    nodes[:, 7] = NOT_ORIENTED
    records = planes[..., ::2] | planes[..., 1::2] << PLANE_BITS
    records[..., 1] |= _EVERY_RAY << 24
    records[..., 2] |= np.where(tree.is_leaf, 0, NodeType.BOXES) << 24 | 1 << 28
    nodes[:, 8:] = np.where(exists[..., None], records, [NO_NODE, 0xFFF, 0]).reshape(-1, 24)
    leaves = b"".join(_primitive_node(triangles, corners) for triangles in tree.leaves)
    return np.concatenate([nodes.ravel(), np.frombuffer(leaves, np.uint32)])


def _quantised(
    boxes: NDArray[np.float32],
) -> tuple[NDArray[np.float32], NDArray[np.int64], NDArray[np.int64]]:
    """Each node's origin and exponents, and its children's planes on that grid. No box shrinks."""
    origins = np.nanmin(boxes[:, :, 0], axis=1)
    distances = np.nan_to_num(boxes.astype(np.float64) - origins[:, None, None])
    # A step is never so small that it would be a denormal.
    powers = np.frexp(np.maximum(distances.max(axis=(1, 2)), 2.0**-100))[1].astype(np.int64)
    ticks = np.ldexp(distances, PLANE_BITS - powers[:, None, None])
    lows, highs = np.floor(ticks[:, :, 0]), np.maximum(np.ceil(ticks[:, :, 1]) - 1, 0)
    return origins, powers + 127, np.concatenate([lows, highs], axis=-1).astype(np.int64)


def _primitive_node(triangles: Triangles, corners: NDArray[np.float32]) -> bytes:
    """One pair, whose vertices keep all their bits."""
    vertices = corners[triangles].tobytes()
    middle = PRIMITIVE_HEADER_BITS + 8 * len(vertices)  # no geometry indices come before it
    header = 0x7FFF | (_INDEX_BITS | _INDEX_BITS << 5 | middle << 10) << 32
    bits = header | int.from_bytes(vertices, "little") << PRIMITIVE_HEADER_BITS
    pair = 1  # the last of its range
    for side, triangle in enumerate(triangles.tolist()):
        bits |= triangle << middle + _INDEX_BITS * side
        opaque_corners = (0x210 + 0x333 * side) << 2 | 2
        pair |= opaque_corners << (1 if side else 15)
    return (bits | pair << WIDE_NODE_BITS - PAIR_BITS).to_bytes(WIDE_NODE_BITS // 8, "little")
