"""Descriptors that are packed here from the manuals' tables, over plain rows of memory."""

import numpy as np
import pytest

import wavelane as wl
from tests.images.harness import execute, lanes_of
from tests.support.assembly import gpu_for

PLANE, PLANES, MULTISAMPLED = 9, 13, 14
# The numbers of some formats: before RDNA, on RDNA 1 and 2, and later.
FORMATS = {
    "32_UINT": (4 | 4 << 6, 20, 20),
    "32_FLOAT": (4 | 7 << 6, 22, 22),
    "32_32_UINT": (11 | 4 << 6, 62, 48),
    "8_SINT": (1 | 5 << 6, 6, 6),
    "5_6_5": (16, 133, 68),
    "BC1": (35, 169, 109),
    "5_9_9_9": (34 | 7 << 6, 132, 67),
    "invalid": (15, 100, 250),
}
TARGETS = ("gfx600", "gfx900", "gfx1030", "gfx1100", "gfx1201")


def descriptor(target, memory, width, form, *, kind=PLANE, more=0):
    """`memory` is rows, whose length is the pitch."""
    *_, height, pitch = memory.shape
    generation = TARGETS.index(target)
    number = FORMATS[form][(0, 0, 1, 2, 2)[generation]]
    bits = gpu_for(target).address(memory) >> 8 | height - 1 << 78 | 0o7654 << 96 | kind << 124 | more
    bits |= number << (49 if target == "gfx1201" else 52) | width - 1 << (64 if generation < 2 else 62)
    bits |= pitch - 1 << (141 if generation < 2 else 128) | (8 << 116) * (target == "gfx600")
    return [bits >> 32 * index & 0xFFFF_FFFF for index in range(8)]


def spread(target):
    """Coordinates, some of which are outside an image of 5 by 3."""
    lanes = np.arange(lanes_of(target))
    return np.where(lanes % 8 == 7, -1, lanes % 8).astype(np.uint32), lanes // 8


