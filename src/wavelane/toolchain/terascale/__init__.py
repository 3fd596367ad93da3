"""Compiles for TeraScale. LLVM's r600 back end needs its input mended first, and there is no linker."""

import itertools
import re

from wavelane.binary import CodeObject
from wavelane.binary.listing import disassemble
from wavelane.errors import Unsupported
from wavelane.toolchain.request import Request
from wavelane.toolchain.terascale.late_mending import mended_late
from wavelane.toolchain.terascale.mending import mended
from wavelane.toolchain.workspace import Rejected, Workspace

TRIPLE = "--target=r600--"

_ALWAYS = (
    *("-gline-tables-only", "-Wno-override-module", "-fno-discard-value-names"),
    *("-fno-vectorize", "-fno-slp-vectorize", "-mllvm", "-disable-promote-alloca-to-vector"),
)
# Tried in turn. The later ones fill fewer slots.
_REMEDIES = (
    (),
    ("-mllvm", "-enable-misched=false"),
    ("-mllvm", "-enable-misched=false", "-mllvm", "-r600-if-convert=false"),
)
_REASONS = {
    r"unsupported library call": "an operation on 64 bits, such as an atomic,",
    r"Cannot select.*\bAtomic": "a global atomic whose result is used, or one of this type",
    r"unsupported call to function (\S+)": "a call of {0}",
    r"Cannot select: (?:t\d+|0x\w+): [\w,]+ = ([\w:]+)": "this (no instruction for {0})",
    r"ran out of registers": "a kernel that needs more than 128 registers",
    r"(?:error in backend|error|LLVM ERROR): (?!clang frontend|error in)(.{1,200})": "this ({0})",
}
_BEYOND_THE_LANGUAGE = {
    r"'(?:__\w+ )*double\d*'.*cl_khr_fp64|(?:identifier|type name) 'double\d+'": "double precision",
    r"does not support the '(?:__)?generic' type": "generic pointers",
    r"(?:identifier|function) '(printf|assert)'": "{0}",
    r"(?:identifier|function|type name) '((?:get_)?(?:sub|work)_group_\w+|atomic_\w+|\w*image\w*)'": "{0}",
}


def object_from(text: str, request: Request, workspace: Workspace) -> bytes:
    """`text` is LLVM IR that has not been optimised."""
    flags = [TRIPLE, f"-mcpu={request.target.name}", request.option("-O.*") or "-O3", *_ALWAYS]
    for option in re.findall(r"(?:^|\0)-mllvm\0([^\0]+)", "\0".join(request.options)):
        flags += ["-mllvm", option]
    optimised, output, errors = workspace.folder / "optimised.ll", workspace.folder / "kernels.o", ""
    try:
        workspace.clang(*flags, "-S", "-emit-llvm", workspace.write(".ll", mended(text)), "-o", optimised)
    except Rejected as rejection:
        raise _refusal(_reason(str(rejection)), request) from None
    final = workspace.write(".ll", mended_late(optimised.read_text("utf-8", "replace")))
    for remedy in _REMEDIES:
        try:
            workspace.clang(*flags, *remedy, "-Xclang", "-disable-llvm-optzns", "-c", final, "-o", output)
            _verify(output.read_bytes(), request)
            return output.read_bytes()
        except Rejected as rejection:
            errors = errors or str(rejection)
    raise _refusal(_reason(errors), request)


def _verify(data: bytes, request: Request) -> None:
    """The back end has two ways to fail without saying so."""
    try:
        listing = list(disassemble(CodeObject(data, str(request.source.name)), request.target))
    except Unsupported:
        raise Rejected("error: it cannot nest the control flow") from None
    program = [each for each in listing if each.caller is None]
    tests = {each.caller for each in listing for part in each.parts if "ExecMask" in part.text}
    if any(each.address in tests and after.mnemonic != "JUMP" for each, after in itertools.pairwise(program)):
        raise Rejected("error: it puts work between a branch and its condition")


def _reason(errors: str) -> str:
    return _first_match(_REASONS, errors) or "this (its back end crashed)"


def missing_feature(errors: str, request: Request) -> Unsupported | None:
    """For a source that is fine on later chips."""
    feature = _first_match(_BEYOND_THE_LANGUAGE, errors)
    return _refusal(feature, request) if feature else None


def _first_match(table: dict[str, str], text: str) -> str | None:
    matches = ((re.search(pattern, text), words) for pattern, words in table.items())
    return next((words.format(*found.groups()) for found, words in matches if found), None)


def _refusal(what: str, request: Request) -> Unsupported:
    return Unsupported(f"{request.source.name}: LLVM cannot compile {what} for {request.target.name}")
