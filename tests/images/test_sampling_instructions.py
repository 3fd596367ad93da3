"""What OpenCL cannot ask for: offsets, comparisons, gathers, levels from slopes, cubes, 16 bits."""

import os
import random

import numpy as np
import pytest

import wavelane as wl
from tests.images import reference
from tests.images.harness import execute, halves, lanes_of
from tests.support.assembly import gpu_for
from wavelane.isa import TARGETS, Decoder

SIDE = 16
RANDOM = np.random.default_rng(5)
LEVELS = [RANDOM.random((SIDE >> level, SIDE >> level, 4), np.float32) for level in range(4)]
HOW = {"linear": True, "address": "repeat", "normalized": True}
TRILINEAR = wl.Sampler("linear", "repeat", normalized=True, mip_filter="linear", compare="<")


def some_variants(target):
    """The suffixes combine freely, and each is a handler to compile. WAVELANE_FUZZ=20 takes them all."""
    names = sorted(Decoder(TARGETS[target], lanes_of(target)).mnemonics)
    names = [
        name for name in names if name.startswith(("image_sample", "image_gather4")) and "4h" not in name
    ]
    count = min(len(names), 5 * int(os.environ.get("WAVELANE_FUZZ", "1")))
    return [(target, name) for name in random.Random(target).sample(names, count)]


VARIANTS = [each for target in ("gfx600", "gfx900", "gfx1030", "gfx1201") for each in some_variants(target)]


