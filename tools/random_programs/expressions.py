"""Random expressions whose value is the same, bit for bit, on any correct implementation."""

from dataclasses import dataclass
from functools import cache
from string import Formatter

import numpy as np

from tools.random_programs import layout
from tools.random_programs.dialects import Dialect, Flush
from tools.random_programs.operations import OPERAND_NAMES, OPERATIONS, Floats, Operation
from tools.random_programs.value_types import BOOL, F16, F32, F64, U32, Kind, Type, edge_values
from tools.random_programs.writer import Variable, Writer

_LIBRARY_SUFFIX = {F16: "f16", F32: "f", F64: ""}
_FLOAT_CLASSES = 10
# Those that an instruction can hold without a literal, and a few that it cannot.
_FLOAT_CONSTANTS = (0.0, 0.5, 1.0, 2.0, 4.0, 0.15915494309189535, 0.1, 3.0, 1000.5)


@dataclass(frozen=True)
class _Term:
    text: str
    open_nan: bool = False  # C does not say which NaN this would be


def expression(writer: Writer, type_: Type, depth: int = 1, *, uniform: bool = False) -> str:
    """Operations nested up to `depth`. Statements that fetch its inputs are written on the way."""
    return _closed(_compound(writer, type_, depth, uniform), type_)


def condition(writer: Writer, *, uniform: bool = False) -> str:
    return expression(writer, BOOL, uniform=uniform)


def variable(writer: Writer, type_: Type, *, uniform: bool = False) -> Variable:
    """A variable in scope or, so that values do not all decay to zero and NaN, a new input."""
    uniform = uniform or (writer.in_kernel and writer.chance(0.1))
    known = [each for each in writer.variables if each.type == type_ and each.uniform == uniform]
    if writer.chance(len(known) / (len(known) + 0.7)):
        return writer.rng.choice(known)
    return writer.define(type_, _input(writer, type_, uniform), uniform=uniform)


def index(writer: Writer, mask: int, *, uniform: bool = False) -> str:
    """A number with no bits outside `mask`."""
    return f"({variable(writer, U32, uniform=uniform)} & {mask})"


def literal(writer: Writer, type_: Type) -> str:
    rng = writer.rng
    if type_.elements > 1:
        return f"(({type_}){{{literal(writer, type_.element)}, {literal(writer, type_.element)}}})"
    if type_.is_float:
        return f"(({type_}){rng.choice((1, -1)) * rng.choice(_FLOAT_CONSTANTS)})"
    edge = int(rng.choice(edge_values(type_).tolist()))
    return _integer(
        type_, rng.choice((edge, rng.randint(-16, 64), rng.getrandbits(rng.randint(7, type_.bits))))
    )


def _integer(type_: Type, value: int) -> str:
    return f"(({type_}){value % 2**type_.bits:#x})"


def _input(writer: Writer, type_: Type, uniform: bool) -> str:
    passed = _scalar_arguments(type_) + _record_fields(type_)
    if uniform and passed and writer.chance(0.4):
        return writer.rng.choice(passed)
    position = f"{'group' if uniform else 'item'} + {writer.rng.randrange(layout.MAX_ITEMS - 1)}"
    if type_.elements > 1:
        pool = f"in->{type_.element}s"
        return f"({type_}){{{pool}[{position}], {pool}[{position} + 1]}}"
    return f"in->{type_}s[{position}]"


@cache
def _scalar_arguments(type_: Type) -> list[str]:
    return [member.name for member in layout.members(layout.ARGUMENTS) if member.type_name == str(type_)]


@cache
def _record_fields(type_: Type) -> list[str]:
    return [
        f"record.{field.name}" + (f"[group % {field.length}]" if field.length else "")
        for field in layout.members(layout.RECORD)
        if field.type_name == str(type_)
    ]


