"""How Python values reach a kernel."""

import functools
import gc
import struct

import ml_dtypes
import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble, gpu_for

HIP = """
#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>
struct Point { float x; short y; double z; };
template <typename T> __global__ void echo(T* out, T value) { *out = value; }
#define ECHO(T) template __global__ void echo<T>(T*, T);
ECHO(bool) ECHO(signed char) ECHO(unsigned short) ECHO(int) ECHO(unsigned) ECHO(long) ECHO(unsigned long)
ECHO(__half) ECHO(float) ECHO(double) ECHO(Point)
__global__ void copy(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void address(const void* pointer, const void** out) { *out = pointer; }
__global__ void gather(const int** table, int* out) { out[threadIdx.x] = *table[threadIdx.x]; }
"""
OPENCL = """
kernel void locals(global uint* out, local char* first, local long* second) {
    local int fixed[3];
    fixed[get_local_id(0)] = 1; first[0] = 2; second[0] = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = fixed[0] + 10 * first[0] + 100 * second[0];
    out[1] = (uint)second % 8;
}
"""
POINT = np.dtype([("x", "f4"), ("y", "i2"), ("z", "f8")], align=True)


@functools.cache
def module(target="gfx942"):
    return gpu_for(target).compile(source=HIP, language="hip")


def echoed(type_name, dtype, value):
    out = np.zeros(1, dtype)
    module()[f"echo<{type_name}>"].run(1, 1, [out, value])
    return out[0]


@pytest.mark.parametrize(
    ("type_name", "dtype", "value"),
    [
        ("bool", bool, True),
        ("signed char", np.int8, -128),
        ("unsigned short", np.uint16, 65535),
        ("int", np.int32, -5),
        ("int", np.int32, 7.0),
        ("unsigned int", np.uint32, 2**32 - 1),
        ("long", np.int64, -(2**63)),
        ("unsigned long", np.uint64, 2**64 - 1),
        ("__half", np.float16, 1.5),
        ("float", np.float32, 2),
        ("float", np.float32, float("-inf")),
        ("double", np.float64, 0.1),
    ],
)
def test_a_python_number_is_converted_to_the_parameters_type(type_name, dtype, value):
    assert echoed(type_name, dtype, value) == value


@pytest.mark.parametrize(
    ("type_name", "value"),
    [
        ("bool", 2),
        ("signed char", 128),
        ("int", 2.5),
        ("int", float("nan")),
        ("unsigned int", -1),
        ("unsigned long", 2**64),
        ("__half", 70000),
        ("float", 1e39),
        ("double", 10**400),
        ("Point", 1),
    ],
)
def test_a_python_number_that_does_not_fit_asks_for_a_numpy_scalar(type_name, value):
    with pytest.raises(wl.InputError, match=r"argument 1 \(value\).*NumPy scalar"):
        echoed(type_name, POINT, value)


def test_numpy_scalars_records_and_bytes_are_passed_bit_for_bit():
    assert echoed("int", np.int32, np.float32(1)) == 0x3F80_0000
    assert echoed("unsigned short", np.uint16, ml_dtypes.bfloat16(1)) == 0x3F80
    point = np.array([(1.5, -2, 1e100)], POINT)
    assert echoed("Point", POINT, point[0]) == point[0]
    assert echoed("Point", POINT, struct.pack("<fh2xd", 1.5, -2, 1e100)) == point[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], r"copy takes 2 arguments \(in, out\), but got 0"),
        ([None, None, None], "but got 3"),
        ([np.int32(0), None], r"argument 0 \(in\).*has 4 bytes, but the parameter takes 8"),
        ([None, np.zeros(8, np.int32)[::2]], "argument 1.*not contiguous"),
        ([np.zeros((4, 4), np.int32).T, None], "not contiguous"),
        ([None, np.frombuffer(bytes(16), np.int32)], "argument 1.*read-only"),
        ([np.zeros(4, ">i4"), None], "big-endian"),
        ([np.array([None]), None], "Python objects"),
        ([[1, 2, 3], None], "not list"),
        ([1.5, None], "not float"),
        ([wl.Local(4), None], "lds="),
        (np.zeros(2), "must be a list"),
    ],
)
def test_wrong_arguments_are_refused_by_name(arguments, message):
    with pytest.raises(wl.InputError, match=message):
        module()["copy"].run(1, 1, arguments)


