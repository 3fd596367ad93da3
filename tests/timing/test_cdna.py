"""How CDNA's compute units, matrix cores and dies behave, measured from machine code."""

import numpy as np
import pytest

from tests.support.timing import (
    KIB,
    MIB,
    SLEEP,
    Product,
    assert_latency_steps_at,
    build,
    counters_of_reading,
    cut_down,
    cycles_of,
    each,
    launch,
    loop,
    read_lines,
    resident_waves,
    whole,
)

FP16_PRODUCTS = {
    "mi100": "v_mfma_f32_32x32x8f16",
    "mi210": "v_mfma_f32_32x32x8f16",
    "mi300x": "v_mfma_f32_32x32x8_f16",
    "mi355x": "v_mfma_f32_32x32x16_f16",
}
EIGHT_VECTOR = each("v_add_f32 v{0}, v1, v2")
DIES = 8


def about(figure):
    return pytest.approx(figure, rel=0.03)


@pytest.mark.parametrize("chip", FP16_PRODUCTS)
def test_cdna_keeps_gcns_four_simds_and_four_cycle_rhythm(chip):
    gpu = cut_down(chip)
    # An MI355X was measured at 138 TFLOPS on a chain of single floats, so those are faster than this.
    body = each("v_xor_b32 v{0}, v1, v2") if chip == "mi355x" else EIGHT_VECTOR
    assert [cycles_of(gpu, body, waves=waves) / 8 for waves in (1, 4, 16)] == about([4, 4, 16])
    assert cycles_of(gpu, "v_add_f32 v8, v8, v2") == 4


@pytest.mark.parametrize(("chip", "slots"), [("mi100", 10), ("mi210", 8), ("mi300x", 8)])
def test_a_simd_has_ten_wave_slots_on_cdna1_and_then_eight(chip, slots):
    assert resident_waves(build(cut_down(chip), SLEEP), groups=40, waves=4) == 4 * slots


@pytest.mark.parametrize("chip", FP16_PRODUCTS)
def test_matrix_cores_run_beside_the_vector_lanes(chip):
    gpu = cut_down(chip)
    product = Product(gpu, FP16_PRODUCTS[chip])
    mixed = "\n".join(f"{line}\n {each('v_add_f32 v{0}, v1, v2', 6)}" for line in product.lines)
    alone, together = (cycles_of(gpu, body, laps=4, **product.registers) for body in (product.code, mixed))
    assert together == alone


@pytest.mark.parametrize("chip", ["mi100", "mi300x"])
def test_accumulation_registers_hold_sums_and_double_a_lanes_registers(chip):
    code = f"""
        v_mov_b32 v1, 0x3c003c00
        v_mov_b32 v2, v1
        v_mov_b32 v3, v1
        {each("v_accvgpr_write_b32 a[{0} + 104], 0", 16)}
        {loop(FP16_PRODUCTS[chip] + " a[112:127], v[2:3], v[2:3], a[112:127]")}
        {each("s_nop 7", 3)}
        v_accvgpr_read_b32 v127, a127
        v_mov_b32 v1, 0
        global_store_dword v1, v127, s[12:13]
        {SLEEP}
    """
    kernel, total = build(cut_down(chip), code, vgprs=128, agprs=128), np.zeros(1, np.float32)
    # GCN has room for two waves of 128 registers, and these have 256.
    assert resident_waves(kernel, first=3, groups=4, waves=4, data=total) == 4 * 2
    assert total == 3 * 8


def test_an_mi300x_cu_does_256_fp32_operations_a_clock():
    cycles = cycles_of(cut_down("mi300x"), "v_pk_fma_f32 v[8:9], v[2:3], v[4:5], v[8:9]", waves=4)
    assert 4 * 64 * 2 * 2 / cycles == 256


@pytest.mark.parametrize(
    ("mnemonic", "operations"),
    [
        ("v_mfma_f32_32x32x2_f32", 256),
        ("v_mfma_f32_32x32x8_f16", 2048),
        ("v_mfma_f32_32x32x16_fp8_fp8", 4096),
    ],
)
def test_an_mi300x_cus_matrix_operations_a_clock(mnemonic, operations):
    gpu = cut_down("mi300x")
    product = Product(gpu, mnemonic)
    cycles = cycles_of(gpu, product.code, waves=8, laps=4, **product.registers)
    assert 8 * product.operations / cycles == about(operations)


def test_the_whole_mi300x_does_1307_tflops_of_fp16():
    gpu, groups = whole("mi300x"), 304
    product = Product(gpu, FP16_PRODUCTS["mi300x"])
    kernel = build(gpu, loop(product.code, repeats=8), **product.registers)
    _, short, long = (launch(kernel, laps, groups=groups, waves=4) for laps in (1, 1, 3))
    microseconds = (long.cycles - short.cycles) / long.clock_mhz
    assert groups * 4 * (2 * 8) * product.operations / microseconds / 1e6 == about(1307)


def test_each_of_eight_dies_has_its_own_l2_in_front_of_one_infinity_cache():
    size = 256 * KIB
    for groups, dies in ((1, 1), (2, 2), (8, 8), (32, 8)):
        counters = counters_of_reading(whole("mi300x"), size, groups=groups)
        assert counters["FETCH_SIZE"] * KIB == about(dies * size)
        assert counters["DRAM_READ_BYTES"] == about(size)


@pytest.mark.parametrize(("sleepers", "rounds"), [(38, 1), (39, 2)])
def test_every_eighth_group_goes_to_the_same_die_of_38_cus(sleepers, rounds):
    code = f"s_and_b32 s16, s2, {DIES - 1}\n s_cbranch_scc1 2f\n {SLEEP}\n 2:"
    # Each group takes all the LDS of a CU.
    profile = launch(build(whole("mi300x"), code), groups=DIES * sleepers, lds=64 * KIB)
    assert round(profile.cycles / profile.wave_lifetimes.longest) == rounds


def test_a_die_sees_4_mib_of_l2_and_256_mib_of_infinity_cache():
    assert_latency_steps_at(whole("mi300x"), [32 * KIB, 4 * MIB, 256 * MIB])


def test_the_order_of_groups_changes_the_l2_hit_rate():
    gpu, tile_shift = whole("mi300x"), 18

    def hit_percent(choose_tile):
        """Eight groups read each of eight tiles."""
        start = f"{choose_tile}\n s_lshl_b32 s16, s16, {tile_shift}\n v_add_u32 v1, s16, v1"
        kernel, data = build(gpu, read_lines(gpu, start)), np.zeros(8 << tile_shift, np.uint8)
        return launch(kernel, (1 << tile_shift) // (4 * KIB), groups=64, data=data).counters["L2CacheHit"]

    assert hit_percent("s_lshr_b32 s16, s2, 3") < 1  # neighbours share a tile
    assert hit_percent("s_and_b32 s16, s2, 7") == about(100 * 7 / 8)


def test_cdna5_runs_wave32_on_four_32_lane_simds():
    gpu = cut_down("mi455x")
    source = "kernel void count(global int* x) { *x = 1; }"
    count = gpu.compile(source=source, language="opencl")["count"]
    assert count.profile(1, 128, [np.zeros(1, np.int32)]).counters["SQ_WAVES"] == 4
    cycles = [cycles_of(gpu, EIGHT_VECTOR, waves=waves, repeats=8) / 8 for waves in (1, 4, 16)]
    assert cycles == about([1, 1, 4])
