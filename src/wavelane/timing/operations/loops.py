"""Finds a kernel's loops, and says which of them sampling may shorten."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelane.isa import Instruction
from wavelane.native import Arena
from wavelane.semantics.wave import Scope
from wavelane.timing.records.operation import Kind, Operation
from wavelane.timing.records.sampling import Loop

_CALLS = ("s_swappc", "s_swap_pc", "s_call", "s_setpc", "s_set_pc", "s_add_pc")
_BARRIER_WAITS = ("s_barrier", "s_barrier_wait", "GROUP_BARRIER")
_LONGEST_STRETCH = 1024


class Described(NamedTuple):
    instruction: Instruction
    operation: Operation


def mark_loops(code: Sequence[Described], arena: Arena) -> Iterator[Loop]:
    """`code` is in the order of the program."""
    for body in _outermost_loops(code):
        # A wave that ends is not skipping.
        body = [each for each in body if each.operation.kind != Kind.END]
        loop = arena.new(Loop)
        for each in body:
            each.operation.loop = loop
        if not any(map(_must_be_timed, body)):
            _mark_milestones(body, loop)
            _mark_stretches(body, loop)
        yield loop


def may_wait(code: Sequence[Described]) -> bool:
    """Whether groups could wait for each other: something that sees others' writes can be repeated."""
    has_calls = any(each.instruction.mnemonic.startswith(_CALLS) for each in code)
    return any(_sees_others(each) and (has_calls or each.operation.loop) for each in code)


def _outermost_loops(code: Sequence[Described]) -> Iterator[Sequence[Described]]:
    """Each branch back spans a loop. Those that overlap count as one."""
    places = {each.instruction.address: index for index, each in enumerate(code)}
    start = end = len(code)
    for index in reversed(range(len(code))):
        target = places.get(code[index].instruction.branch_target or -1, len(code))
        if target <= index:
            end = end if start <= index else index + 1
            start = min(start, target)
        if start == index:
            yield code[start:end]


def _sees_others(described: Described) -> bool:
    instruction, kind = described.instruction, described.operation.kind
    if kind in (Kind.VECTOR_MEMORY, Kind.SCALAR_MEMORY) and instruction.writes:
        flags = instruction.modifiers
        is_coherent = "glc" in flags or "sc1" in flags or flags.get("scope", 0) >= Scope.DEVICE
        return is_coherent or instruction.returns_value
    return kind == Kind.SLEEP or (kind == Kind.CACHE_CONTROL and described.operation.scope >= Scope.DEVICE)


def _must_be_timed(described: Described) -> bool:
    instruction, operation = described
    is_special = operation.kind in (Kind.ALLOCATE_VGPRS, Kind.RELEASE_VGPRS) or bool(operation.clock)
    return is_special or _sees_others(described) or instruction.mnemonic.startswith(_CALLS)


def _mark_milestones(body: Sequence[Described], loop: Loop) -> None:
    """All waves of a group pass as many barriers, however many laps they take in between."""
    barriers = [each.instruction for each in body if each.instruction.mnemonic in _BARRIER_WAITS]
    if barriers:
        addresses = {each.branch_target or each.address + each.size for each in barriers}
    else:
        places = {each.instruction.address: index for index, each in enumerate(body)}
        targets = (each.instruction.branch_target or -1 for each in body)
        addresses = {target for index, target in enumerate(targets) if places.get(target, len(body)) <= index}
    loop.milestones = max(1, len(barriers))
    for instruction, operation in body:
        operation.is_milestone = instruction.address in addresses


def _mark_stretches(body: Sequence[Described], loop: Loop) -> None:
    for _, operation in reversed(body):
        following = operation.following
        goes_on = following and following.loop == loop and not following.is_milestone
        is_last = operation.kind in (Kind.BRANCH, Kind.BARRIER) or not goes_on
        operation.stretch = 1 if is_last else 1 + following.stretch % _LONGEST_STRETCH
