"""Sorts triangles into a tree, by halving each set along the axis on which its centres lie furthest apart."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Triangles = NDArray[np.intp]


class Tree(NamedTuple):
    """Nodes are numbered breadth first, and so are leaves: the children of either kind lie in a row."""

    parents: NDArray[np.intp]  # by node; -1 for the root
    children: NDArray[np.intp]  # by node and place: a node's or a leaf's number, or -1 after the last
    is_leaf: NDArray[np.bool_]  # likewise
    boxes: NDArray[np.float32]  # by node, place, low or high, and axis; NaN after the last
    leaves: list[Triangles]
    depth: int


def split(corners: NDArray[np.float32], width: int, leaf_size: int) -> Tree:
    lows, highs = corners.min(axis=1), corners.max(axis=1)
    centres = lows + highs
    nodes, parents, depths, leaves = [np.arange(len(corners))], [-1], [1], list[Triangles]()
    children, is_leaf, boxes = [], [], []
    for number, triangles in enumerate(nodes):  # which grows meanwhile
        children.append([-1] * width)
        is_leaf.append([False] * width)
        boxes.append(np.full((width, 2, 3), np.nan, np.float32))
        for place, part in enumerate(_parts(triangles, centres, width, leaf_size)):
            boxes[-1][place] = lows[part].min(axis=0), highs[part].max(axis=0)
            is_leaf[-1][place] = len(part) <= leaf_size
            row = leaves if is_leaf[-1][place] else nodes
            children[-1][place] = len(row)
            row.append(part)
            if row is nodes:
                parents.append(number)
                depths.append(depths[number] + 1)
    return Tree(np.array(parents), np.array(children), np.array(is_leaf), np.array(boxes), leaves, depths[-1])


def _parts(triangles: Triangles, centres: NDArray[np.float32], count: int, leaf_size: int) -> list[Triangles]:
    """The first half holds whole leaves."""
    if count == 1 or len(triangles) <= leaf_size:
        return [triangles]
    own = centres[triangles]
    order = triangles[np.argsort(own[:, np.ptp(own, axis=0).argmax()], kind="stable")]
    middle = -(-len(triangles) // (2 * leaf_size)) * leaf_size
    return [
        part
        for half in (order[:middle], order[middle:])
        for part in _parts(half, centres, count // 2, leaf_size)
    ]
