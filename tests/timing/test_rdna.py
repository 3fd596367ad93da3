"""How RDNA's work-group processor and caches behave, measured from machine code."""

import numpy as np
import pytest

import wavelane as wl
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
    front_end_misses,
    launch,
    loop,
    read_lines,
    resident_waves,
    rows,
    whole,
)

CHIPS = ("rx5700xt", "rx6900xt", "rx7900xtx", "rx9070xt")
CU_MODE = {"workgroup_processor_mode": 0}
EIGHT_VECTOR = each("v_add_f32 v{0}, v1, v2")
EIGHT_SCALAR = "\n".join(f"s_mov_b32 s{16 + index}, s12" for index in range(8))
CHAIN = "v_add_f32 v8, v8, v2"
SIXTEEN_FMAS = each("v_fmac_f32 v{0}, v1, v2", 16)
EIGHT_PAIRS = "\n".join(
    f"v_dual_fmac_f32 v{first}, v1, v2 :: v_dual_fmac_f32 v{first + 1}, v2, v3" for first in range(8, 24, 2)
)


def about(figure):
    return pytest.approx(figure, rel=0.03)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize("body", [EIGHT_VECTOR, EIGHT_SCALAR], ids=["vector", "scalar"])
def test_each_of_a_cus_two_simds_issues_a_wave32_instruction_every_cycle(chip, body):
    cycles = [cycles_of(cut_down(chip), body, waves=waves, repeats=8, **CU_MODE) / 8 for waves in (1, 2, 8)]
    assert cycles == about([1, 1, 4])


@pytest.mark.parametrize("chip", CHIPS)
def test_a_dependent_instruction_waits_about_five_cycles(chip):
    assert 4 <= cycles_of(cut_down(chip), CHAIN) <= 6


@pytest.mark.parametrize(
    ("chip", "hint"), [("rx5700xt", ""), ("rx7900xtx", "s_delay_alu instid0(VALU_DEP_1)")]
)
def test_other_waves_fill_the_wait_of_a_dependent_instruction(chip, hint):
    cycles = cycles_of(cut_down(chip), f"{hint}\n {CHAIN}", waves=20, repeats=16, **CU_MODE)
    assert cycles <= 1.1 * 10


@pytest.mark.parametrize("chip", ["rx5700xt", "rx6900xt"])
def test_a_wave64_runs_in_two_passes_on_one_simd(chip):
    gpu = cut_down(chip)
    cycles = [cycles_of(gpu, EIGHT_VECTOR, waves=waves, wave_size=64, **CU_MODE) / 8 for waves in (1, 2, 4)]
    # The first wave leaves the other SIMD to the second.
    assert cycles == about([2, 2, 4])


@pytest.mark.parametrize("wave_size", [32, 64])
def test_peak_arithmetic_of_a_cu_equals_gcns(wave_size):
    gcn = cycles_of(cut_down("vega64"), EIGHT_VECTOR, waves=8)
    rdna = cycles_of(
        cut_down("rx5700xt"), EIGHT_VECTOR, waves=512 // wave_size, wave_size=wave_size, **CU_MODE
    )
    assert rdna == about(gcn)


