"""A quick share of piglit's OpenCL tests, and the runner's own reading and comparing."""

import numpy as np
import pytest

import wavelane as wl
from tools.piglit.__main__ import main
from tools.piglit.arguments import FormatError, parse_argument
from tools.piglit.known import explained
from tools.piglit.programs import FOLDER_VARIABLE, default_folder, find_files
from tools.piglit.running import Outcome, Verdict, run_file

QUICK = {
    "cayman": ["global-offset", "builtin/atomic/atomic_cmpxchg-local", "vload/vload-char-global"],
    "gfx600": ["global-offset", "local-memory", "scalar-arithmetic-long", "image-write-2d"],
    "gfx803": ["calls", "load-hi16", "builtin/atomic/atomic_cmpxchg-local"],
    "gfx942": ["get-local-id", "vector-arithmetic-float4", "store/store-char16-local"],
    "gfx1030": ["i32-stack-array", "mad-mix", "sampler", "vload/vloada_half-float-global"],
    "gfx1201": ["switch-case", "scalar-comparison-float", "builtin/int/builtin-short-mad_sat-1.0.generated"],
}

DOUBLING = r"""/*!
[config]
kernel_name: twice  # for every case
dimensions: 2
global_size: 2 1 0

[test]
name: right
global_offset: 5 0 0
arg_in: 1 int3 1 010 -0x3
arg_out: 0 buffer int3[2] 7 21 -1 \
                          8 22 0

[test]
name: wrong
arg_in: 1 int3 0 0 0
arg_out: 0 buffer int3[2] repeat 0
!*/
kernel void twice(global int3* out, int3 x) {
  out[get_global_id(0) - get_global_offset(0)] = 2 * x + (int)get_global_id(0);
}
"""


@pytest.mark.parametrize("engine", ["auto", "regions"])
@pytest.mark.parametrize(("target", "name"), [(target, name) for target in QUICK for name in QUICK[target]])
def test_piglit(target, name, engine):
    files = find_files(default_folder())
    if not files:
        pytest.skip(f"needs Debian's piglit, installed or unpacked at ${FOLDER_VARIABLE}")
    outcomes = list(run_file(wl.Gpu(target, engine=engine), name, files[name]))
    assert outcomes
    assert [outcome for outcome in outcomes if outcome.verdict is not Verdict.PASSED] == []


def test_the_command_counts_cases_and_fails_for_a_wrong_one(tmp_path, capsys):
    suite = tmp_path / "tests/cl/program/execute"
    suite.mkdir(parents=True)
    (suite / "doubling.cl").write_text(DOUBLING)
    assert main(["--gpu", "gfx900", str(tmp_path)]) == 1
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "FAILED doubling [wrong]: argument 0[3] is 1, not 0"
    assert {"1 passed", "1 failed"} < set(lines)


@pytest.mark.parametrize(
    ("expected", "actual", "is_accepted"),
    [
        ("1 tolerance 2 ulp", 1 + 2 * 2**-23, True),
        ("1 tolerance 2 ulp", 1 + 3 * 2**-23, False),
        ("0x1p1 tolerance 0.5", 2.5, True),
        ("1", 1 + 2**-23, False),
        ("-nan", np.nan, True),
        ("nan tolerance 9 ulp", 1, False),
        ("inf tolerance 9 ulp", -np.inf, False),
    ],
)
def test_tolerances(expected, actual, is_accepted):
    mismatch = parse_argument(f"0 buffer float[1] {expected}").mismatch(np.float32([actual]))
    assert (mismatch is None) == is_accepted


def test_too_few_values_are_refused():
    with pytest.raises(FormatError, match="do not fill"):
        parse_argument("0 buffer int2[2] 1 2 3")


def test_a_known_case_that_goes_wrong_in_another_way_fails():
    def verdict(actual):
        detail = parse_argument("0 buffer float[2] nan 1").mismatch(np.float32(actual))
        return explained(Outcome("float-fmod-1.0", "fmod", Verdict.FAILED, detail), "gfx942").verdict

    assert (verdict([3, 1]), verdict([3, 2])) == (Verdict.LEFT, Verdict.FAILED)
