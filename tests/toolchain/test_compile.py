"""Languages, targets, files as people save them, and errors."""

import io
import itertools
from pathlib import Path

import numpy as np
import pytest
from elftools.elf.elffile import ELFFile

import wavelane as wl
from tests.support.code_objects import bare_kernel
from wavelane.errors import InputError
from wavelane.isa.targets import TARGETS
from wavelane.toolchain import compile_source, language_of
from wavelane.toolchain.sources import MOST_SOURCE_BYTES

KERNELS = Path(__file__).parent / "kernels"
VEGA = TARGETS["gfx900"]
SOURCES = {
    "hip": 'extern "C" __global__ void entry(float* x) {\n  x[threadIdx.x] = __shfl_down(expf(*x), 1);\n}\n',
    "opencl": "kernel void entry(global float* x) {\n  x[get_global_id(0)] = exp(*x);\n}\n",
    "asm": ".globl entry\nentry: s_endpgm\n",
    "llvm": "define amdgpu_kernel void @entry() {\n  ret void\n}\n",
}


def elf(build):
    return ELFFile(io.BytesIO(build.code_object))


def symbols(build):
    return {symbol.name for symbol in elf(build).get_section_by_name(".symtab").iter_symbols()}


def machine_code(build):
    return elf(build).get_section_by_name(".text").data()


def lines(build):
    """The files and lines that the line table names."""
    dwarf = elf(build).get_dwarf_info()
    program = dwarf.line_program_for_CU(next(dwarf.iter_CUs()))
    files = [
        Path(program["include_directory"][file.dir_index].decode(), file.name.decode())
        for file in program["file_entry"]
    ]
    states = [entry.state for entry in program.get_entries() if entry.state]
    return {(files[state.file], state.line) for state in states if state.line}


def compile_text(language, text=None, target=VEGA, options=()):
    return compile_source(target, source=text or SOURCES[language], language=language, options=options)


@pytest.mark.parametrize(
    ("language", "target"), [*zip(itertools.cycle(SOURCES), TARGETS), *zip(itertools.cycle(["hip"]), TARGETS)]
)
def test_every_language_and_target_compiles(language, target):
    build = compile_text(language, target=TARGETS[target])
    assert elf(build)["e_type"] == "ET_DYN"
    assert "entry" in symbols(build)
    assert build.warnings == ""


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("a.hip", "hip"),
        ("a.CU", "hip"),
        ("a.cl", "opencl"),
        ("a.S", "asm"),
        ("a.bc", "llvm"),
        ("a.hsaco", None),
    ],
)
def test_language_comes_from_the_suffix(name, language):
    assert language_of(Path(name)) == language


@pytest.mark.parametrize(("target", "level"), [("gfx942", "-O3"), ("gfx1201", "-O0")])
def test_a_whole_hip_program_compiles_for_its_kernels(target, level):
    build = compile_source(TARGETS[target], KERNELS / "everyday.hip", options=[level, "-Wall"])
    assert {"_Z8standardIfEvPT_i.kd", "_Z8standardIdEvPT_i.kd"} < symbols(build)
    assert "main" not in symbols(build)
    assert build.warnings == ""


@pytest.mark.parametrize(("target", "level"), [("gfx942", "-O3"), ("gfx600", "-O0")])
def test_everyday_opencl_compiles(target, level):
    build = compile_source(TARGETS[target], KERNELS / "everyday.cl", options=[level, "-Wall"])
    assert {"reals.kd", "integers.kd", "newer.kd"} < symbols(build)
    assert build.warnings == ""


@pytest.mark.parametrize("standard", ["CL1.2", "CL2.0"])
def test_older_opencl_standards(standard):
    text = (
        "kernel void entry(global float4* x) { float4 w; *x = fract(*x, &w) + atomic_inc((global int*)x); }"
    )
    assert "entry.kd" in symbols(compile_text("opencl", text, options=[f"-cl-std={standard}"]))


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("hip", 'struct dim3 {};\nextern "C" __attribute__((global)) void entry(dim3) {}'),
        ("opencl", "typedef int float4;\nkernel void entry(global float4* x) {}"),
        ("opencl", "kernel void entry(global int* x) { int step = 2, min = 1; *x = step + min; }"),
        ("opencl", "float mix(float a) { return a; }\nkernel void entry(global float* x) { *x = mix(*x); }"),
    ],
)
def test_a_source_may_use_the_headers_names_for_itself(language, text):
    assert "entry.kd" in symbols(compile_text(language, text))


@pytest.mark.parametrize("language", ["hip", "opencl"])
def test_the_users_macros_do_not_reach_into_the_headers(language):
    text = SOURCES[language].replace("float", "T").replace("*x", "x[i + axis]")
    assert "entry.kd" in symbols(compile_text(language, text, options=["-DT=float", "-Di=1", "-D", "axis=2"]))


@pytest.mark.parametrize(("options", "lanes"), [([], 32), (["-mwavefrontsize64"], 64)])
def test_warp_size_follows_the_option(options, lanes):
    compile_text("hip", f"static_assert(warpSize == {lanes});", TARGETS["gfx1100"], options)


@pytest.mark.parametrize("target", ["gfx1100", "gfx1201", "gfx1250"])
def test_assembly_may_mix_true16_and_plain_syntax(target):
    build = compile_text("asm", "v_add_f16 v0.l, v1.l, v2.h\nv_add_f16 v0, v1, v2", TARGETS[target])
    assert machine_code(build) == bytes.fromhex("01050164 01050064")


def test_assembly_is_preprocessed_when_it_asks_to_be():
    assert machine_code(compile_text("asm", "#define WAIT 3\ns_nop WAIT")) == bytes.fromhex("030080bf")


