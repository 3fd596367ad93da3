"""Gpu, Module, Buffer and the shape of a launch."""

import functools

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble, gpu_for

SOURCE = """
__device__ int counter = 5;
__constant__ int table[4] = {1, 2, 3, 4};
namespace outer { __global__ void bump(int* out) { *out = counter++ * table[threadIdx.x + 2]; } }
__global__ void twin(int*) {}
__global__ void twin(float*) {}
extern "C" __global__ void __launch_bounds__(128) bounded() {}
extern "C" __global__ void positions(uint4* out) {
    unsigned group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned item = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    out[group * blockDim.x * blockDim.y * blockDim.z + item] = make_uint4(
        blockIdx.x << 16 | threadIdx.x, blockIdx.y << 16 | threadIdx.y, blockIdx.z << 16 | threadIdx.z,
        gridDim.z); }
extern "C" __global__ void dynamic(int* out) {
    extern __shared__ int staged[];
    staged[threadIdx.x * 100] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = staged[(99 - threadIdx.x) * 100];
}
__device__ __noinline__ int depth(volatile int n) { return n ? depth(n - 1) + n : 0; }
extern "C" __global__ void recurse(int* out, int n) { *out = depth(n); }
"""


@functools.cache
def module(target="gfx900"):
    return gpu_for(target).compile(source=SOURCE, language="hip")


@pytest.mark.parametrize("target", FIRST_TARGETS)
@pytest.mark.parametrize(
    ("groups", "size"), [((3, 2, 4), (5, 3, 7)), ((2, 1, 1), (1, 1, 65)), ((1, 5, 1), (1024, 1, 1))]
)
def test_every_work_item_of_a_grid_runs_once_and_knows_where_it_is(target, groups, size):
    out = np.zeros((*groups[::-1], *size[::-1], 4), np.uint32)
    module(target)["positions"].run(groups, size, [out])
    group_z, group_y, group_x, z, y, x = np.indices(out.shape[:-1])
    expected = [group_x << 16 | x, group_y << 16 | y, group_z << 16 | z, np.full_like(x, groups[2])]
    assert np.array_equal(out, np.stack(expected, axis=-1))


@pytest.mark.parametrize(
    ("groups", "size", "options", "message"),
    [
        (0, 64, {}, "groups must be at least 1"),
        (1.0, 64, {}, "groups must be a whole number"),
        ("4", 64, {}, "groups must be a whole number"),
        ((1, 1, 1, 1), 64, {}, "one to three"),
        (1, (), {}, "one to three"),
        (1, 2048, {}, "1024 that vega64 allows"),
        (1, (16, 16), {}, "128 that bounded allows"),
        (1 << 26, 64, {}, "work-items in each dimension"),
        ((1 << 20,) * 3, 1, {}, "at most .* groups"),
        (1, 64, {"lds": 65537}, "65,537 bytes of LDS"),
        (1, 64, {"lds": -1}, "lds must be at least 0"),
        (1, 64, {"max_instructions": "many"}, "max_instructions"),
    ],
)
def test_an_impossible_launch_is_refused(groups, size, options, message):
    with pytest.raises(wl.InputError, match=message):
        module()["bounded"].run(groups, size, [], **options)


def test_a_group_must_have_the_required_size_and_fit_the_registers():
    source = "kernel __attribute__((reqd_work_group_size(8, 4, 1))) void fixed(void) {}"
    with pytest.raises(wl.InputError, match="requires a group size of 8 x 4 x 1, not 32"):
        gpu_for("gfx900").compile(source=source, language="opencl")["fixed"].run(1, 32, [])
    with pytest.raises(wl.InputError, match="too few VGPRs"):
        assemble("gfx900", "", next_free_vgpr=256)["test"].run(1, 512, [])


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_dynamic_lds_and_a_warning_when_it_is_forgotten(target):
    out = np.zeros(100, np.int32)
    assert module(target)["dynamic"].run(1, 100, [out], lds=40_000).warnings == []
    assert list(out) == list(range(99, -1, -1))
    reads, writes = module(target)["dynamic"].run(1, 100, [out]).warnings
    assert "read 4 bytes at LDS address" in reads and "dropped" in writes and not out.any()


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_recursion_that_outgrows_its_stack_faults_and_a_larger_one_helps(target):
    kernel, out = module(target)["recurse"], np.zeros(1, np.int32)
    with pytest.raises(wl.KernelFault, match="larger stack="):
        kernel.run(1, 1, [out, 2000])
    kernel.run(1, 1, [out, 2000], stack=200_000)
    assert out[0] == 2000 * 2001 // 2
    with pytest.raises(wl.InputError, match="over the limit"):
        kernel.run(1, 1, [out, 1], stack=1 << 20)


