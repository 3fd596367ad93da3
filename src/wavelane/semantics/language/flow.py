"""Branches and loops in emitted code. A `with` block is emitted once and runs as often as it says."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from wavelane.semantics.language.emission import builder
from wavelane.semantics.language.main_line import Nesting, main_line, nested
from wavelane.semantics.language.storage import Variable
from wavelane.semantics.language.values import U32, U64, Bool


class Label:
    """A place to jump to."""

    def __init__(self) -> None:
        self._block = builder().append_basic_block()

    def jump(self) -> None:
        builder().branch(self._block)
        continue_unreachable()

    def place(self) -> None:
        builder().branch(self._block)
        builder().position_at_end(self._block)


class _WayOut(Label):
    def __init__(self, leave: Callable[[], None]) -> None:
        self._leave = leave

    def jump(self) -> None:
        self._leave()


def continue_unreachable() -> None:
    """After a jump or return, give whatever is emitted next a block that nothing leads to."""
    builder().position_at_end(builder().append_basic_block())


@contextlib.contextmanager
def when(condition: Bool, *, likely: bool | None = None) -> Iterator[None]:
    with builder().if_then(condition.raw, likely), nested(Nesting.BRANCH):
        yield


@contextlib.contextmanager
def either(condition: Bool, *, likely: bool | None = None) -> Iterator[Any]:
    """`with either(c) as (then, otherwise):`, each of which is a `with` block."""
    with builder().if_else(condition.raw, likely) as arms, nested(Nesting.BRANCH):
        yield arms


@contextlib.contextmanager
def block() -> Iterator[Label]:
    """Gives the label of its own end, for leaving early."""
    line = main_line()
    if line and not line.nesting:
        yield _WayOut(line.give_up)
        return
    end = Label()
    yield end
    end.place()


@contextlib.contextmanager
def loop() -> Iterator[Label]:
    """Repeats until a jump to the label that it gives."""
    start = Label()
    start.place()
    with nested(Nesting.LOOP), block() as end:
        yield end
        start.jump()


@contextlib.contextmanager
def counting(stop: U32 | int, step: int = 1) -> Iterator[U32]:
    """Like `range(0, stop, step)`, but runs at least once."""
    if isinstance(stop, int) and stop <= step:
        yield U32(0)
        return
    counter = Variable(U32(0))
    with loop() as end:
        index = counter.value
        yield index
        counter.value = index + step
        with when(index + step >= stop):
            end.jump()


@contextlib.contextmanager
def each_set_bit(mask: U64) -> Iterator[U32]:
    remaining = Variable(mask)
    with loop() as end:
        bits = remaining.value
        with when(bits == 0):
            end.jump()
        remaining.value = bits & (bits - 1)
        yield bits.trailing_zeros().to(U32)