def address_and_detail(suffixes, lanes, random):
    """With numbers that 16 bits hold. Each quad is a square of pixels."""
    steps = random.integers(-20, 20, (2, 2, lanes // 4)).repeat(4, axis=-1) / 128  # by direction and axis
    steps[0, 0] += 1 / 256
    quad = np.arange(lanes) % 4
    places = (
        random.integers(0, 128, (2, lanes // 4)).repeat(4, axis=-1) / 128
        + quad % 2 * steps[0]
        + quad // 2 * steps[1]
    )
    level, bias = random.integers(-8, 28, (2, lanes)) / 8 + 1 / 16
    detail = level if "l" in suffixes else np.log2(SIDE * np.hypot(steps[:, 0], steps[:, 1]).max(axis=0))
    detail = (detail + (bias - 2) * ("b" in suffixes)) * ("lz" not in suffixes)
    slopes = [each for pair in steps for each in (halves(*pair) if "g16" in suffixes else pair)]
    parts = {"b": [bias - 2], "d": slopes, "cd": slopes, "": places, "l": [level], "cl": [level]}
    return parts, places, np.maximum(detail, level) if "cl" in suffixes else detail


@pytest.mark.parametrize(("target", "mnemonic"), VARIANTS)
def test_a_variant(target, mnemonic):
    suffixes, lanes, random = {"", *mnemonic.split("_")}, lanes_of(target), np.random.default_rng(6)
    parts, places, detail = address_and_detail(suffixes, lanes, random)
    offsets, depths = random.integers(-32, 32, (2, lanes)), random.random(lanes, np.float32)
    parts |= {"o": [offsets[0] & 63 | (offsets[1] & 63) << 8], "c": [depths]}
    address = [
        each for name in ("o", "b", "c", "d", "cd", "", "l", "cl") if name in suffixes for each in parts[name]
    ]
    image, is_gather = gpu_for(target).image(LEVELS[0], mipmaps=LEVELS[1:]), "gather4" in suffixes
    how = HOW | {"offsets": offsets * ("o" in suffixes)}

    def change(values):
        return (depths < values[:, 0])[:, None].repeat(4, axis=1) if "c" in suffixes else values

    out = execute(
        target, mnemonic, image, address, TRILINEAR, modifiers=f"dmask:{4 if is_gather else 15}"
    ).view("f4")
    if is_gather:
        by_level = [
            [change(each)[:, 2] for each, _ in reference.corners(level, places, **how)] for level in LEVELS
        ]
        chosen = np.floor(detail.clip(0, 3) + 0.5).astype(int)
        np.testing.assert_array_equal(out, np.array(by_level)[chosen, :, np.arange(lanes)][:, [2, 3, 1, 0]])
    else:
        np.testing.assert_allclose(
            out, reference.sample_levels(LEVELS, places, detail, change=change, **how), 0, 3 / 512
        )


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
def test_sixteen_bit_addresses_and_data(target):
    _, places, detail = address_and_detail({"l"}, lanes_of(target), np.random.default_rng(7))
    image = gpu_for(target).image(LEVELS[0], mipmaps=LEVELS[1:])
    out = execute(
        target,
        "image_sample_l",
        image,
        halves(*places, detail),
        TRILINEAR,
        dwords=2,
        modifiers="dmask:13 a16 d16",
    )
    wanted = reference.sample_levels(LEVELS, places, detail, **HOW)[:, [0, 2, 3]]
    np.testing.assert_allclose(out.view("f2")[:, :3], wanted, 0, 3 / 512)


def test_the_level_of_detail_is_told_with_the_samplers_bias_and_limits():
    _, places, detail = address_and_detail(set(), 32, np.random.default_rng(8))
    image = gpu_for("gfx1100").image(LEVELS[0], mipmaps=LEVELS[1:])
    sampler = wl.Sampler(normalized=True, lod_bias=-0.5, min_lod=0.25, max_lod=1)
    out = execute("gfx1100", "image_get_lod", image, places, sampler, dwords=2, modifiers="dmask:3").view(
        "f4"
    )
    np.testing.assert_allclose(out.T, [(detail - 0.5).clip(0.25, 1), detail - 0.5], 0, 1 / 512)


@pytest.mark.parametrize(
    ("changes", "wanted"),
    [
        ({"address": "clamp", "border": "white"}, [1, 5.5, 15, 30, 1]),
        ({"address": "mirror_once"}, [20, 10, 15, 30, 40]),
        ({"reduction": "min"}, [10, 10, 10, 20, 40]),
        ({"reduction": "max"}, [10, 10, 20, 40, 40]),
        (4, [5, 5, 15, 30, 20]),  # half of the border, and no more
        (7, [20, 10, 15, 30, 0]),  # mirrored once, and then the border
    ],
)
def test_edges_and_reductions(changes, wanted):
    sampler = (
        [changes | 1 << 15, 0, 5 << 20, 0] if isinstance(changes, int) else wl.Sampler("linear", **changes)
    )
    image, places = gpu_for("gfx1100").image(np.float32([10, 20, 40])), np.resize([-1.5, 0, 1, 2, 9], 32)
    out = execute(
        "gfx1100", "image_sample_lz", image, [places], sampler, dwords=1, dim="1D", modifiers="dmask:1"
    )
    assert out.view("f4")[:5, 0].tolist() == wanted


@pytest.mark.parametrize("target", ["gfx900", "gfx1201"])
def test_a_cube_is_filtered_across_its_edges(target):
    """Each texel holds the direction of its centre, by the faces of Vulkan's specification."""
    t, s = (np.indices((8, 8)) + 0.5) / 4 - 1
    one = np.ones_like(s)
    faces = np.float32(
        [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    )
    texels = np.concatenate([0 * faces, faces]).transpose(0, 2, 3, 1)
    source = """__global__ void k(hipTextureObject_t cubes, float3* ways) { float3 way = ways[threadIdx.x];
      float4 seen = texCubemapLayered<float4>(cubes, way.x, way.y, way.z, 1);
      ways[threadIdx.x] = {seen.x, seen.y, seen.z}; }"""
    random, gpu = np.random.default_rng(9), gpu_for(target)
    # Exactly on an edge, half of the weight goes to either face.
    on_edges = random.permuted(
        np.stack([*random.choice([-1, 1], (2, 128)), random.uniform(-0.8, 0.8, 128)], axis=1), axis=1
    )
    inside = random.permuted(
        np.stack([random.choice([-1, 1], 128), *random.uniform(-0.8, 0.8, (2, 128))], axis=1), axis=1
    )
    ways = np.float32([*on_edges, *inside]) * 3
    texture = gpu.image(texels, "cube").with_sampler(wl.Sampler("linear", normalized=True))
    gpu.compile(source=source, language="hip")["k"].run(1, 256, [texture, ways])
    np.testing.assert_allclose(
        ways, [*np.where(abs(on_edges) == 1, on_edges * 15 / 16, on_edges), *inside], 0, 1e-3
    )
