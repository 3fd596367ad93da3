"""A timed launch computes what `run` does, and accounts for all its cycles."""

import functools
import json
from pathlib import Path

import numpy as np
import pytest

from tests.support.profiles import checked, rows, small_gpu, small_kernel, with_pointer
from wavelane.isa import TARGETS

EXAMPLES = Path(__file__).parent.parent.parent / "examples"

REVERSE = """
__attribute__((reqd_work_group_size(100, 1, 1)))
kernel void reverse(global uint* data) {
    local uint staged[100];
    uint lane = __builtin_amdgcn_workitem_id_x();
    staged[lane] = data[lane];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[lane] = staged[99 - lane];
}
"""
VARIED = """
#define KERNEL extern "C" __global__ void
#define APART __device__ __attribute__((noinline))

APART unsigned twice(unsigned x) { return 2 * x; }
APART unsigned next(unsigned x) { return x + 1; }
__device__ unsigned (*functions[])(unsigned) = {twice, next};
KERNEL pointers(unsigned* out) { out[threadIdx.x] = functions[threadIdx.x & 1](threadIdx.x); }

APART unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL recursion(unsigned* out) { out[threadIdx.x] = fibonacci(threadIdx.x & 7); }

KERNEL places(unsigned* out) {
    unsigned group = (blockIdx.z * 3 + blockIdx.y) * 2 + blockIdx.x;
    unsigned item = group * 30 + (threadIdx.z * 3 + threadIdx.y) * 5 + threadIdx.x;
    out[item] = item;
}
KERNEL locked(unsigned* lock, unsigned* total) {
    if (threadIdx.x % warpSize) return;
    while (atomicCAS(lock, 0u, 1u)) {}
    __threadfence();
    *(volatile unsigned*)total = *(volatile unsigned*)total + 1;
    __hip_atomic_store(lock, 0u, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
KERNEL greet() { if (threadIdx.x == 0) printf("group %d\\n", blockIdx.x); }
"""

on_two_families = pytest.mark.parametrize("target", ["gfx942", "gfx1100"])


@functools.cache
def varied(target):
    return small_gpu(target, {"cus": 4, "dies": 2}).compile(source=VARIED, language="hip")


