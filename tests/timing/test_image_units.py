"""The rates of the texture units and the ray accelerators, from machine code."""

import numpy as np
import pytest

import wavelane as wl
from tests.images.harness import line_for
from tests.support.timing import cut_down, cycles_of

WAVES = 16
WALK = """kernel void k(read_only image2d_t image, sampler_t sampler, global float4* out) {
  float4 sum = 0;
  for (int x = 0; x < 64; x++)
    sum += read_imagef(image, sampler, (float2)(x / 16, get_global_id(0) % 128) + 0.5f);
  out[get_global_id(0)] = sum; }"""
RAY = "v[16:17], v18, v[18:20], v[18:20], v[18:20]"


def lanes_a_cycle(gpu, line, descriptors, *addresses):
    """Of one CU. Every lane asks for the same."""
    setup = [
        f"s_mov_b32 s{first + index}, {dword}"
        for first, each in descriptors.items()
        for index, dword in enumerate(each)
    ]
    setup += [f"v_mov_b32 v{16 + index}, {value}" for index, value in enumerate(addresses)]
    # The harness keeps its counters in s14 and s15.
    cycles = cycles_of(
        gpu, line.replace("s[8:15]", "s[4:11]"), groups=gpu.chip.cus, waves=WAVES, setup="\n".join(setup)
    )
    return WAVES * gpu.chip.target.default_wave_size / cycles


@pytest.mark.parametrize(
    ("chip", "dtype", "sampler", "rate"),
    [
        ("hd7970", "u1", wl.Sampler("linear"), 4),
        ("vega64", "u1", wl.Sampler("linear"), 4),
        ("vega64", "f2", wl.Sampler("linear"), 2),
        ("vega64", "f4", wl.Sampler("linear"), 1),
        ("vega64", "f4", wl.Sampler("nearest"), 4),
        ("vega64", "u1", wl.Sampler("linear", mip_filter="linear"), 2),
        ("rx5700xt", "f2", wl.Sampler("linear"), 4),
    ],
)
def test_a_cu_filters_four_bilinear_texels_of_32_bits_a_clock(chip, dtype, sampler, rate):
    gpu = cut_down(chip)
    image, target = gpu.image(np.zeros((8, 8, 4), dtype), mipmaps=True), gpu.chip.target
    line, descriptors = (
        line_for(target.name, "image_sample_l", 3, 4, "2D", "dmask:15"),
        {4: image.descriptor[:8], 16: sampler.descriptor(target)},
    )
    assert lanes_a_cycle(gpu, line, descriptors, 1.0, 1.0, 0.5) == pytest.approx(rate, rel=0.03)


@pytest.mark.parametrize(
    ("chip", "width", "boxes", "triangles"),
    [("rx6900xt", 4, 4, 1), ("rx7900xtx", 4, 4, 1), ("rx9070xt", 8, 8, 2)],
)
def test_box_and_triangle_tests_a_clock(chip, width, boxes, triangles):
    gpu = cut_down(chip)
    tree = gpu.bvh(np.random.default_rng(1).random((2, 3, 3)), width=width)
    address = tree.buffer.address
    descriptor = [address >> 8 & 0xFFFF_FFFF, address >> 40, 99, 8 << 28 | (width == 8) << 19]
    if width == 8:
        line = "image_bvh8_intersect_ray v[0:9], [v[18:19], v[18:19], v[10:12], v[13:15], v16], s[4:7]"
    elif chip == "rx7900xtx":
        line = f"image_bvh64_intersect_ray v[4:7], [{RAY}], s[4:7]"
    else:
        line = f"image_bvh64_intersect_ray v[4:7], [v16, v17{', v18' * 10}], s[4:7]"
    rates = [lanes_a_cycle(gpu, line, {4: descriptor}, node, 0, 0, 0) for node in (tree.root, 16)]
    assert [rates[0] * width, rates[1] * width / 4] == pytest.approx([boxes, triangles], rel=0.05)


def test_tiles_keep_a_walk_down_a_column_in_few_lines():
    gpu = cut_down("vega64")
    kernel, lines = gpu.compile(source=WALK, language="opencl")["k"], {}
    for tiled in (False, True):
        args = [
            gpu.image(np.zeros((128, 64), np.float32), tiled=tiled),
            wl.Sampler(),
            np.zeros((4096, 4), np.float32),
        ]
        profile = kernel.profile(16, 256, args)
        samples = [each for each in profile.by_instruction if each.unit == "texture unit"]
        lines[tiled] = sum(each.cache_lines for each in samples) / sum(each.issues for each in samples)
    assert lines == {False: 64, True: 16}  # 64 bytes are one row of 16 texels, or four rows of four


def test_filtering_wide_texels_is_bound_by_the_texture_unit():
    gpu = cut_down("vega64")
    args = [gpu.image(np.zeros((8, 8, 4), np.float32)), wl.Sampler("linear"), np.zeros((4096, 4), np.float32)]
    profile = gpu.compile(source=WALK, language="opencl")["k"].profile(16, 256, args)
    assert profile.bottleneck == "texture unit"
