"""Making images and samplers, and passing them."""

import numpy as np
import pytest

import wavelane as wl
from tests.images.test_opencl import kernels
from tests.support.assembly import gpu_for


@pytest.mark.parametrize(
    ("shape", "kind"),
    [((9,), "1d"), ((9, 3), "2d"), ((9, 5, 3), "2d"), ((2, 3, 5), "3d"), ((2, 3, 5, 1), "3d")],
)
@pytest.mark.parametrize("dtype", ["u1", ">i2", "f4"])
def test_an_array_comes_back_as_it_was(shape, kind, dtype):
    array = np.arange(np.prod(shape)).astype(dtype).reshape(shape[::-1]).T
    image = gpu_for("gfx1030").image(array)
    assert (image.kind, image.shape) == (kind, shape)
    np.testing.assert_array_equal(image.numpy(), array)


def test_a_tile_holds_eight_rows_of_eight_dwords_in_morton_order():
    y, x = np.indices((8, 16))
    stored = gpu_for("gfx900").image(np.uint32(100 * y + x)).buffer.numpy().view(np.uint32)
    assert stored[[0, 1, 2, 3, 4, 8, 63, 64]].tolist() == [0, 1, 100, 101, 2, 200, 707, 8]


def test_computed_levels_are_means():
    image = gpu_for("gfx900").image(np.float32([[0, 2, 4, 6, 8], [2, 4, 6, 8, 10]]), mipmaps=True)
    assert [image.numpy(level).tolist() for level in range(1, image.levels)] == [[[2, 7]], [[4.5]]]


@pytest.mark.parametrize(
    ("shape", "dtype", "options", "cause"),
    [
        ((1, 16_385), "u1", {}, "width is from 1 to 16,384 on gfx900, not 16,385"),
        ((0, 4), "u1", {}, "height is from 1"),
        ((8193, 1, 1), "u1", {"kind": "2d_array"}, "number of layers"),
        ((16_384, 16_384, 4), "f4", {}, "less than 4 GiB"),
        ((4, 4), "f8", {}, "not float64"),
        ((4, 4, 5), "u1", {"kind": "2d"}, "1 to 4 channels"),
        ((5, 4, 4), "u1", {"kind": "cube"}, "six square faces"),
        ((4, 4), "u1", {"kind": "2D"}, "kind of image"),
        ((4,), "u1", {"kind": "3d"}, "has the axes"),
        ((4, 4), "u4", {"normalized": True}, "8 and 16 bits"),
        ((4, 4), "u2", {"srgb": True}, "sRGB"),
        ((4, 4), "u1", {"order": "rgba"}, "order of 1 channels"),
        ((4, 4), "u1", {"levels": 4}, "1 to 3 levels"),
    ],
)
def test_bad_images(shape, dtype, options, cause):
    with pytest.raises(wl.InputError, match=cause):
        gpu_for("gfx900").alloc_image(shape, dtype, **options)


def test_rdna4_has_wider_images():
    assert gpu_for("gfx1201").image(np.ones((2, 65_536), np.uint8)).numpy().all()


@pytest.mark.parametrize(
    "options",
    [{"filter": "cubic"}, {"address": ()}, {"address": ("repeat", 1)}, {"lod_bias": "1"}, {"compare": "<>"}],
)
def test_bad_samplers(options):
    with pytest.raises(wl.InputError):
        wl.Sampler(**options)


def test_the_wrong_argument_is_refused():
    gpu, array = gpu_for("gfx900"), np.zeros((4, 4), np.float32)
    image, freed = gpu.image(array), gpu.image(array)
    freed.free()
    cases = {
        r"takes gpu.image\(array\), not ndarray": [array, wl.Sampler()],
        "takes a wl.Sampler, not int": [image, 3],
        "is an image2d_t, and the image is 1d": [gpu.image(array[0]), wl.Sampler()],
        "another Gpu": [wl.Gpu("gfx900").image(array), wl.Sampler()],
        "freed": [freed, wl.Sampler()],
    }
    for cause, args in cases.items():
        with pytest.raises(wl.InputError, match=cause):
            kernels("gfx900")["sample_2d"].run(1, 1, [*args, array, array])


def test_a_queue_keeps_its_images_alive():
    gpu, texels = gpu_for("gfx900"), np.arange(64, dtype=np.float32).reshape(8, 8)
    out = gpu.alloc_image((8, 8), np.float32)
    with gpu.timeline():
        gpu.queue().launch(kernels("gfx900")["copy"], 1, (8, 8), [gpu.image(texels), out])
    np.testing.assert_array_equal(out.numpy(), texels)


def test_hips_functions_take_images_as_textures_and_surfaces():
    source = """__global__ void k(hipTextureObject_t from, hipSurfaceObject_t to) {
      int x = threadIdx.x; uchar2 old;
      surf2Dread(&old, to, 2 * x, 1);
      float4 around = tex2Dgather<float4>(from, x + 1, 1);
      surf2Dwrite(make_uchar2(tex2D<float>(from, x + 1, 0.5f) + old.x, around.x), to, 2 * x, 0); }"""
    gpu = gpu_for("gfx1100")
    texture = gpu.image(np.float32([[0, 2, 6], [10, 20, 30]])).with_sampler(wl.Sampler("linear"))
    surface = gpu.image(np.full((2, 2, 2), 100, np.uint8), normalized=False)
    gpu.compile(source=source, language="hip")["k"].run(1, 2, [texture, surface])
    assert surface.numpy()[0].tolist() == [[101, 10], [104, 20]]
