"""Builds a whole HIP program from one source file."""

import re
import struct
import sys
from collections.abc import Sequence
from pathlib import Path

from wavelane.errors import InputError
from wavelane.isa import Target
from wavelane.storage import cache_root
from wavelane.toolchain.attempts import INCLUDE
from wavelane.toolchain.build import Build
from wavelane.toolchain.compilers import ziglang_folder
from wavelane.toolchain.driver import compile_source
from wavelane.toolchain.host import glibc_flags, zig, zig_target
from wavelane.toolchain.rocm import find_headers

_LINKER_OPTION = re.compile(r"-[lL].|-Wl,")
_BUNDLE_ALIGNMENT = 4096


def build_program(
    target: Target, source: Path, options: Sequence[str], libraries: Path, executable: Path
) -> Build:
    """`libraries` is the folder with libamdhip64. Returns the build of the kernels."""
    if (installed := find_headers()) is None:
        raise InputError(
            "host code needs HIP's headers, which are not installed; they come with ROCm's hip-dev, "
            "Debian's libamdhip64-dev and PyPI's triton"
        )
    linking = [option for option in options if _LINKER_OPTION.match(option)]
    compiling = [option for option in options if option not in linking]
    build = compile_source(target, source, language="hip", options=compiling)
    headers = Path(build.headers) if Path(build.headers).is_absolute() else installed
    folder = executable.parent
    folder.mkdir()
    (bundle := folder / "kernels.bundle").write_bytes(_bundle(target, build.code_object))
    flags = [
        *_host_flags(target, headers),
        *compiling,
        "-Xclang",
        "-fcuda-include-gpubinary",
        "-Xclang",
        str(bundle),
    ]
    zig("clang", *flags, "-c", source, "-o", folder / "host.o", folder=folder)
    if not (cache_root() / "zig/o").exists():
        print(
            "wavelane: compiling the C++ library; this happens once, and takes a minute or two",
            file=sys.stderr,
        )
    runtime = libraries / f"libamdhip64.so.{_major_version(headers)}"
    zig(
        "c++",
        "-target",
        zig_target(),
        "-O2",
        "-s",
        "-w",
        folder / "host.o",
        runtime,
        *linking,
        "-o",
        executable,
        folder=folder,
    )
    return build


def _host_flags(target: Target, headers: Path) -> list[str]:
    library, language = ziglang_folder() / "lib", INCLUDE / "hip_language"
    preludes = [language / name for name in ("libcxx_config.h", "language.h", "standard_library.h")]
    return [
        *("-x", "hip", f"--offload-arch={target.name}", "--cuda-host-only", "-nogpuinc", "-nogpulib"),
        *("-fdeclspec", "-fhip-new-launch-api", "-fuse-cuid=none", "-O2", "-w"),
        *("-D__HIP_PLATFORM_AMD__", "-D__WL_HAS_OCML", "-D__WL_HOST_PROGRAM", "-D__WL_CODE_OBJECT_VERSION=6"),
        *(f"-D__AMDGCN_WAVEFRONT_SIZE{end}={target.default_wave_size}" for end in ("", "__")),
        *(f"-isystem{library / folder}" for folder in ("libcxx/include", "libcxxabi/include")),
        *glibc_flags(),
        f"-idirafter{headers}",
        *(
            flag
            for header in (*preludes, headers / "hip/hip_runtime.h", language / "after_runtime.h")
            for flag in ("-include", str(header))
        ),
    ]


def _major_version(headers: Path) -> int:
    found = re.search(
        r"HIP_VERSION_MAJOR\s+([5-7])\b", (headers / "hip/hip_version.h").read_text(errors="replace")
    )
    if not found:
        raise InputError(f"the headers in {headers} are not those of HIP 5, 6 or 7")
    return int(found[1])


def _bundle(target: Target, code_object: bytes) -> bytes:
    name = f"hipv4-amdgcn-amd-amdhsa--{target.name}".encode()
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack(
        "<4Q", 1, _BUNDLE_ALIGNMENT, len(code_object), len(name)
    )
    return (header + name).ljust(_BUNDLE_ALIGNMENT, b"\0") + code_object