def _compound(writer: Writer, type_: Type, depth: int, uniform: bool) -> _Term:
    flush = writer.draft.build.flush
    operation = writer.rng.choice(_operations(type_, writer.draft.dialect, flush))
    # At most one operand is a constant, or the compiler would do the work.
    constant = writer.rng.choice(operation.operands[1:] or (None,)) if writer.chance(0.25) else None
    texts: dict[str, str] = {}
    for operand in operation.operands:
        if operand.type == BOOL or (depth > 1 and not operand.repeated and writer.chance(0.5)):
            term = _compound(writer, operand.type, depth - 1, uniform)
        elif operand is constant and not operand.repeated:
            term = _Term(literal(writer, operand.type))
        else:
            term = _Term(variable(writer, operand.type, uniform=uniform).name)
        text = _closed(term, operand.type) if operation.floats is Floats.AS_BITS else term.text
        texts[operand.name] = _denormals_settled(text, operand.type, operation, flush)
    text = _denormals_settled(f"(({type_})({_filled(writer, operation, texts)}))", type_, operation, flush)
    return _Term(text, open_nan=type_.is_float and operation.floats is not Floats.AS_BITS)


def _closed(term: _Term, type_: Type) -> str:
    return f"canonical_{type_}({term.text})" if term.open_nan else term.text


def _denormals_settled(text: str, type_: Type, operation: Operation, flush: Flush) -> str:
    """A flushing build allows flushing but does not promise it: the compiler may fold x * 1.

    FLUSHED hides a value from the compiler, so that the instruction is sure to run, and is a flush
    on the host. Around anything but a single instruction, both sides remove denormals themselves.
    """
    if not _is_flushed(type_, flush) or operation.floats is Floats.AS_BITS:
        return text
    return f"FLUSHED({text})" if operation.floats is Floats.OBEYS_MODE else f"normal_{type_}({text})"


def _is_flushed(type_: Type, flush: Flush) -> bool:
    return type_.is_float and type_.bits in flush.value


@cache
def _operations(result: Type, dialect: Dialect, flush: Flush) -> list[Operation]:
    return [
        operation
        for operation in OPERATIONS
        if operation.result == result
        and dialect.has(operation.needs)
        and _is_sound(operation, dialect, flush)
    ]


def _is_sound(operation: Operation, dialect: Dialect, flush: Flush) -> bool:
    types = {operation.result, *(operand.type for operand in operation.operands)}
    if not all(map(dialect.computes_with, types)):
        return False
    flushed_bits = {type_.bits for type_ in (*types, operation.subject) if _is_flushed(type_, flush)}
    if operation.floats is Floats.COMPUTES:
        # The compiler's exact sequences count on denormals at 16 and 64 bits.
        return flushed_bits <= {32}
    return True


def _filled(writer: Writer, operation: Operation, operands: dict[str, str]) -> str:
    pieces = []
    for text, name, _, _ in Formatter().parse(operation.template):
        pieces.append(text)
        if name:
            pieces.append(operands[name] if name in OPERAND_NAMES else _fact(writer, operation.subject, name))
    return "".join(pieces)


def _fact(writer: Writer, subject: Type, name: str) -> str:
    rng = writer.rng
    match name:
        case "T":
            return str(subject)
        case "U":
            return str(subject.raw)
        case "E":
            return str(subject.element)
        case "W":
            return f"u{max(subject.bits, 32)}"
        case "bits":
            return str(subject.bits)
        case "top":
            return str(subject.bits - 1)
        case "suffix":
            return _LIBRARY_SUFFIX[subject]
        case "shift":
            return str(rng.randrange(1, rng.choice((5, subject.bits))))
        case "byte":
            return str(8 * rng.randrange(4))
        case "divisor":
            return str(rng.randint(2, rng.choice((16, 127, 2 ** (subject.bits - 1) - 1))))
        case "low":
            return _integer(subject, rng.randint(1, 16) * (-1 if subject.kind is Kind.SIGNED else 1))
        case "high":
            return _integer(subject, rng.choice((17, 64, np.iinfo(subject.dtype).max // 2)))
        case "classes":
            return hex(rng.randrange(1, 2**_FLOAT_CLASSES))
    raise KeyError(name)