def test_an_array_is_no_value():
    with pytest.raises(wl.InputError, match="not a pointer"):
        echoed("long", np.int64, np.zeros(2))


def test_a_read_only_array_can_be_read():
    out = np.zeros(4, np.int32)
    module()["copy"].run(1, 4, [np.frombuffer(struct.pack("4i", 1, 2, 3, 4), np.int32), out])
    assert list(out) == [1, 2, 3, 4]


def test_views_keep_their_offset_in_an_aligned_allocation_and_alias_each_other():
    gpu, whole, seen = gpu_for("gfx942"), np.arange(100, dtype=np.int32), np.zeros(1, np.uint64)
    module()["address"].run(1, 1, [whole[3:], seen])
    assert gpu.address(whole) % 256 == 0 and seen[0] == gpu.address(whole) + 12
    module()["copy"].run(1, 10, [whole[50:], whole.reshape(10, 10)[2]])
    assert list(whole[20:30]) == list(range(50, 60))
    module()["address"].run(1, 1, [None, seen])
    assert seen[0] == 0


def test_addresses_are_never_used_twice_and_are_the_same_on_every_run():
    first, second = (
        [gpu.address(np.zeros(10)) for _ in range(50)] for gpu in (wl.Gpu("vega64"), wl.Gpu("vega64"))
    )
    assert len(set(first)) == 50 and first == second


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_a_table_of_pointers_reaches_arrays_and_buffers(target):
    gpu, arrays = gpu_for(target), [np.full(1, 7 * index, np.int32) for index in range(20)]
    addresses = [gpu.address(array) for array in arrays] + [gpu.upload(np.int32([-1])).address]
    gc.collect()
    out = np.zeros(21, np.int32)
    module(target)["gather"].run(1, 21, [np.array(addresses, np.uint64), out])
    assert list(out) == [*range(0, 140, 7), -1]

    del arrays[5]
    with pytest.raises(wl.KernelFault, match=r"has been freed(.|\n)*lane 5"):
        module(target)["gather"].run(1, 21, [np.array(addresses, np.uint64), out])


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_local_arguments_get_their_own_aligned_lds(target):
    kernel, out = gpu_for(target).compile(source=OPENCL, language="opencl")["locals"], np.zeros(2, np.uint32)
    kernel.run(1, 1, [out, wl.Local(3), wl.Local(8)])
    assert list(out) == [321, 0]
    with pytest.raises(wl.InputError, match=r"wl\.Local"):
        kernel.run(1, 1, [out, None, None])
    with pytest.raises(wl.InputError, match="bytes of LDS"):
        kernel.run(1, 1, [out, wl.Local(1 << 40), wl.Local(8)])


def test_without_metadata_arguments_are_laid_out_like_a_struct_and_need_their_types():
    body = """
        s_load_dwordx4 s[4:7], s[0:1], 0
        s_waitcnt 0
        v_mov_b32 v1, s4
        global_store_dword v0, v1, s[6:7]
    """
    kernel, out = assemble("gfx900", body)["test"], np.zeros(1, np.int32)
    kernel.run(1, 1, [np.int32(-9), out])
    assert out[0] == -9
    with pytest.raises(wl.InputError, match="NumPy scalar"):
        kernel.run(1, 1, [-9, out])


def test_a_tensor_is_used_in_place():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    source, result = torch.arange(12, dtype=torch.int32), torch.zeros(3, 4, dtype=torch.int32)
    module()["copy"].run(1, 4, [source[8:], result[1]])
    assert result.tolist() == [[0] * 4, [8, 9, 10, 11], [0] * 4]
    with pytest.raises(wl.InputError, match="not contiguous"):
        module()["copy"].run(1, 4, [source, result.T])

    table = np.array([gpu_for("gfx942").address(source)], np.uint64)
    source.resize_(1 << 20)
    with pytest.raises(wl.KernelFault, match="freed"):
        module()["gather"].run(1, 1, [table, result])
