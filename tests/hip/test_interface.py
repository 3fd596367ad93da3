"""Each HIP function, from a program that real compilers have built against real headers."""

import importlib.util
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.assembly import gpu_for
from tests.support.command_line import wavelane_process
from wavelane.frontends.hip.library import exports, function_names, install
from wavelane.frontends.hip.registry import FUNCTIONS

PROGRAMS = Path(__file__).with_name("programs")
INTERFACE = PROGRAMS / "interface.hip"
TEXT = "".join(file.read_text() for file in PROGRAMS.glob("*.h"))
CASES = re.findall(r"^CASE\((\w+)\)", TEXT, re.MULTILINE)
MODULE = """
__device__ int bias = 100;
extern "C" __global__ void put(int* out, int value) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = value + bias;
}
"""
TRITON = importlib.util.find_spec("triton")
ROCM_OF_TRITON = TRITON and Path(TRITON.origin).parent / "backends/amd"
DEBIAN_LIBRARY = next(Path("/usr/lib").glob("*/libamdhip64.so.5"), None)

needs_triton = pytest.mark.skipif(not TRITON, reason="needs HIP 7's headers, from Triton")
needs_hipcc = pytest.mark.skipif(
    not (DEBIAN_LIBRARY and shutil.which("hipcc")), reason="needs Debian's hipcc"
)


def run_cases(folder, chip, program, *options, environment=None):
    (folder / "module.hsaco").write_bytes(
        gpu_for(chip).compile(source=MODULE, language="hip").build.code_object
    )
    command = ["exec", "--gpu", chip, "--devices", "2", *options, "--", *map(str, program)]
    return wavelane_process(*command, cwd=folder, env=os.environ | (environment or {}), timeout=600)


def assert_all_pass(outcome, described):
    assert sorted(re.findall("^ran (.*)", outcome.out, re.MULTILINE)) == sorted(CASES), outcome.err
    assert outcome.status == 0, outcome.out
    assert described in outcome.out


@pytest.fixture(scope="module")
def by_hipcc(tmp_path_factory):
    program = tmp_path_factory.mktemp("hipcc") / "interface"
    command = ["hipcc", "--offload-arch=gfx900", "--offload-arch=gfx1030", "-std=c++17", "-w", INTERFACE]
    subprocess.run([*command, "-o", program], env=os.environ | {"HIP_PLATFORM": "amd"}, check=True)
    return program


@needs_hipcc
@pytest.mark.parametrize(
    ("chip", "described"), [("vega64", "Vega 64|gfx900|64|64|8|"), ("rx6900xt", "6900 XT|gfx1030|40|32|16|")]
)
def test_built_by_hipcc(by_hipcc, chip, described, tmp_path):
    assert_all_pass(run_cases(tmp_path, chip, [by_hipcc]), described)


@needs_hipcc
def test_every_case_holds_when_streams_are_timed_queues(by_hipcc, tmp_path):
    assert_all_pass(run_cases(tmp_path, "vega64", [by_hipcc], "--profile"), "Vega 64|gfx900|64|64|8|")


@needs_hipcc
def test_a_chip_that_the_program_has_no_code_for(by_hipcc, tmp_path):
    outcome = run_cases(tmp_path, "mi300x", [by_hipcc, "arguments_and_shapes"])
    assert "holds no code for gfx942, only for gfx1030, gfx900 (hipErrorNoBinaryForGpu)" in outcome.err


@needs_hipcc
@pytest.mark.parametrize("mode", ["--check", "--profile"])
def test_the_grid_s_barrier_under_the_other_modes(by_hipcc, mode, tmp_path):
    outcome = run_cases(tmp_path, "vega64", [by_hipcc, "cooperating"], mode).succeeded()
    assert ("No findings" if mode == "--check" else "rotate") in outcome.err


@needs_triton
@pytest.mark.skipif(not all(map(shutil.which, ["clang++-22", "lld-22"])), reason="needs clang and lld 22")
def test_built_by_clang_22_with_a_compressed_bundle(tmp_path):
    install(tmp_path)
    constants = tmp_path / "constants.ll"
    constants.write_text(
        "@__oclc_ISA_version = linkonce_odr hidden addrspace(4) constant i32 9402\n"
        "@__oclc_ABI_version = linkonce_odr hidden addrspace(4) constant i32 600\n"
    )
    for library in ("ockl.bc", "ocml.bc"):
        shutil.copy(ROCM_OF_TRITON / "lib" / library, tmp_path)
    steps = (
        "clang-22 --target=amdgcn-amd-amdhsa -nogpulib -w -c -emit-llvm "
        "-Xclang -disable-llvm-passes constants.ll",
        "clang++-22 -x hip --offload-arch=gfx942 --offload-compress -O2 -w -DWITHOUT_IMAGES "
        "--rocm-device-lib-path=. --hip-device-lib=ocml.bc --hip-device-lib=ockl.bc "
        "--hip-device-lib=constants.bc "
        f"-I{ROCM_OF_TRITON}/include --hip-version=7.1 {INTERFACE} "
        "-no-hip-rt -L. -l:libamdhip64.so.7 -o interface",
    )
    for step in steps:
        subprocess.run(step.split(), cwd=tmp_path, check=True)
    assert_all_pass(run_cases(tmp_path, "mi300x", ["./interface"]), "MI300X|gfx942|304|64|192|2100000|")


@needs_triton
def test_exec_builds_a_small_source(tmp_path):
    host = """int main() { int* out; hipMallocManaged(&out, 16); put<<<2, 2>>>(out, 5);
      hipDeviceSynchronize(); printf("%d", out[3]); }"""
    (tmp_path / "put.hip").write_text(f"#include <hip/hip_runtime.h>\n#include <stdio.h>\n{MODULE}{host}")
    environment = os.environ | {"WAVELANE_ROCM": str(ROCM_OF_TRITON)}
    outcome = wavelane_process("exec", "--gpu", "rx9070xt", "--", "put.hip", cwd=tmp_path, env=environment)
    assert outcome.succeeded().out == "105"


@needs_triton
@pytest.mark.exhaustive
def test_built_from_source_by_exec(tmp_path):
    environment = {"WAVELANE_ROCM": str(ROCM_OF_TRITON)}
    outcome = run_cases(tmp_path, "rx9070xt", [INTERFACE], "--option=-w", environment=environment)
    assert_all_pass(outcome, "9070 XT|gfx1201|32|32|16|")


def test_source_without_headers_says_where_to_get_them():
    outcome = wavelane_process("exec", "--gpu", "mi300x", "--", str(INTERFACE))
    outcome.assert_refused("needs HIP's headers")


def test_every_function_that_is_implemented_is_exported_and_has_a_case():
    assert FUNCTIONS.keys() <= set(function_names())
    through_others = re.compile("_|amd_|.*R0600|hipApiName|hipGetCmdName")  # compilers, macros and tracers
    assert [
        name for name in FUNCTIONS if not through_others.match(name) and not re.search(rf"\b{name}\(", TEXT)
    ] == []


@needs_hipcc
def test_all_of_debian_s_symbols_are_exported_at_their_versions(tmp_path):
    def symbols(library):
        listing = subprocess.run(
            ["objdump", "-T", library], capture_output=True, text=True, check=True
        ).stdout
        return set(re.findall(r"\.text\s+\w+\s+(hip_[\d.]+)\s+(\w+)", listing))

    install(tmp_path)
    theirs = symbols(DEBIAN_LIBRARY)
    assert len(theirs) > len(exports()["hip_4.2"])
    assert theirs <= symbols(tmp_path / "libamdhip64.so.5")
