"""Fills in the `{512 / TILE}` parts of a launch's text."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from wavelane.errors import InputError, unknown_name

_FORMULA = re.compile(r"\{([^{}]*)\}")
_LONGEST = 200  # characters, which also bounds the numbers
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {"ceil": math.ceil, "min": min, "max": max}


def filled_in(text: str, names: Mapping[str, object]) -> str:
    return _FORMULA.sub(lambda found: str(_whole_value(found[1], names)), text)


def check_formulas(text: str, names: Mapping[str, object]) -> None:
    """For what would be wrong at every point."""
    for formula in _FORMULA.findall(text):
        for node in ast.walk(_parsed(formula)):
            if isinstance(node, ast.Name) and node.id not in names and node.id not in _FUNCTIONS:
                raise InputError(f"{{{formula}}}: {unknown_name('name', node.id, names)}")


def _parsed(formula: str) -> ast.expr:
    if len(formula) > _LONGEST:
        raise InputError(f"a formula can have at most {_LONGEST} characters")
    try:
        return ast.parse(formula.strip(), mode="eval").body
    except (SyntaxError, ValueError):
        raise InputError(f"{{{formula}}} is not a formula") from None


def _whole_value(formula: str, names: Mapping[str, object]) -> int:
    try:
        value = _value(_parsed(formula), names)
    except ZeroDivisionError:
        raise InputError(f"{{{formula}}} divides by zero") from None
    except (TypeError, ValueError, OverflowError):
        allowed = "numbers, + - * / // %, ceil, min and max"
        raise InputError(f"{{{formula}}} can only have {allowed}, and names that stand for numbers") from None
    if value.denominator != 1:
        raise InputError(f"{{{formula}}} is {value}, which is not whole; use // or ceil()")
    return value.numerator


def _value(node: ast.expr, names: Mapping[str, Any]) -> Fraction:
    match node:
        case ast.Constant(int() | float() as number):
            return Fraction(number)
        case ast.Name(name) if isinstance(names.get(name), int | float):
            return Fraction(names[name])
        case ast.UnaryOp(ast.USub(), operand):
            return -_value(operand, names)
        case ast.BinOp(left, symbol, right) if type(symbol) in _OPERATORS:
            return Fraction(_OPERATORS[type(symbol)](_value(left, names), _value(right, names)))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return Fraction(_FUNCTIONS[name](*(_value(each, names) for each in arguments)))
    raise TypeError
