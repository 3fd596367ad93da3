"""Finding ROCm's device libraries and HIP headers, wherever they are installed."""

import importlib.util
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from wavelane.errors import InputError
from wavelane.toolchain.request import Request

ROCM_VARIABLE = "WAVELANE_ROCM"
_NO_ROCM = "none"

# Where the libraries lie within ROCm, conda, Debian's /usr, the triton wheel or a folder of their own.
_LIBRARY_PLACES = (
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib/*-linux-gnu/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
    "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
    "lib",
    "",
)
# In the order of linking: each calls into the later ones.
_LIBRARIES = {
    "hip": ("hip.bc", "ocml.bc", "ockl.bc"),
    "opencl": ("opencl.bc", "ocml.bc", "ockl.bc"),
    "llvm": ("ocml.bc", "ockl.bc"),
}
# Only older HIP headers need it.
_OPTIONAL_LIBRARY = "hip.bc"


@dataclass(frozen=True)
class Rocm:
    libraries: tuple[Path, ...]
    # The folder that holds hip/hip_runtime.h.
    headers: Path | None


def find_rocm(request: Request) -> Rocm | None:
    """The first install that has the language's libraries and knows the target."""
    names = _LIBRARIES.get(request.source.language)
    if names is None:
        return None
    for root in _roots(request.compiler.rocm):
        for folder in _library_folders(root):
            libraries = tuple(folder / name for name in names if os.access(folder / name, os.R_OK))
            missing = set(names) - {library.name for library in libraries} - {_OPTIONAL_LIBRARY}
            if not missing and _knows(folder, request.target.name):
                headers = root / "include"
                return Rocm(libraries, headers if os.access(headers / "hip/hip_runtime.h", os.R_OK) else None)
    return None


def find_headers() -> Path | None:
    """Those of any install, whether or not its libraries know a chip."""
    folders = (root / "include" for root in _roots(None))
    return next((folder for folder in folders if os.access(folder / "hip/hip_runtime.h", os.R_OK)), None)


def library_constants(request: Request) -> str:
    """LLVM IR for the constants by which the libraries learn the target and the options."""
    processor = request.target.name.removeprefix("gfx")
    major, minor, stepping = int(processor[:-2]), int(processor[-2]), int(processor[-1], 16)
    fast = bool(request.option("-ffast-math|-cl-fast-relaxed-math"))
    numbers = {
        "ISA_version": 1000 * major + 100 * minor + stepping,
        "ABI_version": 100 * request.code_object_version,
        "wavefrontsize_log2": request.wave_size.bit_length() - 1,
    }
    switches = {
        "wavefrontsize64": request.wave_size == 64,
        "unsafe_math_opt": fast or request.option("-(f|cl-)unsafe-math-optimizations"),
        "finite_only_opt": fast or request.option("-(f|cl-)finite-math-only"),
        "daz_opt": request.option("-cl-denorms-are-zero|-fgpu-flush-denormals-to-zero"),
        "correctly_rounded_sqrt32": True,
    }
    values = {name: f"i32 {number}" for name, number in numbers.items()}
    values |= {name: f"i8 {int(bool(switch))}" for name, switch in switches.items()}
    return "".join(
        f"@__oclc_{name} = linkonce_odr hidden addrspace(4) constant {value}\n"
        for name, value in values.items()
    )


def _roots(of_compiler: Path | None) -> Iterator[Path]:
    if choice := os.environ.get(ROCM_VARIABLE):
        if choice != _NO_ROCM:
            yield _chosen_root(choice)
        return
    triton = importlib.util.find_spec("triton")
    places = (
        of_compiler,
        os.environ.get("ROCM_PATH"),
        "/opt/rocm",
        os.environ.get("CONDA_PREFIX"),
        sys.prefix,
        "/usr",
        triton and triton.origin and Path(triton.origin).parent / "backends/amd",
    )
    yield from (Path(place).absolute() for place in places if place)


def _chosen_root(choice: str) -> Path:
    root = Path(choice).absolute()
    if not any(_library_folders(root)):
        raise InputError(
            f"{ROCM_VARIABLE} must be {_NO_ROCM!r} or a folder with ocml.bc in it; {choice!r} is neither"
        )
    return root


def _library_folders(root: Path) -> Iterator[Path]:
    for place in _LIBRARY_PLACES:
        try:
            yield from (library.parent for library in sorted(root.glob(str(Path(place, "ocml.bc")))))
        except OSError:
            continue


def _knows(folder: Path, processor: str) -> bool:
    """Libraries older than a chip still link for it, but would take it for an earlier one."""
    known = {file.stem.rpartition("_")[2] for file in folder.glob("oclc_isa_version_*.bc")}
    return not known or processor.removeprefix("gfx") in known