@pytest.mark.parametrize(
    ("language", "name"), [("hip", "source.hip"), ("opencl", "source.cl"), ("asm", "source.s")]
)
def test_line_tables_give_source_text_a_stable_name(language, name):
    named = lines(compile_text(language, options=["-g0"]))
    assert {file for file, _ in named} == {Path(name)}
    assert 2 in {line for _, line in named}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("language", "suffix"), [("hip", ".hip"), ("opencl", ".cl"), ("asm", ".S")])
def test_files_as_people_save_them(tmp_path, monkeypatch, language, suffix, encoding):
    folder = tmp_path / "mes noyaux à=moi"
    folder.mkdir()
    (tmp_path / "above.h").write_text('#include "beside.h"\n')
    (tmp_path / "beside.h").write_text("#define entry renamed\n")
    file = folder / f"-é k{suffix}"
    file.write_text('#include "../above.h"\n' + SOURCES[language], encoding=encoding, newline="\r\n")
    monkeypatch.chdir(folder)
    build = compile_source(VEGA, Path(file.name))
    assert "renamed" in symbols(build)
    assert (file, 3) in lines(build)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_errors_are_the_compilers_own_text(tmp_path, newline):
    file = tmp_path / "typo.hip"
    file.write_text("__global__ void k(int* x) {\n  *x = cuont;\n}\n", newline=newline)
    with pytest.raises(InputError) as raised:
        compile_source(VEGA, file)
    first, quoted, *_ = str(raised.value).splitlines()
    assert first == f"{file}:2:8: error: use of undeclared identifier 'cuont'"
    assert quoted.endswith("*x = cuont;")
    assert "install" not in str(raised.value)


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_warnings_are_kept_except_about_the_kernels_twin(level):
    text = "kernel void k(global int* x) { local int t[4]; t[*x] = 1; barrier(1); *x = t[0]; x == 0; }"
    warnings = compile_text("opencl", text, options=[level]).warnings
    assert warnings.startswith("source.cl:1:")
    assert warnings.count("warning:") == 1


@pytest.mark.parametrize(
    ("language", "text", "missing"),
    [
        ("hip", "__global__ void k(float* x) { *x = j0f(*x); }", "j0"),
        ("hip", "#include <hip/hip_fp8.h>", "hip/hip_fp8.h"),
        (
            "opencl",
            "kernel void k(global int* x) { *x = work_group_reduce_add(*x); }",
            "work_group_reduce_add",
        ),
    ],
)
def test_what_is_beyond_the_headers_names_the_package(language, text, missing):
    with pytest.raises(InputError, match=f"do not have {missing}.*install.*rocm-device-libs"):
        compile_text(language, text)


@pytest.mark.parametrize(("named", "target"), [("gfx1102", "gfx1100"), ("gfx900:xnack-", "gfx900")])
def test_assembly_is_built_for_the_target_that_it_names(named, target):
    text = f'.amdgcn_target "amdgcn-amd-amdhsa--{named}"\n{bare_kernel(named)}'
    assert wl.Gpu(target).compile(source=text, language="asm")["bare"].run(1, 1, []).instructions == 1
    with pytest.raises(InputError, match="no code for gfx906"):
        wl.Gpu("gfx906").compile(source=text, language="asm")


def test_double_math_refuses_single_precision_constants():
    text = "kernel void k(global T* x) { *x = sin(*x); }"
    compile_text("opencl", text, options=["-cl-single-precision-constant", "-DT=float"])
    with pytest.raises(InputError, match="cannot be used with -cl-single-precision-constant"):
        compile_text("opencl", text, options=["-cl-single-precision-constant", "-DT=double"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either a source file or source text"),
        ({"path": Path("a.cl"), "source": ""}, "either a source file or source text"),
        ({"path": Path("missing.cl")}, "cannot read missing.cl"),
        ({"path": KERNELS}, "is not a file"),
        ({"path": Path(__file__)}, "cannot tell the language"),
        ({"source": ""}, "needs a language"),
        ({"source": b"", "language": "hip"}, "must be a str"),
        ({"source": "", "language": "opencl2"}, "did you mean 'opencl'"),
        ({"source": "", "language": "hip", "options": "-O2"}, "a list of strings"),
        ({"source": "", "language": "asm", "options": ["--no-such"]}, "--no-such"),
        ({"source": "", "language": "hip", "compiler": "no-such-clang"}, "cannot find the compiler"),
        ({"source": "", "language": "hip", "compiler": KERNELS}, "there is no clang in"),
        ({"source": "nonsense", "language": "llvm"}, "source.ll:1:1: error"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(InputError, match=message):
        compile_source(VEGA, **arguments)


def test_binary_and_oversized_files_are_refused(tmp_path):
    file = tmp_path / "k.hip"
    file.write_bytes(b"\x7fELF\0\0")
    with pytest.raises(InputError, match="binary data"):
        compile_source(VEGA, file)
    with file.open("wb") as stream:
        stream.truncate(MOST_SOURCE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        compile_source(VEGA, file)


@pytest.mark.parametrize("target", ["gfx702", "gfx803"])
def test_a_function_can_take_the_address_of_its_variable_on_old_chips(target):
    text = """
        __attribute__((noinline)) void set(int* x) { *x = 7; }
        __attribute__((noinline)) int get(int i) { int x[4] = {0}; set(x + i); return x[2]; }
        kernel void k(global int* x) { *x = get(*x); }
    """
    x = np.array([2], np.int32)
    wl.Gpu(target).compile(source=text, language="opencl")["k"].run(1, 1, [x])
    assert x[0] == 7
