"""Wait counters, hints, priorities and instruction fetch, seen in the cycles that they cost."""

import numpy as np
import pytest

from tests.support.profiles import (
    checked,
    cycles_of,
    load_wait,
    repeated,
    rows,
    scalar_wait,
    small_kernel,
    with_pointer,
)

# So slow that nothing else in a short kernel comes near it.
SLOW = 20_000
SLOW_L2 = {"l2.latency": SLOW}
LOAD_COUNTERS = {"gfx900": "vmcnt", "gfx1030": "vmcnt", "gfx1100": "vmcnt", "gfx1201": "loadcnt"}
MISS, HIT = "global_load_dword v2, v1, s[4:5] offset:1024\n", "global_load_dword v3, v1, s[4:5]\n"
STORE = "global_store_dword v1, v4, s[4:5] offset:512\n"


def warm_profile(kernel, lanes=None):
    """The second launch finds the code, and the data's translation, in the CU."""
    launch = 1, lanes or kernel.wave_size, [np.zeros(4096, np.uint8)]
    kernel.profile(*launch)
    return checked(kernel.profile(*launch))


def slow_trips(target, body, overrides=SLOW_L2):
    """How often each instruction of the body waits for something slow, and on what."""
    body = with_pointer(target, f"{HIT}{load_wait(target)}\n{body}")
    kernel = small_kernel(target, body, overrides, group_segment_fixed_size=64)
    return [
        {reason: round(cycles / SLOW) for reason, cycles in each.cycles.items() if cycles > SLOW / 2}
        for each in warm_profile(kernel).by_instruction[5:]
    ]


@pytest.mark.parametrize(("target", "counter"), LOAD_COUNTERS.items())
def test_a_hit_reports_after_the_miss_before_it(target, counter):
    waits = f"{load_wait(target, 2)}\n{load_wait(target, 1)}\n{load_wait(target, 0)}"
    assert slow_trips(target, MISS + HIT + waits) == [{}, {}, {}, {counter: 1}, {}, {}]
    assert slow_trips(target, HIT + MISS + waits) == [{}, {}, {}, {}, {counter: 1}, {}]


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("gfx900", [{}, {"vmcnt": 1}, {}]),
        ("gfx1030", [{}, {}, {"vscnt": 1}]),
        ("gfx1201", [{}, {}, {"storecnt": 1}]),
    ],
)
def test_stores_have_their_own_counter_from_rdna_on_and_a_wave_ends_after_them(target, expected):
    assert slow_trips(target, STORE + load_wait(target)) == expected


def test_an_atomic_counts_as_a_load_if_it_returns_a_value():
    body = f"global_atomic_add_u32 v2, v1, v4, s[4:5] glc\n{load_wait('gfx1100')}\n"
    body += f"global_atomic_add_u32 v1, v4, s[4:5]\n{load_wait('gfx1100')}"
    assert slow_trips("gfx1100", body) == [{}, {"vmcnt": 1}, {}, {}, {"vscnt": 1}]


def test_scalar_loads_overtake_each_other():
    body = "s_load_dword s6, s[4:5], 2048\ns_load_dword s7, s[0:1], 0\n"
    body += "s_waitcnt lgkmcnt(1)\ns_waitcnt lgkmcnt(0)"
    assert slow_trips("gfx900", body) == [{}, {}, {}, {"lgkmcnt": 1}, {}]


@pytest.mark.parametrize(
    ("target", "wait", "expected"),
    [
        ("gfx1100", "s_waitcnt lgkmcnt(0)", [{"lgkmcnt": 1}, {}]),
        ("gfx1201", "s_wait_dscnt 0", [{}, {"kmcnt": 1}]),
    ],
)
def test_the_lds_shares_its_counter_with_scalar_loads_until_rdna_4(target, wait, expected):
    body = f"s_load_dword s6, s[4:5], 2048\nds_read_b32 v2, v1\n{wait}\n{scalar_wait(target)}"
    assert slow_trips(target, body)[2:4] == expected


@pytest.mark.parametrize(("target", "limit"), [("gfx900", 15), ("gfx1100", 63)])
def test_a_full_counter_holds_the_next_lds_instruction_back(target, limit):
    trips = slow_trips(target, "ds_read_b32 v2, v1\n" * (limit + 1), {"lds.latency": SLOW})
    assert trips == [{}] * limit + [{"lgkmcnt": 1}] * 2


