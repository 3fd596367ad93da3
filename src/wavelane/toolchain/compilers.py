"""Which clang and linker to run."""

import importlib.util
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from wavelane.errors import InputError

COMPILER_VARIABLE = "WAVELANE_COMPILER"

_CLANG_WITHIN_A_FOLDER = ("lib/llvm/bin", "llvm/bin", "bin", ".")


@dataclass(frozen=True)
class Compiler:
    name: str
    clang: tuple[str, ...]
    linker: tuple[str, ...]
    # The ROCm install that it was taken from.
    rocm: Path | None = None
    built_in: bool = False

    @property
    def programs(self) -> set[Path]:
        return {Path(self.clang[0]), Path(self.linker[0])}


def find_compiler(choice: str | Path | None) -> Compiler:
    """The compiler asked for by the caller or the environment, or else the built-in one."""
    choice = choice or os.environ.get(COMPILER_VARIABLE)
    if not choice:
        return _built_in()
    try:
        folder = Path(choice).expanduser().absolute()
        return _from_folder(folder) if folder.is_dir() else _from_program(os.fspath(choice))
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        raise InputError(f"cannot use the compiler {choice!r}: {error}") from None


def ziglang_folder() -> Path:
    """The ziglang package, which holds clang, lld and the C and C++ standard headers."""
    spec = importlib.util.find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise InputError("the built-in compiler is missing: install the Python package ziglang")
    return Path(spec.origin).parent


def _built_in() -> Compiler:
    folder = ziglang_folder()
    zig = str(folder / ("zig.exe" if os.name == "nt" else "zig"))
    return Compiler("ziglang's clang", (zig, "clang"), (zig, "ld.lld"), built_in=True)


def _from_folder(folder: Path) -> Compiler:
    for programs in _CLANG_WITHIN_A_FOLDER:
        if clang := shutil.which("clang", path=folder / programs):
            return Compiler(clang, (clang,), _linker_beside(Path(clang)), rocm=folder)
    raise InputError(f"there is no clang in {folder}; name a clang program or a ROCm folder")


def _from_program(name: str) -> Compiler:
    found = shutil.which(Path(name).expanduser())
    if found is None:
        raise InputError(f"cannot find the compiler {name!r}; name a clang program or a ROCm folder")
    clang = Path(found).absolute()
    return Compiler(str(clang), (str(clang),), _linker_beside(clang))


def _linker_beside(clang: Path) -> tuple[str, ...]:
    """The lld that came with this clang. Any lld can link a code object, so ours stands in."""
    version = "".join(re.findall(r"-\d+$", clang.name))
    linker = shutil.which(f"ld.lld{version}", path=clang.parent) or shutil.which(
        "ld.lld", path=clang.resolve().parent
    )
    return (linker,) if linker else _built_in().linker
