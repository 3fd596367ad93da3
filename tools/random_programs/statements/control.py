"""Branches, loops and exits. `fill` writes the statements inside them."""

from collections.abc import Callable

from tools.random_programs.expressions import condition, index, variable
from tools.random_programs.statements.arithmetic import update
from tools.random_programs.value_types import U32
from tools.random_programs.writer import Flow, Variable, Writer

Fill = Callable[[Writer], None]

_MOST_TURNS = 3  # also a mask


def branch(writer: Writer, fill: Fill) -> None:
    flow = _any_flow(writer)
    with writer.block(f"if {_test(writer, flow)}", flow):
        fill(writer)
        update(writer)
    if writer.chance(0.5):
        with writer.block("else", flow):
            update(writer)


def loop(writer: Writer, fill: Fill) -> None:
    flow = _any_flow(writer)
    turns = index(writer, _MOST_TURNS, uniform=flow is Flow.WAVE)
    _counted_loop(writer, turns, flow, fill)


def group_loop(writer: Writer, fill: Fill) -> None:
    """A loop that the whole group goes round together, so that it may hold barriers."""
    _counted_loop(writer, f"1 + (arg_u32 + group) % {_MOST_TURNS}", Flow.GROUP, fill)


def switch(writer: Writer, fill: Fill) -> None:
    flow = _any_flow(writer)
    labels = [f"case {value}:" for value in writer.rng.sample(range(8), writer.rng.randint(2, 3))]
    header = f"switch {index(writer, 7, uniform=flow is Flow.WAVE)}"
    # Where cases meet, LLVM 22 can give some lanes the wrong one of their pointers. So there is only one.
    realign_trace = writer.mark_trace()
    with writer.block(header, flow):
        for label in labels:
            with writer.block(label, flow):
                realign_trace()
                update(writer)
                if writer.chance(0.7):
                    writer.line("break;")
        with writer.block("default:", flow):
            realign_trace()
            fill(writer)
    realign_trace()


def early_exit(writer: Writer) -> None:
    """Some work-items return. No barrier or cross-lane step may follow."""
    flow = _any_flow(writer)
    chooser = variable(writer, U32, uniform=flow is Flow.WAVE)
    writer.line(f"if ({chooser} % 5 == 1) return;")
    writer.flow = max(writer.flow, flow)


def _counted_loop(writer: Writer, turns: str, flow: Flow, fill: Fill) -> None:
    counter, limit = writer.declare("u32", "turn"), writer.declare("u32", "turns")
    header = f"for ({counter} = 0, {limit} = {turns}; {counter} < {limit}; {counter}++)"
    with writer.block(header, flow, repeats=_MOST_TURNS):
        writer.variables.append(Variable(counter, U32, uniform=flow is not Flow.LANE, assignable=False))
        fill(writer)
        if flow is not Flow.GROUP and writer.chance(0.5):
            writer.line(f"if {_test(writer, flow)} {writer.rng.choice(('break', 'continue'))};")
        update(writer)


def _any_flow(writer: Writer) -> Flow:
    return Flow.WAVE if writer.in_kernel and writer.chance(0.3) else Flow.LANE


def _test(writer: Writer, flow: Flow) -> str:
    return condition(writer, uniform=flow is Flow.WAVE)
