"""Debian's rocRAND, as built by AMD's own toolchain."""

from pathlib import Path

import pytest

from tests.support.assembly import gpu_for

LIBRARY = Path("/usr/lib/x86_64-linux-gnu/librocrand.so.1")


@pytest.mark.skipif(not LIBRARY.exists(), reason="needs Debian's librocrand1")
@pytest.mark.parametrize("target", ["gfx803", "gfx900", "gfx906", "gfx908", "gfx90a", "gfx1030"])
def test_every_kernel_loads_with_nothing_unsupported(target):
    module = gpu_for(target).load(LIBRARY)
    assert len(module.kernels) == 80
    assert module.unsupported() == []
