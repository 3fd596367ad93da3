"""Keeps kernels apart that Triton's disk cache would take for one.

Its key holds a kernel's text and line numbers, but not the names of its files. After a script is moved or
copied, the cached code would send findings and profiles to the old file.
"""

import hashlib
import inspect
from pathlib import Path
from typing import Any

from triton.compiler import ASTSource
from triton.runtime.jit import DependenciesFinder, JITCallable

from wavelane.frontends.triton.patches import Function, Patches


def patch_cache_key(patches: Patches) -> None:
    patches.wrap(ASTSource, "hash", _hash_with_files)


def _hash_with_files(original: Function, source: Any) -> str:
    reached: dict[int, Any] = {}
    for value in (source.fn, *source.constants.values()):
        if isinstance(value, JITCallable):
            _follow_calls(value, reached)
    files = sorted({str(Path(function.file_name).resolve()) for function in reached.values()})
    return hashlib.sha256(repr((original(source), files)).encode()).hexdigest()


def _follow_calls(function: Any, reached: dict[int, Any]) -> None:
    if id(function) in reached:
        return
    reached[id(function)] = function
    nonlocals = inspect.getclosurevars(function.fn).nonlocals
    finder = DependenciesFinder(function.__name__, function.__globals__, nonlocals, function.src)
    finder._update_hash = lambda callee: _follow_calls(callee, reached)
    finder.visit(function.parse())
