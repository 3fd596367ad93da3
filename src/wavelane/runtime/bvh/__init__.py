"""Builds a bounding volume hierarchy over a triangle mesh, in the formats that the ray accelerators read."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wavelane.errors import InputError, Unsupported
from wavelane.isa import Feature
from wavelane.isa.rays import NodeType
from wavelane.runtime.bvh.nodes import eight_wide, four_wide
from wavelane.runtime.bvh.splitting import split
from wavelane.runtime.host_arrays import as_array
from wavelane.runtime.memory import Buffer, DeviceMemory

MOST_TRIANGLES = 1 << 22
_LARGEST_COORDINATE = 2.0**100  # so that a box's extent is a float too


@dataclass(frozen=True)
class Bvh:
    """As an argument, it is the address of its nodes. The first is the root."""

    buffer: Buffer
    width: int
    triangles: int
    depth: int  # in nodes of boxes
    root: int = NodeType.BOXES.value  # its node pointer, counted from that address


def bvh_of(memory: DeviceMemory, vertices: ArrayLike, triangles: ArrayLike | None, width: int) -> Bvh:
    if width not in (4, 8):
        raise InputError(f"a BVH's width is 4 or 8, not {width!r}")
    if width == 8 and not memory.target.has(Feature.WIDE_RAY_NODES):
        raise Unsupported(f"{memory.target.name} has no test for eight boxes")
    corners = _corners(vertices, triangles)
    tree = split(corners, width, leaf_size=width // 4)
    contents = (four_wide if width == 4 else eight_wide)(tree, corners)
    buffer = memory.allocate(contents.shape, contents.dtype)
    buffer.initialise(contents)
    return Bvh(buffer, width, len(corners), tree.depth)


def _corners(vertices: ArrayLike, triangles: ArrayLike | None) -> NDArray[np.float32]:
    """By triangle, corner and axis."""
    refusal = "cannot make a mesh of that"
    points, indices = as_array(vertices, refusal), None if triangles is None else as_array(triangles, refusal)
    if points.dtype.kind not in "fiu" or points.ndim < 2 or points.shape[-1] != 3:
        raise InputError(f"vertices are rows of three numbers, not {points.dtype}{list(points.shape)}")
    points = points.reshape(-1, 3)
    if indices is None and len(points) % 3:
        raise InputError(f"{len(points):,} vertices are not three for each triangle")
    if indices is not None and (indices.dtype.kind not in "iu" or indices.shape[1:] != (3,)):
        raise InputError(f"triangles are rows of three integers, not {indices.dtype}{list(indices.shape)}")
    if not 1 <= (count := len(points) // 3 if indices is None else len(indices)) <= MOST_TRIANGLES:
        raise InputError(f"a mesh has 1 to {MOST_TRIANGLES:,} triangles, not {count:,}")
    if indices is not None and (strays := indices[(indices < 0) | (indices >= len(points))]).size:
        raise InputError(f"a triangle names vertex {strays[0]}, and there are {len(points):,}")
    corners = points.reshape(-1, 3, 3) if indices is None else points[indices]
    if not (abs(corners.astype(np.float64)) <= _LARGEST_COORDINATE).all():
        raise InputError("a vertex has a coordinate that is not a number, or is beyond 2^100")
    return corners.astype(np.float32)
