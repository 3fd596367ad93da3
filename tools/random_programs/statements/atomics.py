"""Atomics whose outcome does not depend on the order in which they happen."""

from tools.random_programs.dialects import Has
from tools.random_programs.expressions import index, variable
from tools.random_programs.layout import COUNTERS
from tools.random_programs.statements.memory import generic_slice, global_slice, lds_slice
from tools.random_programs.value_types import F32, F64, I32, I64, U8, U16, U32, U64, Type
from tools.random_programs.writer import Writer

_TYPES = (U32, U32, I32, U64, I64, F32, F64)
_COMMUTING = ("add", "sub", "and", "or", "xor", "min", "max")
_ORDERS = ("RELAXED", "RELAXED", "ACQ_REL", "SEQ_CST")
_CELLS = 4  # that one statement spreads its updates over


def global_atomic(writer: Writer) -> None:
    """Every work-item updates the same few counters. They are compared when the kernel has ended."""
    draft = writer.draft
    if draft.counters_used + _CELLS > COUNTERS:
        return
    type_ = writer.rng.choice(_types(writer))
    cell = f"AT(GLOBAL {type_}, out->counters + {draft.counters_used} + {_any_cell(writer)})"
    draft.counters_used += _CELLS
    _contend(writer, type_, cell, writer.rng.choice(("DEVICE", "DEVICE", "SYSTEM")))


def lds_atomic(writer: Writer) -> None:
    type_ = writer.rng.choice(_types(writer))
    cells = writer.draft.local_name("shared")
    writer.declarations.append(f"LDS({type_}, {cells}, {max(writer.draft.shape.group_items, _CELLS)});")
    initial = _operand(writer, type_)
    with_all_cells = f"for (u32 cell = slot; cell < {_CELLS}; cell += {writer.draft.shape.group_items})"
    writer.line(f"{with_all_cells} {cells}[cell] = {initial};")
    writer.line("BARRIER;")
    _contend(writer, type_, f"{cells}[{_any_cell(writer)}]", "WRKGRP")
    writer.line("BARRIER;")
    writer.define(type_, f"{cells}[slot % {_CELLS}]")
    writer.line("BARRIER;")


def returning_atomic(writer: Writer) -> None:
    """On the work-item's own memory, where the old value is certain."""
    rng = writer.rng
    if not writer.has(Has.GCN):
        _returning_in_lds(writer)
        return
    own = rng.choice((global_slice, lds_slice, lambda _: generic_slice(writer, maybe_private=False)))(writer)
    for type_ in rng.sample((*_TYPES, U32, U64, U8, U16), 2):
        cell, value = own.anywhere(writer, type_), _operand(writer, type_)
        if type_.is_float:
            writer.line(f"{cell} = {_operand(writer, type_)};")
        choices = [_fetch(writer, type_, cell, value, "DEVICE")] * 3
        if not type_.is_float:
            expected = f"({type_})({cell} ^ {index(writer, 1)})"
            choices += [
                f"EXCHANGE(&{cell}, {value})",
                f"COMPARE_AND_SWAP({type_}, &{cell}, {expected}, {value})",
            ]
        if type_ in (U32, U64):
            choices.append(f"{rng.choice(('INCREMENT', 'DECREMENT'))}({type_.bits}, &{cell}, {value})")
        writer.define(type_, rng.choice(choices))
        writer.define(type_, cell)


def _types(writer: Writer) -> tuple[Type, ...]:
    return _TYPES if writer.has(Has.GCN) else (U32, I32)


def _returning_in_lds(writer: Writer) -> None:
    type_ = writer.rng.choice(_types(writer))
    cell, value = lds_slice(writer).anywhere(writer, type_), _operand(writer, type_)
    swap = f"COMPARE_AND_SWAP({type_}, &{cell}, ({type_})({cell} ^ {index(writer, 1)}), {value})"
    fetch = _fetch(writer, type_, cell, value, "DEVICE")
    writer.define(type_, writer.rng.choice((fetch, fetch, f"EXCHANGE(&{cell}, {value})", swap)))
    writer.define(type_, cell)


def _contend(writer: Writer, type_: Type, cell: str, scope: str) -> None:
    if not writer.has(Has.GCN):
        writer.line(f"{_fetch(writer, type_, cell, _operand(writer, type_), scope)};")
    elif type_ in (U32, U64) and writer.chance(0.2):
        writer.line(f"ADD_BY_SWAPPING({type_}, &{cell}, {_operand(writer, type_)});")
    elif type_ in (U32, U64) and writer.chance(0.2):
        step = writer.rng.choice(("INCREMENT", "DECREMENT"))
        writer.line(f"{step}({type_.bits}, &{cell}, {writer.rng.randint(1, 100)});")
    else:
        writer.line(f"{_fetch(writer, type_, cell, _operand(writer, type_), scope)};")


def _fetch(writer: Writer, type_: Type, cell: str, value: str, scope: str) -> str:
    name = writer.rng.choice(("add", "add", "min", "max") if type_.is_float else _COMMUTING)
    if type_ == F64 and not writer.has(Has.DOUBLE_MIN_MAX_ATOMICS):
        name = "add"
    order = writer.rng.choice(_ORDERS)
    return f"__scoped_atomic_fetch_{name}(&{cell}, {value}, __ATOMIC_{order}, __MEMORY_SCOPE_{scope})"


def _operand(writer: Writer, type_: Type) -> str:
    """Floats are small whole numbers, whose sums are exact in any order."""
    uniform = writer.chance(0.2)
    if type_.is_float:
        return f"({type_})((i32){index(writer, 63, uniform=uniform)} - 20)"
    return variable(writer, type_, uniform=uniform).name


def _any_cell(writer: Writer) -> str:
    # The compiler combines a wave's updates of one uniform address into a single atomic.
    return index(writer, _CELLS - 1, uniform=writer.chance(0.3))
