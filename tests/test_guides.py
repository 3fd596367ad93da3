"""The tour and the tuning guide: every command runs, prints what the page shows, and bears out the text."""

import contextlib
import functools
import io
import itertools
import re
import runpy
import shlex
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pytest

from tests.support.command_line import wavelane

pytestmark = pytest.mark.thorough

ROOT = Path(__file__).parent.parent
TOUR, TUNING = ROOT / "docs/tour.md", ROOT / "docs/tuning.md"
NUMBER = re.compile(r"(?<![\w:.])\d[\d,]*(?:\.\d+)?")  # not in a name, nor a line number
MICROSECONDS = re.compile(r"([\d.,]+) µs")

BOTTLENECKS = {
    "transpose": {"naive": "strided access", "tiled": "bank conflicts", "padded": "DRAM"},
    "sgemm": {
        "naive": "strided access",
        "coalesced": "vector cache",
        "tiled": "LDS",
        "blocked": "LDS",
        "matrix": "matrix",
    },
}
STEPS = [(kernel, step) for kernel, steps in BOTTLENECKS.items() for step in steps]


def blocks_of(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


def commands_of(page):
    """Each with the output that the page shows for it."""
    text = re.sub(r"\\\n\s*", "", "".join(blocks_of(page, "console")))
    return dict(entry.split("\n", 1) for entry in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:])


SHOWN = commands_of(TOUR) | commands_of(TUNING)
EXPERIMENTS = [Path(command).stem for command in commands_of(TOUR)]


class Outcome(NamedTuple):
    printed: str
    names: dict  # a script's globals


@functools.cache
def run(command):
    program, *arguments = shlex.split(command)
    with contextlib.chdir(ROOT):
        if program == "wavelane":
            return Outcome(wavelane(*arguments).succeeded().out, {})
        assert program == "python"
        with (
            mock.patch.object(sys, "argv", arguments),
            mock.patch.object(sys, "path", [str((ROOT / arguments[0]).parent), *sys.path]),
            contextlib.redirect_stdout(io.StringIO()) as printed,
        ):
            names = runpy.run_path(arguments[0], run_name="__main__")
        return Outcome(printed.getvalue(), names)


def experiment(name):
    return run(f"python examples/tour/{name}.py")


def numbers_in(text):
    return [float(number.replace(",", "")) for number in NUMBER.findall(text)]


def column(name, heading):
    """Of the table that an experiment prints, by the rows' labels."""
    headings, *rows = (re.split(r" {2,}", line) for line in experiment(name).printed.splitlines())
    return {row[0]: numbers_in(row[headings.index(heading)])[0] for row in rows}


def near(expected, within=0.05):
    return pytest.approx(expected, rel=within)


@pytest.mark.parametrize("page", [TOUR, TUNING], ids=lambda page: page.name)
def test_every_block_is_a_command_or_an_excerpt_of_source(page):
    fences = re.findall(r"^```(.*)", page.read_text("utf-8"), re.MULTILINE)
    assert set(fences[::2]) <= {"console", "cpp"}
    assert len(commands_of(page)) == fences.count("console") == (17 if page is TOUR else 10)


@pytest.mark.parametrize("command", SHOWN)
def test_a_command_prints_what_the_page_shows(command):
    """Figures may drift by a tenth, or by one in a small whole number, before the page is out of date."""

    def is_like(shown, printed):
        if NUMBER.sub("#", shown).split() != NUMBER.sub("#", printed).split():
            return False
        return all(
            new == pytest.approx(old, rel=0.1, abs=old.is_integer())
            for old, new in zip(numbers_in(shown), numbers_in(printed), strict=True)
        )

    printed, shown = run(command).printed, SHOWN[command].splitlines()
    assert shown
    stale = [line for line in shown if line and not any(is_like(line, each) for each in printed.splitlines())]
    assert stale == [], printed