@pytest.mark.parametrize(("target", "limit"), [("gfx803", 15), ("gfx942", 63)])
def test_a_full_counter_holds_the_next_load_back(target, limit):
    # An empty buffer would not reach the cache, so its size is set.
    body = "s_mov_b32 s6, 4096\ns_mov_b32 s7, 0x27000\n" + "buffer_load_dword v2, off, s[4:7], 0\n" * (
        limit + 1
    )
    kernel = small_kernel(target, with_pointer(target, body), {"vector_cache.latency": SLOW})
    loads = rows(warm_profile(kernel), "buffer_load")
    assert [round(each.cycles.get("vmcnt", 0) / SLOW) for each in loads] == [0] * limit + [1]


@pytest.mark.parametrize(
    ("hint", "expected"),
    [
        ("instid0(VALU_DEP_1)", 49),
        ("instid0(VALU_DEP_2)", 48),
        ("instid0(VALU_DEP_3)", 47),
        ("instid0(TRANS32_DEP_1)", 0),
        ("instid0(NO_DEP) | instskip(NEXT) | instid1(VALU_DEP_2)", 48),
    ],
)
def test_a_hint_waits_for_the_result_that_it_names(hint, expected):
    """One instruction issues in each cycle, and none here really needs another's result."""
    moves = [f"v_mov_b32 v{register}, 0\n" for register in range(1, 6)]
    body = "".join(moves[:3]) + f"s_delay_alu {hint}\n" + "".join(moves[3:])
    profile = warm_profile(small_kernel("gfx1100", body, {"latency.vector": 50}))
    assert profile.stalls["dependency"] == expected


@pytest.mark.parametrize(("priority", "older_waits"), [(0, False), (3, True)])
def test_priority_goes_before_age(priority, older_waits):
    """Two waves on one SIMD each want all of its vector turns."""
    older, younger = (f"v_mov_b32 v{register}, 0\n" * 200 for register in (1, 2))
    body = f"""
        v_readfirstlane_b32 s4, v0
        s_cmp_lg_u32 s4, 0
        s_cbranch_scc1 younger
        s_barrier
        {older}
        s_endpgm
        younger: s_setprio {priority}
        s_barrier
        {younger}
    """
    profile = warm_profile(small_kernel("gfx900", body, {"cus": 1, "cu.simds": 1}), 128)
    lost = [cycles_of(profile, f"v_mov_b32_e32 v{register}", "lost arbitration") for register in (1, 2)]
    assert lost == pytest.approx([800, 0] if older_waits else [0, 800], abs=8)


@pytest.mark.parametrize(("lines", "misses_a_lap"), [(12, 0), (24, 26)])
def test_a_loop_larger_than_the_instruction_cache_misses_on_every_line(lines, misses_a_lap):
    """The loop's end takes one more line. A wave also asks for the one after that."""
    chip = {"instruction_cache.size": 1024, "instruction_cache.line": 64, "instruction_cache.ways": 16}
    chip["instruction_cache.prefetch"] = 0
    short, long = (
        small_kernel("gfx900", repeated("s_nop 0\n" * 16 * lines, laps), chip).profile(1, 64, [])
        for laps in (2, 12)
    )
    misses = long.counters["SQC_ICACHE_MISSES"] - short.counters["SQC_ICACHE_MISSES"]
    assert misses == 10 * misses_a_lap
    assert (cycles_of(long, "s_nop", "fetch") - cycles_of(short, "s_nop", "fetch") > 1000) == bool(misses)


def test_a_wave_reads_the_clock_of_the_model():
    body = """
        s_memtime s[6:7]
        s_sleep 100
        s_memtime s[8:9]
        s_waitcnt lgkmcnt(0)
        s_sub_u32 s6, s8, s6
        v_mov_b32 v2, s6
        global_store_dword v1, v2, s[4:5]
    """
    elapsed = np.zeros(1, np.uint32)
    profile = small_kernel("gfx900", with_pointer("gfx900", body)).profile(1, 64, [elapsed])
    assert elapsed[0] == 4 + 64 * 100
    assert profile.stalls["sleep"] == 64 * 100 - 4
