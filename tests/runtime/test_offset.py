"""OpenCL's global offset."""

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import gpu_for

SOURCE = """kernel void ids(global ulong* out) {
  for (int axis = 0; axis < 3; axis++) out[axis] = get_global_id(axis);
}"""


@pytest.mark.parametrize("target", ["gfx803", "gfx1100"])
def test_ids_start_at_the_offset(target):
    out = np.ones(3, np.uint64)
    gpu_for(target).compile(source=SOURCE, language="opencl")["ids"].run(
        (1, 1), 1, [out], offset=(9, 1 << 40)
    )
    assert list(out) == [9, 1 << 40, 0]


@pytest.mark.parametrize("offset", [-1, 1.5, (), (1, 2, 3, 4), 1 << 64, "1", None])
def test_a_bad_offset_is_refused(offset):
    kernel = gpu_for("gfx1100").compile(source=SOURCE, language="opencl")["ids"]
    with pytest.raises(wl.InputError, match="offset"):
        kernel.run(1, 1, [np.ones(3, np.uint64)], offset=offset)
