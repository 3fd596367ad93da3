"""Source to code object: from the cache, or by the first attempt that compiles and links."""

import dataclasses
import tempfile
from collections.abc import Sequence
from pathlib import Path

from wavelane.errors import InputError
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.toolchain import diagnostics, terascale
from wavelane.toolchain.attempts import Attempt, attempts
from wavelane.toolchain.build import NONE, Build
from wavelane.toolchain.cache import BuildCache, read_dependencies
from wavelane.toolchain.compilers import find_compiler
from wavelane.toolchain.request import Request, checked_options
from wavelane.toolchain.rocm import Rocm, find_rocm
from wavelane.toolchain.sources import find_source
from wavelane.toolchain.workspace import Rejected, Workspace

_DEPENDENCIES = "dependencies"


def compile_source(
    target: Target,
    path: Path | None = None,
    *,
    source: str | None = None,
    language: str | None = None,
    options: Sequence[str] = (),
    compiler: str | Path | None = None,
) -> Build:
    """Compiles the file `path`, or the text `source`, into a linked code object.

    `options` go to clang. `compiler` is a clang program or a ROCm folder to use in place of the built-in one.
    """
    request = Request(
        target, find_source(path, source, language), checked_options(options), find_compiler(compiler)
    )
    try:
        rocm = find_rocm(request)
        cache = BuildCache(request, rocm)
        build = cache.get() or _build_and_keep(request, rocm, cache)
        return dataclasses.replace(build, sources={str(request.source.name): request.source.content})
    except OSError as error:
        raise InputError(f"cannot compile {request.source.name}: {error}") from None


def _build_and_keep(request: Request, rocm: Rocm | None, cache: BuildCache) -> Build:
    with tempfile.TemporaryDirectory(prefix="wavelane-") as folder:
        workspace = Workspace(Path(folder), request)
        build = _first_success(request, rocm, workspace)
        included = read_dependencies(workspace.folder / _DEPENDENCIES)
    cache.put(build, (file for file in included if not file.is_relative_to(folder)))
    return build


def _first_success(request: Request, rocm: Rocm | None, workspace: Workspace) -> Build:
    plain_error = rocm_error = ""
    for attempt in attempts(request, rocm, workspace):
        try:
            return _build(attempt, request, workspace)
        except Rejected as rejection:
            if attempt.is_plain:
                plain_error = str(rejection)
            elif attempt.libraries and not rocm_error:
                rocm_error = str(rejection)
    if request.target.has(Feature.CLAUSES) and (refusal := terascale.missing_feature(plain_error, request)):
        raise refusal
    # An installed ROCm may simply not suit this compiler, so its errors count only if the source needs it.
    needs_rocm = bool(rocm_error and diagnostics.beyond_built_in(plain_error, request.source.language))
    raise diagnostics.failure(rocm_error if needs_rocm else plain_error, request, rocm_was_tried=needs_rocm)


def _build(attempt: Attempt, request: Request, workspace: Workspace) -> Build:
    unlinked, linked = workspace.folder / "kernels.o", workspace.folder / "kernels.hsaco"
    is_terascale = request.target.has(Feature.CLAUSES)
    warnings = workspace.clang(
        *attempt.flags,
        *request.options,
        # Entries for variables would split TeraScale's bundles.
        *("-gline-tables-only" if is_terascale else "-g", *workspace.naming_flags),
        *("-MD", "-MT", "kernels", "-MF", workspace.folder / _DEPENDENCIES),
        *(workspace.source_file, "-o", unlinked),
    )
    if is_terascale:
        code_object = terascale.object_from(unlinked.read_text("utf-8", "replace"), request, workspace)
    else:
        warnings += workspace.link("-shared", "--no-undefined", unlinked, "-o", linked)
        code_object = linked.read_bytes()
    return Build(
        code_object=code_object,
        warnings=diagnostics.visible_warnings(warnings),
        compiler=request.compiler.name,
        libraries=str(attempt.libraries[0].parent) if attempt.libraries else NONE,
        headers=attempt.headers,
    )
