"""Whole traversals against brute force."""

import functools
import runpy

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import gpu_for
from tests.test_examples import EXAMPLES

RAYS = 512
SOURCE = """#include "traversal.h"
kernel void k(global const uint* tree, global const float* rays, global Hit* hits, local uint* stacks) {
  int i = get_global_id(0);
  hits[i] = trace(tree, vload3(2 * i, rays), vload3(2 * i + 1, rays), stacks);
}"""
EXAMPLE = runpy.run_path(str(EXAMPLES / "rays/render.py"))
HIT = np.dtype([("distance", "f4"), ("triangle", "u4"), ("nodes", "u4")])
WAYS = [("gfx1010", 4), ("gfx1030", 4), ("gfx1100", 4), ("gfx1201", 4), ("gfx1201", 8)]


@functools.cache
def scene(name):
    """Triangles, rays, and the distance along each ray to each triangle."""
    random = np.random.default_rng(11)
    soup = random.uniform(-3, 3, (10_000, 1, 3)) + random.normal(0, 0.1, (10_000, 3, 3))
    corners = EXAMPLE["knot"]() if name == "knot" else np.float32(soup)
    origins = random.uniform(-4, 4, (RAYS, 3))
    directions = random.uniform(-2, 2, (RAYS, 3)) - origins
    directions[:32, :2] = 0  # along an axis
    rays = np.float32(np.stack([origins, directions], axis=1))
    # Where a ray meets a triangle's plane, it must lie on the inner side of all three edges.
    points, (origins, directions) = corners.astype(float), rays.astype(float).transpose(1, 0, 2)
    edges = np.roll(points, -1, axis=1) - points
    normals = np.cross(edges[:, 0], edges[:, 1])
    with np.errstate(all="ignore"):
        distances = ((points[:, 0] * normals).sum(axis=1) - origins @ normals.T) / (directions @ normals.T)
        is_hit = distances >= 0
        for corner in range(3):
            inward = np.cross(normals, edges[:, corner])
            is_hit &= origins @ inward.T + distances * (directions @ inward.T) >= (
                points[:, corner] * inward
            ).sum(axis=1)
    return corners, rays, np.where(is_hit, distances, np.inf)


@functools.cache
def tracer(target, width):
    options = [f"-I{EXAMPLES / 'rays'}", *["-DWIDE"] * (width == 8)]
    return gpu_for(target).compile(source=SOURCE, language="opencl", options=options)["k"]


def traced(target, width, tree, rays, method="run"):
    hits = np.zeros(len(rays), HIT)
    return hits, getattr(tracer(target, width), method)(
        len(rays) // 64, 64, [tree, rays, hits, EXAMPLE["STACKS"]]
    )


@pytest.mark.parametrize("name", ["knot", "soup"])
@pytest.mark.parametrize(("target", "width"), WAYS)
def test_hits_and_distances_on_ten_thousand_triangles(target, width, name):
    corners, rays, distances = scene(name)
    hits, _ = traced(target, width, gpu_for(target).bvh(corners, width=width), rays)
    is_hit = np.isfinite(distances).any(axis=1)
    assert len(corners) == 10_000
    assert 0.3 < is_hit.mean() < 0.97
    np.testing.assert_array_equal(hits["triangle"].view("i4"), np.where(is_hit, distances.argmin(axis=1), -1))
    np.testing.assert_allclose(hits["distance"], distances.min(axis=1), 1e-5, 1e-6)
    assert hits["nodes"].mean() < 100


@pytest.mark.parametrize(("target", "width"), WAYS[1:])
def test_no_ray_slips_between_triangles_and_the_checker_finds_nothing(target, width):
    y, x = np.indices((9, 9)).reshape(2, -1)
    vertices, cell = np.stack([x, y, 0 * x], axis=1) / 10, np.flatnonzero((x < 8) & (y < 8))[:, None]
    tree = gpu_for(target).bvh(
        vertices, np.concatenate([np.add(cell, [0, 1, 10]), np.add(cell, [0, 10, 9])]), width=width
    )
    aims = np.float32(vertices[(x % 8 > 0) & (y % 8 > 0)])
    origins = np.float32(np.random.default_rng(1).uniform(1, 2, (256, 3)))
    hits, result = traced(
        target, width, tree, np.stack([origins, np.resize(aims, (256, 3)) - origins], axis=1), "check"
    )
    np.testing.assert_allclose(hits["distance"], 1, 1e-6)
    assert not result.findings


@pytest.mark.parametrize(("target", "width"), [WAYS[2], WAYS[4]])
def test_a_damaged_tree_never_harms_the_host(target, width):
    random, outcomes = np.random.default_rng(3), set()
    corners, rays, _ = scene("soup")
    nodes = gpu_for(target).bvh(corners[:200] * 8, width=width).buffer.numpy()
    for _ in range(60):
        damaged = nodes.copy()
        damaged[random.integers(len(nodes), size=8)] = random.integers(1 << 32, size=8)
        args = [damaged, rays, np.zeros(64, HIT), EXAMPLE["STACKS"]]
        try:
            tracer(target, width).run(1, 64, args, max_instructions=200_000)
            outcomes.add("ran")
        except wl.Error as error:
            outcomes.add(type(error))
    assert {"ran", wl.KernelFault} <= outcomes


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([np.zeros((0, 3))], "1 to 4,194,304 triangles"),
        ([np.zeros((4, 3))], "three for each"),
        ([np.zeros((3, 2))], "rows of three numbers"),
        ([np.zeros((3, 3)), [[0, 1, 3]]], "names vertex 3"),
        ([np.zeros((3, 3)), [[0.0, 1, 2]]], "three integers"),
        ([np.full((3, 3), np.nan)], "not a number"),
    ],
)
def test_bad_meshes(arguments, cause):
    with pytest.raises(wl.InputError, match=cause):
        gpu_for("gfx1030").bvh(*arguments)


def test_the_accelerator_renders_what_software_does():
    pictures = []
    for target in ("gfx1010", "gfx1201"):
        kernel, launch, picture, _ = EXAMPLE["launch_of"](gpu_for(target), 32)
        kernel.run(*launch)
        pictures.append(picture.numpy().astype(int))
    is_knot = pictures[0][..., 0] > pictures[0][..., 2]
    assert 0.2 < is_knot.mean() < 0.5
    assert (abs(pictures[0] - pictures[1]) > 1).any(axis=2).sum() <= 2
