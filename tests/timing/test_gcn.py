"""How GCN's compute unit behaves, measured from machine code."""

import numpy as np
import pytest

import wavelane as wl
from tests.support.timing import (
    KIB,
    SLEEP,
    assert_latency_steps_at,
    build,
    counters_of_reading,
    cut_down,
    cycles_of,
    each,
    front_end_misses,
    launch,
    loop,
    resident_waves,
    rows,
    whole,
)

FIRST_AND_LAST = ("hd7970", "mi50")
VECTOR = "v_add_f32 v8, v1, v2"
SCALAR = "s_add_u32 s16, s17, s18"
EIGHT_VECTOR = each("v_add_f32 v{0}, v1, v2")
FIVE_KINDS = f"""
    {VECTOR}
    {SCALAR}
    global_load_dword v4, v3, s[12:13]
    ds_read_b32 v5, v3
    s_cbranch_execz 0
"""
CONSECUTIVE_DWORDS = "v_and_b32 v3, 63, v0\n v_lshlrev_b32 v3, 2, v3\n"


def about(cycles):
    return pytest.approx(cycles, rel=0.03)


@pytest.mark.parametrize("chip", FIRST_AND_LAST)
@pytest.mark.parametrize(("waves", "on_fullest_simd"), [(1, 1), (4, 1), (5, 2), (8, 2), (16, 4)])
def test_four_simds_each_take_four_cycles_for_a_wave64_instruction(chip, waves, on_fullest_simd):
    assert cycles_of(cut_down(chip), EIGHT_VECTOR, waves=waves) / 8 == about(4 * on_fullest_simd)


def test_an_instruction_holds_its_simd_for_four_cycles_even_with_one_lane_active():
    cycles = cycles_of(cut_down("vega64"), EIGHT_VECTOR, waves=8, setup="s_mov_b64 exec, 1")
    assert cycles / 8 == about(2 * 4)


def test_the_scheduler_serves_one_simd_a_cycle():
    stamp = """
        s_memtime s[16:17]
        s_waitcnt lgkmcnt(0)
        v_mov_b32 v2, s16
        global_store_dword v1, v2, s[12:13]
        v_add_u32 v1, 1024, v1
    """
    clocks = np.zeros((6, 4, 64), np.uint32)  # lap, wave, lane
    launch(build(cut_down("vega64"), "v_lshlrev_b32 v1, 2, v0" + loop(stamp)), 6, waves=4, data=clocks)
    turns = clocks[:, :, 0] % 4
    assert sorted(turns[0]) == [0, 1, 2, 3]
    assert (turns == turns[0]).all()


@pytest.mark.parametrize("chip", FIRST_AND_LAST)
@pytest.mark.parametrize("pair", [(VECTOR, VECTOR), (SCALAR, SCALAR), (VECTOR, SCALAR)])
def test_one_wave_issues_at_most_every_fourth_cycle(chip, pair):
    assert cycles_of(cut_down(chip), "\n".join(pair)) == 2 * 4


@pytest.mark.parametrize("chip", FIRST_AND_LAST)
def test_a_dependent_chain_costs_no_more_than_an_independent_one(chip):
    gpu = cut_down(chip)
    assert cycles_of(gpu, each("v_add_f32 v8, v8, v2")) == cycles_of(gpu, EIGHT_VECTOR) == 8 * 4


@pytest.mark.parametrize(("waves", "issued_in_a_turn"), [(1, 1), (3, 3), (5, 5)])
def test_up_to_five_kinds_of_instruction_issue_together_from_different_waves(waves, issued_in_a_turn):
    # With one SIMD, the LDS and the vector cache can keep up.
    gpu = cut_down("vega64", simds=1)
    cycles = cycles_of(gpu, FIVE_KINDS, waves=waves, setup=CONSECUTIVE_DWORDS, lds=256, repeats=16)
    assert 5 * waves / (cycles / 4) == about(issued_in_a_turn)


