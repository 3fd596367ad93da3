"""Tables as files."""

import codecs
import csv

import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wavelane as wl

# From the manual's description of format 1.
FORMAT_1 = (
    "gpu,kernel,TILE,group_size,groups,seconds,cycles,instructions,bottleneck,waves_per_simd,vgprs,"
    "lane_utilisation,sampling_error,notes,error,format\n"
    "mi300x,gemm,16,16x16,4,1.5e-05,900,70,DRAM,8,24,0.5,,,,1\n"
    "mi300x,gemm,'-x,16x16,4,,,,,,,,,,it failed,1\n"
)
ACTIVE_TEXT = [
    "=1+1",
    "+A1",
    "-A1",
    "@SUM(A1)",
    "\t=1",
    "\r=1",
    " =1",
    "1/2",
    "007",
    "1e5",
    "TRUE",
    "'quoted",
]


def table_of(values):
    return wl.SweepTable.of([{"gpu": "mi300x", "X": each, "seconds": 1e-6} for each in values], ["X"])


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    table_of([*ACTIVE_TEXT, -3, "plain"]).save(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(newline="") as file:
        cells = [row["X"] for row in csv.DictReader(file)]
    assert cells == [*(f"'{each}" for each in ACTIVE_TEXT), "-3", "plain"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text() | st.integers() | st.floats(-1e30, 1e30) | st.booleans() | st.none(), min_size=1))
def test_a_csv_file_opens_as_it_was_saved(tmp_path_factory, values):
    path = tmp_path_factory.getbasetemp() / "round trip.csv"
    table_of(values).save(path)
    assert [(type(row["X"]), row["X"]) for row in wl.SweepTable.load(path)] == [(type(v), v) for v in values]


def test_parquet_columns_have_one_type(tmp_path):
    table_of([1, "=two", None]).save(tmp_path / "table.parquet")
    stored = pyarrow.parquet.read_table(tmp_path / "table.parquet")
    assert stored["X"].to_pylist() == ["1", "=two", None]
    assert (stored["seconds"].to_pylist(), stored["format"].to_pylist()) == ([1e-6] * 3, [1] * 3)


@pytest.mark.parametrize(
    "saved",
    [
        FORMAT_1.encode(),
        codecs.BOM_UTF8 + FORMAT_1.replace("\n", "\r\n").encode() + b"\r\n",
        FORMAT_1.replace(",", "\t").encode("utf-16"),
        FORMAT_1.replace(",", ";").replace("1.5e", "1,5E").replace("0.5", "0,5").encode(),
    ],
)
def test_format_1_opens_however_it_was_saved(tmp_path, saved):
    (tmp_path / "table.csv").write_bytes(saved)
    first, second = wl.SweepTable.load(tmp_path / "table.csv")
    assert (first["TILE"], first["seconds"], first["lane_utilisation"], first["error"]) == (
        16,
        1.5e-5,
        0.5,
        None,
    )
    assert (second["TILE"], second["seconds"], second["error"]) == ("-x", None, "it failed")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("table.csv", FORMAT_1.replace(",1\n", ",2\n"), "format 2"),
        ("table.csv", FORMAT_1[:-12], "damaged"),
        ("table.csv", "a,b\n1,2\n", "not a sweep's table"),
        ("table.csv", "", "not a sweep's table"),
        ("table.parquet", FORMAT_1, "damaged"),
    ],
)
def test_other_files_are_refused(tmp_path, name, text, words):
    (tmp_path / name).write_text(text)
    with pytest.raises(wl.Error, match=words):
        wl.SweepTable.load(tmp_path / name)


def test_a_plot_shows_text_as_it_is(tmp_path):
    table_of([r"$\nonsense$", "<b>"]).plot(tmp_path / "plot.svg")
    drawn = (tmp_path / "plot.svg").read_text()
    assert r">$\nonsense$<" in drawn
    assert "&lt;b&gt;" in drawn
