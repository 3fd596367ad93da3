"""The ways to compile each language, best first. The first that succeeds gives the build."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.toolchain import opencl, terascale
from wavelane.toolchain.build import BUILT_IN, NONE
from wavelane.toolchain.compilers import ziglang_folder
from wavelane.toolchain.request import USUAL_CODE_OBJECT_VERSION, Request
from wavelane.toolchain.rocm import Rocm, library_constants
from wavelane.toolchain.workspace import Rejected, Workspace

INCLUDE = Path(__file__).parent / "include"

_TRIPLE = "--target=amdgcn-amd-amdhsa"
# HIP takes the sizes of its types from a host. A fixed one gives the same code on every machine.
_HIP_HOST = "x86_64-linux-musl"
_PRINTING = INCLUDE / "common/printing.h"
_TARGET_DIRECTIVE = re.compile(rb'^[ \t]*\.amdgcn_target[ \t]+"[^"\n]*?-(gfx[\w:+-]+)', re.MULTILINE)
_NEEDS_STANDARD_LIBRARY = re.compile(rb"\bstd\b|\bmain\s*\(|<<<|\bhip[A-Z][a-z]+\w*\s*\(")
_MEANT_FOR_HEADERS = re.compile("_|NDEBUG$|HIP_|ROCM_|OCML_")
_NEEDS_PREPROCESSOR = re.compile(rb"^[ \t]*#[ \t]*(define|include|ifdef|ifndef|endif)\b", re.MULTILINE)


@dataclass(frozen=True)
class Attempt:
    flags: list[str]
    headers: str = NONE
    libraries: tuple[Path, ...] = ()
    # Its errors are the ones to show when every attempt fails.
    is_plain: bool = False


def attempts(request: Request, rocm: Rocm | None, workspace: Workspace) -> Iterator[Attempt]:
    if request.target.has(Feature.CLAUSES):
        return _terascale(request, workspace)
    by_language = {"hip": _hip, "opencl": _opencl, "asm": _assembly, "llvm": _llvm}
    return by_language[request.source.language](request, rocm, workspace)


def _hip(request: Request, rocm: Rocm | None, workspace: Workspace) -> Iterator[Attempt]:
    device = [
        *(
            "-x",
            "hip",
            f"--offload-arch={request.target.name}",
            "--cuda-device-only",
            "--no-gpu-bundle-output",
        ),
        *("-nogpuinc", "-fdeclspec", "-fhip-new-launch-api", "-fuse-cuid=none", "-D__HIP_PLATFORM_AMD__"),
        # With -c the driver would go on to start a linker that it may not have.
        *("-S", "-Xclang", "-emit-obj"),
        *_source_flags(request),
    ]
    portable = [*device, *_standard_headers(request)]
    standard_library = INCLUDE / "hip_language/standard_library.h"
    wanted = [standard_library] if _NEEDS_STANDARD_LIBRARY.search(request.source.content) else []
    ours = _prelude(request, workspace, INCLUDE / "hip/hip_runtime.h", *wanted)
    buffered = _buffered_printf(request, workspace)
    built_in = [*portable, *buffered, f"-idirafter{INCLUDE}", *ours]
    if rocm:
        linked = ["-D__WL_HAS_OCML", *_link(rocm, request, workspace)]
        # ROCm's headers do not support 64 lanes on RDNA: their shuffles would stay within 32.
        if rocm.headers and request.wave_size == request.target.default_wave_size:
            installed, runtime = [f"-idirafter{rocm.headers}", *linked], rocm.headers / "hip/hip_runtime.h"
            if not request.compiler.built_in:
                prelude = _prelude(request, workspace, Path("__clang_hip_runtime_wrapper.h"), runtime)
                # Any HIP version from 3.6 on makes clang add its wrappers of the standard headers.
                flags = [*device, "--hip-version=6.0", *installed, *prelude]
                yield Attempt(flags, str(rocm.headers), rocm.libraries)
            language = INCLUDE / "hip_language/language.h"
            prelude = _prelude(
                request, workspace, language, standard_library, runtime, language.with_name("after_runtime.h")
            )
            yield Attempt([*portable, *installed, *prelude], str(rocm.headers), rocm.libraries)
        yield Attempt([*built_in, *linked], BUILT_IN, rocm.libraries)
    yield Attempt(built_in, BUILT_IN, is_plain=True)
    # A file written to need no headers may define threadIdx or float4 for itself.
    yield Attempt([*portable, *buffered, *_prelude(request, workspace, _PRINTING)])


def _buffered_printf(request: Request, workspace: Workspace) -> list[str]:
    """The other kind needs ROCm's library, and stops the launch for every value. Clang has this from 17."""
    flag = "-mprintf-kind=buffered"
    try:
        if not request.compiler.built_in:
            workspace.clang(flag, "--version")
    except Rejected:
        return []
    return [flag]


