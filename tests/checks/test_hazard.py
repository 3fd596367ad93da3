"""The distances are those of the "manually inserted wait states" tables in AMD's manuals."""

from typing import NamedTuple

import pytest

import wavelane as wl
from tests.checks.planted import CDNA, GCN, RDNA, RDNA4, assert_clean, found, on
from tests.support.assembly import assemble, gpu_for
from tools.hazards.listing import Listing
from tools.hazards.weakening import is_caught, waits_in
from wavelane.binary import CodeObject
from wavelane.launches import examples

KIND = "hazard"
DEFINITIONS = "\n".join(f"v_mov_b32 v{number}, 1" for number in range(1, 24)) + "\ns_nop 7\n"


class Pair(NamedTuple):
    target: str
    earlier: str
    later: str
    wait_states: int


DPP = "v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf"
PAIRS = [
    Pair("gfx600", "v_readfirstlane_b32 s8, v1", "v_readlane_b32 s9, v2, s8", 4),
    Pair("gfx803", "v_mov_b32 v1, 2", DPP, 2),
    Pair(GCN, "v_cmpx_eq_u32 vcc, v1, v2", DPP, 5),
    Pair(GCN, "v_cmp_eq_u32 vcc, v1, v2", "v_div_fmas_f32 v3, v1, v2, v4", 4),
    Pair(GCN, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 0", "s_getreg_b32 s8, hwreg(HW_REG_MODE)", 2),
    Pair(CDNA, "v_rcp_f32 v1, v2", "v_add_f32 v3, v1, v1", 1),
    Pair(CDNA, "v_mov_b32 v1, 2", "v_mfma_f32_16x16x4_f32 v[4:7], v1, v2, 0", 2),
    Pair(CDNA, "v_mfma_f32_16x16x16_f16 v[4:7], v[8:9], v[10:11], 0", "v_mov_b32 v1, v4", 7),
    Pair(CDNA, "v_mfma_f32_32x32x8_f16 v[4:19], v[20:21], v[22:23], 0", "v_mov_b32 v1, v4", 11),
    Pair("gfx90a", "v_mfma_f32_16x16x16f16 v[4:7], v[8:9], v[10:11], 0", "v_mov_b32 v1, v4", 11),
]


def check(target, *lines):
    kernel = assemble(target, DEFINITIONS + "\n".join(lines))["test"]
    return kernel.check(1, kernel.wave_size, [])


@pytest.mark.parametrize("pair", PAIRS, ids=lambda pair: f"{pair.target}-{pair.earlier.split()[0]}")
def test_one_wait_state_too_few_and_just_enough(pair):
    assert_clean(check(pair.target, pair.earlier, *["s_nop 0"] * pair.wait_states, pair.later))
    finding = found(check(pair.target, pair.earlier, *["s_nop 0"] * (pair.wait_states - 1), pair.later), KIND)
    assert finding.instruction.startswith(pair.later.split()[0])
    assert finding.related.instruction.startswith(pair.earlier.split()[0])
    assert f"needs {pair.wait_states}" in finding.message


def test_a_wmma_that_feeds_the_next():
    first = "v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[16:23], 0"
    second = "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[16:23], 0"
    assert_clean(check(RDNA, first, "v_nop", second))
    found(check(RDNA, first, second), KIND)


def test_a_transcendental_result_on_rdna_3():
    earlier, later = "v_rcp_f32 v1, v2", "v_add_f32 v3, v1, v1"
    assert_clean(check(RDNA, earlier, "s_waitcnt_depctr 0xfff", later))
    assert_clean(check(RDNA4, earlier, later))
    found(check(RDNA, earlier, later), KIND)


def test_a_transcendental_s_source_on_cdna_5():
    earlier, later = "v_rcp_f32 v1, v2", "v_mov_b32 v2, 0"
    found(check("gfx1250", earlier, later), KIND)
    assert_clean(check("gfx1250", earlier, "v_nop", later))
    assert_clean(check("gfx1250", earlier, "v_dual_mov_b32 v2, 0 :: v_dual_mov_b32 v3, 0"))


def test_a_hazard_around_a_loop():
    def loop(padding):
        tail = ["s_sub_u32 s8, s8, 1", "v_mov_b32 v1, v2", padding, "s_cbranch_scc0 again"]
        return check(GCN, "s_mov_b32 s8, 2", "again:", DPP, *tail)

    assert_clean(loop("s_nop 0"))
    found(loop(""), KIND)


def test_code_that_never_runs_is_not_blamed():
    assert_clean(check(GCN, "s_cmp_eq_u32 0, 0", "s_cbranch_scc1 end", "v_mov_b32 v1, 2", DPP, "end:"))


@on(CDNA, thorough=["gfx908", "gfx90a", "gfx950"])
def test_the_compiler_s_wait_states_are_enough_and_needed(target):
    source = examples.launch_file_of("gemm_cdna").with_suffix(".hip")
    code = CodeObject(gpu_for(target).compile(source).build.code_object, source.name)
    listing = Listing(code, wl.Gpu(target).chip.target)
    assert not listing.hazards()
    assert any(is_caught(wait, listing) for wait in waits_in(listing))
