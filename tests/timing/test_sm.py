"""Behaviour 27: the structure of NVIDIA's SM, under RDNA's wave32 code."""

import json
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from tests.support.command_line import wavelane
from tests.support.timing import (
    KIB,
    SLEEP,
    Product,
    build,
    cut_down,
    cycles_of,
    each,
    launch,
    read_lines,
    resident_waves,
)

FLOAT, INTEGER = "v_add_f32 v{0}, v1, v2", "v_add_nc_u32 v{0}, v1, v2"
SAXPY = Path(__file__).parents[2] / "examples/saxpy.toml"


def cycles_a_simd(chip, *lines):
    """For one of each line, with four waves on every SIMD."""
    gpu = cut_down(chip)
    return cycles_of(gpu, each("\n".join(lines)), waves=16) / (4 * 8)


@pytest.mark.parametrize(
    ("chip", "floats", "integers", "both"),
    [("sm-turing", 2, 2, 2), ("sm-ada", 1, 2, 2), ("sm-hopper", 1, 2, 2), ("rx5700xt", 1, 1, 2)],
)
def test_turing_issues_integers_beside_floats_where_rdna_shares_one_pipe(chip, floats, integers, both):
    measured = [
        cycles_a_simd(chip, *lines) for lines in ([FLOAT], [INTEGER], [FLOAT, INTEGER.replace("v{0}", "v3")])
    ]
    assert measured == pytest.approx([floats, integers, both], rel=0.05)


@pytest.mark.parametrize(("chip", "lanes"), [("sm-turing", 2), ("sm-ada", 2), ("sm-hopper", 64)])
def test_an_sm_s_fp64_lanes(chip, lanes):
    assert cycles_a_simd(chip, "v_fma_f64 v[8:9], v[2:3], v[4:5], v[6:7]") == pytest.approx(
        128 / lanes, rel=0.03
    )


def test_scalar_work_takes_an_issue_slot_on_an_sm_and_none_on_rdna():
    lines = FLOAT, "s_mov_b32 s16, s17"
    assert cycles_a_simd("sm-ada", *lines) == pytest.approx(2, rel=0.05)
    assert cycles_a_simd("rx5700xt", *lines) == pytest.approx(1, rel=0.05)


def test_a_vopd_pair_is_two_instructions_and_transcendentals_have_four_lanes():
    assert cycles_a_simd("sm-ada", "v_dual_mul_f32 v8, v1, v2 :: v_dual_mul_f32 v9, v2, v3") == pytest.approx(
        2, rel=0.05
    )
    assert cycles_a_simd("sm-ada", "v_exp_f32 v{0}, v1") == pytest.approx(8, rel=0.05)


@pytest.mark.parametrize(
    ("chip", "threads"), [("sm-turing", 1024), ("sm-ada", 1536), ("sm-hopper", 2048), ("vega64", 2560)]
)
def test_resident_threads(chip, threads):
    kernel = build(cut_down(chip), SLEEP)
    waves = 256 // kernel.wave_size
    assert resident_waves(kernel, groups=120, waves=waves) * kernel.wave_size == threads


def test_a_hopper_sm_does_twice_the_fp16_operations_of_a_cdna_3_cu():
    def operations_a_clock(chip, mnemonic):
        product = Product(gpu := cut_down(chip), mnemonic)
        return 8 * product.operations / cycles_of(gpu, product.code, waves=8, **product.registers)

    assert operations_a_clock("sm-hopper", "v_wmma_f32_16x16x16_f16") == pytest.approx(4096, rel=0.03)
    assert operations_a_clock("mi300x", "v_mfma_f32_32x32x8_f16") == pytest.approx(2048, rel=0.03)


def test_shared_memory_comes_out_of_the_l1():
    kernel = build(gpu := cut_down("sm-turing"), read_lines(gpu) + "s_mov_b32 s14, s15\n" + read_lines(gpu))

    def misses(lds):
        return launch(kernel, 16, 16, data=np.zeros(64 * KIB, np.uint8), lds=lds).counters["TCP_MISS"]

    assert [misses(0), misses(64 * KIB), misses(0)] == [512, 1024, 512]


def test_wave64_code_is_refused():
    with pytest.raises(wl.Unsupported, match="warps of 32"):
        launch(build(cut_down("sm-ada"), "", wave_size=64))


@pytest.mark.parametrize("as_json", [[], ["--json"]])
@pytest.mark.parametrize("command", ["run", "profile", "check", "occupancy", "compare", "gpus"])
def test_every_output_says_that_it_is_a_what_if(command, as_json):
    words = ["sm-turing"] if command == "gpus" else [SAXPY, "--gpu", "sm-turing"]
    words += ["--gpu", "rx5700xt"] * (command == "compare") + ["--groups", "4"] * (
        command not in ("gpus", "occupancy")
    )
    printed = wavelane(command, *words, *as_json).succeeded().out
    text = " ".join((str(json.loads(printed)) if as_json else printed).lower().split())
    assert "what-if" in text
    assert "no nvidia card" in text


def test_so_do_the_page_and_the_trace(tmp_path):
    profile = launch(build(cut_down("sm-ada"), each(INTEGER)))
    profile.save_html(tmp_path / "page")
    profile.save_trace(tmp_path / "trace")
    assert all(b"predicts no NVIDIA card" in path.read_bytes() for path in tmp_path.iterdir())
