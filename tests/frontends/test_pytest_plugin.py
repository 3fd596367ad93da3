"""The plug-in, in a pytest run of its own, on the tests that docs/ci.md shows."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/ci.md").read_text()
FILES = dict(re.findall(r"^`([\w/.]+)`:\n\n```\w+\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE))


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    for name in ("reverse.hip", "test_reverse.py"):
        Path(name).write_text(FILES[name])


def run_pytest(*arguments):
    done = subprocess.run([sys.executable, "-m", "pytest", "-v", *arguments], capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def test_each_test_runs_on_each_chip():
    Path("test_other.py").write_text("def test_without_a_gpu(): assert 1 + 1 == 2")
    status, out = run_pytest("--gpu", "mi300x,rx7900xtx", "--gpu-check")
    assert status == 0, out
    assert sorted(re.findall(r"::(\S+) PASSED", out)) == [
        "test_reverse[mi300x]",
        "test_reverse[rx7900xtx]",
        "test_without_a_gpu",
    ]


def test_a_bug_that_gives_the_right_answer_fails_only_when_checked():
    Path("reverse.hip").write_text(
        FILES["reverse.hip"].replace("__syncthreads();", "__syncthreads();\n  if (x[256] < 0) return;")
    )
    assert run_pytest()[0] == 0
    status, out = run_pytest("--gpu-check")
    assert (status, "out-of-bounds: reverse read" in out) == (1, True)
    Path("test_reverse.py").write_text(
        FILES["test_reverse.py"] + "import pytest\npytestmark = pytest.mark.gpu_unchecked\n"
    )
    assert run_pytest("--gpu-check")[0] == 0


def test_an_unknown_chip_is_a_usage_error():
    status, out = run_pytest("--gpu", "mi301x")
    assert (status, "did you mean" in out) == (pytest.ExitCode.USAGE_ERROR, True)


def test_a_project_s_own_gpu_option_is_left_alone():
    Path("conftest.py").write_text(
        "def pytest_addoption(parser): parser.addoption('--gpu', action='store_true')"
    )
    assert run_pytest("--gpu")[0] == 0


@pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="needs Triton")
def test_triton_tests_need_no_fixture():
    Path("test_add.py").write_text(FILES["test_add.py"])
    status, out = run_pytest("test_add.py", "--gpu", "mi300x,rx7900xtx", "--gpu-check")
    assert (status, out.count("PASSED")) == (0, 2), out
