"""Units of limited rate, and how the time follows a chip's parameters."""

import pytest

from tests.support.profiles import Sweep, checked, repeated, small_kernel

LOAD, WIDE_LOAD = "global_load_dword v2, v1, s[4:5]", "global_load_dwordx4 v[4:7], v1, s[4:5]"
WIDE_STORE = "global_store_dwordx4 v1, v[4:7], s[4:5]"
STREAM = {"lane_stride": 16, "step": 1024, "count": 32, "groups": 128}
STREAM_BYTES = 1024 * 32 * 128


def seconds_on_the_chip(profile, gpu):
    return profile.seconds - gpu.chip.hardware.launch.overhead_ns * 1e-9


@pytest.mark.parametrize("gb_per_s", [20, 40])
@pytest.mark.parametrize("access", [WIDE_LOAD, WIDE_STORE], ids=["read", "write"])
def test_dram_comes_close_to_its_peak_and_stays_below_it(access, gb_per_s):
    chip = {"cus": 8, "l2.size": "256KiB", "memory.gb_per_s": gb_per_s, "memory.channels": 2}
    ideal = {"memory.read_efficiency": 1, "memory.write_efficiency": 1, "memory.refresh_ns": 0}
    sweep = Sweep("gfx900", access, chip | ideal)
    profile = sweep(**STREAM)
    assert 0.97 * gb_per_s < STREAM_BYTES / seconds_on_the_chip(profile, sweep.gpu) / 1e9 <= gb_per_s
    assert profile.bottleneck == "DRAM"


def test_refreshes_and_efficiency_take_their_share():
    chip = {"cus": 8, "memory.gb_per_s": 20, "memory.channels": 2, "memory.read_efficiency": 0.5}
    sweep = Sweep("gfx900", WIDE_LOAD, chip | {"memory.refresh_interval_ns": 1000, "memory.refresh_ns": 200})
    rate = STREAM_BYTES / seconds_on_the_chip(sweep(**STREAM), sweep.gpu)
    assert rate == pytest.approx(20e9 * 0.5 * 0.8, rel=0.01)


@pytest.mark.parametrize("misses", [1, 4])
def test_a_cache_has_only_so_many_misses_under_way(misses):
    """Little's law, for 64 more lines."""
    sweep = Sweep("gfx900", LOAD, {"cus": 1, "vector_cache.misses": misses, "l2.latency": 10_000})
    sweep(step=256, count=32)
    short, long = (sweep(step=256, count=count).cycles for count in (16, 32))
    assert long - short == pytest.approx(64 * 10_000 / misses, rel=0.02)


def test_atomics_on_one_address_take_turns():
    sweep = Sweep("gfx900", "global_atomic_add v1, v2, s[4:5]", {"l2.atomic_cycles": 10})
    sweep()
    short, long = (sweep(lane_stride=0, count=count, groups=2) for count in (100, 200))
    assert long.cycles - short.cycles == pytest.approx(100 * 2 * 64 * 10, rel=0.01)
    assert long.counters["TCC_ATOMIC"] == 200 * 2
    assert sweep(lane_stride=4, count=200, groups=2).cycles < long.cycles / 10


@pytest.mark.parametrize(
    ("chip", "cycles_a_group"),
    [
        ({"dispatch.cycles_per_group": 300}, 300),
        ({"dispatch.cycles_per_group": 300, "dies": 2}, 150),
        ({"dispatch.cycles_per_wave": 50.5, "shader_engines": 1}, 202),
        ({"dispatch.cycles_per_wave": 50.5, "shader_engines": 2}, 101),
    ],
    ids=["one die", "two dies", "one engine", "two engines"],
)
def test_groups_start_at_the_rate_of_the_dispatcher(chip, cycles_a_group):
    kernel = small_kernel("gfx900", "", chip)
    kernel.profile(8, 256, [])
    short, long = (checked(kernel.profile(groups, 256, [])) for groups in (200, 400))
    assert long.cycles - short.cycles == pytest.approx(200 * cycles_a_group, rel=0.005)
    assert long.bottleneck == "dispatch"


