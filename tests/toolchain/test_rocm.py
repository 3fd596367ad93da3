"""Installed device libraries, HIP headers and compilers.

Real installs are tested where WAVELANE_TEST_ROCM lists their folders, separated as in PATH, and a real
compiler where WAVELANE_TEST_CLANG names one or clang-22 is installed.
"""

import math
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from wavelane.errors import InputError
from wavelane.isa.targets import TARGETS
from wavelane.toolchain import compile_source

VEGA = TARGETS["gfx900"]
INSTALLS = [Path(folder) for folder in os.environ.get("WAVELANE_TEST_ROCM", "").split(os.pathsep) if folder]
CLANG = os.environ.get("WAVELANE_TEST_CLANG") or shutil.which("clang-22")
PLAIN = "__global__ void k(float* x) { x[threadIdx.x] = sinf(*x); }"

each_install = pytest.mark.parametrize(
    "install",
    INSTALLS or [pytest.param(None, marks=pytest.mark.skip("WAVELANE_TEST_ROCM lists no install"))],
    ids=str,
)
each_wave = pytest.mark.parametrize(
    ("chip", "options", "lanes"),
    [("vega64", [], 64), ("rx6900xt", [], 32), ("rx6900xt", ["-mwavefrontsize64"], 64)],
)


@pytest.fixture
def broken_install(tmp_path, monkeypatch):
    for name in ("amdgcn/bitcode/ocml.bc", "amdgcn/bitcode/ockl.bc", "include/hip/hip_runtime.h"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("unusable")
    monkeypatch.delenv("WAVELANE_ROCM")
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    return tmp_path


def test_a_broken_install_does_not_break_everyday_kernels(broken_install):
    build = compile_source(VEGA, source=PLAIN, language="hip")
    assert build.summary == "compiled by ziglang's clang; headers: built-in; device libraries: none"


def test_a_broken_install_does_not_hide_the_users_mistake(broken_install):
    with pytest.raises(InputError, match=r"^source.hip:1:\d+: error: use of undeclared identifier 'y'"):
        compile_source(VEGA, source=PLAIN.replace("*x)", "*y)"), language="hip")


def test_a_broken_install_is_blamed_when_the_kernel_needs_it(broken_install):
    with pytest.raises(InputError, match=str(broken_install)):
        compile_source(VEGA, source=PLAIN.replace("sinf", "j0f"), language="hip")


def test_a_named_folder_must_hold_libraries(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVELANE_ROCM", str(tmp_path))
    with pytest.raises(InputError, match="WAVELANE_ROCM must be 'none' or a folder"):
        compile_source(VEGA, source=PLAIN, language="hip")


@each_install
@each_wave
def test_hip_uses_the_install(monkeypatch, install, chip, options, lanes):
    monkeypatch.setenv("WAVELANE_ROCM", str(install))
    text = """__global__ void k(float* x, int* total) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      x[i] = j0f(__shfl_xor(x[i], warpSize / 2));
      atomicAdd(total, gridDim.x);
    }"""
    build = compile_source(
        TARGETS["gfx900" if chip == "vega64" else "gfx1030"], source=text, language="hip", options=options
    )
    assert Path(build.libraries).is_relative_to(install)
    uses_its_headers = (install / "include/hip").is_dir() and not options
    assert build.headers == (str(install / "include") if uses_its_headers else "built-in")

    x, total = np.linspace(0, 2, 128, dtype=np.float32), np.zeros(1, np.int32)
    partner = x[np.arange(128) ^ lanes // 2].astype(np.float64)
    bessel = sum((-(partner**2) / 4) ** term / math.factorial(term) ** 2 for term in range(12))
    wl.Gpu(chip).load(build.code_object)["k"].run(2, 64, [x, total])
    np.testing.assert_allclose(x, bessel, rtol=1e-6)
    assert total[0] == 2 * 128


@each_install
@each_wave
def test_opencl_uses_the_install(monkeypatch, install, chip, options, lanes):
    if not any(install.rglob("opencl.bc")):
        pytest.skip("this install has no OpenCL library")
    monkeypatch.setenv("WAVELANE_ROCM", str(install))
    text = """kernel void k(global int* x) {
      size_t i = get_global_id(0);
      vstore2((int2)(work_group_reduce_add((int)i), get_sub_group_size()), i, x);
    }"""
    x = np.zeros((2, 128, 2), np.int32)
    wl.Gpu(chip).compile(source=text, language="opencl", options=options)["k"].run(2, 128, [x])
    np.testing.assert_array_equal(x[:, :, 0].T, [[sum(range(128)), sum(range(128, 256))]] * 128)
    assert (x[:, :, 1] == lanes).all()


@each_install
def test_a_target_newer_than_the_install_still_compiles(monkeypatch, install):
    monkeypatch.setenv("WAVELANE_ROCM", str(install))
    assert b"gfx1250" in compile_source(TARGETS["gfx1250"], source=PLAIN, language="hip").code_object


@pytest.mark.skipif(CLANG is None, reason="needs clang-22, or WAVELANE_TEST_CLANG")
@pytest.mark.parametrize(
    ("language", "text"), [("hip", PLAIN), ("opencl", "kernel void k(global float* x) { *x = sin(*x); }")]
)
def test_the_users_own_clang(monkeypatch, language, text):
    monkeypatch.setenv("WAVELANE_COMPILER", CLANG)
    build = compile_source(VEGA, source=text, language=language)
    assert build.compiler == CLANG
    x = np.ones(1, np.float32)
    wl.Gpu("vega64").load(build.code_object)["k"].run(1, 1, [x])
    assert x[0] == pytest.approx(math.sin(1))