def check_reversal(gpu, options=()):
    kernel = gpu.compile(source=REVERSE, language="opencl", options=options)["reverse"]
    data = np.arange(101, dtype=np.uint32)
    profile = checked(kernel.profile(1, 100, [data]))
    assert data.tolist() == [*range(99, -1, -1), 100]
    # The code is straight, so each wave executes all of it.
    waves = -(-100 // kernel.wave_size)
    assert {each.issues for each in profile.by_instruction} == {waves} == {profile.counters["SQ_WAVES"]}
    return profile


@pytest.mark.parametrize("target", TARGETS)
def test_a_group_with_a_partial_wave_on_every_target(target):
    check_reversal(small_gpu(target))


@pytest.mark.parametrize("option", ["-mwavefrontsize64", "-mcumode"])
def test_wave64_and_cu_mode(option):
    usage = check_reversal(small_gpu("gfx1100"), [option]).occupancy.usage
    assert (usage.wave_size == 64, not usage.wgp_mode) == (option != "-mcumode", option == "-mcumode")


def test_the_engine_makes_no_difference():
    fused = check_reversal(small_gpu("gfx900", engine="regions"))
    assert fused.to_dict() == check_reversal(small_gpu("gfx900")).to_dict()


def test_the_result_has_all_that_run_gives():
    kernel = small_gpu("gfx900").compile(EXAMPLES / "saxpy.hip")["saxpy"]
    x, y = np.arange(1000, dtype=np.float32), np.ones(1000, np.float32)
    result = kernel.run(5, 256, [2.0, x, y.copy(), 1000]).to_dict()
    profile = checked(kernel.profile(5, 256, [2.0, x, y, 1000]))
    np.testing.assert_array_equal(y, 2 * x + 1)
    assert json.loads(json.dumps(profile.to_dict())).items() >= json.loads(json.dumps(result)).items()
    assert "saxpy.hip:" in rows(profile, "global_store")[0].source


@on_two_families
def test_calls_through_pointers(target):
    out = np.zeros(70, np.uint32)
    checked(varied(target)["pointers"].profile(3, 70, [out]))
    assert out.tolist() == [item + 1 if item & 1 else 2 * item for item in range(70)]


@on_two_families
def test_recursion(target):
    out = np.zeros(72, np.uint32)
    profile = checked(varied(target)["recursion"].profile(3, 72, [out]))
    assert out.tolist() == [0, 1, 1, 2, 3, 5, 8, 13] * 9
    assert all(each.cache_lines for each in rows(profile, "scratch_")) and rows(profile, "scratch_")


@on_two_families
def test_three_dimensions(target):
    out = np.zeros(24 * 30, np.uint32)
    checked(varied(target)["places"].profile((2, 3, 4), (5, 3, 2), [out]))
    np.testing.assert_array_equal(out, np.arange(out.size))


@on_two_families
def test_a_spin_lock_excludes(target):
    kernel, total = varied(target)["locked"], np.zeros(1, np.uint32)
    checked(kernel.profile(100, 128, [np.zeros(1, np.uint32), total]))
    assert total[0] == 100 * 128 // kernel.wave_size


def test_printf():
    profile = checked(varied("gfx942")["greet"].profile(5, 64, []))
    assert sorted(profile.printed.splitlines()) == [f"group {group}" for group in range(5)]


def test_a_look_back_scan_of_more_groups_than_fit():
    kernel = small_gpu("gfx942", {"cus": 4, "dies": 2}).compile(EXAMPLES / "scan.hip")["scan"]
    tiles = 3 * kernel.occupancy(256).groups
    x = np.random.default_rng(1).integers(0, 1 << 32, 256 * tiles - 7, np.uint32)
    sums, states, ticket = np.zeros_like(x), np.zeros(tiles, np.uint64), np.zeros(1, np.uint32)
    checked(kernel.profile(tiles, 256, [x, sums, states, ticket, x.size]))
    np.testing.assert_array_equal(sums, np.cumsum(x, dtype=np.uint32))


@pytest.mark.parametrize(
    ("target", "setup", "barrier", "directives"),
    [
        ("gfx1201", "", -1, {}),
        (
            "gfx1250",
            "s_mov_b32 m0, 0x20001\ns_barrier_join m0",
            "m0",
            {"named_barrier_count": 1},
        ),
    ],
    ids=["split", "named"],
)
def test_a_wave_waits_at_a_barrier_for_one_that_sleeps(target, setup, barrier, directives):
    body = f"""
        {setup}
        v_readfirstlane_b32 s4, v0
        s_cmp_lg_u32 s4, 0
        s_cbranch_scc1 signal
        s_sleep 100
        signal: s_barrier_signal {barrier}
        s_barrier_wait {1 if setup else -1}
    """
    profile = checked(small_kernel(target, body, **directives).profile(1, 64, []))
    assert profile.wave_lifetimes.shortest > 6400
    assert profile.stalls["barrier"] > profile.stalls["fetch"]


def test_a_load_into_the_lds():
    body = """
        v_lshlrev_b32 v1, 2, v0
        s_mov_b32 m0, 0
        global_load_lds_dword v1, s[4:5]
        s_waitcnt vmcnt(0)
        ds_read_b32 v2, v1
        s_waitcnt lgkmcnt(0)
        global_store_dword v1, v2, s[4:5] offset:256
    """
    data = np.arange(128, dtype=np.uint32)
    kernel = small_kernel("gfx942", with_pointer("gfx942", body), group_segment_fixed_size=256)
    profile = checked(kernel.profile(1, 64, [data]))
    assert data.tolist() == [*range(64)] * 2
    assert rows(profile, "global_load_lds")[0].cache_lines == 2
    assert rows(profile, "s_waitcnt vmcnt")[0].cycles["vmcnt"] > 200


def test_a_tensor_transfer():
    """256 dwords in one dimension, to the start of the LDS."""
    body = """
        s_load_b128 s[8:11], s[0:1], 8
        s_load_b256 s[12:19], s[0:1], 24
        s_wait_kmcnt 0
        tensor_load_to_lds s[8:11], s[12:19]
        s_wait_tensorcnt 0
        ds_load_b32 v2, v1 offset:1020
        s_wait_dscnt 0
        global_store_b32 v1, v2, s[4:5]
    """
    gpu, data = small_gpu("gfx1250"), np.arange(256, dtype=np.uint32)
    kernel = small_kernel("gfx1250", with_pointer("gfx1250", body), gpu=gpu, group_segment_fixed_size=1024)
    descriptor = (1 | gpu.address(data) << 64 | 2 << 126).to_bytes(16, "little")
    descriptor += (2 << 16 | 256 << 48 | 256 << 112).to_bytes(32, "little")
    profile = checked(kernel.profile(1, 32, [data, *np.frombuffer(descriptor, np.uint32)]))
    assert data[0] == 255
    assert profile.stalls["tensorcnt"] > 200
    assert rows(profile, "tensor_load")[0].cache_lines == 1024 // gpu.chip.hardware.vector_cache.line
