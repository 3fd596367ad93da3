"""Native functions, written as Python functions over emitted values."""

import inspect
from collections.abc import Callable
from typing import Any

from llvmlite import ir

from wavelane.semantics.language import Pointer, Value
from wavelane.semantics.language.emission import builder, emitting_into
from wavelane.semantics.language.flow import continue_unreachable

# The loader puts a hash of the module in its place, which makes names unique in the process.
NAME_PLACEHOLDER = "wavelane.module."


class Routine:
    """Its parameters and result are annotated with value types."""

    def __init__(self, body: Callable[..., Any]) -> None:
        self._body = body
        self.name = body.__name__
        signature = inspect.signature(body)
        self._parameters = [parameter.annotation for parameter in signature.parameters.values()]
        self._result = signature.return_annotation
        result = self._result.ELEMENT if self._result else ir.VoidType()
        self._type = ir.FunctionType(result, [kind.ELEMENT for kind in self._parameters])

    def define_in(self, module: ir.Module) -> ir.Function:
        name = NAME_PLACEHOLDER + self.name
        if name not in module.globals:
            function = ir.Function(module, self._type, name)
            function.attributes.add("nounwind")
            with emitting_into(function):
                finish(
                    self._body(
                        *(kind(raw) for kind, raw in zip(self._parameters, function.args, strict=True))
                    )
                )
        return module.globals[name]

    def __call__(self, *arguments: Value) -> Any:
        return self._call(self.define_in(builder().module), arguments)

    def call_at(self, address: Pointer, *arguments: Value, tail: str = "") -> Any:
        """Call a function of the same type, in any module."""
        # llvmlite asks the callee for its type, which an opaque pointer does not know.
        callee = ir.FormattedConstant(Pointer.ELEMENT, address.raw.get_reference())
        callee.function_type = self._type
        return self._call(callee, arguments, tail)

    def _call(self, callee: Any, arguments: tuple[Value, ...], tail: str = "") -> Any:
        assert [type(argument) for argument in arguments] == self._parameters
        result = builder().call(callee, [argument.raw for argument in arguments], tail=tail)
        return self._result(result) if self._result else None


def finish(result: Value | None = None) -> None:
    """Return from the routine that is being emitted."""
    if result is None:
        builder().ret_void()
    else:
        builder().ret(result.raw)
    continue_unreachable()
