"""Launches reuse their predecessors' memory, and must not be able to tell."""

import numpy as np
import pytest

import wavelane as wl

SOURCE = """
extern "C" __global__ void swap_with_lds(int* values) {
    __shared__ volatile int shared[64];
    int old = shared[threadIdx.x];
    shared[threadIdx.x] = values[threadIdx.x];
    values[threadIdx.x] = old;
}
extern "C" __global__ void describe(int* out, int tag) {
    out[0] = tag, out[1] = gridDim.x, out[2] = blockDim.x;
}
"""


@pytest.fixture(scope="module", params=[(), ("-mllvm", "-amdgpu-kernarg-preload-count=4")], ids=repr)
def module(request):
    return wl.Gpu("gfx942", threads=1).compile(source=SOURCE, language="hip", options=request.param)


def test_lds_does_not_outlive_a_launch(module):
    for _ in range(2):
        values = np.ones(64, np.int32)
        module["swap_with_lds"].run(1, 64, [values])
        assert not values.any()


def test_each_launch_has_its_own_shape_and_arguments(module):
    for tag, (groups, group_size) in enumerate([(1, 64), (3, 64), (3, 128), (2, 64)]):
        out = np.zeros(3, np.int32)
        module["describe"].run(groups, group_size, [out, tag])
        assert out.tolist() == [tag, groups, group_size]


def test_a_launch_inside_another_leaves_it_alone(module):
    outer, inner = np.zeros(3, np.int32), np.zeros(3, np.int32)
    with module["describe"].stepping(2, 64, [outer, 1], observe=False) as stepper:
        module["describe"].run(5, 64, [inner, 2])
        stepper.step(stepper.group.waves[0], 1000)
    assert (outer.tolist(), inner.tolist()) == ([1, 2, 64], [2, 5, 64])


def test_a_launch_is_clean_after_a_fault(module):
    with pytest.raises(wl.KernelFault):
        module["describe"].run(1, 64, [None, 1])
    out = np.zeros(3, np.int32)
    assert module["describe"].run(1, 64, [out, 7]).warnings == []
    assert out.tolist() == [7, 1, 64]
