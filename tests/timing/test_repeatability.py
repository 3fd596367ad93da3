"""A cold launch has the same profile whatever the program did before."""

import numpy as np
import pytest

from tests.support.assembly import FIRST_TARGETS
from tests.support.profiles import Sweep, small_gpu, small_kernel

COPY = "global_load_dword v2, v1, s[4:5]\ns_waitcnt vmcnt(0)\nglobal_store_dword v1, v2, s[4:5] offset:2048"
SHAPE = {"lane_stride": 20, "step": 5000, "count": 6, "groups": 70, "lanes": 200}
CHIP = {"cus": 4, "dies": 2, "l2.size": "128KiB"}


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_after_other_launches_and_with_other_arrays(target):
    expected = Sweep(target, COPY, CHIP)(**SHAPE).to_dict()
    sweep = Sweep(target, COPY, CHIP)
    others = [sweep.gpu.alloc(size, np.uint8) for size in (1, 70_000, 3 << 20)]
    others.pop(1).free()
    sweep(groups=9, lane_stride=128)
    sweep.gpu.flush_caches()
    assert sweep(**SHAPE).to_dict() == expected
    sweep.data = sweep.data.copy()
    sweep.gpu.flush_caches()
    assert sweep(**SHAPE).to_dict() == expected


def test_warm_launches_repeat_too():
    first, second = (Sweep("gfx942", COPY, CHIP) for _ in range(2))
    assert [first(**SHAPE).to_dict() for _ in range(3)] == [second(**SHAPE).to_dict() for _ in range(3)]


def test_counts_start_afresh_in_each_launch():
    sweep = Sweep("gfx900", COPY, CHIP)
    first, second = sweep(**SHAPE), sweep(**SHAPE)
    for name in ("SQ_WAVES", "SQ_INSTS", "TCP_TOTAL_CACHE_ACCESSES", "TCC_WRITE", "SQC_DCACHE_MISSES"):
        assert first.counters[name] == second.counters[name] > 0, name


def test_finding_new_code_in_the_middle_of_a_turn_changes_nothing():
    """The younger waves jump to code that is new the first time, while the older ones issue hints."""
    hinted = "s_mov_b32 exec_lo, -1\ns_delay_alu 0\nv_mov_b32 v1, 0\n"
    jump = "s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 8\ns_setpc_b64 s[4:5]\n"
    body = f"""
        s_mov_b32 s6, 200
        v_readfirstlane_b32 s4, v0
        s_cmp_lt_u32 s4, 128
        s_cbranch_scc0 younger
        again: {hinted * 8}
        s_sub_u32 s6, s6, 1
        s_cmp_lg_u32 s6, 0
        s_cbranch_scc1 again
        s_endpgm
        younger:
    """ + "".join(f"{jump}v_mov_b32 v2, 0\n{jump}s_nop {number % 3}\n" for number in range(40))
    gpu = small_gpu("gfx1100")
    kernel = small_kernel("gfx1100", body, gpu=gpu)
    first = kernel.profile(1, 256, [])
    gpu.flush_caches()
    assert kernel.profile(1, 256, []).to_dict() == first.to_dict()
