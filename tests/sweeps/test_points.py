"""What a sweep's rows hold, against profiles made one by one."""

import itertools
import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import wavelane as wl
from tests.support.command_line import wavelane
from wavelane.sweeps import workers
from wavelane.sweeps.axes import parse_values
from wavelane.sweeps.formulas import filled_in

SOURCE = Path(__file__).with_name("study.hip")
SMALL = {"gpu": "mi210", "groups": 4, "group_size": 64, "args": ["zeros:u32:256"], "jobs": 1}
SMALL_OPTIONS = ["--gpu", "mi210", "--groups", "4", "--group-size", "64", "--arg", "zeros:u32:256"]


def test_each_row_is_the_profile_of_its_point():
    data = np.arange(2048, dtype=np.uint32)
    axes = {"gpu": ["mi210", "rx7900xtx"], "LAPS": [1, 9], "group_size": [64, 256], "cus": [8, 16]}
    table = wl.sweep(
        SOURCE,
        gpu=axes["gpu"],
        defines={"LAPS": axes["LAPS"]},
        overrides={"cus": axes["cus"]},
        group_size=axes["group_size"],
        groups="{2048 / group_size}",
        args=[data],
    )
    assert [tuple(row[name] for name in axes) for row in table] == list(itertools.product(*axes.values()))
    assert set(table.axes) == set(axes)
    np.testing.assert_array_equal(data, np.arange(2048))
    for row in table:
        gpu = wl.Gpu(row["gpu"], overrides={"cus": row["cus"]})
        kernel = gpu.compile(SOURCE, options=[f"-DLAPS={row['LAPS']}"])["iterate"]
        alone = kernel.profile(2048 // row["group_size"], row["group_size"], [data.copy()])
        assert (row["seconds"], row["cycles"], row["bottleneck"]) == (
            alone.seconds,
            alone.cycles,
            alone.bottleneck,
        )
        assert row["counters.SQ_WAVES"] == 2048 // kernel.wave_size


def test_a_point_that_fails_is_a_row_with_its_error():
    options = SMALL | {"groups": [4, 4000, "{9 / 2}"], "defines": {"LAPS": [0, 1]}}
    errors = [row["error"] for row in wl.sweep(SOURCE, overrides={"cus": [8, 0]}, **options)]
    assert len(errors) == 12
    assert "there must be a lap" in errors[0]
    assert errors[6] is None
    assert "cus" in errors[7]
    assert "study.hip:7" in errors[8]
    assert "9/2, which is not whole" in errors[10]


def test_a_rerun_only_runs_what_is_new_or_changed(tmp_path, monkeypatch):
    source, out, ran = tmp_path / "study.hip", tmp_path / "table.csv", []
    monkeypatch.setattr(workers._Process, "measure", lambda _, *job: ran.append(job) or workers.measure(*job))

    def count_run(cus, **options):
        ran.clear()
        table = wl.sweep(source, overrides={"cus": cus}, out=out, **SMALL | options)
        assert [row["cus"] for row in wl.SweepTable.load(out)] == cus
        assert not table.failed
        return len(ran)

    source.write_text(SOURCE.read_text())
    assert [count_run([8, 16]), count_run([8, 16]), count_run([16, 24, 8])] == [2, 0, 1]
    journal = tmp_path / "table.csv.journal"
    journal.write_bytes(journal.read_bytes()[:-20])
    assert [count_run([8, 16, 24]), count_run([8, 16, 24])] == [1, 0]
    assert [count_run([8], args=[np.full(256, each, np.uint32)]) for each in (1, 1, 2)] == [1, 0, 1]
    source.write_text(SOURCE.read_text().replace("+= lap", "^= lap"))
    assert count_run([8, 16]) == 2


@pytest.mark.parametrize(
    ("header", "words"),
    [
        ({"kind": "wavelane sweep journal", "format": 2}, "upgrade"),
        ({"my": "notes"}, "not a sweep's journal"),
    ],
)
def test_a_journal_that_cannot_be_read_is_left_alone(tmp_path, header, words):
    journal = tmp_path / "table.csv.journal"
    journal.write_text(json.dumps(header))
    with pytest.raises(wl.Error, match=words):
        wl.sweep(SOURCE, out=tmp_path / "table.csv", **SMALL)
    assert json.loads(journal.read_text()) == header


def test_the_command_sweeps_a_launch_file_and_plots_it(tmp_path):
    out, plot = tmp_path / "table.parquet", tmp_path / "plot.svg"
    axes = ["-D", "PADDING=0,1", "--set", "l2.size=1MiB..4MiB*2", "--groups", "4,4"]
    answer = wavelane("sweep", "example:transpose", *axes, "--out", out, "--plot", plot, "--jobs", "1")
    assert answer.status == 0, answer.err
    assert answer.out.splitlines()[0].split() == ["PADDING", "l2.size", "time", "bottleneck"]
    rows = wl.SweepTable.load(out).rows
    assert [(row["PADDING"], row["l2.size"] >> 20) for row in rows] == list(
        itertools.product((0, 1), (1, 2, 4))
    )
    assert {(row["gpu"], row["groups"], row["group_size"]) for row in rows} == {("rx7900xtx", "4x4", "32x8")}
    words = {each.text for each in ElementTree.parse(plot).iter("{http://www.w3.org/2000/svg}text")}
    assert {"PADDING=0", "PADDING=1", "l2.size", "2 MiB", "transpose"} <= words


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--set", "l2.sise=1,2"], "did you mean 'l2.size'"),
        (["--set", "cus=many"], "cus"),
        (["--set", "cus=8..4"], "never gets to its end"),
        (["--let", "A=1..1000", "--let", "B=1..1000"], "at most 100,000 points"),
        (["--let", "A=1..999999999999"], "at most 100,000 points"),
        (["--let", "seconds=1"], "already has a column"),
        (["--let", "TILE=1", "--lds", "{TYLE}"], "did you mean 'TILE'"),
        (["--gpu", "mi301x"], "did you mean"),
        (["--out", "table.xlsx"], ".csv or .parquet"),
        (["--plot", "plot.gif"], ".png, .svg or .pdf"),
        (["--out", "no/folder/table.csv"], "no folder"),
        (["--jobs", "2", "--scheduler", "unused"], "either"),
    ],
)
def test_what_is_wrong_at_every_point_is_refused_at_once(tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    answer = wavelane("sweep", SOURCE, *SMALL_OPTIONS, *options)
    assert (answer.status, list(tmp_path.iterdir())) == (2, [])
    assert words in answer.err


def test_the_command_fails_if_no_point_succeeds():
    answer = wavelane("sweep", SOURCE, *SMALL_OPTIONS, "-D", "LAPS=0,-1", "--json")
    assert answer.status == 1
    assert [row["LAPS"] for row in answer.json["rows"] if row["error"]] == [0, -1]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1..3, 7", [1, 2, 3, 7]),
        ("64..100+16", [64, 80, 96]),
        ("1MiB..9MiB*3", ["1MiB", "3MiB", "9MiB"]),
        ("0.5,-2,float,010,1.0,0x10", [0.5, -2, "float", "010", "1.0", "0x10"]),
    ],
)
def test_values_are_spelled_as_lists_and_ranges(text, values):
    assert parse_values("name", text) == values


def test_formulas_are_exact_and_only_arithmetic():
    names = {"N": 10**17 + 1, "TILE": 16, "TYPE": "float"}
    assert filled_in("{ceil(N / TILE)}x{max(N % 7, -1) // 2}", names) == f"{10**17 // 16 + 1}x3"
    for formula in ("{TYPE}", "{TILE ** 2}", "{TILE.real}", "{len(TILE)}", "{1 / 0}", "{}", "{min()}"):
        with pytest.raises(wl.InputError):
            filled_in(formula, names)
