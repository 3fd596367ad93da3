"""A warm compile starts no process, and never returns a stale build."""

import subprocess

import pytest

from wavelane.isa.targets import TARGETS
from wavelane.toolchain import compile_source

VEGA = TARGETS["gfx900"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVELANE_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "my $kernels #1"
    (folder / "library").mkdir(parents=True)
    (folder / "k.cl").write_text('#include "name.h"\nkernel void NAME(void) {}\n')
    (folder / "library/name.h").write_text("#define NAME first\n")
    monkeypatch.chdir(folder)
    return folder


def built(folder, *options, name="k.cl"):
    return compile_source(VEGA, folder / name, options=["-Ilibrary", *options]).code_object


@pytest.mark.parametrize(
    ("name", "text"),
    [("k.cl", '#include "name.h"\n'), ("k.hip", "#warning kept\r\n"), ("k.s", "s_nop 0"), ("k.ll", "")],
)
def test_a_warm_compile_starts_no_process(folder, monkeypatch, name, text):
    (folder / name).write_bytes(text.encode())
    cold = compile_source(VEGA, folder / name, options=["-Ilibrary"])
    monkeypatch.delattr(subprocess, "Popen")
    assert compile_source(VEGA, folder / name, options=["-Ilibrary"]) == cold


def test_an_edited_header_is_noticed(folder):
    assert b"first.kd" in built(folder)
    (folder / "library/name.h").write_text("#define NAME other\n")
    assert b"other.kd" in built(folder)


def test_a_header_that_comes_to_hide_another_is_noticed(folder):
    assert b"first.kd" in built(folder)
    (folder / "name.h").write_text("#define NAME nearer\n")
    assert b"nearer.kd" in built(folder)


def test_a_header_that_was_only_asked_after_is_noticed(folder):
    (folder / "k.cl").write_text('#if __has_include("extra.h")\nkernel void extra(void) {}\n#endif\n')
    assert b"extra.kd" not in built(folder)
    (folder / "library/extra.h").touch()
    assert b"extra.kd" in built(folder)


def test_the_assemblers_includes_are_noticed(folder):
    (folder / "k.s").write_text('.include "body.inc"\n')
    for label in ("before", "afterwards"):
        (folder / "body.inc").write_text(f"{label}: s_endpgm\n")
        assert label.encode() in built(folder, name="k.s")


def test_options_and_target_are_part_of_the_key(folder):
    assert b"first.kd" in built(folder)
    assert b"second.kd" in built(folder, "-Dfirst=second")
    assert b"gfx942" in compile_source(TARGETS["gfx942"], folder / "k.cl", options=["-Ilibrary"]).code_object


def test_the_same_source_gives_the_same_bytes(folder, monkeypatch):
    builds = set()
    for cache in ("one", "two"):
        monkeypatch.setenv("WAVELANE_CACHE_DIR", str(folder / cache))
        builds.add(compile_source(VEGA, source="__global__ void k() {}", language="hip").code_object)
    assert len(builds) == 1


def test_no_home_and_no_cache(folder, monkeypatch):
    below_a_file = str(folder / "k.cl" / "nowhere")
    for variable in ("HOME", "XDG_CACHE_HOME", "WAVELANE_CACHE_DIR"):
        monkeypatch.setenv(variable, below_a_file)
    assert b"first.kd" in built(folder)
