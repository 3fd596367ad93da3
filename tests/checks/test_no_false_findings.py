"""Correct programs have no findings, and the checker leaves their results as they are."""

import pytest

from tests.checks.planted import CDNA, GCN, RDNA, RDNA4, assert_clean
from tools.mutation.launches import examples_for, small_launch
from tools.mutation.oracle import contents, fresh_arguments
from tools.piglit.__main__ import main as piglit
from wavelane.isa import TARGETS

RACING = """/*!
[config]
kernel_name: one

[test]
name: racing
global_size: 128 0 0
local_size: 64 0 0
arg_out: 0 buffer int[1] 1
!*/
kernel void one(global int* out) { out[1] = get_group_id(0); if (get_global_id(0) == 0) out[0] = 1; }
"""


def case(target, example):
    is_usual = target in (GCN, CDNA, RDNA, RDNA4)
    if is_usual and not example.startswith("tuning"):
        return pytest.param(target, example)
    is_in_ci = is_usual or target in ("gfx600", "gfx1250")
    return pytest.param(target, example, marks=pytest.mark.thorough if is_in_ci else pytest.mark.exhaustive)


@pytest.mark.parametrize(
    ("target", "example"), [case(target, example) for target in TARGETS for example in examples_for(target)]
)
def test_an_example(target, example):
    launch = small_launch(example, target)
    kernel, shape = launch.kernel, (launch.groups, launch.group_size)
    after_run, after_check = fresh_arguments(launch), fresh_arguments(launch)
    kernel.run(*shape, after_run, **launch.keywords)
    assert_clean(kernel.check(*shape, after_check, **launch.keywords))
    assert contents(after_check) == contents(after_run) != contents(launch.args)


def test_piglit_fails_a_case_for_a_finding_only_under_the_checker(tmp_path, capsys):
    suite = tmp_path / "tests/cl/program/execute"
    suite.mkdir(parents=True)
    (suite / "racing.cl").write_text(RACING)
    assert piglit(["--gpu", CDNA, str(tmp_path)]) == 0
    assert piglit(["--gpu", CDNA, "--check", str(tmp_path)]) == 1
    assert "FAILED racing [racing]: global-race" in capsys.readouterr().out