def _opencl(request: Request, rocm: Rocm | None, workspace: Workspace) -> Iterator[Attempt]:
    # In 3.0 our clang gives generic pointers to just those chips that have them. Older ones give none.
    standard = "CL3.0" if request.compiler.built_in else "CL2.0"
    device = [
        *("-x", "cl", f"-cl-std={standard}", "-cl-no-stdinc", "-nostdinc", *_device(request)),
        # A warning in every OpenCL compiler that kernels have been written for.
        "-Wno-error=incompatible-pointer-types",
        # Drops the callable twin that clang makes of each kernel.
        *("-mllvm", "-amdgpu-internalize-symbols"),
        *_source_flags(request),
    ]
    search_path = [f"-isystem{INCLUDE}", f"-isystem{INCLUDE / 'opencl/standard'}"]
    language = [*device, *search_path, *_prelude(request, workspace, INCLUDE / "opencl/language.h")]
    preprocessed = _preprocess(language, request, workspace)
    if not request.target.has(Feature.IMAGES) and (function := opencl.image_function(preprocessed)):
        raise Unsupported(f"{request.source.name} calls {function}, but {request.target.name} has no images")

    def with_functions(*, beside_library: bool) -> list[str]:
        header = workspace.write(".h", opencl.functions_header(preprocessed, beside_library=beside_library))
        return [*language, *_prelude(request, workspace, header)]

    if rocm:
        linked = ["-Xclang", "-fdeclare-opencl-builtins", *_link(rocm, request, workspace)]
        yield Attempt([*with_functions(beside_library=True), *linked], BUILT_IN, rocm.libraries)
    yield Attempt(with_functions(beside_library=False), BUILT_IN, is_plain=True)
    yield Attempt([*device, *_prelude(request, workspace, _PRINTING)])


def _terascale(request: Request, workspace: Workspace) -> Iterator[Attempt]:
    """These stop at LLVM IR."""
    language = request.source.language
    if language not in ("opencl", "llvm"):
        name = {"hip": "HIP", "asm": "assembly"}[language]
        raise Unsupported(f"LLVM cannot compile {name} for {request.target.name}; write OpenCL C")
    to_ir = [terascale.TRIPLE, f"-mcpu={request.target.name}", "-S", "-emit-llvm", "-fno-discard-value-names"]
    to_ir += ["-Xclang", "-disable-llvm-passes"]
    if language == "llvm":
        yield Attempt(["-x", "ir", *to_ir, "-Wno-override-module"], is_plain=True)
        return
    device = [
        *("-x", "cl", "-cl-std=CL1.2", "-cl-no-stdinc", "-nostdinc", "-cl-kernel-arg-info", *to_ir),
        *(
            "-Xclang",
            "-cl-ext=+cl_khr_fp16",
            "-Wno-error=incompatible-pointer-types",
            *_source_flags(request),
        ),
        *("-fforce-enable-int128", f"-isystem{INCLUDE}", "-Xclang", "-fdenormal-fp-math-f32=preserve-sign"),
    ]
    with_types = [*device, *_prelude(request, workspace, INCLUDE / "opencl/language.h")]
    functions = opencl.functions_header(_preprocess(with_types, request, workspace), is_terascale=True)
    header = workspace.write(".h", functions)
    yield Attempt([*with_types, *_prelude(request, workspace, header)], BUILT_IN, is_plain=True)
    yield Attempt(device)


