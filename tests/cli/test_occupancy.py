from pathlib import Path

import pytest

from tests.support.command_line import wavelane

SOURCE = """\
kernel __attribute__((reqd_work_group_size(8, 8, 1))) void fixed() { __asm volatile("" ::: "v103"); }
kernel void free_size() {}
kernel void tiled(global int *out) {
    local volatile int tile[4096];
    *out = tile[*out];
}
"""


@pytest.fixture
def source():
    Path("three.cl").write_text(SOURCE)
    return "three.cl", "--gpu", "vega64"


def only_kernel(*arguments):
    (kernel,) = wavelane("occupancy", *arguments, "--json").succeeded().json["kernels"]
    return kernel


def test_all_kernels_are_shown_with_their_required_or_an_assumed_size(source):
    listed = wavelane("occupancy", *source, "--json").succeeded().json["kernels"]
    assert {each["kernel"]: (each["usage"]["group_size"], each["group_size_assumed"]) for each in listed} == {
        "fixed": (64, False),
        "free_size": (256, True),
        "tiled": (256, True),
    }
    out = wavelane("occupancy", *source).succeeded().out
    assert out.count("The group size is assumed") == 2
    assert "2 of 10 waves per SIMD, limited by VGPRs" in out
    assert "For 3 waves per SIMD, use at most 84 VGPRs (now 104)." in out
    assert "The wave slots are full." in out
    assert out.count("Clang pads") == 1


def test_a_code_object_with_options(kernels):
    launch = kernels, "--kernel", "twice", "--group-size", "16,16", "--lds", "32KiB"
    kernel = only_kernel(*launch)
    assert (kernel["waves_per_simd"], kernel["limiter"], kernel["groups"]) == (2, "LDS", 128)
    assert kernel["next_wave"] == {
        "changes": [{"resource": "lds", "now": 32768, "to": 21504}],
        "waves_per_simd": 3,
    }
    assert only_kernel(*launch, "--set", "lds.per_cu=128KiB")["waves_per_simd"] == 4


def test_a_launch_file_gives_the_group_size_and_the_local_arguments(kernels):
    Path("launch.toml").write_text(
        f"file = '{kernels}'\nkernel = 'reverse'\ngroups = 1\ngroup_size = 128\nlds = 1\n"
        "args = ['absent.npy', 'local:16KiB']"
    )
    kernel = only_kernel("launch.toml")
    assert (kernel["usage"]["group_size"], kernel["usage"]["lds"], kernel["notes"]) == (128, 4 + 16384, [])
    assert "--arg local:BYTES" in wavelane("occupancy", kernels, "--kernel", "reverse").out


def test_a_size_that_the_kernel_cannot_run_in_is_noted(source):
    for name, note in {"fixed": "only in groups of 64.", "free_size": "only in groups of up to 256."}.items():
        assert note in wavelane("occupancy", *source, "--kernel", name, "--group-size", "512").out


@pytest.mark.parametrize(("option", "limiter"), [("--lds=1MiB", "LDS"), ("--group-size=2048", "group size")])
def test_a_group_that_does_not_fit_is_a_result(kernels, option, limiter):
    out = wavelane("occupancy", kernels, "--kernel", "twice", option).succeeded().out
    assert f"no group fits, limited by {limiter}" in out


def test_wrong_input_is_refused(kernels):
    wavelane("occupancy", kernels, "--kernel", "twise").assert_refused("did you mean 'twice'")
    wavelane("occupancy", kernels, "--group-size", "0").assert_refused("--group-size")
    wavelane("occupancy", kernels, "--lds", "much").assert_refused("--lds")
