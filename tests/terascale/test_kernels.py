"""OpenCL C gives NumPy's results on hd6970, however it is launched."""

from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from tests.support import zig
from tests.support.command_line import wavelane

CLASSICS = Path(__file__).with_name("classics.cl")
RANDOM = np.random.default_rng(6970)


@pytest.fixture(params=["run", "profile", "check"])
def launch(request, gpu):
    module = gpu.compile(CLASSICS)

    def launch_kernel(name, *arguments, **options):
        result = getattr(module[name], request.param)(*arguments, **options)
        assert request.param != "check" or (result.findings, result.warnings) == ([], [])

    return launch_kernel


def test_saxpy(launch):
    x, y = RANDOM.random((2, 1000), np.float32)
    wanted = np.float32(2.5) * x + y
    launch("saxpy", 4, 256, [2.5, x, y, 1000])
    np.testing.assert_allclose(y, wanted, rtol=2e-7)


def test_mandelbrot(launch):
    laps, step = np.zeros((32, 48), np.int32), np.float32(1 / 16)
    launch("mandelbrot", (6, 4), (8, 8), [laps, step, 40])
    top, left = np.indices(laps.shape, np.float32) * step - np.float32([1, 2])[:, None, None]
    x, y, wanted = 0 * left, 0 * left, np.zeros_like(laps)
    for _ in range(40):
        inside = x * x + y * y <= 4
        x, y = np.where(inside, [x * x - y * y + left, 2 * x * y + top], [x, y])
        wanted += inside
    np.testing.assert_array_equal(laps, wanted)


def test_reduction(launch):
    values, sums = RANDOM.integers(-1000, 1000, (30, 256), np.int32), np.zeros(30, np.int32)
    launch("reduce", 30, 256, [values, sums, wl.Local(1024)])
    np.testing.assert_array_equal(sums, values.sum(axis=1))


def test_sgemm(launch):
    a, b, c = RANDOM.random((3, 48, 48), np.float32)
    launch("sgemm", (3, 3), (16, 16), [a, b, c, 48])
    np.testing.assert_allclose(c, a.astype(float) @ b, rtol=2e-6)


