"""Runs ziglang's clang and lld directly, for tests that need control over how a file is built."""

import functools
import subprocess
import tempfile
from pathlib import Path

import ziglang

_ZIG = Path(ziglang.__file__).parent / "zig"
_HIP_PRELUDE = """\
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#line 1
"""


def run(arguments: list[str], files: dict[str, bytes]) -> bytes:
    """The output of a zig command, run in a folder that holds `files`."""
    with tempfile.TemporaryDirectory() as folder:
        for name, contents in files.items():
            (Path(folder) / name).parent.mkdir(exist_ok=True)
            (Path(folder) / name).write_bytes(contents)
        done = subprocess.run([_ZIG, *arguments, "-o", "output"], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return (Path(folder) / "output").read_bytes()


@functools.cache
def assemble(text: str, processor: str, *options: str) -> bytes:
    command = ["clang", "-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}", *options, "-c", "kernel.s"]
    return run(command, {"kernel.s": text.encode()})


@functools.cache
def hip_assembly(source: str, processor: str, *options: str, header: str = "") -> str:
    """`header` can be included as "include/header.h"."""
    command = ["clang", "-x", "hip", f"--offload-arch={processor}", "--cuda-device-only", "-std=c++20"]
    command += ["--no-gpu-bundle-output", "-nogpulib", "-nogpuinc", "-O2", *options, "-S", "kernel.hip"]
    return run(
        command, {"kernel.hip": (_HIP_PRELUDE + source).encode(), "include/header.h": header.encode()}
    ).decode()


def hip_object(source: str, processor: str, *options: str, header: str = "") -> bytes:
    shared = [option for option in options if option.startswith(("-gdwarf", "-mcode-object"))]
    return assemble(hip_assembly(source, processor, *options, header=header), processor, *shared)


@functools.cache
def opencl(source: str, processor: str, *options: str, stage: str = "-c") -> bytes:
    command = ["clang", "-x", "cl", "-cl-std=CL2.0", "-cl-no-stdinc", "-target", "amdgcn-amd-amdhsa"]
    command += [f"-mcpu={processor}", "-nogpulib", "-O2", *options, stage, "kernel.cl"]
    return run(command, {"kernel.cl": source.encode()})


@functools.cache
def link(*objects: bytes, options: tuple[str, ...] = ()) -> bytes:
    files = {f"part{number}.o": contents for number, contents in enumerate(objects)}
    return run(["ld.lld", "-shared", *options, *files], files)