def test_a_small_dispatch_finishes_sooner_than_on_gcn():
    def cycles_for_64_items(chip):
        kernel = build(cut_down(chip), loop(EIGHT_VECTOR, repeats=16))
        return launch(kernel, 64, waves=64 // kernel.wave_size).cycles

    # Two wave32s fill 64 lanes, where one wave64 has 16.
    assert 3 < cycles_for_64_items("vega64") / cycles_for_64_items("rx5700xt") <= 4


@pytest.mark.parametrize("chip", CHIPS)
def test_a_group_spreads_over_both_cus_unless_built_for_cu_mode(chip):
    gpu = cut_down(chip)
    assert cycles_of(gpu, EIGHT_VECTOR, waves=8, repeats=8, workgroup_processor_mode=1) / 8 == about(2)
    assert cycles_of(gpu, EIGHT_VECTOR, waves=8, repeats=8, **CU_MODE) / 8 == about(4)


@pytest.mark.parametrize(("wgp_mode", "groups"), [(1, 128 // 40), (0, 2 * (64 // 40))])
def test_the_two_cus_of_a_wgp_pool_their_lds(wgp_mode, groups):
    kernel = build(cut_down("rx5700xt"), SLEEP, workgroup_processor_mode=wgp_mode)
    assert resident_waves(kernel, groups=12, lds=40 * KIB) == groups


@pytest.mark.parametrize("chip", ["rx5700xt", "rx7900xtx"])
def test_the_two_cus_of_a_wgp_share_the_instruction_and_scalar_caches(chip):
    gpu = cut_down(chip, cus=8)
    alone = front_end_misses(gpu, 1, **CU_MODE)
    assert alone.all()
    assert (front_end_misses(gpu, 8, **CU_MODE) == 4 * alone).all()


@pytest.mark.parametrize(
    ("chip", "capacities"),
    [
        ("rx5700xt", [16 * KIB, 128 * KIB, 4 * MIB]),
        ("rx6900xt", [16 * KIB, 128 * KIB, 4 * MIB, 128 * MIB]),
        ("rx7900xtx", [32 * KIB, 256 * KIB, 6 * MIB, 96 * MIB]),
        ("rx9070xt", [32 * KIB, 8 * MIB, 64 * MIB]),
    ],
)
def test_latency_against_footprint_shows_each_cache(chip, capacities):
    assert_latency_steps_at(cut_down(chip), capacities)


def test_each_cu_has_an_l0_and_each_shader_array_an_l1_in_front_of_one_l2():
    size, cus, arrays = 8 * KIB, 40, 4
    counters = counters_of_reading(whole("rx5700xt"), size, groups=cus, **CU_MODE)
    lines = size // 128
    assert counters["TCP_MISS"] == cus * lines
    # Code and arguments come the same way.
    assert arrays * lines <= counters["GL1C_MISS"] < (arrays + 1) * lines
    assert size <= counters["DRAM_READ_BYTES"] < 2 * size


@pytest.mark.parametrize(("chip", "has_infinity_cache"), [("rx5700xt", False), ("rx6900xt", True)])
def test_from_rdna2_on_what_overflows_the_l2_need_not_come_from_memory(chip, has_infinity_cache):
    gpu, data = cut_down(chip), np.zeros(8 * MIB, np.uint8)
    kernel = build(gpu, read_lines(gpu))
    launch(kernel, data.size // (4 * KIB), data=data)
    again = launch(kernel, data.size // (4 * KIB), data=data)
    assert (again.counters["DRAM_READ_BYTES"] < data.size // 100) == has_infinity_cache


@pytest.mark.parametrize("shape", ["disc", "diagonal", "horizontal", "vertical"])
def test_8x4_waves_never_waste_more_lanes_at_an_edge_than_8x8_waves(shape):
    source = """
        kernel void shade(global const int* covered, global int* image) {
            int pixel = get_global_id(1) * 32 + get_global_id(0);
            if (covered[pixel]) image[pixel] = pixel;
        }
    """
    y, x = np.indices((32, 32))
    shapes = {"disc": x * x + y * y < 700, "diagonal": x > y, "horizontal": y < 11, "vertical": x < 11}
    covered, wasted = shapes[shape], {}
    for height, options in ((4, []), (8, ["-mwavefrontsize64"])):
        shade = cut_down("rx5700xt").compile(source=source, language="opencl", options=options)["shade"]
        profile = shade.profile((4, 4), (8, 8), [covered.astype(np.int32), np.zeros((32, 32), np.int32)])
        (store,) = rows(profile, "global_store")
        wasted[height] = store.issues * 8 * height - store.active_lanes
        touched_tiles = covered.reshape(-1, height, 4, 8).any(axis=(1, 3)).sum()
        assert wasted[height] == touched_tiles * 8 * height - covered.sum()
    assert wasted[4] <= wasted[8]


def rx7900xtx_tflops(sixteen_fmas, wave_size=32):
    cycles = cycles_of(cut_down("rx7900xtx"), sixteen_fmas, waves=16, wave_size=wave_size)
    wgps, gigahertz = 48, 2.5
    return 2 * 16 * wave_size * 16 / cycles * wgps * gigahertz / 1000


def test_rdna3_reaches_half_its_peak_single_issued():
    assert rx7900xtx_tflops(SIXTEEN_FMAS) == about(30.7)


def test_rdna3_reaches_its_peak_with_vopd_pairs_or_one_cycle_wave64():
    assert rx7900xtx_tflops(EIGHT_PAIRS) == about(61.4)
    assert rx7900xtx_tflops(SIXTEEN_FMAS, wave_size=64) == about(61.4)


@pytest.mark.parametrize(("second_source", "tflops"), [(4, 61.4), (5, 30.7)])
def test_vopd_pairs_gain_only_if_they_respect_the_register_banks(second_source, tflops):
    # The assembler refuses v1 beside v5, so this encodes v_dual_fmac_f32 vX, v1, v2 :: vY, vSECOND, v3.
    pairs = "\n".join(
        f".long {0xC800_0000 | 2 << 9 | 256 + 1}, {first << 24 | first << 16 | 3 << 9 | 256 + second_source}"
        for first in range(8, 24, 2)
    )
    assert rx7900xtx_tflops(pairs) == about(tflops)


def wmma_cycles(chip, mnemonic):
    product = Product(cut_down(chip), mnemonic)
    return cycles_of(cut_down(chip), product.code, laps=4, **product.registers) / 2


def test_wmma_comes_with_rdna3_and_is_twice_as_fast_on_rdna4():
    assert wmma_cycles("rx7900xtx", "v_wmma_f32_16x16x16_f16") == 32
    assert wmma_cycles("rx9070xt", "v_wmma_f32_16x16x16_f16") == 16
    with pytest.raises(wl.InputError, match="not supported"):
        wmma_cycles("rx6900xt", "v_wmma_f32_16x16x16_f16")


def test_fp8_wmma_comes_with_rdna4_at_twice_the_rate_of_fp16():
    assert wmma_cycles("rx9070xt", "v_wmma_f32_16x16x16_fp8_fp8") == 8
    with pytest.raises(wl.InputError, match="not supported"):
        wmma_cycles("rx7900xtx", "v_wmma_f32_16x16x16_fp8_fp8")


def test_rdna3s_wmma_does_not_overlap_with_the_vector_instructions_of_other_waves():
    gpu = cut_down("rx7900xtx")
    product = Product(gpu, "v_wmma_f32_16x16x16_f16")
    body = "\n".join([product.code, *4 * [EIGHT_VECTOR]])
    assert cycles_of(gpu, body, waves=16, laps=4, **product.registers) / 4 == about(2 * 32 + 4 * 8)


def test_waves_that_take_and_return_registers_raise_occupancy():
    take = "2: s_alloc_vgpr 256\n s_cbranch_scc0 2b\n"
    work, give_back = "v_mov_b32 v255, 0\n s_sleep 1\n", "s_alloc_vgpr 32\n"

    def profile_of(code, **options):
        return launch(build(cut_down("rx9070xt"), code, vgprs=256), groups=80, waves=4, **options)

    fixed = profile_of(work + SLEEP)
    dynamic = profile_of(take + work + give_back + SLEEP, dynamic_vgprs=32)
    # 192 KiB hold 1,536 registers a lane, and fixed allocations come in blocks of 24.
    assert round(fixed.wave_cycles / fixed.cycles) == 4 * (1536 // 264)
    assert round(dynamic.wave_cycles / dynamic.cycles) == 4 * 16
    assert fixed.cycles / dynamic.cycles == about(16 / 5)


def test_a_wave_is_refused_registers_until_others_return_theirs():
    code = "2: s_sleep 8\n s_alloc_vgpr 256\n s_cbranch_scc0 2b\n s_sleep 127\n s_alloc_vgpr 32"
    kernel = build(cut_down("rx9070xt"), code, vgprs=256)

    def refusals(waves_per_simd):
        profile = launch(kernel, groups=waves_per_simd, waves=4, dynamic_vgprs=32)
        return rows(profile, "s_alloc_vgpr")[0].issues - 4 * waves_per_simd

    assert refusals(4) == 0
    assert refusals(7) > 0  # seven times 256 exceeds 1,536
