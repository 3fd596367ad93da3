"""Source to code object."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from wavelane.errors import InputError
from wavelane.isa.targets import Target
from wavelane.toolchain.build import BUILT_IN, Build
from wavelane.toolchain.compilers import find_compiler
from wavelane.toolchain.sources import find_source

INCLUDE = Path(__file__).parent / "include"


def compile_source(
    target: Target,
    path: Path | None = None,
    *,
    source: str | None = None,
    language: str | None = None,
    options: Sequence[str] = (),
    compiler: str | Path | None = None,
) -> Build:
    unit = find_source(path, source, language)
    tools = find_compiler(compiler)
    wave_size = 64 if "-mwavefrontsize64" in options else target.default_wave_size
    device = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target.name}", "-c"]
    shared = [
        "-nogpulib",
        "-O3",
        f"-D__AMDGCN_WAVEFRONT_SIZE__={wave_size}",
        "-nostdinc",
        f"-isystem{INCLUDE}",
    ]
    shared.append(f"-isystem{tools.own_headers}")
    flags = {
        "hip": [
            *f"-x hip --offload-arch={target.name} --cuda-device-only --no-gpu-bundle-output".split(),
            *"-nogpuinc -fdeclspec -S -Xclang -emit-obj -ffreestanding".split(),
            *shared,
            f"-isystem{INCLUDE / 'hip'}",
            *("-include", "hip/hip_runtime.h"),
        ],
        "opencl": [
            *"-x cl -cl-std=CL2.0 -cl-no-stdinc -mllvm -amdgpu-internalize-symbols".split(),
            *device,
            *shared,
            *("-include", "opencl/opencl.h"),
        ],
        "asm": ["-x", "assembler", *device],
        "llvm": ["-x", "ir", *device, "-nogpulib", "-O3"],
    }[unit.language]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = unit.name if unit.on_disk else folder / unit.name.name
        if not unit.on_disk:
            file.write_bytes(unit.content)
        flags += ["-g", f"-fdebug-prefix-map={folder}/="]
        warnings = ""
        for command in (
            [*tools.clang, *flags, *options, str(file), "-o", f"{folder}/k.o"],
            [*tools.linker, "-shared", "--no-undefined", f"{folder}/k.o", "-o", f"{folder}/k.hsaco"],
        ):
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            warnings += done.stderr.replace(f"{folder}/", "")
            if done.returncode:
                raise InputError(warnings)
        return Build((folder / "k.hsaco").read_bytes(), warnings, tools.name, headers=BUILT_IN)