def test_kernels_are_found_by_symbol_or_plain_name():
    assert module()["outer::bump"] is module()["bump"] is module().kernels["_ZN5outer4bumpEPi"]
    assert "bounded" in module() and "unbounded" not in module()
    with pytest.raises(wl.InputError, match="did you mean 'positions'"):
        module()["postions"]
    with pytest.raises(wl.InputError, match=r"2 kernels are called 'twin'.*_Z4twinPf"):
        module()["twin"]


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_each_module_has_its_own_variables_which_last_between_launches(target):
    gpu, out = gpu_for(target), np.zeros(1, np.int32)
    first, second = (gpu.load(module(target).build.code_object) for _ in range(2))
    results = []
    for each in (first, first, second):
        each["bump"].run(1, 1, [out])
        results.append(out[0])
    assert results == [15, 18, 15]
    assert first.variable("counter", np.int32).numpy() == [7]
    first.variable("table", np.int32).write([0, 0, 10, 0])
    first["bump"].run(1, 1, [out])
    assert out[0] == 70


def test_a_buffer_holds_a_copy_until_it_is_freed():
    gpu, values = gpu_for("gfx900"), np.arange(200, dtype=np.int32).reshape(2, 100)
    buffer = gpu.upload(values.T)
    assert np.array_equal(buffer.numpy(), values.T) and buffer.address % 256 == 0
    buffer.numpy()[:] = 0
    module()["dynamic"].run(1, 100, [buffer], lds=40_000)
    assert list(buffer.numpy().ravel()) == [*range(99, -1, -1), *values.T.ravel()[100:]]
    for wrong in (values[0], values + 0.5, values.astype(np.int64) << 40):
        with pytest.raises(wl.InputError):
            buffer.write(wrong)
    with pytest.raises(wl.InputError, match="another Gpu"):
        module("gfx942")["dynamic"].run(1, 1, [buffer])

    address = buffer.address
    buffer.free()
    for use in (buffer.numpy, buffer.free, lambda: module()["dynamic"].run(1, 1, [buffer])):
        with pytest.raises(wl.InputError, match="freed"):
            use()
    with pytest.raises(wl.KernelFault, match="a buffer that has been freed"):
        module()["bump"].run(1, 1, [address])


def test_allocations_are_limited_by_the_chips_memory():
    gpu = wl.Gpu("vega64", overrides={"memory.capacity": "1MiB"})
    for _ in range(3):
        buffer = gpu.alloc((512, 1024), np.uint8)
    with pytest.raises(wl.InputError, match="524,288 free"):
        gpu.alloc(600_000, np.uint8)
    buffer.free()
    gpu.alloc(600_000, np.uint8)
    for shape, dtype in ((-1, "f4"), (1.5, "f4"), (4, "no type"), (4, object)):
        with pytest.raises(wl.InputError):
            gpu.alloc(shape, dtype)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: wl.Gpu("mi30x"), "did you mean 'mi300x'"),
        (lambda: wl.Gpu("vega64", threads=0), "threads"),
        (lambda: wl.Gpu("vega64", engine="handler"), "did you mean 'handlers'"),
        (lambda: gpu_for("gfx942").load(module().build.code_object), "no code for gfx942, only for gfx900"),
        (lambda: gpu_for("gfx900").load(module().build.code_object[:999]), "truncated|corrupt"),
        (lambda: gpu_for("gfx900").load("no such file"), "no such file: No such file"),
        (lambda: gpu_for("gfx900").load("."), "not a file"),
        (lambda: gpu_for("gfx900").load(7), "expected a path"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(wl.InputError, match=message):
        make()


def test_a_result_names_the_inexact_instructions_that_were_executed():
    kernel = assemble("gfx900", "v_add_f32 v0, v0, v0\n v_exp_f32 v0, v0\n s_endpgm\n v_log_f32 v0, v0")[
        "test"
    ]
    result = kernel.run(1, 64, [])
    assert list(result.inexact) == ["v_exp_f32"]
    assert result.mnemonics == {"v_add_f32", "v_exp_f32", "s_endpgm"}


def test_dynamic_vgprs_are_a_launch_option():
    body = "s_alloc_vgpr 200\n s_cbranch_scc0 refused\n v_mov_b32 v199, 0\n refused:"
    kernel = assemble("gfx1201", body, next_free_vgpr=16)["test"]
    assert "v_mov_b32" in kernel.run(1, 32, [], dynamic_vgprs=32).mnemonics
    assert "v_mov_b32" not in kernel.run(1, 32, [], dynamic_vgprs=16).mnemonics
    with pytest.raises(wl.InputError, match="16 or 32"):
        kernel.run(1, 32, [], dynamic_vgprs=8)
    with pytest.raises(wl.InputError, match="gfx1201"):
        module()["bounded"].run(1, 32, [], dynamic_vgprs=16)
