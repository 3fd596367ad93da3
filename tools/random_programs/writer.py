"""The text of a function as it is being written, and what is in scope at its end."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

from tools.random_programs.dialects import Build, Dialect, Has
from tools.random_programs.layout import Shape
from tools.random_programs.value_types import Type

INDENT = "    "


class Flow(IntEnum):
    """Who is sure to reach a statement together."""

    GROUP = 0
    WAVE = 1
    LANE = 2


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    uniform: bool = False  # the same in all lanes of a wave
    assignable: bool = True

    def __str__(self) -> str:
        return self.name


@dataclass
class Draft:
    """What the functions of one program share."""

    name: str
    rng: random.Random
    dialect: Dialect
    build: Build
    shape: Shape
    definitions: list[str] = field(default_factory=list)  # lines at program scope
    counters_used: int = 0
    needs_many_registers: bool = False
    _numbers: Iterator[int] = field(default_factory=count)

    def local_name(self, stem: str) -> str:
        return f"{stem}{next(self._numbers)}"

    def global_name(self, stem: str) -> str:
        """Unique among programs too, so that several can be compiled together."""
        return f"{self.name}_{self.local_name(stem)}"


class Writer:
    def __init__(self, draft: Draft, *, in_kernel: bool) -> None:
        self.draft = draft
        self.rng = draft.rng
        self.in_kernel = in_kernel
        self.flow = Flow.GROUP if in_kernel else Flow.LANE
        self.variables: list[Variable] = []
        self.declarations: list[str] = []
        self.setup: list[str] = []  # runs before the first statement
        self.lines: list[str] = []
        self.depth = 0
        self.trace_length = 0  # the most entries that a work-item can write
        self._repeats = 1

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def any_type(self, types: Sequence[Type]) -> Type:
        return self.rng.choice([type_ for type_ in types if self.draft.dialect.computes_with(type_)])

    def known(self, *types: Type) -> list[Type]:
        return [type_ for type_ in types if self.draft.dialect.knows(type_)]

    def has(self, needed: Has) -> bool:
        return self.draft.dialect.has(needed)

    def line(self, text: str) -> None:
        self.lines.append(INDENT * self.depth + text)

    def declare(self, type_name: str, stem: str) -> str:
        # The host leaves a kernel at each barrier, so its variables cannot be automatic ones.
        name = self.draft.local_name(stem)
        self.declarations.append(f"VAR({type_name}, {name});" if self.in_kernel else f"{type_name} {name};")
        return name

    def provide(self, declaration: str, setup: str) -> None:
        """Declares and initialises something, unless an earlier statement has."""
        if declaration not in self.declarations:
            self.declarations.append(declaration)
            self.setup.append(setup)

    def define(self, type_: Type, value: str, *, uniform: bool = False) -> Variable:
        variable = Variable(self.declare(str(type_), "v"), type_, uniform)
        self.assign(variable, value)
        self.variables.append(variable)
        return variable

    def assign(self, variable: Variable, value: str) -> None:
        self.line(f"{variable} = {value}; TRACE({variable.type.raw}, {variable});")
        self.reserve_trace(1)

    def reserve_trace(self, entries: int) -> None:
        self.trace_length += entries * self._repeats

    def mark_trace(self) -> Callable[[], None]:
        """Returns a function that moves the trace past all entries reserved since, written or not."""
        start, reserved, repeats = self.declare("GLOBAL u64 *", "start"), self.trace_length, self._repeats
        self.line(f"{start} = trace;")
        return lambda: self.line(f"trace = {start} + {(self.trace_length - reserved) // repeats};")

    @contextmanager
    def block(self, header: str, flow: Flow, *, repeats: int = 1) -> Iterator[None]:
        outer_flow, outer_variables = self.flow, len(self.variables)
        self.line(header + " {")
        self.flow = max(flow, outer_flow)
        self.depth += 1
        self._repeats *= repeats
        yield
        self._repeats //= repeats
        self.depth -= 1
        self.flow = outer_flow
        del self.variables[outer_variables:]
        self.line("}")