def _assembly(request: Request, rocm: Rocm | None, workspace: Workspace) -> Iterator[Attempt]:
    source = request.source
    preprocessed = source.name.suffix == ".S" or _NEEDS_PREPROCESSOR.search(source.content)
    flags = [
        "-x",
        "assembler-with-cpp" if preprocessed else "assembler",
        *_device(request),
        f"-I{source.folder}",
    ]
    # The assembler insists on the very target that the text names, such as gfx1102 or gfx900:xnack-.
    if named := _TARGET_DIRECTIVE.search(source.content):
        flags.append(f"-mcpu={named[1].decode()}")
    if not request.compiler.built_in:
        yield Attempt(flags, is_plain=True)
        return
    # True16 mode also reads most of the plain syntax, but not op_sel on whole registers.
    feature = ["-Xclangas", "-target-feature", "-Xclangas"]
    yield Attempt([*flags, *feature, "+real-true16"], is_plain=True)
    yield Attempt([*flags, *feature, "-real-true16"])


def _llvm(request: Request, rocm: Rocm | None, workspace: Workspace) -> Iterator[Attempt]:
    flags = ["-x", "ir", *_device(request), *_optimisation(request), "-Wno-override-module"]
    yield Attempt(flags, is_plain=True)
    if rocm:
        yield Attempt([*flags, *_link(rocm, request, workspace)], libraries=rocm.libraries)


def _device(request: Request) -> list[str]:
    return [_TRIPLE, f"-mcpu={request.target.name}", "-c"]


def _optimisation(request: Request) -> list[str]:
    return [] if request.option("-O.*|-cl-opt-disable") else ["-O3"]


def _source_flags(request: Request) -> list[str]:
    """What HIP and OpenCL have in common."""
    version = request.code_object_version
    return [
        *_optimisation(request),
        f"-iquote{request.source.folder}",
        # Clang no longer defines these, but kernels and older HIP headers use them.
        "-Wno-builtin-macro-redefined",
        f"-D__AMDGCN_WAVEFRONT_SIZE={request.wave_size}",
        f"-D__AMDGCN_WAVEFRONT_SIZE__={request.wave_size}",
        *([f"-mcode-object-version={version}"] if version != USUAL_CODE_OBJECT_VERSION else []),
        f"-D__WL_CODE_OBJECT_VERSION={version}",
    ]


def _standard_headers(request: Request) -> list[str]:
    """ziglang's libc++ and musl, with the compiler's own headers between them."""
    library = ziglang_folder() / "lib"
    return [
        *(f"--target={_HIP_HOST}", "-nostdlibinc"),
        *([f"-resource-dir={library}"] if request.compiler.built_in else []),
        *(f"-isystem{library / folder}" for folder in ("libcxx/include", "libcxxabi/include")),
        *(
            f"-idirafter{library / 'libc/include' / folder}"
            for folder in (_HIP_HOST, "generic-musl", "x86-linux-any", "any-linux-any")
        ),
        *("-include", str(INCLUDE / "hip_language/libcxx_config.h")),
    ]


def _prelude(request: Request, workspace: Workspace, *headers: Path) -> list[str]:
    """Flags that put headers before the source, out of the reach of options such as -Dwidth=4."""
    hidden = [name for name in request.macros if not _MEANT_FOR_HEADERS.match(name)]
    if hidden:
        hide = "".join(f'#pragma push_macro("{name}")\n#undef {name}\n' for name in hidden)
        restore = "".join(f'#pragma pop_macro("{name}")\n' for name in hidden)
        headers = (workspace.write(".h", hide), *headers, workspace.write(".h", restore))
    return [flag for header in headers for flag in ("-include", str(header))]


def _preprocess(flags: list[str], request: Request, workspace: Workspace) -> str:
    output = workspace.folder / "preprocessed"
    # The compilation proper will meet any error again, and report it.
    with contextlib.suppress(Rejected):
        workspace.clang(*flags, *request.options, "-E", "-P", workspace.source_file, "-o", output)
    return (output.read_bytes() if output.exists() else request.source.content).decode(errors="replace")


def _link(rocm: Rocm, request: Request, workspace: Workspace) -> list[str]:
    constants = workspace.folder / "constants.bc"
    text = workspace.write(".ll", library_constants(request))
    with contextlib.suppress(Rejected):
        workspace.clang(_TRIPLE, "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", text, "-o", constants)
    return [
        flag
        for library in (*rocm.libraries, constants)
        for flag in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", str(library))
    ]
