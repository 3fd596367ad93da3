import pytest

import wavelane as wl

KERNELS = """\
kernel void nothing(global void *data) {}
kernel void nothing2(global void *first, global void *second) {}
kernel void twice(global float *data) { data[get_global_id(0)] *= 2; }
kernel void poke(global int *data, long index) { data[index] = 1; }
kernel void peek(global int *data, long index) { data[0] = data[index]; }
kernel void put_i32(global int *out, int value) { *out = value; }
kernel void put_f32(global float *out, float value) { *out = value; }
kernel void put_u8(global uchar *out, uchar value) { *out = value; }
kernel void put_u16(global ushort *out, ushort value) { *out = value; }
kernel void put_u64(global ulong *out, ulong value) { *out = value; }
kernel void is_null(global int *out, global int *pointer) { *out = pointer == 0; }
kernel void sine(global float *data) { *data = __builtin_amdgcn_sinf(*data); }
kernel void endless(volatile global int *data) { for (;;) *data += 1; }
kernel void reverse(global int *data, local int *shared) {
    shared[get_local_id(0)] = data[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_local_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)];
}
"""


@pytest.fixture(scope="session")
def kernels(tmp_path_factory):
    """A code object for gfx900."""
    path = tmp_path_factory.mktemp("code") / "kernels.hsaco"
    path.write_bytes(wl.Gpu("gfx900").compile(source=KERNELS, language="opencl").build.code_object)
    return path


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
