"""Unmodified Triton kernels against PyTorch, and the ways to launch them."""

import json
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
import wavelane.triton
from tests.checks.planted import on
from tests.support.command_line import wavelane_process

triton = pytest.importorskip("triton")
torch = pytest.importorskip("torch")
tl = triton.language

from tools.triton_cases.cases import FAMILIES, run_case  # noqa: E402
from tools.triton_cases.kernels import KERNELS  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:triton")

EXAMPLES = Path(__file__).parents[2] / "examples/triton"


@triton.jit
def double(source, target, count, stride, BLOCK: tl.constexpr):  # noqa: N803
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(source + places * stride, places < count)
    tl.store(target + places, (2 * values.to(tl.float32)).to(target.dtype.element_ty), places < count)


STORE_LINE = double.fn.__code__.co_firstlineno + 4


@on("gfx942", "gfx1100", exhaustive=["gfx90a", "gfx950", "gfx1201", "gfx1250"])
@pytest.mark.parametrize("name", KERNELS)
def test_an_example_matches_torch_and_has_no_findings(target, name):
    outcome = run_case(wl.Gpu(target), name, "check")
    assert not outcome.failure, outcome


@pytest.mark.parametrize("target", ["gfx942", "gfx1100"])
@pytest.mark.parametrize("seed", range(3 * len(FAMILIES)))
def test_a_seeded_case(target, seed):
    outcome = run_case(wl.Gpu(target), seed)
    assert not outcome.failure, outcome


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float8_e4m3fnuz], ids=str)
def test_strided_views_of_one_storage(dtype):
    table = torch.arange(12.0).reshape(4, 3).to(dtype)
    with wavelane.triton.use("mi300x") as device:
        double[(1,)](table[1:, 1], table[0], 3, table.stride(0), 64)
    assert table.float()[0].tolist() == [8, 14, 20]
    assert len(device.results) == 1


def test_numpy_arrays_and_the_same_kernel_on_another_chip():
    for chip in ("mi300x", "rx7900xtx", "mi300a"):
        source, target = np.arange(100, dtype=np.float32), np.zeros(50, np.float32)
        with wavelane.triton.use(chip) as device:
            double[(1,)](source[::2], target, 50, 2, 64)
        np.testing.assert_array_equal(target, 2 * source[::2])
        assert device.results[0].gpu == chip


def test_profiles_findings_and_faults_point_at_the_python_source():
    source, short = torch.ones(64), torch.zeros(60)
    with wavelane.triton.use("mi300x", "profile") as device:
        double[(1,)](source, source, 64, 1, 64)
    assert STORE_LINE in {each.place.line for each in device.results[0].by_line if each.place}
    with wavelane.triton.use("mi300x", "check") as device:
        double[(1,)](source, short, 64, 1, 64)
    (finding,) = device.findings
    assert (finding.kind, Path(finding.file).name, finding.line) == (
        "out-of-bounds",
        Path(__file__).name,
        STORE_LINE,
    )
    with wavelane.triton.use("mi300x"), pytest.raises(wl.KernelFault, match=f"target.*\n.*\n.*:{STORE_LINE}"):
        double[(1,)](source, short, 64, 1, 64)


@pytest.mark.parametrize("mode", ["run", "profile", "check"])
def test_the_autotuner_times_each_configuration_once_and_takes_the_fastest(mode):
    blocks, source, target = (64, 1024), torch.ones(1 << 17), torch.zeros(1 << 17)
    tuned = triton.autotune([triton.Config({"BLOCK": block}) for block in blocks], key=["count"])(double)

    def grid(chosen):
        return (len(source) // chosen["BLOCK"],)

    with wavelane.triton.use("rx7900xtx", mode) as device:
        tuned[grid](source, target, len(source), 1)
    assert len(device.results) == len(blocks) + 1
    assert (target == 2).all()
    seconds = {}
    for block in blocks:
        with wavelane.triton.use("rx7900xtx", "profile") as device:
            double[grid](source, target, len(source), 1, BLOCK=block)
        seconds[block] = device.results[0].seconds
    timings = {each.kwargs["BLOCK"]: median / 1e3 for each, (median, *_) in tuned.configs_timings.items()}
    assert timings == pytest.approx(seconds, rel=0.05)
    assert tuned.best_config.kwargs["BLOCK"] == min(seconds, key=seconds.get)


def test_torch_is_as_it_was_afterwards():
    was_available = torch.cuda.is_available()
    with wavelane.triton.use("mi300x"):
        assert torch.cuda.is_available()
        assert torch.ones(2, device="cuda").cuda().sum() == 2
    assert (torch.cuda.is_available(), torch.ones(1).is_cuda) == (was_available, False)


def test_refusals(monkeypatch):
    with pytest.raises(wl.Unsupported, match="only for gfx"), wavelane.triton.use("vega64"):
        pass
    with pytest.raises(wl.InputError, match="did you mean 'check'"), wavelane.triton.use("mi300x", "chek"):
        pass
    monkeypatch.setattr(triton, "__version__", "2.1.0")
    with pytest.raises(wl.Unsupported, match=r"works with Triton 3\.9"), wavelane.triton.use("mi300x"):
        pass


def test_a_script_for_cuda_runs_unchanged_under_exec(tmp_path):
    report = tmp_path / "report.json"
    command = ["exec", "--gpu", "mi300x", "--profile", "--report", report, "--", sys.executable]
    outcome = wavelane_process(*command, EXAMPLES / "vector_add.py", timeout=600).succeeded()
    (kernel,) = json.loads(report.read_text())["kernels"]
    assert (kernel["kernel"], kernel["launches"]) == ("add_kernel", 2)
    rate = float(outcome.out.split()[-2])
    assert rate == pytest.approx(3 * 4 * 2**20 / (kernel["seconds"] / 2) / 1e9, rel=0.05)


def test_a_finding_names_the_file_that_ran_and_not_a_cached_copy(tmp_path):
    """The line is in a function that the kernel calls, so the kernel's own file does not tell them apart."""
    for folder in (tmp_path / "old", tmp_path / "new"):
        folder.mkdir()
        (path := folder / "stores.py").write_text(
            "import triton\nimport triton.language as tl\n\n"
            "@triton.jit(noinline=True)\ndef store(out):\n    tl.store(out + tl.arange(0, 64), 1.0)\n"
        )
        store = runpy.run_path(str(path))["store"]

        @triton.jit
        def overrun(out):
            store(out)  # noqa: B023

        with wavelane.triton.use("mi300x", mode="check") as device:
            overrun[(1,)](np.zeros(60, np.float32))
        (finding,) = device.findings
        assert f"{path}:6" in str(finding)


def test_a_script_with_a_bug_fails_under_exec_check(tmp_path):
    (script := tmp_path / "bug.py").write_text(
        (EXAMPLES / "vector_add.py").read_text().replace("< length", "<= length").replace("1 << 20", "1000")
    )
    outcome = wavelane_process(
        "exec", "--gpu", "rx9070xt", "--check", "--", sys.executable, script, timeout=600
    )
    assert outcome.status == 1
    assert "out-of-bounds: add_kernel" in outcome.err
    assert "tl.store(out + places" in outcome.err