@pytest.mark.parametrize(
    ("directives", "lds", "resident"),
    [({}, 0, 10), ({"next_free_vgpr": 84}, 0, 3), ({}, 32 << 10, 2)],
    ids=["slots", "VGPRs", "LDS"],
)
def test_a_group_waits_for_room(directives, lds, resident):
    kernel = small_kernel("gfx900", "s_sleep 127", {"cus": 1}, **directives)
    for groups, rounds in ((resident, 1), (resident + 1, 2), (3 * resident, 3)):
        assert kernel.profile(groups, 256, [], lds=lds).cycles // (127 * 64) == rounds


def arithmetic(overrides):
    kernel = small_kernel("gfx900", repeated("v_mov_b32 v1, 0\n" * 20, 50), overrides)
    return checked(kernel.profile(80, 256, []))


@pytest.mark.parametrize("cus", [2, 4])
@pytest.mark.parametrize("clock_mhz", [500, 1000])
def test_arithmetic_follows_the_clock_and_the_cus(cus, clock_mhz):
    profile = arithmetic({"cus": cus, "clock_mhz": clock_mhz, "launch.overhead_ns": 7000})
    cycles = 80 * 1000 * 4 / cus
    assert cycles <= profile.cycles <= 1.03 * cycles
    assert profile.seconds == pytest.approx(7e-6 + profile.cycles / (clock_mhz * 1e6), rel=1e-3)
    assert profile.bottleneck == "vector ALU"


def test_an_l2_that_holds_the_data_saves_the_trips_to_dram():
    def warm_cycles(size):
        sweep = Sweep("gfx900", WIDE_LOAD, {"cus": 8, "memory.gb_per_s": 50, "l2.size": size})
        sweep(**STREAM)
        return sweep(**STREAM).cycles

    assert warm_cycles("8MiB") < warm_cycles("256KiB") / 5


def test_instruction_counters():
    body = """
        s_load_dword s4, s[0:1], 0
        v_mov_b32 v1, 0
        s_mov_b32 exec_hi, 0
        v_mov_b32 v1, 0
        ds_read_b32 v2, v1
        s_branch 0
    """
    counters = small_kernel("gfx900", body, group_segment_fixed_size=4).profile(5, 64 + 16, [None]).counters
    names = ("WAVES", "INSTS", "INSTS_VALU", "INSTS_SALU", "INSTS_SMEM", "INSTS_LDS", "INSTS_BRANCH")
    assert [counters[f"SQ_{name}"] for name in names] == [10, 70, 20, 10, 10, 10, 10]
    assert (counters["VALUInsts"], counters["SALUInsts"]) == (2, 1)
    assert counters["VALUUtilization"] == 100 * (64 + 32 + 16 + 16) / (4 * 64)


def test_memory_counters():
    counters = Sweep("gfx900", f"{LOAD}\n{LOAD}\n{WIDE_STORE}")(lane_stride=16, step=1024, count=3).counters
    assert [counters[f"SQ_INSTS_{name}"] for name in ("VMEM", "VMEM_RD", "VMEM_WR")] == [9, 6, 3]
    assert [counters[f"TCP_TCC_{name}_REQ"] for name in ("READ", "WRITE")] == [3 * 16, 3 * 16]
    assert counters["TCC_REQ"] == counters["TCC_READ"] + counters["TCC_WRITE"]
    assert counters["TCC_HIT"] == counters["TCC_WRITE"] == 3 * 16


@pytest.mark.parametrize("is_calibrated", [False, True])
def test_an_uncalibrated_chip_says_so(is_calibrated):
    profile = small_kernel("gfx1250", "", {"calibrated": True} if is_calibrated else {}).profile(1, 32, [])
    assert profile.is_calibrated == is_calibrated
    for text in (str(profile), " ".join(profile.to_dict()["notes"])):
        assert ("mi455x is uncalibrated" in text) != is_calibrated
