"""The same kernel runs from every kind of file, on every target and on its relatives."""

import numpy as np
import pytest

from tests.support import code_objects, zig
from tests.support.assembly import FIRST_TARGETS, gpu_for
from wavelane.isa import TARGETS

SOURCE = """
__constant__ int table[4] = {10, 20, 30, 40};
__device__ int calls;
__device__ int* pointer = &calls;
__device__ __attribute__((noinline)) int look_up(int index) { return table[index & 3]; }
__global__ void test(int* out, short step) {
    int item = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x();
    item += __builtin_amdgcn_workitem_id_x();
    out[item] = look_up(item * step) + *(volatile __attribute__((address_space(1))) int*)pointer;
}
"""


def assert_runs(target, data):
    module, out = gpu_for(target).load(data), np.zeros(10, np.int32)
    module.variable("calls", np.int32).write([5])
    assert module["test"].run(2, 5, [out, 3]).warnings == []
    assert list(out) == [(10, 20, 30, 40)[item * 3 % 4] + 5 for item in range(10)]


@pytest.mark.parametrize("target", FIRST_TARGETS)
@pytest.mark.parametrize("version", [4, 5, 6])
def test_each_version_linked_or_not(target, version):
    unlinked = zig.hip_object(SOURCE, target, f"-mcode-object-version={version}")
    assert_runs(target, unlinked)
    assert_runs(target, zig.link(unlinked))


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_bundles_and_host_programs(target, tmp_path):
    bundle = code_objects.bundle({each: zig.link(zig.hip_object(SOURCE, each)) for each in FIRST_TARGETS})
    packed = code_objects.compressed(bundle, 3, "zstd")
    path = tmp_path / "my prögram"
    path.write_bytes(code_objects.host_object(packed))
    for data in (bundle, packed, path):
        assert_runs(target, data)


@pytest.mark.parametrize(
    ("target", "processor"),
    [(name, each) for name, target in TARGETS.items() for each in (name, *target.relatives[-1:])],
)
def test_each_target_runs_its_own_code_and_a_relatives(target, processor):
    assert_runs(target, zig.hip_object(SOURCE, processor, "-mcode-object-version=6"))
