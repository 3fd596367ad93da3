"""The branch stack. Each place in the program finds it at one depth, so each entry has fixed registers."""

from typing import NamedTuple

from wavelane.isa.operands import Kind, Operand
from wavelane.isa.terascale.registers import STACK_END, STACK_START, mask, sgpr

# A branch keeps the lanes that entered it. A loop also keeps those that have not left it, and those that have
# not left this lap.
_BRANCH_DWORDS, _LOOP_DWORDS = 2, 6
_IN_THIS_LAP = 4


class NotNested(Exception):
    """Says what is wrong with the control flow."""


class _Entry(NamedTuple):
    first: int
    dwords: int


class Stack(NamedTuple):
    entries: tuple[_Entry, ...] = ()

    def pushed(self, *, is_loop: bool = False) -> "Stack":
        first = sum(self.entries[-1]) if self.entries else STACK_START
        entry = _Entry(first, _LOOP_DWORDS if is_loop else _BRANCH_DWORDS)
        if sum(entry) > STACK_END:
            raise NotNested(f"is nested more than {len(self.entries)} deep")
        return Stack((*self.entries, entry))

    def popped(self, count: int, *, is_loop: bool = False) -> "Stack":
        kept = len(self.entries) - count
        if kept < 0 or any((entry.dwords == _LOOP_DWORDS) != is_loop for entry in self.entries[kept:]):
            raise NotNested("leaves a branch or a loop that it has not entered")
        return Stack(self.entries[:kept])

    def at_loop(self) -> "Stack":
        """Without the branches inside the innermost loop."""
        depths = [depth for depth, entry in enumerate(self.entries, 1) if entry.dwords == _LOOP_DWORDS]
        if not depths:
            raise NotNested("leaves a loop that it has not entered")
        return Stack(self.entries[: depths[-1]])

    def top(self, role: str) -> Operand:
        return sgpr(role, *self.entries[-1])

    def entered(self, role: str, count: int) -> Operand:
        """The lanes that were active `count` branches further out."""
        return mask(role, self.entries[len(self.popped(count).entries)].first) if count else mask(role)

    def in_this_lap(self, role: str) -> Operand:
        loops = [entry for entry in self.entries if entry.dwords == _LOOP_DWORDS]
        return mask(role, loops[-1].first + _IN_THIS_LAP) if loops else Operand(role, Kind.INTEGER, -1, 2)
