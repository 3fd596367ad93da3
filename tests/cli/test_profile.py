import dataclasses
import io
import json
import re
import sys
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from tests.support.command_line import wavelane
from tests.support.timed_kernels import (
    CLASHING_LINE,
    SHAPE,
    SOURCE,
    code_object,
    profile_command,
    source_file,
)
from wavelane.report.profile import profile_lines
from wavelane.report.quantities import quantity
from wavelane.report.terminal import show

MANUAL = Path(__file__).parents[2] / "docs" / "profiling.md"
# Their keys are data, not fields.
TABLES = ("utilisation", "counters", "stalls", "cycles", "by_reason", "sources", "overrides", "limits")
TABLES += ("joules_by_part", "activity")


def loaded(*words):
    Path("saved.json").write_text(profile_command("--json", *words).succeeded().out)
    return wl.Profile.load("saved.json")


def section(text, title):
    return text.partition(title)[2].partition("\n\n")[0].splitlines()[1:]


def test_one_screen_names_the_problem_its_line_and_the_gain():
    text = profile_command("--what-if").succeeded().out
    assert len(text.splitlines()) <= 40
    assert max(map(len, text.splitlines())) <= 80
    assert f"Bottleneck: bank conflicts, at banks.cl:{CLASHING_LINE}\n" in text
    assert "8 groups of 128 work-items" in text
    assert "limited by LDS" in text
    assert re.match(rf" +\d+% +banks.cl:{CLASHING_LINE} +for \(int round", section(text, "Hottest lines")[0])
    assert re.match(rf" +no bank conflicts .* banks.cl:{CLASHING_LINE}$", section(text, "What if")[0])
    assert "note: vega64 is uncalibrated" in text


def test_json_reads_back_as_the_same_profile():
    profile = loaded("--what-if")
    assert profile.to_dict() == json.loads(Path("saved.json").read_text())
    assert profile.counters["SQ_WAVES"] == 8 * 128 // 64
    assert f"{profile}\n" == profile_command("--what-if").out


def fields_of(value):
    if isinstance(value, list):
        return {name for item in value for name in fields_of(item)}
    if isinstance(value, dict):
        return set(value).union(*(fields_of(item) for key, item in value.items() if key not in TABLES))
    return set()


def test_every_field_is_documented():
    profile = loaded("--what-if").to_dict()
    spread = ("--gpu", "vega64", "--kernel", "spread", *SHAPE)
    comparison = wavelane("compare", "saved.json", source_file(), *spread, "--json").succeeded().json
    assert comparison["changes"]
    documented = set(re.findall(r"`(\w+)`", MANUAL.read_text("utf-8").partition("\n## JSON")[2]))
    assert fields_of([profile, comparison]) - documented == set()


def test_code_without_line_tables_shows_instructions():
    Path("bare.hsaco").write_bytes(code_object().replace(b".debug_line", b".other_name"))
    text = profile_command("--what-if", file="bare.hsaco").succeeded().out
    assert re.search(r"Bottleneck: bank conflicts, at 0x[0-9a-f]+\n", text)
    listing = {each.address: each.text for each in wl.Gpu("vega64").load("bare.hsaco").disassemble()}
    rows = [row.split(maxsplit=2) for row in section(text, "Hottest instructions")]
    assert len(rows) == 5
    assert all(listing[int(address, 16)] == instruction for _, address, instruction in rows)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_names_and_source_stay_text(capsys, monkeypatch, is_terminal):
    hostile = "[red]\x1b]0;x\x07"
    profile = loaded()
    profile = dataclasses.replace(
        profile,
        kernel=hostile,
        printed=hostile,
        warnings=[hostile],
        sources=dict.fromkeys(profile.sources, (hostile,) * 20),
    )
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    show(profile_lines(profile))
    for text in (capsys.readouterr().out, str(profile)):
        assert "\x07" not in text
        assert text.count(r"[red]\x1b]0;x\x07") >= 4


def test_bars_fall_back_to_ascii(monkeypatch):
    lines, stream = profile_lines(loaded()), io.TextIOWrapper(io.BytesIO(), "ascii")
    monkeypatch.setattr(sys, "stdout", stream)
    show(lines)
    stream.seek(0)
    assert re.search(r"LDS +####", stream.read())


@pytest.mark.parametrize(
    ("value", "kind", "text"),
    [
        (5.239e-6, "seconds", "5.24 µs"),
        (0.25, "seconds", "250 ms"),
        (0, "seconds", "0 ns"),
        (1536, "bytes", "1.50 KiB"),
        (12, "bytes", "12 B"),
        (0.001, "share", "<1%"),
        (0.004, "ratio", "0.004x"),
        (1234567.0, "count", "1,234,567"),
    ],
)
def test_quantities(value, kind, text):
    assert quantity(value, kind) == text


def test_writes_every_file_and_the_experiments_leave_the_arrays_alone():
    files = ("--save", "0=out.npy", "--html", "page.html", "--trace", "out.pftrace")
    text = profile_command("--what-if", *files, kernel="once").succeeded().out
    assert np.load("out.npy").tolist() == [1] * 1024
    assert b"<html" in Path("page.html").read_bytes()
    assert b"global_load_dword" in Path("out.pftrace").read_bytes()
    assert text.count("saved: ") == 3


def test_a_fault_writes_nothing():
    outcome = profile_command("--save", "0=out.npy", "--trace", "out.pftrace", "--json", kernel="wild")
    assert (outcome.status, outcome.json["error"]["class"]) == (1, "KernelFault")
    assert [path.name for path in Path().iterdir()] == ["banks.cl"]


def test_an_empty_timeline_is_explained():
    outcome = profile_command("--trace", "out.pftrace", "--trace-cycles", "1e9:").succeeded()
    assert "the timeline is empty" in outcome.err


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["--html", "missing/page.html"], "there is no folder missing"),
        (["--trace", "."], "it is a folder"),
        (["--html", ""], "--html needs a path"),
        (["--html", "same", "--trace", "./same"], "--html and --trace both name"),
        (["--save", "0=same", "--trace", "same"], "--save and --trace both name"),
        (["--html", "banks.cl"], "would overwrite banks.cl"),
        (["--save", "0=banks.cl"], "would overwrite banks.cl"),
        (["--trace-cus", "0"], "--trace or --html"),
        (["--trace", "out", "--trace-cus", "0,x"], "--trace-cus must be a whole number"),
        (["--trace", "out", "--trace-cus", "4"], "CUs 0 to 3"),
        (["--trace", "out", "--trace-cycles", "100"], "START:END"),
        (["--trace", "out", "--trace-cycles", "9:3"], "is empty"),
    ],
)
def test_bad_options_are_refused_before_the_kernel_faults(words, phrase):
    profile_command(*words, kernel="wild").assert_refused(phrase)
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"banks.cl": SOURCE}


@pytest.mark.parametrize("name", ["launch.toml", "banks.cl", "data.npy"])
def test_a_report_replaces_nothing_that_a_launch_file_reads(name):
    np.save("data.npy", np.zeros(4, np.int32))
    Path("launch.toml").write_text(f'file = "{source_file()}"\nargs = ["data.npy"]')
    wavelane("profile", "launch.toml", "--trace", name).assert_refused(f"would overwrite {name}")
