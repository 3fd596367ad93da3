"""Statements that only compute."""

from tools.random_programs.expressions import expression
from tools.random_programs.value_types import F16, F32, F64, I32, STORABLE, U32, U64, Type
from tools.random_programs.writer import Flow, Writer

# Types with more instructions come up more often.
_TYPES = (*STORABLE, U32, U32, U32, I32, U64, F16, F32, F32, F32, F64, F64)


def any_type(writer: Writer) -> Type:
    return writer.any_type(_TYPES)


def compute(writer: Writer) -> None:
    type_ = any_type(writer)
    uniform = writer.in_kernel and writer.chance(0.15 if type_.is_float else 0.35)
    depth = writer.rng.choice((1, 1, 2))
    writer.define(type_, expression(writer, type_, depth, uniform=uniform), uniform=uniform)


def update(writer: Writer) -> None:
    """Assigns to an older variable, which carries the value out of a branch or round a loop."""
    candidates = [
        variable
        for variable in writer.variables
        if variable.assignable and not (variable.uniform and writer.flow is Flow.LANE)
    ]
    if not candidates:
        compute(writer)
        return
    variable = writer.rng.choice(candidates)
    writer.assign(variable, expression(writer, variable.type, uniform=variable.uniform))


def geometry(writer: Writer) -> None:
    """Reads the launch's shape, from registers, hidden arguments and the dispatch packet."""
    for query in writer.rng.sample(("LOCAL_ID", "GROUP_ID", "GROUP_SIZE", "GROUP_COUNT", "GRID_SIZE"), 2):
        uniform = writer.in_kernel and query != "LOCAL_ID"
        writer.define(U32, f"{query}({writer.rng.choice('xyz')})", uniform=uniform)
