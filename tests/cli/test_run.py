"""`wavelane run`: what it shows, what it saves, and how it fails."""

import os
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest

import wavelane as wl
from tests.support.code_objects import bare_kernel, bundle_for
from tests.support.command_line import launch, wavelane

EXAMPLES = Path(__file__).parents[2] / "examples"
ONE_LANE = ("--groups", 1, "--group-size", 1)


def test_the_screen_shows_the_launch_and_the_changed_array():
    args = ["--arg", 2, "--arg", "arange:f32:600", "--arg", "ones:f32:600", "--arg", 600]
    shape = ["--groups", 3, "--group-size", 256]
    out = wavelane("run", EXAMPLES / "saxpy.hip", "--gpu", "MI 300X", *shape, *args).succeeded().out
    assert "saxpy on Instinct MI300X (mi300x, gfx942)" in out
    assert "3 groups of 256 work-items, in 12 waves of 64" in out
    assert "compiled by" in out
    assert "y (argument 2)  f32[600]\n  1  3  5  7  9  11  13  15  ...\n  min 1  max 1199  mean 600\n" in out
    assert "argument 1" not in out


def test_json_is_valid_with_nan_and_infinity(kernels):
    np.save("in.npy", np.array([np.nan, np.inf, -1, 0.25], np.float32))
    outcome = wavelane(*launch(kernels, "twice", "in.npy", group_size=4), "--json").succeeded()
    (array,) = outcome.json["arrays"]
    assert array["first"] == ["NaN", "Infinity", -2, 0.5]
    assert (array["changed"], array["min"], array["max"], array["nans"]) == (True, -2, "Infinity", 1)
    expected = wl.Gpu("vega64").load(kernels)["twice"].run(1, 4, [np.load("in.npy")]).to_dict()
    assert expected.items() <= outcome.json.items()


def test_says_when_no_array_changed(kernels):
    assert "No array changed" in wavelane(*launch(kernels, "nothing", "ones:u8:4")).out


def test_shows_warnings_and_inexact_instructions(kernels):
    assert "warning: peek read 4 bytes" in wavelane(*launch(kernels, "peek", "ones:i32:4", 4)).out
    assert "inexact: v_sin_f32" in wavelane(*launch(kernels, "sine", "random:f32:1")).out


def test_warns_of_an_array_of_the_wrong_type(kernels):
    (warning,) = wavelane(*launch(kernels, "twice", "ones:f64:4"), "--json").json["warnings"]
    assert "argument 0 holds f64, but the parameter is float*" in warning


def test_compiler_options_apply_and_warnings_go_to_stderr():
    Path("headers").mkdir()
    Path("headers/base.h").write_text("#define BASE 40\n")
    Path("kernel.txt").write_text(
        '#include "base.h"\n#warning [bold]mind[/bold]\n'
        "kernel void only(global int *out) { *out = BASE + A + B; }"
    )
    options = ["--language", "opencl", "-I", "headers", "-DA=2", "--option", "-DB=100", "-O1"]
    outcome = wavelane(
        "run", "kernel.txt", "--gpu", "vega64", *ONE_LANE, *options, "--arg=zeros:i32:1", "--json"
    )
    assert outcome.json["arrays"][0]["first"] == [142]
    assert "[bold]mind[/bold]" in outcome.err


def test_compiler_errors_are_shown_as_written():
    Path("bad.cl").write_text("kernel void bad() { missing; }")
    outcome = wavelane("run", "bad.cl", "--gpu", "vega64", *ONE_LANE)
    assert outcome.status == 2
    assert "bad.cl:1:21: error: use of undeclared identifier 'missing'" in outcome.err


@pytest.mark.parametrize(
    ("target", "chip"), [("gfx942", "mi300x"), ("gfx900:xnack-", "vega64"), ("gfx1102", "rx7900xtx")]
)
def test_assembly_names_its_target(target, chip):
    Path("bare.s").write_text(f'.amdgcn_target "amdgcn-amd-amdhsa--{target}"\n{bare_kernel(target)}')
    result = wavelane("run", "bare.s", *ONE_LANE, "--json").succeeded().json
    assert (result["gpu"], result["kernel"], result["instructions"]) == (chip, "bare", 1)
    wavelane("run", "bare.s", *ONE_LANE, "--gpu", "mi50").assert_refused("no code for gfx906")


def test_a_bundle_for_several_targets_needs_a_gpu():
    Path("fat").write_bytes(bundle_for("gfx900", "gfx1100"))
    wavelane("run", "fat", *ONE_LANE).assert_refused("gfx1100, gfx900", "--gpu")
    assert "RX 7900 XTX" in wavelane("run", "fat", *ONE_LANE, "--gpu", "gfx1100").succeeded().out


def test_a_fault_has_status_1_and_saves_nothing(kernels):
    Path("out.npy").write_text("old")
    outcome = wavelane(*launch(kernels, "poke", "zeros:i32:4", 5), "--save", "0=out.npy", "--json")
    error = outcome.json["error"]
    assert (outcome.status, error["class"]) == (1, "KernelFault")
    assert "4 bytes past the end of argument 0" in error["message"]
    listed = wavelane("disasm", kernels, "--kernel", "poke", "--json").json["instructions"]
    assert [each["text"].split()[0] for each in listed if each["address"] == error["pc"]] == [
        "global_store_dword"
    ]
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out.npy": "old"}


