"""The checker on images and rays."""

import numpy as np
import pytest

import wavelane as wl
from tests.images import reference
from tests.images.harness import line_for
from tests.images.test_opencl import kernels
from tests.support.assembly import assemble, gpu_for
from tests.test_examples import EXAMPLES


def test_an_image_that_was_never_written():
    gpu, copy = gpu_for("gfx1100"), kernels("gfx1100")["copy"]
    first, second, third = (gpu.alloc_image((8, 16, 4), np.uint8) for _ in range(3))
    (finding,) = copy.check(1, (8, 8), [first, second]).findings
    assert finding.kind == "uninitialized"
    assert "argument 0 (from)" in str(finding)
    first.write(np.ones(first.shape, np.uint8))
    assert not copy.check(1, (8, 8), [first, third]).findings
    assert not copy.check(1, (8, 8), [third, second]).findings
    assert copy.check((2, 1), (8, 8), [third, second]).findings


def test_groups_that_write_the_same_texels_race():
    gpu = gpu_for("gfx1100")
    source = """kernel void k(write_only image2d_t to) {
      write_imagef(to, (int2)(get_local_id(0), 0), get_group_id(0)); }"""
    kernel = gpu.compile(source=source, language="opencl")["k"]
    assert [each.kind for each in kernel.check(2, 8, [gpu.alloc_image((8, 8), np.float32)]).findings] == [
        "global-race"
    ]


@pytest.mark.parametrize(
    ("target", "line", "right", "wrong"),
    [
        ("gfx900", None, "s_waitcnt vmcnt(0)", "s_waitcnt lgkmcnt(0)"),
        ("gfx1201", None, "s_wait_samplecnt 0", "s_wait_loadcnt 0"),
        (
            "gfx1201",
            "image_bvh_intersect_ray v[4:7], [v16, v16, v[16:18], v[16:18], v[16:18]], s[8:11]",
            "s_wait_bvhcnt 0",
            "s_wait_samplecnt 0",
        ),
    ],
)
def test_each_needs_its_own_wait(target, line, right, wrong):
    setting = [f"s_mov_b32 s{n}, {(8 << 28) * (n == 11)}" for n in range(8, 20)] + [
        f"v_mov_b32 v{n}, 7" for n in (16, 17, 18)
    ]
    line = line or line_for(target, "image_sample_lz", 2, 4, "2D", "dmask:15")

    def findings(wait):
        return (
            assemble(target, "\n".join([*setting, line, wait, "v_mov_b32 v1, v4"]))["test"]
            .check(1, 32, [])
            .findings
        )

    (finding,) = findings(wrong)
    assert (finding.kind, findings(right)) == ("missing-wait", [])
    assert right in str(finding)


def test_the_rotation_example_is_clean_and_right():

    gpu, texels = gpu_for("gfx900"), np.random.default_rng(1).random((20, 30, 4), np.float32)
    turned = gpu.alloc_image((35, 35, 4), np.float32)
    args = [gpu.image(texels), wl.Sampler("linear", "clamp"), turned, 30.0]
    assert not gpu.compile(EXAMPLES / "rotate.cl")["rotate_picture"].check((5, 5), (8, 8), args).findings
    y, x = np.indices((35, 35)).reshape(2, -1) - 17
    places = (x + 1j * y) * np.exp(1j * np.pi / 6) + (15 + 10j)
    wanted = reference.sample(
        texels, [places.real, places.imag], linear=True, address="clamp", normalized=False
    )
    np.testing.assert_allclose(turned.numpy().reshape(-1, 4), wanted, 0, 1 / 250)