def test_ten_waves_issue_no_more_than_five_instructions_together():
    kernel = build(cut_down("vega64", simds=1), CONSECUTIVE_DWORDS + loop(FIVE_KINDS, repeats=32))
    profile = launch(kernel, 64, waves=10, lds=256)
    assert 4 < profile.counters["SQ_INSTS"] / (profile.cycles / 4) <= 5


@pytest.mark.parametrize("line", FIVE_KINDS.strip().splitlines(), ids=lambda line: line.split()[0])
def test_two_instructions_of_one_kind_never_issue_together(line):
    gpu = cut_down("vega64", simds=1)
    cycles = cycles_of(gpu, line, waves=5, setup=CONSECUTIVE_DWORDS, lds=256, repeats=16)
    assert cycles == about(5 * 4)


def test_moving_uniform_work_to_the_scalar_unit_frees_vector_issue_slots():
    def cycles_with(uniform_work):
        return cycles_of(cut_down("vega64"), f"{VECTOR}\n {uniform_work}", waves=16, repeats=32)

    assert cycles_with("v_add_u32 v9, s17, v9") == about(4 * 8)
    assert cycles_with("s_add_u32 s16, s17, s16") == about(4 * 4)


@pytest.mark.parametrize("chip", FIRST_AND_LAST)
@pytest.mark.parametrize(("vgprs", "waves_per_simd"), [(4, 10), (24, 10), (28, 9), (128, 2), (256, 1)])
def test_a_simd_has_ten_wave_slots_and_256_registers_a_lane(chip, vgprs, waves_per_simd):
    kernel = build(cut_down(chip), SLEEP, vgprs=vgprs)
    assert resident_waves(kernel, groups=90, waves=4) == 4 * waves_per_simd


def test_memory_latency_shows_with_two_waves_and_hides_behind_ten():
    body = f"global_load_dword v2, v3, s[12:13] glc\n s_waitcnt vmcnt(0)\n {EIGHT_VECTOR}\n {EIGHT_VECTOR}"
    ten, two = (
        launch(
            build(cut_down("vega64"), CONSECUTIVE_DWORDS + loop(body), vgprs=vgprs), 32, groups=40, waves=4
        )
        for vgprs in (24, 128)
    )
    assert ten.bottleneck == "vector ALU"
    assert ten.counters["VALUBusy"] > 90
    assert two.bottleneck == "low occupancy"
    assert max(two.stalls, key=two.stalls.get) == "vmcnt"
    assert two.cycles > 2 * ten.cycles


def test_lanes_that_disagree_run_both_sides_and_lanes_that_agree_skip_one():
    side = 100
    code = f"""
        v_cmp_gt_u32 vcc, s14, v0
        s_and_saveexec_b64 s[16:17], vcc
        s_cbranch_execz 2f
        {each("v_add_f32 v8, v1, v2", side)}
        2: s_andn2_b64 exec, s[16:17], exec
        s_cbranch_execz 3f
        {each("v_mul_f32 v8, v1, v2", side)}
        3: s_mov_b64 exec, s[16:17]
    """
    kernel = build(cut_down("vega64"), code)
    launch(kernel, 20)
    split, all_first, all_second = (launch(kernel, taking_first) for taking_first in (20, 64, 0))

    def lanes(profile):
        return [{row.active_lanes for row in rows(profile, name)} for name in ("v_add", "v_mul")]

    assert lanes(split) == [{20}, {44}]
    assert lanes(all_first) == [{64}, set()]
    assert lanes(all_second) == [set(), {64}]
    for agreed in (all_first, all_second):
        # Skipping a side costs a jump.
        assert split.cycles - agreed.cycles == pytest.approx(4 * side, rel=0.1)


@pytest.mark.parametrize("chip", FIRST_AND_LAST)
@pytest.mark.parametrize(("lds", "groups"), [(32 * KIB, 2), (16 * KIB, 4), (16 * KIB + 4, 3)])
def test_a_cu_has_64_kib_of_lds(chip, lds, groups):
    assert resident_waves(build(cut_down(chip), SLEEP), groups=12, lds=lds) == groups