@pytest.mark.parametrize("target", TARGETS)
def test_a_linear_image_is_loaded_stored_and_asked_about(target):
    memory, (x, y) = np.arange(1, 3 * 128 + 1, dtype=np.uint32).reshape(3, 128), spread(target)
    image, is_inside, wanted = descriptor(target, memory, 5, "32_UINT"), (x < 5) & (y < 3), memory.copy()
    loaded = execute(
        target,
        "image_load",
        image,
        [x, y],
        dwords=1,
        modifiers="dmask:1 unorm" if target != "gfx1201" else "dmask:1",
    )
    np.testing.assert_array_equal(loaded[:, 0], np.where(is_inside, y * 128 + x + 1, 0))
    execute(target, "image_store", image, [x, y], data=[1000 + x], dwords=1, modifiers="dmask:1")
    wanted[:, :5] = 1000 + np.arange(5)
    np.testing.assert_array_equal(memory, wanted)
    assert execute(target, "image_get_resinfo", image, [y // 3])[[0, 24]].tolist() == [
        [5, 3, 1, 1],
        [0, 0, 0, 1],
    ]


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
def test_small_formats_and_packed_access(target):
    x, y = spread(target)
    colours = np.full((1, 128), 31 << 11 | 21 << 5, np.uint16)
    loaded = execute(
        target, "image_load", descriptor(target, colours, 5, "5_6_5"), [x, y], dwords=3, modifiers="dmask:7"
    )
    assert loaded.view("f4")[0].tolist() == [0, np.float32(1 / 3), 1]
    signed = np.zeros((1, 256), np.int8)
    image = descriptor(target, signed, 5, "8_SINT")
    execute(target, "image_store_pck", image, [x, y], data=[0x1FE + x], dwords=1, modifiers="dmask:1")
    assert signed[0, :6].tolist() == [-2, -1, 0, 1, 2, 0]
    loaded = execute(target, "image_load_pck_sgn", image, [x, y], dwords=1, modifiers="dmask:1")
    assert loaded.view("i4")[:3, 0].tolist() == [-2, -1, 0]


@pytest.mark.parametrize(
    ("target", "name", "form", "data", "after"),
    [
        ("gfx900", "add", "32_UINT", [3], 7 + 3 * 64),
        ("gfx600", "smin", "32_UINT", [0xFFFF_FFFF], 0xFFFF_FFFF),
        ("gfx1030", "cmpswap", "32_UINT", [9, 7], 9),
        ("gfx1100", "umax", "32_32_UINT", [0, 1], 1 << 32),
        ("gfx1201", "max_flt", "32_FLOAT", [2.0], 0x4000_0000),
    ],
)
def test_atomics(target, name, form, data, after):
    memory, zero = (
        np.full((1, 64), 7, "u8" if form == "32_32_UINT" else "u4"),
        np.zeros(lanes_of(target), int),
    )
    modifiers = f"dmask:{2 ** len(data) - 1} {'th:TH_ATOMIC_RETURN' if target == 'gfx1201' else 'glc'}"
    image = descriptor(target, memory, 5, form)
    old = execute(
        target,
        f"image_atomic_{name}",
        image,
        [zero + 2, zero],
        data=data,
        dwords=len(data),
        modifiers=modifiers,
    )
    assert (old[0, 0], memory[0, 1:4].tolist()) == (7, [7, after, 7])


def test_a_descriptor_of_zeros_reads_as_zeros():
    out = execute("gfx1100", "image_sample_lz", [0] * 8, [0.0, 0.0], [0] * 4, data=[1, 2, 3, 4])
    assert not out.any()


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
@pytest.mark.parametrize(
    ("changes", "sampler", "error", "cause"),
    [
        ({"form": "BC1"}, 0, wl.Unsupported, "block compression"),
        ({"form": "5_9_9_9"}, 0, wl.Unsupported, "texel format"),
        ({"kind": MULTISAMPLED}, 0, wl.Unsupported, "multisampling"),
        ({}, 4 << 9 | 3 << 86, wl.Unsupported, "anisotropic"),
        ({}, 6 | 3 << 126, wl.Unsupported, "border colours"),
        ({"more": 27 << 116}, 0, wl.Unsupported, "tiling"),
        ({"form": "invalid"}, 0, wl.KernelFault, "invalid format"),
        ({"kind": 3}, 0, wl.KernelFault, "not an image's"),
        ({"more": 2 << 108}, 0, wl.KernelFault, "after its last"),
        ({"more": 16_000 << 78}, 0, wl.KernelFault, "read 4 bytes"),
    ],
)
def test_what_is_left_out_or_malformed_is_named(target, changes, sampler, error, cause):
    memory = np.zeros((3, 128), np.float32)
    image = descriptor(target, memory, 5, **{"form": "32_FLOAT"} | changes)
    with pytest.raises(error, match=cause):
        execute(
            target,
            "image_sample_lz",
            image,
            [0.5, 0.9],
            [sampler >> 32 * index & 0xFFFF_FFFF for index in range(4)],
        )


@pytest.mark.parametrize("target", ["gfx900", "gfx1201"])
def test_damaged_descriptors_and_wild_coordinates_never_harm_the_host(target):
    random, gpu, outcomes = np.random.default_rng(4), gpu_for(target), set()
    image = gpu.image(np.zeros((6, 8, 8, 4), np.uint8), "cube", mipmaps=True)
    for _ in range(150):
        flips = np.packbits(random.random((8, 32)) < 0.02, axis=1).view("u4").ravel()
        address, sampler = (
            random.integers(1 << 32, size=(4, lanes_of(target))),
            random.integers(1 << 32, size=4),
        )
        try:
            execute(
                target,
                "image_sample_l",
                image.descriptor[:8] ^ flips,
                address,
                (sampler & ~0x80E00).tolist(),
                dim="CUBE",
            )
            outcomes.add("ran")
        except (wl.KernelFault, wl.Unsupported) as error:
            outcomes.add(type(error))
    assert outcomes == {"ran", wl.KernelFault, wl.Unsupported}