def test_printed_text_survives_a_fault(kernels, monkeypatch):
    fault = wl.KernelFault("trapped")
    fault.printed = "so far\n"
    monkeypatch.setattr(wl.Kernel, "run", Mock(side_effect=fault))
    assert wavelane(*launch(kernels, "nothing", "null"), "--json").json["printed"] == "so far\n"


def test_the_instruction_limit_has_status_1(kernels):
    outcome = wavelane(*launch(kernels, "endless", "zeros:i32:1"), "--max-instructions", "1e3")
    assert (outcome.status, outcome.out) == (1, "")
    assert "limit of 1,000 instructions" in outcome.err


def test_saves_at_exactly_the_path_given(kernels):
    Path("link").symlink_to("résultat [a]=1")
    saves = ["--save", "0=plain", "--save", "0=link"]
    out = wavelane(*launch(kernels, "twice", "arange:f32:2x2", group_size=4), *saves).succeeded().out
    assert "argument 0 to plain" in out
    assert sorted(map(str, Path().iterdir())) == ["link", "plain", "résultat [a]=1"]
    for name in ("plain", "résultat [a]=1"):
        np.testing.assert_array_equal(np.load(name), np.float32([[0, 2], [4, 6]]), strict=True)


@pytest.mark.parametrize(
    ("save", "phrase"),
    [
        ("out.npy", "INDEX=PATH"),
        ("0=", "INDEX=PATH"),
        ("-1=out.npy", "at least 0"),
        ("2=out.npy", "there are 2 arguments"),
        ("1=out.npy", "not an array"),
        ("0=nowhere/out.npy", "no folder nowhere"),
        ("0=.", "is a folder"),
        ("0=new/", "is a folder"),
        ("0=pipe", "not an ordinary file"),
        ("0=first.npy", "twice"),
        pytest.param("0=" + "n" * 300, "too long", id="long"),
    ],
)
def test_a_bad_save_is_refused_before_the_kernel_can_fault(kernels, save, phrase):
    os.mkfifo("pipe")
    faulting = launch(kernels, "poke", "zeros:i32:1", 9)
    wavelane(*faulting, "--save", "0=first.npy", "--save", save).assert_refused(phrase)
    assert list(Path().iterdir()) == [Path("pipe")]


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        (["--gpu", "vega46"], "did you mean 'vega64'"),
        (["--gpu", "mi300x"], "no code for gfx942"),
        (["--kernel", "twise"], "did you mean 'twice'"),
        (["--groups", "0"], "at least 1"),
        (["--groups", "1.5"], "whole number"),
        (["--groups", "inf"], "whole number"),
        (["--groups", "1,024"], "X,Y,Z"),
        (["--groups", "1,1,1,1"], "X,Y,Z"),
        (["--group-size", "2048"], "2048 work-items"),
        (["--lds", "65KiB"], "66,560 bytes of LDS"),
        (["--lds", "4KiB", "--set", "lds.per_group=2KiB"], "allows 2,048"),
        (["--set", "cus"], "KEY=VALUE"),
        (["--set", "clok_mhz=1"], "did you mean 'clock_mhz'"),
        (["--threads", "0"], "--threads"),
        (["--seed", "-1"], "--seed"),
        (["--stack", "much"], "--stack"),
        (["--engine", "handler"], "did you mean 'handlers'"),
        (["-DN=1"], "not source"),
        (["--arg", "1"], "takes 1 argument, but got 2"),
        (["--gruops", "1"], "--groups"),
        (["--seed"], "requires an argument"),
    ],
)
def test_bad_options(kernels, options, phrase):
    wavelane(*launch(kernels, "twice", "ones:f32:1"), *options).assert_refused(phrase)


def test_what_is_missing_is_named(kernels):
    wavelane("run").assert_refused("FILE")
    wavelane("run", "absent.hsaco").assert_refused("absent.hsaco")
    wavelane("run", "absent.hip").assert_refused("absent.hip")
    wavelane("run", EXAMPLES / "saxpy.hip").assert_refused("--gpu")
    wavelane("run", kernels).assert_refused("--kernel", "endless")
    wavelane("run", kernels, "--kernel", "twice").assert_refused("--groups")


def test_a_truncated_code_object_is_refused(kernels):
    Path("cut.hsaco").write_bytes(kernels.read_bytes()[:500])
    wavelane("run", "cut.hsaco", *ONE_LANE).assert_refused("cut.hsaco", "truncated")


def test_usage_errors_are_json_too():
    outcome = wavelane("run", "--json", "--nonsense")
    assert (outcome.status, outcome.json["error"]["class"], outcome.json["error"]["pc"]) == (
        2,
        "InputError",
        None,
    )


def test_names_stay_text():
    wavelane("run", "[red]\x1b[2J.hsaco").assert_refused(r"[red]\x1b[2J.hsaco")
