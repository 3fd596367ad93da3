"""One random program for each seed and dialect."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools.random_programs import layout
from tools.random_programs.dialects import Build, Dialect, Has
from tools.random_programs.layout import Shape
from tools.random_programs.statements import arithmetic, atomics, calls, control, lanes, memory
from tools.random_programs.writer import INDENT, Draft, Flow, Writer

_STATEMENTS = 28
_STATEMENTS_UNOPTIMISED = 12  # each is several times as much code
_DEEPEST_NESTING = 2
_PRELUDES = {
    "gpu": ("opencl.h", "gpu.h"),
    "terascale": ("opencl.h", "terascale.h"),
    "host": ("host.h", "host_lanes.h"),
}


@dataclass(frozen=True)
class Program:
    seed: int
    name: str
    build: Build
    dialect: Dialect
    shape: Shape
    trace_length: int
    lines: Sequence[str]

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"


@dataclass(frozen=True)
class _Kind:
    write: Callable[[Writer], None]
    weight: int
    needs_whole_group: bool = False
    nests: bool = False
    needs: Has = Has.NOTHING


def generate(seed: int, dialect: Dialect) -> Program:
    rng = random.Random(seed)
    build = Build.for_seed(seed).within(dialect)
    draft = Draft(f"seed{seed}", rng, dialect, build, Shape.draw(rng))
    kernel = Writer(draft, in_kernel=True)
    statements = _STATEMENTS if build.level else _STATEMENTS_UNOPTIMISED
    for remaining in range(statements, 0, -1):
        if remaining == statements // 4 and kernel.chance(0.4):
            control.early_exit(kernel)
        _any_statement(kernel)
    lines = [*draft.definitions, *_kernel_lines(kernel)]
    return Program(seed, draft.name, build, dialect, draft.shape, kernel.trace_length, lines)


@cache
def prelude(side: str) -> str:
    """What comes before the programs, for "gpu", "terascale" or "host"."""
    folder = Path(__file__).with_name("prelude")
    parts = ("common.h", *_PRELUDES[side])
    common, *others = [(folder / part).read_text(encoding="utf-8") for part in parts]
    return "\n".join([common, layout.c_declarations(), *others])


def _kernel_lines(kernel: Writer) -> list[str]:
    shape = kernel.draft.shape
    dimensions = len(shape.groups)
    body = [
        f"const u32 slot = {_flattened('LOCAL_ID', 'GROUP_SIZE', dimensions)};",
        f"const u32 group = {_flattened('GROUP_ID', 'GROUP_COUNT', dimensions)};",
        f"const u32 item = group * {shape.group_items} + slot;",
        "VAR(GLOBAL u64 *, trace);",
        *kernel.declarations,
        "BEGIN",
        f"trace = traces + item * {kernel.trace_length};",
        *kernel.setup,
        *kernel.lines,
        "END",
    ]
    return [
        f"// Groups {shape.groups} of {shape.group_size}",
        f"KERNEL({kernel.draft.name}, {_attribute(kernel)}) {{",
        *(INDENT + line for line in body),
        "}",
    ]


def _attribute(kernel: Writer) -> str:
    draft = kernel.draft
    if kernel.chance(0.3):
        return f"SIZE_IS({', '.join(map(str, (*draft.shape.group_size, 1, 1)[:3]))})"
    # At -O0 even the kernel's body is a call.
    can_spill = draft.build.level > 0 and not draft.needs_many_registers
    return "FEW_REGISTERS" if can_spill and kernel.chance(0.7) else ""


def _flattened(position: str, extent: str, dimensions: int) -> str:
    """Mentions no unused dimension, so that the kernel is not given its registers."""
    *inner_axes, outermost = ("x", "y", "z")[:dimensions]
    text = f"{position}({outermost})"
    for axis in reversed(inner_axes):
        text = f"({text}) * {extent}({axis}) + {position}({axis})"
    return text


def _any_statement(writer: Writer) -> None:
    kinds = [
        kind
        for kind in _KINDS
        if (writer.flow is Flow.GROUP or not kind.needs_whole_group)
        and (writer.depth < _DEEPEST_NESTING or not kind.nests)
        and writer.has(kind.needs)
    ]
    (kind,) = writer.rng.choices(kinds, [kind.weight for kind in kinds])
    kind.write(writer)


def _nesting(write: Callable[[Writer, control.Fill], None]) -> Callable[[Writer], None]:
    return lambda writer: write(writer, _any_statement)


_KINDS = (
    _Kind(arithmetic.compute, 110),
    _Kind(arithmetic.geometry, 3),
    _Kind(_nesting(control.branch), 7, nests=True),
    _Kind(_nesting(control.loop), 6, nests=True),
    _Kind(_nesting(control.switch), 2, nests=True),
    _Kind(_nesting(control.group_loop), 2, nests=True, needs_whole_group=True),
    _Kind(calls.direct_call, 2),
    _Kind(calls.indirect_call, 1, needs=Has.GCN),
    _Kind(calls.recursive_call, 1, needs=Has.GCN),
    _Kind(calls.struct_call, 1),
    _Kind(memory.store_and_load, 10),
    _Kind(memory.private_array, 4),
    _Kind(memory.constant_table, 2),
    _Kind(memory.program_variable, 2, needs=Has.GCN),
    _Kind(memory.scalar_loads, 2),
    _Kind(memory.raw_buffer, 3, needs=Has.GCN),
    _Kind(memory.exchange, 3, needs_whole_group=True),
    _Kind(atomics.global_atomic, 4),
    _Kind(atomics.lds_atomic, 3, needs_whole_group=True),
    _Kind(atomics.returning_atomic, 4),
    _Kind(lanes.shuffle, 10, needs_whole_group=True, needs=Has.GCN),
    _Kind(lanes.read_lane, 2, needs_whole_group=True, needs=Has.GCN),
    _Kind(lanes.ballot, 2, needs_whole_group=True, needs=Has.GCN),
)
