"""Kernels with one planted problem each."""

import functools
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl

SOURCE = Path(__file__).with_name("planted.hip")
CUS = 8
GROUP_SIZE = 256
# An eighth or a twelfth of the chip, with as much of its memory system.
CHIPS = {
    "vega64": {"l2.size": "512KiB", "memory.channels": 2, "memory.gb_per_s": 60},
    "rx7900xtx": {
        "l2.size": "512KiB",
        "infinity_cache.size": "8MiB",
        "memory.channels": 2,
        "memory.gb_per_s": 80,
    },
    "mi300x": {"dies": 1, "l2.size": "1MiB", "memory.channels": 4, "memory.gb_per_s": 140},
}
GROUPS = {"registers": 12 * CUS, "dram": 64 * CUS, "few_groups": 1, "chain": 4, "chase": CUS}


@functools.cache
def module(chip, is_fixed):
    gpu = wl.Gpu(chip, overrides={"cus": CUS, "shader_engines": 2, **CHIPS[chip]})
    return gpu, gpu.compile(SOURCE, options=[f"-DFIXED={int(is_fixed)}"])


@functools.cache
def profile(chip, name, *, is_fixed=False, what_if=False):
    gpu, kernels = module(chip, is_fixed)
    gpu.flush_caches()
    arrays = [np.zeros(1 << 19, np.float32) for _ in range(2)]
    return kernels[name].profile(GROUPS.get(name, 4 * CUS), GROUP_SIZE, arrays, what_if=what_if)


def marked_line(name):
    lines = SOURCE.read_text().splitlines()
    return next((number for number, line in enumerate(lines, 1) if line.endswith(f"// {name}")), None)


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("banks", "bank conflicts"),
        ("strides", "strided access"),
        ("registers", "low occupancy"),
        ("divergence", "divergence"),
        ("chase", "dependent chain"),
        ("dram", "DRAM"),
        ("atomics", "contended atomics"),
        ("few_groups", "too few groups"),
    ],
)
def test_the_planted_problem_is_named_with_its_line(chip, name, problem):
    found = profile(chip, name)
    place = found.problems[0].place
    assert found.bottleneck == problem
    assert (place and place.line) == marked_line(name)


def test_a_chain_of_arithmetic_stalls_rdna_and_not_gcn():
    rdna = profile("rx7900xtx", "chain").problems[0]
    assert (rdna.name, rdna.place.line) == ("dependent chain", marked_line("chain"))
    assert "dependent chain" not in [each.name for each in profile("vega64", "chain").problems]


def test_low_occupancy_names_the_registers():
    assert "VGPRs" in profile("mi300x", "registers").problems[0].sentence


@pytest.mark.parametrize("chip", CHIPS)
@pytest.mark.parametrize(
    ("name", "change"),
    [("banks", "no bank conflicts"), ("strides", "perfect coalescing"), ("registers", "more waves resident")],
)
def test_what_if_predicts_the_time_of_the_fixed_kernel(chip, name, change):
    before, fixed = profile(chip, name, what_if=True), profile(chip, name, is_fixed=True)
    (predicted,) = (each for each in before.what_if if each.change == change)
    assert [each.seconds for each in before.what_if] == sorted(each.seconds for each in before.what_if)
    assert predicted.speed_up > 1.5
    assert fixed.seconds == pytest.approx(predicted.seconds, rel=0.2)
    assert before.bottleneck not in [each.name for each in fixed.problems if each.weight > 0.3]
    if marked_line(name):
        assert predicted.places[0].line == marked_line(name)


def test_twice_the_bandwidth_predicts_a_chip_that_has_it():
    predicted = {each.change: each for each in profile("vega64", "dram", what_if=True).what_if}
    gpu = wl.Gpu(
        "vega64", overrides={"cus": CUS, "shader_engines": 2, **CHIPS["vega64"], "memory.gb_per_s": 120}
    )
    arrays = [np.zeros(1 << 19, np.float32) for _ in range(2)]
    faster = gpu.compile(SOURCE, options=["-DFIXED=0"])["dram"].profile(GROUPS["dram"], GROUP_SIZE, arrays)
    assert faster.seconds == pytest.approx(predicted["twice the bandwidth"].seconds, rel=0.05)
    assert predicted["all hits in L2"].seconds < faster.seconds
