"""OpenCL's image functions agree with its specification."""

import functools
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from tests.images import reference
from tests.support.assembly import gpu_for

TARGETS = ("gfx600", "gfx900", "gfx1030", "gfx1100", "gfx1201")
SHAPES = {"1d": (37,), "1d_array": (3, 21), "2d": (11, 19), "2d_array": (3, 9, 6), "3d": (5, 10, 7)}
DTYPES = ("u1", "i1", "u2", "i2", "f2", "f4", "u4", "i4")
PLACES = 128


@functools.cache
def kernels(target):
    return gpu_for(target).compile(Path(__file__).with_name("kernels.cl"))


def random_texels(random, shape, dtype):
    if np.dtype(dtype).kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def sampled(target, image, sampler, places, detail=0):
    padded, out = np.zeros((2, PLACES, 4), np.float32)
    padded[:, : len(places)], padded[:, 3] = np.transpose(places), detail
    kernels(target)[f"sample_{image.kind}"].run(2, PLACES // 2, [image, sampler, padded, out])
    return out


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("target", TARGETS)
def test_formats_filters_and_address_modes(target, kind):
    random = np.random.default_rng([TARGETS.index(target), list(SHAPES).index(kind)])
    for _ in range(40):
        dtype, channels = random.choice(DTYPES), random.integers(1, 5)
        texels = random_texels(random, (*SHAPES[kind], channels), dtype)
        is_integer = dtype in ("u4", "i4") or (dtype[0] != "f" and random.random() < 0.25)
        form = {"normalized": not is_integer and dtype[0] != "f"}
        form["srgb"] = dtype == "u1" and not is_integer and random.random() < 0.5
        address = random.choice(["clamp_to_edge", "clamp", "repeat", "mirrored_repeat"])
        how = {"address": str(address), "normalized": "repeat" in address or random.random() < 0.5}
        linear, has_layers = not is_integer and random.random() < 0.6, "array" in kind
        sizes = np.array(SHAPES[kind][has_layers:][::-1])[:, None]
        places = np.float32(
            random.uniform(-1.3, 2.3, (len(sizes), PLACES)) * (1 if how["normalized"] else sizes)
        )
        layers = np.float32(random.uniform(-1, 4, (int(has_layers), PLACES)))

        image = gpu_for(target).image(texels, kind, tiled=random.random() < 0.7, **form)
        sampler = wl.Sampler("linear" if linear else "nearest", **how)
        out = sampled(target, image, sampler, [*places, *layers])

        colours, chosen = reference.as_colours(texels, **form), np.rint(layers).astype(int).clip(0, 2)
        wanted = reference.sample(
            colours, places.astype(float), linear=linear, layers=chosen, border=[0, 0, 0, channels < 4], **how
        )
        # A weight is off by half of 1/256 on each axis, between values that are up to 2 apart.
        error = len(sizes) / 256 * linear + 2e-7 * (not is_integer)
        got = out.view(f"{dtype[0]}4") if is_integer else out
        np.testing.assert_allclose(got, wanted, 0, error, err_msg=f"{dtype} {channels} {form} {sampler}")


@pytest.mark.parametrize("kind", ["1d", "2d", "3d"])
@pytest.mark.parametrize("target", [*TARGETS, "gfx90a"])
def test_filtering_between_levels(target, kind):
    random = np.random.default_rng(2)
    shapes = [np.maximum(np.array(SHAPES[kind]) >> level, 1) for level in range(4)]
    levels = [random.random((*shape, 4), np.float32) for shape in shapes]
    places = random.random((len(shapes[0]), PLACES), np.float32)
    # CDNA 2 has one level for the whole wave.
    detail = np.full(PLACES, 1.25) if target == "gfx90a" else random.integers(-256, 1024, PLACES) / 256
    for tiled in (True, False):
        image = gpu_for(target).image(levels[0], kind, mipmaps=levels[1:], tiled=tiled)
        out = sampled(
            target,
            image,
            wl.Sampler("linear", "repeat", normalized=True, mip_filter="linear"),
            places,
            detail,
        )
        wanted = reference.sample_levels(
            levels, places, detail, linear=True, address="repeat", normalized=True
        )
        np.testing.assert_allclose(out, wanted, 0, len(places) / 512)


def test_weights_have_eight_bits():
    image, places = (
        gpu_for("gfx900").image(np.float32([0, 1])),
        np.linspace(0, 0.05, PLACES, dtype=np.float32),
    )
    out = sampled("gfx900", image, wl.Sampler("linear"), [places + 0.5])
    np.testing.assert_array_equal(out[:, 0], np.rint(places * 256) / 256)


def test_a_texel_without_weight_need_not_be_a_number():
    image = gpu_for("gfx900").image(np.float32([np.nan, -0.0, np.inf]))
    out = sampled("gfx900", image, wl.Sampler("linear"), [np.full(PLACES, 1.5)])
    assert out[0, 0].tobytes() == np.float32(-0.0).tobytes()


@pytest.mark.parametrize("target", TARGETS)
def test_writing_converts_and_drops_what_is_outside(target):
    gpu, random = gpu_for(target), np.random.default_rng(3)
    colours = random.uniform(-0.2, 1.2, (13, 21, 4)).astype(np.float32)
    clipped, source = colours.clip(0, 1).astype(float), gpu.image(colours)
    curved = np.where(clipped <= 0.0031308, clipped * 12.92, 1.055 * clipped ** (1 / 2.4) - 0.055)
    cases = [
        ("u1", {}, np.rint(clipped * 255)),
        ("u1", {"order": "bgra", "tiled": False}, np.rint(clipped * 255)[..., [2, 1, 0, 3]]),
        ("u1", {"srgb": True}, np.rint(np.dstack([curved[..., :3], clipped[..., 3:]]) * 255)),
        ("i2", {}, np.rint(colours.clip(-1, 1)[..., :2] * np.float32(32767))),
        ("u1", {"order": "a"}, np.rint(clipped[..., 3:] * 255)),
        ("f4", {}, colours[..., :3]),
    ]
    for dtype, options, wanted in cases:
        image = gpu.alloc_image((10, 17, wanted.shape[-1]), dtype, **options)
        kernels(target)["copy"].run((3, 2), (8, 8), [source, image])
        np.testing.assert_array_equal(image.numpy(), wanted[:10, :17])


@pytest.mark.parametrize("target", ["gfx600", "gfx803", "gfx1030", "gfx1201"])
def test_images_in_buffers(target):
    gpu, texels = gpu_for(target), np.arange(40_000, dtype=np.uint16).reshape(-1, 2)
    source, out = (gpu.image(each, "1d_buffer", normalized=False) for each in (texels, 0 * texels))
    kernels(target)["copy_line"].run(80, 256, [source, out])
    np.testing.assert_array_equal(out.numpy(), texels[::-1])


@pytest.mark.parametrize("target", TARGETS)
def test_queries_and_a_declared_sampler(target):
    texels = np.arange(3 * 2 * 4 * 4, dtype=np.int8).reshape(3, 2, 4, 4)
    image = gpu_for(target).image(texels, "2d_array", normalized=False, order="bgra", mipmaps=True)
    out = np.int32([0, 0, 0, 0, 0, 2])
    kernels(target)["describe"].run(1, 1, [image, out])
    assert out.tolist() == [4, 2, 3, 3, 1, texels[2, 0, 1, 2]]


def test_a_chip_without_images_says_so():
    with pytest.raises(wl.Unsupported, match="gfx942 has no images"):
        kernels("gfx942")
    with pytest.raises(wl.Unsupported, match="no image instructions"):
        gpu_for("gfx942").image(np.zeros((4, 4), np.float32))
