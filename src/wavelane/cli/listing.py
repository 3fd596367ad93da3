"""Gathers a file's instructions by function, without the engine."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from wavelane.binary import CodeObject, KernelInfo, load_code_objects
from wavelane.binary.listing import disassemble
from wavelane.binary.names import kernels_called, unknown_kernel
from wavelane.chips import load_chip
from wavelane.cli.code_file import CodeFile, show_compiler_warnings
from wavelane.cli.options import CodeOptions
from wavelane.errors import InputError
from wavelane.isa import Instruction, Target
from wavelane.report.listing import Function, Line, Listing, Source
from wavelane.storage import decode_text, read_input

_MOST_SOURCE_BYTES = 16 << 20


class _Label(NamedTuple):
    symbol: str
    name: str


def list_code(options: CodeOptions, *, with_source: bool) -> Listing:
    file = CodeFile(options)
    target = load_chip(file.chip).target
    codes = load_code_objects(_binary(file, target, options), str(file.path), target)
    wanted = None if options.kernel is None else _kernels_called(options.kernel, codes)
    functions = (function for code in codes for function in _functions(code, target, wanted, with_source))
    return Listing(str(file.path), target.name, functions)


def _binary(file: CodeFile, target: Target, options: CodeOptions) -> bytes:
    if file.language is None:
        return read_input(file.path)
    from wavelane.toolchain import compile_source

    build = compile_source(
        target, file.path, language=file.language, options=options.compiler_flags, compiler=options.compiler
    )
    show_compiler_warnings(build)
    return build.code_object


def _kernels_called(name: str, codes: Sequence[CodeObject]) -> list[KernelInfo]:
    """All that match, so a template's name lists each of its instances."""
    kernels = [kernel for code in codes for kernel in code.kernels.values()]
    if found := kernels_called(name, kernels):
        return found
    raise unknown_kernel(name, kernels)


def _functions(
    code: CodeObject, target: Target, wanted: Sequence[KernelInfo] | None, with_source: bool
) -> Iterator[Function]:
    labels = {each.address: _Label("", "") for each in code.code_ranges}
    labels |= {each.address: _Label(each.name, each.name) for each in code.functions}
    labels |= {each.entry: _Label(each.symbol, each.demangled) for each in code.kernels.values()}
    kernels = code.kernels.values()
    remaining = set(labels) if wanted is None else {each.entry for each in kernels if each in wanted}
    sizes = {} if wanted is None else {each.address: each.size for each in code.functions}
    start = 0

    def function_start(instruction: Instruction) -> int:
        nonlocal start
        start = instruction.address if instruction.address in labels else start
        return start

    for address, instructions in itertools.groupby(disassemble(code, target), function_start):
        if not remaining:
            return
        if address in remaining:
            remaining.remove(address)
            size = sizes.get(address)  # leaves out the padding after a chosen kernel
            lines = [
                Line(each.address, each.encoded, each.text, _source(code, each) if with_source else None)
                for each in instructions
                if not size or each.address < address + size
            ]
            yield Function(labels[address].symbol, labels[address].name, address, lines)


def _source(code: CodeObject, instruction: Instruction) -> Source | None:
    place = code.source_line(instruction.address)
    if place is None:
        return None
    place = place.call_site or place
    lines = _lines_of(place.file)
    return Source(place.file, place.line, lines[place.line - 1] if 0 < place.line <= len(lines) else "")


@functools.lru_cache(maxsize=64)
def _lines_of(file: str) -> list[str]:
    """Empty if the file is not on this machine."""
    try:
        data = read_input(Path(file), _MOST_SOURCE_BYTES)
    except InputError:
        return []
    return [line.strip() for line in decode_text(data, "replace").split("\n")]
