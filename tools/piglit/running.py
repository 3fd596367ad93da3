"""Compiles a test file once, and runs each of its cases."""

import enum
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import wavelane as wl
from tools.piglit.arguments import Argument, FormatError
from tools.piglit.programs import Case, Program, read_program
from wavelane.binary import ParameterKind
from wavelane.isa import Feature

_USUAL_GROUP_SIZE = 256
_PAGE = 4096
_MOST_INSTRUCTIONS = 100_000_000
_UNWRITTEN = 0xA5  # fills outputs, so that an expected zero has to be stored


class Verdict(enum.Enum):
    PASSED = "passed"
    IMAGES = "need images"
    NOT_COMPILED = "do not compile"
    BEYOND = "are beyond LLVM's back end for TeraScale"
    LEFT = "left, for a known cause"
    FAILED = "failed"


class Outcome(NamedTuple):
    file: str
    case: str
    verdict: Verdict
    detail: str = ""


def run_file(gpu: wl.Gpu, name: str, file: Path, *, check: bool = False) -> Iterator[Outcome]:
    try:
        program = read_program(file)
    except FormatError as error:
        yield Outcome(name, "", Verdict.FAILED, str(error))
        return
    if any(case.needs_images for case in program.cases) and not gpu.chip.target.has(Feature.IMAGES):
        yield from (Outcome(name, case.name, Verdict.IMAGES) for case in program.cases)
    elif program.cases:
        yield from _run_cases(gpu, name, program, check)


def _run_cases(gpu: wl.Gpu, name: str, program: Program, check: bool) -> Iterator[Outcome]:
    try:
        module = gpu.compile(program.source, language="opencl", options=program.options)
    except wl.Error as error:
        beyond = re.search("LLVM cannot compile (.*) for", str(error))
        verdict, cause = (
            (Verdict.BEYOND, beyond[1]) if beyond else (Verdict.NOT_COMPILED, _first_error(error))
        )
        yield from (Outcome(name, case.name, verdict, cause) for case in program.cases)
        return
    for case in program.cases:
        try:
            problem = _run_case(gpu, module[case.kernel], case, check)
        except wl.Error as error:
            problem = f"{type(error).__name__}: {_one_line(error)}"
        yield Outcome(name, case.name, Verdict.FAILED if problem else Verdict.PASSED, problem)


def _one_line(problem: object) -> str:
    return " ".join(str(problem).split())


def _first_error(error: wl.Error) -> str:
    match = re.search(r"error: (.*)", str(error), re.IGNORECASE)
    return match[1] if match else str(error).partition("\n")[0]


def _run_case(gpu: wl.Gpu, kernel: wl.Kernel, case: Case, check: bool) -> str:
    """Returns what went wrong, if anything."""
    values = {output.index: _unwritten(output) for output in case.outputs}
    values |= {argument.index: _value(argument, kernel) for argument in case.inputs}
    images = {each.index: each for each in case.outputs + case.inputs if each.image_shape}
    values |= {index: _image(gpu, each, values[index]) for index, each in images.items()}
    group_size = case.local_size or _group_size(case.global_size)
    if any(items % size for items, size in zip(case.global_size, group_size, strict=True)):
        return "the last group is partial"
    groups = [items // size for items, size in zip(case.global_size, group_size, strict=True)]
    args = [values[index] for index in sorted(values)]
    launch = kernel.check if check else kernel.run
    result = launch(groups, group_size, args, max_instructions=_MOST_INSTRUCTIONS, offset=case.global_offset)
    values |= {index: values[index].numpy() for index in images}
    mismatches = filter(None, (output.mismatch(values[output.index]) for output in case.outputs))
    return "; ".join([*mismatches, *map(_one_line, result.findings if check else [])])


def _unwritten(output: Argument) -> Any:
    return _buffer(bytes([_UNWRITTEN]) * output.in_memory().nbytes)


def _buffer(contents: bytes) -> Any:
    """Whole pages, as on a chip: a few tests write past the length that they state."""
    return np.frombuffer(bytearray(contents + bytes([_UNWRITTEN]) * (-len(contents) % _PAGE)), np.uint8)


def _image(gpu: wl.Gpu, argument: Argument, memory: Any) -> wl.Image:
    texels = memory.view(argument.values.dtype)[: argument.values.size]
    return gpu.image(texels.reshape(argument.image_shape), normalized=False)


def _value(argument: Argument, kernel: wl.Kernel) -> Any:
    if argument.sampler:
        return argument.sampler
    memory = argument.in_memory()
    if argument.is_null:
        is_local = kernel.parameters and kernel.parameters[argument.index].kind is ParameterKind.LOCAL
        return wl.Local(memory.nbytes) if is_local else None
    return _buffer(memory.tobytes()) if argument.is_buffer else memory.tobytes()


def _group_size(global_size: tuple[int, ...]) -> tuple[int, ...]:
    """Where the test leaves the choice to the runtime: the largest that divides the grid."""
    sizes: list[int] = []
    for items in global_size:
        room = _USUAL_GROUP_SIZE // math.prod(sizes)
        sizes.append(max(size for size in range(1, room + 1) if items % size == 0))
    return tuple(sizes)
