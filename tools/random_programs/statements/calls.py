"""Calls that are not inlined. A function traces into entries that its caller sets aside."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.random_programs.expressions import condition, expression, index, variable
from tools.random_programs.statements.arithmetic import any_type, compute, geometry
from tools.random_programs.value_types import U32, Type
from tools.random_programs.writer import INDENT, Flow, Variable, Writer

_DEEPEST_RECURSION = 3  # also a mask


@dataclass(frozen=True)
class _Signature:
    result: Type
    parameters: Sequence[Type]

    @classmethod
    def draw(cls, writer: Writer) -> "_Signature":
        return cls(any_type(writer), [any_type(writer) for _ in range(writer.rng.randint(1, 3))])

    def arguments(self, writer: Writer) -> str:
        return ", ".join(str(variable(writer, type_)) for type_ in self.parameters)


class _Function:
    def __init__(self, caller: Writer, signature: _Signature) -> None:
        self.name = caller.draft.global_name("function")
        caller.draft.needs_many_registers = True
        self.body = Writer(caller.draft, in_kernel=False)
        self._result = signature.result
        self._parameters = [Variable(caller.draft.local_name("v"), type_) for type_ in signature.parameters]
        self.body.variables += self._parameters

    def finish(self, *more_parameters: str) -> None:
        body = self.body
        result = body.define(self._result, expression(body, self._result))
        parameters = ", ".join([*(f"{each.type} {each}" for each in self._parameters), *more_parameters])
        body.draft.definitions += [
            f"FUNCTION {self._result} {self.name}(CONTEXT, {parameters}) {{",
            *(INDENT + line for line in (*body.declarations, *body.lines, f"return {result};")),
            "}",
        ]


def direct_call(writer: Writer) -> None:
    signature = _Signature.draw(writer)
    function = _Function(writer, signature)
    writer.rng.choice((compute, geometry))(function.body)
    function.finish()
    _call(writer, signature, function.name, signature.arguments(writer), function.body.trace_length)


def indirect_call(writer: Writer) -> None:
    signature = _Signature.draw(writer)
    first, second = _Function(writer, signature), _Function(writer, signature)
    first.finish()
    second.finish()
    choice = index(writer, 1, uniform=writer.chance(0.4))
    if writer.chance(0.5):
        callee = f"({choice} ? &{first.name} : &{second.name})"
    else:
        table = writer.draft.global_name("functions")
        definition = f"CONSTANT __typeof__(&{first.name}) {table}[] = {{{first.name}, {second.name}}};"
        writer.draft.definitions.append(definition)
        callee = f"{table}[{choice}]"
    trace_length = max(first.body.trace_length, second.body.trace_length)
    _call(writer, signature, callee, signature.arguments(writer), trace_length)


def recursive_call(writer: Writer) -> None:
    if not writer.draft.build.level:
        # Only the optimiser can withdraw OpenCL's promise of no recursion, by which the stack is sized.
        direct_call(writer)
        return
    signature = _Signature.draw(writer)
    function = _Function(writer, signature)
    body = function.body
    level = writer.draft.global_name("LEVEL")  # trace entries for one level, known only at the end
    kept = variable(body, signature.result)
    arguments = signature.arguments(body)
    with body.block(f"if (depth > 0 && (depth > 1 || {condition(body)}))", Flow.LANE):
        body.assign(
            kept, f"{function.name}(in, item, trace, {arguments}, depth - 1); trace += depth * {level}"
        )
    function.finish("u32 depth")
    writer.draft.definitions.insert(0, f"enum {{ {level} = {body.trace_length} }};")
    arguments = f"{signature.arguments(writer)}, {index(writer, _DEEPEST_RECURSION)}"
    _call(writer, signature, function.name, arguments, (_DEEPEST_RECURSION + 1) * body.trace_length)


def struct_call(writer: Writer) -> None:
    """Passes a struct by value and gets one back."""
    name = writer.draft.global_name("function")
    writer.draft.definitions.append(
        f"FUNCTION Record {name}(Record given, u32 word) "
        "{ given.words[word & 7] ^= word; given.wide ^= given.tiny; given.brief += word; return given; }"
    )
    writer.draft.needs_many_registers = True
    copy = writer.declare("Record", "record")
    writer.line(f"{copy} = {name}(record, {variable(writer, U32)});")
    writer.define(U32, f"{copy}.words[{index(writer, 7)}] + {copy}.brief + (u32){copy}.wide")


def _call(writer: Writer, signature: _Signature, callee: str, arguments: str, trace_length: int) -> None:
    writer.reserve_trace(trace_length)
    writer.define(signature.result, f"{callee}(in, item, trace, {arguments}); trace += {trace_length}")
