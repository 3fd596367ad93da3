"""`wavelane check`: its report, JSON, SARIF, suppressions and status."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.command_line import launch, wavelane

BUGS = Path(__file__).parents[2] / "examples/bugs"
RACY = BUGS / "reverse.toml"
WRITE, READ = 7, 11  # the lines of the race


def test_a_finding_shows_both_sides_and_fails():
    outcome = wavelane("check", RACY)
    assert outcome.status == 1
    for text in ("slice[threadIdx.x] = x[i];", f"reverse.hip:{READ}", "cure: put a barrier", "1 finding"):
        assert text in outcome.out


def test_the_cured_kernel_is_clean_and_saves_its_result():
    assert "No findings" in wavelane("check", RACY, "-DFIXED", "--save", "1=y.npy").succeeded().out
    np.testing.assert_array_equal(np.load("y.npy"), np.arange(1024).reshape(4, -1)[:, ::-1].ravel())


def test_json(kernels):
    outcome = wavelane("check", *launch(kernels, "poke", "zeros:i32:4", 4)[1:], "--json")
    (finding,) = outcome.json["findings"]
    assert (outcome.status, finding["kind"], finding["offset"], finding["lanes"]) == (
        1,
        "out-of-bounds",
        16,
        [0],
    )


def test_sarif_points_at_both_lines_by_a_relative_uri():
    shutil.copytree(BUGS, "my kernels")
    wavelane("check", Path("my kernels/reverse.toml").resolve(), "--sarif", "out.sarif")
    (run,) = json.loads(Path("out.sarif").read_text())["runs"]
    (result,) = run["results"]
    assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == "lds-race"
    places = [each["physicalLocation"] for each in (*result["locations"], *result["relatedLocations"])]
    assert {place["region"]["startLine"] for place in places} == {WRITE, READ}
    assert {place["artifactLocation"]["uri"] for place in places} == {"my%20kernels/reverse.hip"}


@pytest.mark.parametrize(
    ("suppression", "is_covered"),
    [
        ("lds-race", True),
        ("*@rev*", True),
        (f"lds-race@reverse.hip:{READ}", True),
        ("lds-race@bugs/*.hip:1-8", True),
        ("global-race", False),
        ("lds-race@other", False),
        ("lds-race@reverse.hip:8-10", False),
    ],
)
def test_a_suppression(suppression, is_covered):
    outcome = wavelane("check", RACY, "--suppress", suppression, "--json")
    assert (outcome.status, outcome.json["suppressed"]) == (int(not is_covered), int(is_covered))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_of_suppressions(encoding):
    Path("known.txt").write_bytes("lds-race@reverse \r\n\r\n# été\r\n".encode(encoding))
    assert "1 suppressed" in wavelane("check", RACY, "--suppressions", "known.txt").succeeded().out


def test_bad_options_are_refused_before_anything_runs():
    Path("known.txt").write_text("hazard\nlds_race\n")
    wavelane("check", RACY, "--suppressions", "known.txt").assert_refused("known.txt:2", "'lds-race'")
    wavelane("check", RACY, "--sarif", RACY).assert_refused("which is an input")