def test_each_experiment_is_in_the_tour_with_its_picture():
    scripts = {path.stem for path in (ROOT / "examples/tour").glob("*.py")} - {"common"}
    pictures = re.findall(r"!\[.+?\]\((.+?)\)", TOUR.read_text("utf-8") + TUNING.read_text("utf-8"))
    assert set(EXPERIMENTS) == scripts
    assert pictures == [f"images/tour/{name}.png" for name in EXPERIMENTS]
    for picture in pictures:
        assert (TOUR.parent / picture).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_experiment_draws_an_opaque_picture(name, tmp_path, monkeypatch):
    image = pytest.importorskip("matplotlib.image")
    names, path = experiment(name).names, tmp_path / "picture.png"
    monkeypatch.setattr(sys, "argv", [name, "--picture", str(path)])
    names["draw_if_asked"](names["draw"])
    pixels = image.imread(path)
    is_coloured = np.ptp(pixels[..., :3], axis=2) > 0.2
    assert (pixels[..., 3] == 1).all()
    assert is_coloured.mean() > 0.002


@pytest.mark.parametrize("kind", ["dependent", "independent"])
def test_up_to_four_waves_each_issue_every_fourth_cycle(kind):
    assert column("rhythm", f"cycles per {kind} add") == near({"1": 4, "4": 4, "8": 8})


def test_uniform_work_moves_to_the_scalar_unit_and_overlaps():
    vector, scalar = (column("scalar_unit", f"{unit} instructions a wave") for unit in ("vector", "scalar"))
    cycles, turns = column("scalar_unit", "cycles"), 4 * 4  # four waves on a SIMD, four cycles each
    uniform = 512 * 6  # three shifts and three exclusive ors in each step
    assert vector["seed_per_lane"] - vector["seed_per_wave"] == near(uniform)
    assert scalar["seed_per_wave"] == near(uniform)
    assert cycles["seed_per_lane"] == near(turns * vector["seed_per_lane"])
    assert cycles["seed_per_wave"] == near(turns * uniform, within=0.15)


