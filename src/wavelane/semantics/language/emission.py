"""The native function that values are being written into."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from contextvars import ContextVar
from typing import Any

from llvmlite import binding, ir

_builder: ContextVar[ir.IRBuilder] = ContextVar("builder")


def builder() -> ir.IRBuilder:
    return _builder.get()


@contextlib.contextmanager
def emitting_into(function: ir.Function) -> Iterator[None]:
    """Make `function` the one that every operation in the block is appended to."""
    locals_block = function.append_basic_block("locals")
    body = function.append_basic_block("body")
    ir.IRBuilder(locals_block).branch(body)
    token = _builder.set(ir.IRBuilder(body))
    try:
        yield
        if not builder().block.is_terminated:
            builder().unreachable()
    finally:
        _builder.reset(token)


def allocate(kind: ir.Type, align: int | None = None) -> Any:
    """Stack space. It is reserved on entry, where LLVM can turn it into registers."""
    entry = ir.IRBuilder()
    entry.position_at_start(builder().function.entry_basic_block)
    space = entry.alloca(kind)
    space.type = ir.PointerType()
    space.align = align
    return space


def intrinsic(name: str, result: ir.Type, arguments: Sequence[Any], overloads: Sequence[ir.Type]) -> Any:
    full_name = ".".join(["llvm", name, *map(_mangled, overloads)])
    module = builder().module
    function = module.globals.get(full_name) or ir.Function(
        module, ir.FunctionType(result, [argument.type for argument in arguments]), full_name
    )
    return builder().call(function, arguments)


def _mangled(kind: ir.Type) -> str:
    if isinstance(kind, ir.VectorType):
        return f"v{kind.count}{kind.element.intrinsic_name}"
    return str(kind.intrinsic_name)


def emitted_so_far() -> int:
    return sum(len(block.instructions) for block in builder().function.blocks)


@functools.cache
def host_converts_halves() -> bool:
    """Without such instructions LLVM calls a library function that the process may not have."""
    features = binding.get_host_cpu_features()
    return bool(features.get("f16c") or features.get("fp-armv8"))