@pytest.mark.parametrize(("stride", "lanes_on_a_bank"), [(0, 1), (1, 1), (2, 2), (8, 8), (32, 32), (33, 1)])
def test_lanes_that_want_different_dwords_of_an_lds_bank_take_turns(stride, lanes_on_a_bank):
    setup = f"v_and_b32 v3, 63, v0\n v_mul_u32_u24 v3, {4 * stride}, v3\n"
    cycles = cycles_of(cut_down("vega64"), "ds_read_b32 v5, v3", waves=16, setup=setup, lds=16 * KIB)
    # 32 banks serve half a wave at a time.
    assert cycles / 16 == about(2 * lanes_on_a_bank)


def test_latency_steps_up_beyond_the_16_kib_l1_and_the_l2():
    assert_latency_steps_at(cut_down("vega64"), [16 * KIB, 4096 * KIB])


def test_each_cu_has_its_own_l1_and_all_share_one_l2():
    size, cus = 8 * KIB, 64
    one, every = (counters_of_reading(whole("vega64"), size, groups=groups) for groups in (1, cus))
    assert every["TCP_MISS"] == cus * one["TCP_MISS"] == cus * size // 64
    assert size <= every["DRAM_READ_BYTES"] < 2 * size


@pytest.mark.parametrize(("chip", "sharing"), [("hd7970", 4), ("r9-nano", 4), ("vega64", 3)])
def test_a_group_of_cus_shares_the_instruction_and_scalar_caches(chip, sharing):
    gpu = cut_down(chip, cus=12)
    alone = front_end_misses(gpu, 1)
    assert alone.all()
    assert (front_end_misses(gpu, 12) == 12 // sharing * alone).all()


@pytest.mark.parametrize(
    ("chip", "ratio"),
    [("mi50", 2), ("hd7970", 4), ("radeon-vii", 4), ("r9-290x", 8), ("r9-nano", 16), ("vega64", 16)],
)
def test_fp64_runs_at_a_fraction_of_fp32_that_depends_on_the_chip(chip, ratio):
    single = cycles_of(cut_down(chip), "v_mac_f32 v8, v1, v2")
    assert cycles_of(cut_down(chip), "v_fma_f64 v[8:9], v[2:3], v[4:5], v[8:9]") == ratio * single


def test_packed_fp16_doubles_the_rate_from_vega_on():
    packed, one_by_one = "v_pk_fma_f16 v8, v1, v2, v8", "v_mac_f16 v8, v1, v2\n v_mac_f16 v9, v1, v2"
    assert cycles_of(cut_down("vega64"), packed) == cycles_of(cut_down("mi50"), packed) == 4
    assert cycles_of(cut_down("rx580"), one_by_one) == 8
    with pytest.raises(wl.InputError, match="not supported"):
        cycles_of(cut_down("rx580"), packed)


def test_a_division_is_a_sequence_around_a_reciprocal():
    source = """
        kernel void divide(global float* x) { x[get_local_id(0)] /= x[64 + get_local_id(0)]; }
        kernel void multiply(global float* x) { x[get_local_id(0)] *= x[64 + get_local_id(0)]; }
    """
    module = cut_down("vega64").compile(source=source, language="opencl")
    divide, multiply = (
        module[name].profile(1, 64, [np.ones(128, np.float32)]) for name in ("divide", "multiply")
    )
    (reciprocal,) = rows(divide, "v_rcp_f32")
    assert reciprocal.cycles["issuing"] == 16  # a quarter of the full rate
    assert divide.stalls["issuing"] >= multiply.stalls["issuing"] + 16
    with pytest.raises(wl.InputError, match="invalid instruction"):
        build(cut_down("vega64"), "v_div_f32 v8, v1, v2")
