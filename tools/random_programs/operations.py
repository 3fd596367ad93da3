"""The operations that expressions are made of. Each is defined for all values of its operands.

In a template, {a} to {d} are operands, of the row's type unless another is given, as in {b:u32}.
{T} is the row's type, {U} its unsigned twin, {E} its element, and {W} an unsigned type in which
it cannot overflow. `expressions.py` fills in the other names, which are constants.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from string import Formatter

import numpy as np

from tools.random_programs.dialects import Has
from tools.random_programs.value_types import (
    BOOL,
    BY_NAME,
    F16,
    F16X2,
    F32,
    F32X2,
    F64,
    FLOAT_PAIRS,
    FLOATS,
    I16X2,
    I32,
    I64,
    INTEGER_PAIRS,
    INTEGERS,
    PAIRS,
    SCALARS,
    SIGNED,
    STORABLE,
    U16,
    U16X2,
    U32,
    U64,
    UNSIGNED,
    Type,
)

OPERAND_NAMES = frozenset("abcd")


class Floats(Enum):
    """How an operation treats float operands and results."""

    AS_BITS = auto()  # NaNs and denormals pass unchanged
    OBEYS_MODE = auto()  # one instruction, which flushes as the denormal mode says
    COMPUTES = auto()  # a flushing build may or may not flush


@dataclass(frozen=True)
class Operand:
    name: str
    type: Type
    repeated: bool


@dataclass(frozen=True)
class Operation:
    result: Type
    template: str
    subject: Type  # the row's type
    operands: tuple[Operand, ...]
    floats: Floats
    needs: Has


def _rows(
    subjects: Iterable[Type],
    *templates: str,
    result: Type | None = None,
    floats: Floats = Floats.AS_BITS,
    needs: Has = Has.NOTHING,
) -> Iterator[Operation]:
    for subject in subjects:
        for template in templates:
            yield Operation(result or subject, template, subject, _operands(template, subject), floats, needs)


def _operands(template: str, subject: Type) -> tuple[Operand, ...]:
    mentions = [(name, spec) for _, name, spec, _ in Formatter().parse(template) if name in OPERAND_NAMES]
    names = [name for name, _ in mentions if name]
    types = {**BY_NAME, "E": subject.element, "U": subject.raw}
    stated = {name: types[spec] for name, spec in mentions if spec}
    return tuple(
        Operand(name, stated.get(name, subject), names.count(name) > 1) for name in sorted(set(names))
    )


def _integer_arithmetic() -> Iterator[Operation]:
    yield from _rows(
        INTEGERS,
        "({W}){a} + {b}",
        "({W}){a} - {b}",
        "({W}){a} * {b}",
        "({W}){a} * {b} + {c}",
        "({W}){a} + {b} + {c}",
        "({W}){a} + {b} + {c:bool}",
        "({W}){a} - {b} - {c:bool}",
        "{a} / {divisor}",
        "{a} % {divisor}",
        "MIN({a}, {b})",
        "MAX({a}, {b})",
        "MIN(MIN({a}, {b}), {c})",
        "MAX(MAX({a}, {b}), {c})",
        "MAX(MIN({a}, {b}), {c})",
        "MIN(MAX({a}, {low}), {high})",
        "MAX(MIN({a}, {b}), MIN(MAX({a}, {b}), {c}))",
        "__builtin_elementwise_add_sat({a}, {b})",
        "__builtin_elementwise_sub_sat({a}, {b})",
    )
    yield from _rows(
        UNSIGNED, "{a} / ({b} ? {b} : 1)", "{a} % ({b} | 1)", "MAX({a}, {b}) - MIN({a}, {b}) + {c}"
    )
    yield from _rows(
        SIGNED,
        "{a} / ({b} == 0 || {b} == -1 ? 3 : {b})",
        "{a} % (({b} | 2) & ~1)",
        "{a} < 0 ? -({W}){a} : {a}",
    )
    yield from _rows([U32], "(u64){a} * {b} >> 32", "({a} & 0xffffff) * ({b} & 0xffffff) + {c}")
    yield from _rows([I32], "(i64){a} * {b} >> 32", "(u32)((i64)INT24({a}) * INT24({b})) + {c}")
    yield from _rows([I32], "(u32)({a:i16} * {b:i16}) + {c}", "{a:i8} * {b:i16}")
    byte_products = (f"({{a}} >> {place} & 0xff) * ({{b}} >> {place} & 0xff)" for place in (0, 8, 16, 24))
    # LLVM 22 can take a value that is subtracted from this sum into v_dot4 as one to add.
    yield from _rows([U32], f"HIDDEN({' + '.join(['{c}', *byte_products])})")
    yield from _rows([U32], "{c} + (u32){a:u16x2}.x * {b:u16x2}.x + (u32){a}.y * {b}.y")
    yield from _rows([U64], "(unsigned __int128){a} * {b} >> 64", "(u64){a:u32} * {b:u32} + {c}")
    yield from _rows([U64], "(u64)({a:u32} & 0xffffff) * ({b:u32} & 0xffffff)")
    yield from _rows([I64], "(__int128){a} * {b} >> 64", "(u64)((i64){a:i32} * {b:i32}) + {c}")
    yield from _rows([I64], "(i64)INT24({a:i32}) * INT24({b:i32})")
    yield from _rows([U32, U64], "{a} + {b} + ({a} + {b} < {a})", "{a} - {b} - ({a} < {b})")


def _bit_operations() -> Iterator[Operation]:
    yield from _rows(
        INTEGERS,
        "{a} & {b}",
        "{a} | {b}",
        "{a} ^ {b}",
        "{a} & ~{b}",
        "{a} | ~{b}",
        "({W}){a} << ({b:u32} & {top})",
        "{a} >> ({b:u32} & {top})",
        "{a} >> {shift}",
        "({T})(({W}){a} << {shift}) >> {shift}",
    )
    yield from _rows(
        UNSIGNED,
        "~({a} & {b})",
        "~({a} | {b})",
        "({a} & {b}) | (~{a} & {c})",
        "({a} & {b}) | {c}",
        "{a} | {b} | {c}",
        "{a} ^ {b} ^ {c}",
        "({a} ^ {b}) + {c}",
        "(({W}){a} << {shift}) + {b}",
        "(({W}){a} << {shift}) | {b}",
        "(({W}){a} + {b}) << {shift}",
        "({a} >> ({b:u32} & {top})) & ((({W})1 << ({c:u32} & {top})) - 1)",
        "((({W})1 << ({a:u32} & {top})) - 1) << ({b:u32} & {top})",
        "__builtin_rotateleft{bits}({a}, {b})",
        "__builtin_rotateright{bits}({a}, {shift})",
        "__builtin_elementwise_fshr({a}, {b}, {c})",
        "__builtin_bitreverse{bits}({a})",
        "({W})__builtin_popcountg({a}) + {b}",
        "__builtin_clzg({a}, {bits})",
        "__builtin_ctzg({a}, {bits})",
    )
    # At 64 bits and -O0, LLVM 22 copies each word with v_mov_b16 on gfx1100.
    yield from _rows([U16, U32], "__builtin_bswap{bits}({a})")
    # At 64 bits, LLVM 22 can give s_not_b64 a vector register on targets without v_xnor.
    yield from _rows([U16, U32], "~({a} ^ {b})")
    yield from _rows([I32], "__builtin_clrsb({a})")
    # At 64 bits, a count that is -1 for zero crashes LLVM 22's instruction selection.
    yield from _rows([U32], "__builtin_clzg({a}, -1)", "__builtin_ctzg({a}, -1)")
    yield from _rows(
        [U32],
        "({a} & 0xff00ff00) | ({b} >> 8 & 0x00ff00ff)",
        "({a} >> {byte} & 0xff) + ({b} >> 16)",
        "({a} >> {byte} & 0xff) * ({b} & 0xffff)",
        "({a} + {b}) << 16 | ({c} & 0xffff)",
        "{a:u8} | {b:u8} << 8 | {c:u8} << 16 | (u32){d:u8} << 24",
        "ALIGN_BYTES({a}, {b}, {c} & 3)",
    )
    yield from _rows([U32], "PERMUTE_BYTES({a}, {b}, {c} & 0x0f070f07)", needs=Has.BYTE_PERMUTE)


def _float_arithmetic() -> Iterator[Operation]:
    every = FLOATS + FLOAT_PAIRS
    basic = ("{a} + {b}", "{a} - {b}", "{a} * {b}", "PRODUCT({a} * {b}) + {c}", "ABS({a}) * NEG({b})")
    yield from _rows(every, *basic, floats=Floats.OBEYS_MODE)
    fused = ("FMA({a}, {b}, {c})", "FMA(NEG({a}), {b}, ABS({c}))")
    yield from _rows(every, *fused, floats=Floats.OBEYS_MODE)
    yield from _rows([F32], "PRODUCT((f32)normal_f16({a:f16}) * {b}) + {c}", floats=Floats.OBEYS_MODE)
    yield from _rows([F32], "FMA((f32){a:f16}, {b}, (f32){c:f16})", floats=Floats.COMPUTES)
    signs = ("NEG({a})", "ABS({a})", "COPYSIGN({a}, {b})")
    yield from _rows([*FLOATS, F16X2], *signs)
    # LLVM 22 negates a pair of floats with v_pk_add_f32, which does not keep a NaN's bits.
    yield from _rows([F32X2], *signs[:2], "COPYSIGN({a}, canonical_f32x2({b}))", floats=Floats.COMPUTES)
    yield from _rows(every, "{a} / {b}", floats=Floats.COMPUTES, needs=Has.GCN)
    yield from _rows(
        FLOATS,
        "{a} / {b}",
        "({T})1 / {a}",
        "__builtin_sqrt{suffix}({a})",
        "__builtin_sqrt{suffix}(ABS({a}))",
        floats=Floats.COMPUTES,
        needs=Has.GCN,
    )
    rounded = (f"__builtin_{name}{{suffix}}({{a}})" for name in ("trunc", "round"))
    yield from _rows(FLOATS, *rounded, floats=Floats.COMPUTES)
    # For TeraScale, LLVM 22 turns ldexp into a product with a constant that may be denormal.
    yield from _rows(
        FLOATS,
        "__builtin_ldexp{suffix}({a}, {b:i8})",
        "__builtin_ldexp{suffix}({a}, {b:i32})",
        "MANTISSA({suffix}, {a})",
        floats=Floats.COMPUTES,
        needs=Has.GCN,
    )
    whole = [f"__builtin_{name}{{suffix}}({{a}})" for name in ("floor", "ceil", "rint")]
    yield from _rows([F16, F32], *whole, floats=Floats.COMPUTES)
    yield from _rows([F64], *whole, floats=Floats.COMPUTES, needs=Has.DOUBLE_ROUNDING)
    yield from _rows([F64], "__builtin_floor(ABS({a}))", floats=Floats.COMPUTES)
    exponent = "__builtin_isfinite({a}) ? EXPONENT({suffix}, {a}) : 0"
    yield from _rows(FLOATS, exponent, result=I32, floats=Floats.COMPUTES)


def _float_extremes() -> Iterator[Operation]:
    """When LLVM 22 merges two of these into one instruction, it forgets to quiet signalling NaNs."""
    single = [f"HIDDEN({name}(HIDDEN({{a}}), HIDDEN({{b}})))" for name in ("FMIN", "FMAX")]
    yield from _rows(FLOATS + FLOAT_PAIRS, *single, floats=Floats.COMPUTES)
    yield from _rows(
        FLOATS,
        "FMIN(FMIN(quiet_{T}({a}), quiet_{T}({b})), quiet_{T}({c}))",
        "FMAX(FMAX(quiet_{T}({a}), quiet_{T}({b})), quiet_{T}({c}))",
        "FMAX(FMIN(quiet_{T}({a}), quiet_{T}({b})), quiet_{T}({c}))",
        "FMIN(FMAX(quiet_{T}({a}), ({T})-2), ({T})4)",
        "FMIN(FMAX({a} * {b}, ({T})0), ({T})1)",
        "MINIMUM({a}, {b})",
        "MAXIMUM({a}, {b})",
        "{a} < {b} ? {a} : {b}",
        floats=Floats.COMPUTES,
    )


def _packed_operations() -> Iterator[Operation]:
    yield from _rows(
        PAIRS, "({T}){{{a:E}, {b:E}}}", "{a}.yx", "({T}){{{a}.y, {b}.x}}", "({T}){{{a}.y, {b}.y}}"
    )
    yield from _rows(FLOAT_PAIRS, "{a}.yx * {b}", "{a} + {b}.xx", floats=Floats.OBEYS_MODE)
    yield from _rows(
        [U16X2], "{a} + {b}", "{a} - {b}.yx", "{a} * {b}", "{a} * {b} + {c}", "{a} << ({b} & (u16)15)"
    )
    yield from _rows(
        INTEGER_PAIRS,
        "{a} >> ({b} & ({E})15)",
        "MIN({a}, {b})",
        "MAX({a}, {b})",
        "__builtin_elementwise_add_sat({a}, {b})",
        "__builtin_elementwise_sub_sat({a}, {b})",
    )
    yield from _rows([F32X2], "__builtin_convertvector({a}, f16x2)", result=F16X2, floats=Floats.COMPUTES)
    yield from _rows(
        [F16X2, I16X2], "__builtin_convertvector({a}, f32x2)", result=F32X2, floats=Floats.COMPUTES
    )
    for pair in PAIRS:
        yield from _rows([pair], "{a}.y", result=pair.element)


def _conversions() -> Iterator[Operation]:
    for source in SCALARS:
        for result in SCALARS:
            if source != result:
                yield from _rows([source], _cast(source, result), result=result, floats=Floats.COMPUTES)
    for type_ in FLOATS + PAIRS:
        yield from _rows([type_], "AS({T}, {a:U})")
        yield from _rows([type_], "AS({U}, {a})", result=type_.raw)
    yield from _rows([F32], "{a:u32} >> {byte} & 0xff")
    # Halves that are only stored, which every target has.
    yield from _rows([F16], "AS(f16, {a:u16})", result=F32, floats=Floats.COMPUTES, needs=Has.GCN)
    yield from _rows(
        [F16], "AS(u16, canonical_f16({a:f32}))", result=U16, floats=Floats.COMPUTES, needs=Has.GCN
    )


def _cast(source: Type, result: Type) -> str:
    if not source.is_float or result.is_float:
        return "{a}"
    limits = np.iinfo(result.dtype)
    wide = "f64" if source == F64 else "f32"
    return f"{{a}} > ({wide}){limits.min - 1}.0 && {{a}} < ({wide}){limits.max + 1}.0 ? ({result}){{a}} : 7"


def _conditions() -> Iterator[Operation]:
    comparisons = [f"{{a}} {relation} {{b}}" for relation in ("<", "<=", ">", ">=", "==", "!=")]
    yield from _rows(INTEGERS, *comparisons, "{a} >> {shift} & 1", result=BOOL)
    overflows = [f"OVERFLOWS({name}, {{T}}, {{a}}, {{b}})" for name in ("add", "sub", "mul")]
    yield from _rows([I32, U32, U64], *overflows, result=BOOL)
    negated = [f"!({comparison})" for comparison in comparisons[:4]]
    unordered = [f"{sense}__builtin_{test}({{a}}, {{b}})" for sense in ("", "!") for test in _ORDER_TESTS]
    yield from _rows(FLOATS, *comparisons, *negated, *unordered, result=BOOL, floats=Floats.OBEYS_MODE)
    yield from _rows(
        FLOATS, "__builtin_isnan({a})", "__builtin_isinf({a})", "__builtin_isnormal({a})", result=BOOL
    )
    yield from _rows(FLOATS, "__builtin_isfpclass({a}, {classes})", result=BOOL)
    yield from _rows([BOOL], *4 * ("{a} && {b}", "{a} || {b}", "{a} != {b}", "{a} & !{b}"))
    yield from _rows(STORABLE, "{c:bool} ? {a} : {b}")


_ORDER_TESTS = ("isunordered", "islessgreater")

OPERATIONS = (
    *_integer_arithmetic(),
    *_bit_operations(),
    *_float_arithmetic(),
    *_float_extremes(),
    *_packed_operations(),
    *_conversions(),
    *_conditions(),
)
