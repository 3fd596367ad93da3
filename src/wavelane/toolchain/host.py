"""Code for the host, built with the bundled compiler against glibc."""

import os
import platform
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from wavelane.errors import InputError
from wavelane.storage import cache_root
from wavelane.toolchain.compilers import ziglang_folder

_GLIBC_MINOR = 28


def zig(*arguments: str | Path, folder: Path) -> str:
    """Returns what it wrote. `folder` is for its temporary files."""
    caches = cache_root() / "zig"
    try:
        caches.mkdir(parents=True, exist_ok=True)
    except OSError:
        caches = folder
    places = {
        "TMPDIR": folder,
        "ZIG_LOCAL_CACHE_DIR": folder,
        "ZIG_GLOBAL_CACHE_DIR": caches if os.access(caches, os.W_OK) else folder,
    }
    done = subprocess.run(
        [ziglang_folder() / "zig", *arguments],
        env=os.environ | {name: str(place) for name, place in places.items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        check=False,
    )
    text = done.stdout.decode(errors="replace").strip()
    if done.returncode:
        raise InputError(text or f"the compiler failed with status {done.returncode}")
    return text


def zig_target() -> str:
    return f"{platform.machine()}-linux-gnu.2.{_GLIBC_MINOR}"


def glibc_flags() -> list[str]:
    """For `zig clang`, which unlike `zig cc` has nothing to build first."""
    library, machine = ziglang_folder() / "lib", platform.machine()
    family = "x86" if machine == "x86_64" else machine
    folders = (f"{family}-linux-gnu", "generic-glibc", f"{family}-linux-any", "any-linux-any")
    return [
        *(f"--target={machine}-linux-gnu", "-nostdlibinc", f"-resource-dir={library}", "-fPIC"),
        f"-D__GLIBC_MINOR__={_GLIBC_MINOR}",
        *(f"-idirafter{library / 'libc/include' / folder}" for folder in folders),
    ]


def build_shared_libraries(
    sources: Mapping[str, str], versions: Mapping[str, Sequence[str]], folder: Path
) -> dict[str, bytes]:
    """From C, by soname. They find the C library in the process that loads them."""
    script, source, code = folder / "versions", folder / "library.c", folder / "library.o"
    script.write_text(
        "".join(
            f"{version} {{ {''.join(f'{name}; ' for name in names)}}};\n"
            for version, names in versions.items()
        )
    )
    for soname, text in sources.items():
        source.write_text(text)
        zig("clang", *glibc_flags(), "-O1", "-fno-stack-protector", "-c", source, "-o", code, folder=folder)
        zig(
            "ld.lld",
            "-shared",
            "-z",
            "nodelete",
            f"-soname={soname}",
            f"--version-script={script}",
            code,
            "-o",
            folder / soname,
            folder=folder,
        )
    return {soname: (folder / soname).read_bytes() for soname in sources}
