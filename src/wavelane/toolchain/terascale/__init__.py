"""Compiles for TeraScale. LLVM's r600 back end needs its input mended first, and there is no linker."""

import re

from wavelane.errors import Unsupported
from wavelane.toolchain.request import Request
from wavelane.toolchain.terascale.mending import mended
from wavelane.toolchain.workspace import Rejected, Workspace

TRIPLE = "--target=r600--"

_REASONS = {
    r"Cannot select.*\bAtomic": "a global atomic whose result is used, or one of this type",
    r"unsupported call to function (\S+)": "a call of {0}",
    r"Cannot select: (?:t\d+|0x\w+): [\w,]+ = (\S+)": "the operation {0}",
    r"(?:error in backend|error|LLVM ERROR): (.{1,200})": "this ({0})",
}
_BEYOND_THE_LANGUAGE = {
    r"'(?:__\w+ )*double\d*'.*cl_khr_fp64|(?:identifier|type name) 'double\d+'": "double precision",
    r"(?:identifier|function) '(printf|assert)'": "{0}",
    r"(?:identifier|function|type name) '((?:get_)?(?:sub|work)_group_\w+|atomic_\w+|\w*image\w*)'": "{0}",
}


def object_from(text: str, request: Request, workspace: Workspace) -> bytes:
    """`text` is LLVM IR that has not been optimised."""
    output, level = workspace.folder / "kernels.o", request.option("-O.*") or "-O3"
    flags = [TRIPLE, f"-mcpu={request.target.name}", level, "-gline-tables-only", "-Wno-override-module"]
    backend = re.findall(r"(?:^|\0)-mllvm\0([^\0]+)", "\0".join(request.options))
    flags += [word for option in backend for word in ("-mllvm", option)]
    try:
        workspace.clang(*flags, "-c", workspace.write(".ll", mended(text)), "-o", output)
    except Rejected as rejection:
        reason = _first_match(_REASONS, str(rejection)) or "this (its back end crashed)"
        raise _refusal(reason, request) from None
    return output.read_bytes()


def missing_feature(errors: str, request: Request) -> Unsupported | None:
    """For a source that is fine on later chips."""
    feature = _first_match(_BEYOND_THE_LANGUAGE, errors)
    return _refusal(feature, request) if feature else None


def _first_match(table: dict[str, str], text: str) -> str | None:
    matches = ((re.search(pattern, text), words) for pattern, words in table.items())
    return next((words.format(*found.groups()) for found, words in matches if found), None)


def _refusal(what: str, request: Request) -> Unsupported:
    return Unsupported(f"{request.source.name}: LLVM cannot compile {what} for {request.target.name}")