def test_lanes_are_wasted_in_the_tiles_on_the_edge_and_fewer_in_wave32():
    covered, wasted = experiment("divergence").names["covered"], column("divergence", "lanes wasted")
    for height in (8, 4):
        tiles = {(y // height, x // 8) for y, x in np.argwhere(covered)}
        assert wasted[f"wave{8 * height}"] == len(tiles) * 8 * height - covered.sum()
    assert wasted["wave32"] < wasted["wave64"]


def test_waves_share_256_registers_and_hide_latency_until_the_alu_is_busy():
    waves, cycles = column("occupancy", "waves per SIMD"), column("occupancy", "cycles")
    assert waves == {vgprs: min(10, 256 // int(vgprs)) for vgprs in waves}
    assert cycles["256"] / cycles["128"] == near(2)
    assert 1 < cycles["32"] / cycles["24"] < 1.1
    assert column("occupancy", "vector ALU busy")["24"] > 80


def test_rdna_finishes_a_small_dispatch_sooner_and_a_large_one_level_with_gcn():
    gcn, rdna = (column("small_dispatch", f"{design} cycles") for design in ("GCN", "RDNA"))
    assert gcn["64"] == near(gcn["512"])
    assert rdna["64"] == near(rdna["128"])
    assert 2.5 < gcn["128"] / rdna["128"] <= 4
    assert rdna["1,024"] == near(gcn["1,024"])


def test_dual_issue_doubles_the_rate():
    assert column("dual_issue", "TFLOPS") == near({"wave32": 30.7, "wave32 in pairs": 61.4, "wave64": 61.4})


def test_dynamic_registers_fill_the_wave_slots():
    # A lane has 1,536 registers, and a fixed 256 round up to 264.
    assert column("dynamic_registers", "most waves per SIMD") == {"fixed": 1536 // 264, "dynamic": 16}
    cycles = column("dynamic_registers", "cycles")
    assert 2 < cycles["fixed"] / cycles["dynamic"] <= 16 / 5


def test_latency_steps_up_at_each_cache_and_nowhere_else():
    latencies = experiment("cache_staircase").names["latencies"]
    capacities = [16 << 10, 128 << 10, 4 << 20, 128 << 20]
    assert min(latencies) < capacities[0] < capacities[-1] < max(latencies)
    for small, large in itertools.pairwise(latencies):
        if any(small < capacity < large for capacity in capacities):
            assert latencies[large] > 1.2 * latencies[small]
        else:
            assert latencies[large] == near(latencies[small])


def test_lanes_and_matrix_cores_come_close_to_their_published_peaks():
    peaks = {"vector_fp32": 256, "matrix_fp32": 256, "matrix_fp16": 2048, "matrix_fp8": 4096}
    assert column("matrix_cores", "operations a clock") == near(peaks)
    assert column("matrix_cores", "TFLOPS on 304 CUs")["matrix_fp16"] == near(1307)


def test_groups_on_one_die_share_what_its_l2_has_fetched():
    spread, together = "neighbours share a tile", "every eighth shares a tile"
    assert column("dies", "L2 hits") == pytest.approx({spread: 0, together: 100 * 7 / 8}, abs=3)
    assert column("dies", "MiB into the L2s") == near({spread: 8 * 8, together: 8})
    assert column("dies", "cycles")[together] < column("dies", "cycles")[spread]


def profile_of(kernel, step):
    (command,) = (each for each in SHOWN if f"profile examples/tuning/{kernel}/{step}.toml" in each)
    return run(command).printed


def microseconds(printed, label="time"):
    (line,) = (line for line in printed.splitlines() if line.startswith(f"  {label}  "))
    return numbers_in(MICROSECONDS.search(line)[1])[0]


@pytest.mark.parametrize(("kernel", "step"), STEPS)
def test_a_step_computes_what_numpy_does(kernel, step, tmp_path):
    paths = [tmp_path / f"{index}.npy" for index in range(3 if kernel == "sgemm" else 2)]
    saves = [f"--save={index}={path}" for index, path in enumerate(paths)]
    wavelane("run", ROOT / f"examples/tuning/{kernel}/{step}.toml", *saves).succeeded()
    *inputs, result = (np.load(path).astype(np.float64) for path in paths)
    if kernel == "sgemm":
        np.testing.assert_allclose(result, np.matmul(*inputs), rtol=2e-6)
    else:
        np.testing.assert_array_equal(result, np.transpose(*inputs))


@pytest.mark.parametrize(("kernel", "step"), STEPS)
def test_a_steps_profile_names_the_problem_that_the_text_discusses(kernel, step):
    assert f"Bottleneck: {BOTTLENECKS[kernel][step]}," in profile_of(kernel, step)


@pytest.mark.parametrize(
    ("kernel", "step", "code"),
    [
        ("transpose", "naive", "out[(left + x) * n"),
        ("transpose", "tiled", "tile[x][y]"),
        ("sgemm", "naive", "a[row * N + k]"),
        ("sgemm", "tiled", "a_tile[y][k] * b_tile[k][x]"),
        ("sgemm", "blocked", "sums[i][j] +="),
        ("sgemm", "matrix", "mfma"),
    ],
)
def test_the_bottleneck_is_on_the_line_to_blame(kernel, step, code):
    number = int(re.search(r"Bottleneck: .*\.hip:(\d+)", profile_of(kernel, step))[1])
    assert code in (ROOT / f"examples/tuning/{kernel}/{kernel}.hip").read_text().splitlines()[number - 1]


@pytest.mark.parametrize("kernel", BOTTLENECKS)
def test_each_step_is_faster_than_the_one_before(kernel):
    times = [microseconds(profile_of(kernel, step)) for step in BOTTLENECKS[kernel]]
    assert all(before > 1.1 * after for before, after in itertools.pairwise(times)), times


@pytest.mark.parametrize(
    ("kernel", "step", "change", "fixed"),
    [
        ("transpose", "naive", "perfect coalescing", "padded"),
        ("transpose", "tiled", "no bank conflicts", "padded"),
        ("sgemm", "naive", "perfect coalescing", "coalesced"),
    ],
)
def test_a_fix_gains_what_was_predicted(kernel, step, change, fixed):
    predicted = microseconds(profile_of(kernel, step), change)
    assert microseconds(profile_of(kernel, fixed)) == near(predicted, within=0.1)


def test_the_guide_quotes_the_kernels_as_they_are():
    sources = "".join(path.read_text() for path in (ROOT / "examples/tuning").glob("*/*.hip"))
    sources = sources.replace("[PITCH]", "[TILE + 1]")  # as `padded` has it
    quoted = [line.strip() for block in blocks_of(TUNING, "cpp") for line in block.splitlines()]
    assert quoted
    assert [line for line in quoted if line not in sources] == []


def test_the_other_steps_compile_for_a_chip_without_matrix_cores():
    wavelane("disasm", ROOT / "examples/tuning/sgemm/blocked.toml", "--gpu", "rx6900xt").succeeded()


def test_priority_shortens_the_small_kernel_s_wait_and_not_the_whole():
    alone, shared, urgent = column("queues", "µs until it ends").values()
    assert alone > 1.5 * shared > 2 * urgent
    assert list(column("queues", "µs until both end").values()) == near([alone + 40] * 3)


def test_three_buffers_hide_all_but_the_first_and_the_last_copy():
    total, copying = column("copies", "µs"), column("copies", "µs of copies")["1"]
    assert total["3"] == near(total["1"] - copying * 16 / 18, within=0.1)


def test_managed_memory_is_slow_once_and_pinned_memory_always():
    first, second = (
        column("managed_memory", each) for each in ("µs until the first ends", "µs for the second")
    )
    over_the_link = (16 << 20) / 31.5e3  # µs on PCIe 4.0 x16
    assert second["managed"] == second["device"] < over_the_link / 20
    assert first["managed"] > first["managed, prefetched"] > over_the_link < second["pinned"]


def test_the_governor_holds_the_limit():
    clock, watts, time = (column("power", each) for each in ("MHz", "watts", "µs a launch"))
    assert watts["settled"] == near(175 / 16)
    assert time["settled"] / time["at first"] == near(clock["at first"] / clock["settled"])


def test_integer_work_costs_an_sm_less_than_half_of_what_it_costs_rdna():
    rdna, sm = (column("integer_pipe", f"cycles on {chip}") for chip in ("rx5700xt", "sm-turing"))
    assert sm["0"] == near(16 * 32 / 64, within=0.1)  # 16 multiply-adds of a wave on 64 lanes
    assert sm["4"] - sm["0"] < (rdna["4"] - rdna["0"]) / 2


def test_a_chain_leaves_three_of_vliw4s_slots_idle_and_four_chains_draw_level_with_gcn():
    terascale, gcn = (column("slots", f"ALUs at work on {chip}") for chip in ("hd6970", "hd7970"))
    assert gcn == near({"1": 64, "2": 64, "4": 64})
    assert terascale == near({"1": 16, "2": 32, "4": 64}, within=0.08)
    assert column("slots", "slots filled") == near({"1": 1, "2": 2, "4": 4}, within=0.08)


def test_the_accelerator_saves_instructions_and_leaves_the_lanes_as_idle():
    (software, accelerated), (slow, fast) = (
        column("rays", each).values() for each in ("instructions", "cycles")
    )
    assert (software > 3 * accelerated, slow > 1.5 * fast) == (True, True)
    assert all(25 < share < 45 for share in column("rays", "lanes active").values())
