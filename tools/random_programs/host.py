"""Builds programs for the host and runs them there."""

import ctypes
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import ziglang  # type: ignore[import-untyped]
from numpy.typing import NDArray

from tools.random_programs.layout import Memory
from tools.random_programs.program import Program, prelude

_ZIG = Path(ziglang.__file__).with_name("zig")
_OPTIONS = (
    *("-x", "c++", "-std=c++17", "-fPIC", "-nostdinc", "-fno-exceptions", "-fno-stack-protector", "-w"),
    *("-Wno-c++11-narrowing", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno"),
    *("-Xclang", "-ffloat16-excess-precision=none"),
)
_Triple = ctypes.c_uint32 * 3


@dataclass(frozen=True)
class Expected:
    program: Program
    before: Memory
    after: Memory
    lines: NDArray[np.uint32]  # which line of the program wrote each entry of the traces; 0 for none


class _Launch(ctypes.Structure):
    _fields_ = (
        *(
            (name, ctypes.c_void_p)
            for name in ("inputs", "record", "arguments", "outputs", "traces", "lines")
        ),
        ("groups", _Triple),
        ("group_size", _Triple),
    )


def host_source(programs: Sequence[Program]) -> str:
    return prelude("host") + "".join(f'#line 1 "{program.name}"\n{program.text}' for program in programs)


def run_on_host(programs: Sequence[Program], options: Sequence[str] = ("-O0",)) -> list[Expected]:
    """The programs must share their dialect and the widths that they flush."""
    first = programs[0]
    settings = (f"-DWAVE_SIZE={first.dialect.wave_size}", f"-DFLUSHED_WIDTHS={sum(first.build.flush.value)}")
    library = _load(host_source(programs), (*settings, *options))
    try:
        return [_run(library, program) for program in programs]
    finally:
        ctypes.CDLL(None).dlclose(ctypes.c_void_p(library._handle))


def _load(source: str, options: Sequence[str]) -> ctypes.CDLL:
    """Linked against nothing, which spares building a C library; this process has one."""
    ctypes.CDLL("libm.so.6", ctypes.RTLD_GLOBAL)
    with tempfile.TemporaryDirectory() as folder:
        compiled, linked = Path(folder, "programs.o"), Path(folder, "programs.so")
        command = [str(_ZIG), "clang", *_OPTIONS, *options, "-c", "-", "-o", str(compiled)]
        subprocess.run(command, input=source.encode(), check=True)
        subprocess.run([_ZIG, "ld.lld", "-shared", "-Bsymbolic", compiled, "-o", linked], check=True)
        return ctypes.CDLL(str(linked))


def _run(library: ctypes.CDLL, program: Program) -> Expected:
    before = Memory.draw(program.seed, program.shape.items, program.trace_length)
    after = before.copy()
    lines = np.zeros(after.traces.shape, np.uint32)
    arrays = (after.inputs, after.record, after.arguments, after.outputs, after.traces, lines)
    extents = (_Triple(*(*extent, 1, 1)[:3]) for extent in (program.shape.groups, program.shape.group_size))
    library[program.name](ctypes.byref(_Launch(*(array.ctypes.data for array in arrays), *extents)))
    return Expected(program, before, after, lines)