def test_ids_and_offsets(compiled):
    kernel = compiled("""kernel void k(global uint4* out) {
      size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
      out[((z - 30) * get_global_size(1) + y - 20) * get_global_size(0) + x - 10] =
          (uint4)(x, y, z, 100 * get_work_dim() + 10 * get_num_groups(1) + get_group_id(2)); }""")
    out = np.zeros((4, 9, 10, 4), np.uint32)
    kernel.run((2, 3, 2), (5, 3, 2), [out], offset=(10, 20, 30))
    z, y, x = np.indices(out.shape[:3])
    np.testing.assert_array_equal(out, np.stack([x + 10, y + 20, z + 30, 330 + z // 2], axis=-1))


def test_a_structure_as_an_argument(compiled):
    kernel = compiled("""typedef struct { char tag; int values[3]; } Record;
      kernel void k(char first, Record record, global int* out) {
        out[get_global_id(0)] = first * record.tag + record.values[get_global_id(0)]; }""")
    record = np.array((-3, [7, 8, 9]), np.dtype([("tag", "i1"), ("values", "i4", 3)], align=True))
    out = np.zeros(3, np.int32)
    kernel.run(1, 3, [np.int8(5), record[()], out])
    assert out.tolist() == [-8, -7, -6]


@pytest.mark.parametrize("kind", ["int", "short", "char"])
def test_a_private_array(compiled, kind):
    kernel = compiled(f"""kernel void k(global int* data) {{
      {kind} own[8]; int i = get_global_id(0);
      for (int n = 0; n < 8; n++) own[n] = n;
      own[data[i] & 7] = 50;
      data[i] = own[3] + own[i & 7]; }}""")
    data = RANDOM.integers(8, size=64, dtype=np.int32)
    places = np.arange(64) % 8
    wanted = np.where(data == 3, 50, 3) + np.where(data == places, 50, places)
    kernel.run(1, 64, [data])
    np.testing.assert_array_equal(data, wanted)


@pytest.mark.parametrize("method", ["run", "check"])
def test_bytes_are_stored_up_to_an_odd_end(compiled, method):
    kernel = compiled("kernel void k(global char* o) { o[get_global_id(0)] = get_global_id(0); }")
    out = np.zeros(67, np.int8)
    getattr(kernel, method)(1, 67, [out])
    assert out.tolist() == list(range(67))


@pytest.mark.parametrize(("kind", "dtype"), [("char", np.int8), ("short", np.int16)])
@pytest.mark.parametrize("width", [2, 4, 8])
def test_narrow_vectors_are_stored_one_after_another(compiled, kind, dtype, width):
    kernel = compiled(f"""kernel void k(global {kind}* in, global {kind}{width}* out) {{
      out[0] = vload{width}(0, in); out[1] = vload{width}(0, in + 1); }}""")
    values, out = np.arange(-4, 5, dtype=dtype), np.zeros((2, width), dtype)
    kernel.run(1, 1, [values, out])
    np.testing.assert_array_equal(out, [values[:width], values[1:][:width]])


def test_global_atomics(compiled):
    kernel = compiled("""kernel void k(global const int* values, global int* bins) {
      int value = values[get_global_id(0)]; atomic_inc(bins + (value & 7)); atomic_min(bins + 8, value); }""")
    values, bins = RANDOM.integers(-500, 500, 512, np.int32), np.zeros(9, np.int32)
    kernel.run(4, 128, [values, bins])
    assert bins.tolist() == [*np.bincount(values & 7), values.min()]


def test_minus_zero_keeps_its_sign(compiled):
    kernel = compiled("""kernel void k(global float2* v) {
      v[0] *= (float2)(-0.0f, 2); v[1] *= -0.0f; v[2].x *= -0.0f; }""")
    values = np.ones(6, np.float32)
    kernel.run(1, 1, [values])
    assert values.tobytes() == np.float32([-0.0, 2, -0.0, -0.0, -0.0, 1]).tobytes()


def test_a_vector_is_indexed_at_run_time(compiled):
    kernel = compiled("""kernel void k(global int4* v) {
      int i = get_global_id(0); int4 own = v[i]; own[3 - i] = -own[i]; v[i] = own; }""")
    vectors = np.arange(16, dtype=np.int32).reshape(4, 4)
    kernel.run(1, 4, [vectors])
    assert vectors.tolist() == [[0, 1, 2, 0], [4, 5, -5, 7], [8, -10, 10, 11], [-15, 13, 14, 15]]


def test_four_gibibytes_of_addresses_last_for_any_number_of_buffers(gpu, compiled):
    kernel = compiled("kernel void k(global int* out) { out[(1 << 26) - 1] = 7; }")
    for _ in range(40):
        buffer = gpu.alloc(1 << 26, np.int32)
        kernel.run(1, 1, [buffer])
        assert buffer.address + (1 << 28) <= 1 << 32
        buffer.free()


def test_a_stray_store_is_a_fault(compiled):
    with pytest.raises(wl.KernelFault, match=r"source\.cl:1"):
        compiled("kernel void k(global int* out) { out[1 << 22] = 7; }").run(1, 1, [np.zeros(4, np.int32)])


def test_an_object_straight_from_llvm_takes_packed_arguments(gpu):
    source = b"kernel void k(global int* out, int n) { out[__builtin_r600_read_tidig_x()] = n; }"
    command = ["clang", "-x", "cl", "-cl-no-stdinc", "-target", "r600--", "-mcpu=cayman", "-O2", "-c", "k.cl"]
    out = gpu.upload(np.zeros(4, np.int32))
    gpu.load(zig.run(command, {"k.cl": source}))["k"].run(1, 3, [out, np.int32(9)])
    assert out.numpy().tolist() == [9, 9, 9, 0]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("((global double*)p)[0] *= 3;", "double precision"),
        ("p[1] = atomic_add(p, 1);", "a global atomic whose result is used"),
        ('printf("%d", p[0]);', "printf"),
        ("p[0] = sub_group_reduce_add(p[1]);", "sub_group_reduce_add"),
    ],
)
def test_what_llvm_cannot_compile_is_named(compiled, body, cause):
    with pytest.raises(wl.Unsupported, match=f"LLVM cannot compile {cause}.* for cayman"):
        compiled(f"kernel void k(global int* p) {{ {body} }}")


def test_hip_and_the_debugger_are_refused(gpu):
    example = Path(__file__).parents[2] / "examples/saxpy.hip"
    with pytest.raises(wl.Unsupported, match="write OpenCL C"):
        gpu.compile(example)
    assert "runs no HIP" in wavelane("exec", "--gpu", "hd6970", "--", example).err
    debugging = gpu.compile(CLASSICS)["saxpy"].debug(1, 1, [1.0, *np.zeros((2, 1), np.float32), 1])
    with pytest.raises(wl.Unsupported, match="the debugger"), debugging:
        pass


def test_damaged_objects_give_an_error_or_run(gpu):
    data = gpu.compile(CLASSICS).build.code_object
    random, refused = np.random.default_rng(1), 0
    for _ in range(60):
        damaged = np.frombuffer(data, np.uint8).copy()
        damaged[random.integers(len(data), size=12)] = random.integers(256, size=12)
        try:
            gpu.load(damaged.tobytes())["saxpy"].run(1, 4, [1.0, *np.zeros((2, 4), np.float32), 4])
        except wl.Error:
            refused += 1
    assert 0 < refused < 60
