"""Reads a kernel's name and parameter types from its Itanium C++ symbol.

The grammar is the part that kernels commonly use. At anything else the parser gives up rather than guess.
"""

import contextlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelane.binary.declarations import WRAPPED_SCALARS, Declaration

# Substitutions can double a name's length every few characters.
_MOST_CHARACTERS = 1 << 20
_DEEPEST_NESTING = 64

_NUMBER = re.compile(r"[0-9]{1,9}")
_SUBSTITUTION = re.compile(r"S([0-9A-Z]{0,6})_")
_TEMPLATE_PARAMETER = re.compile(r"T([0-9]{0,6})_")
_LITERAL_VALUE = re.compile(r"(n?)([0-9]+)E")
_EXTENT = re.compile(r"([0-9]{1,19})_")


class Signature(NamedTuple):
    name: str
    full_name: str  # with template arguments
    parameters: tuple[Declaration, ...] | None


class _Type(NamedTuple):
    text: str
    scalar: str | None = None
    is_const: bool = False
    points_to_const: bool = False
    pack: "tuple[_Type, ...] | None" = None
    is_array: bool = False
    is_final: bool = False  # a type made from this one is not spelt by adding a suffix


_BUILT_IN = {
    "v": _Type("void"),
    "b": _Type("bool", "bool"),
    "c": _Type("char", "int8"),
    "a": _Type("signed char", "int8"),
    "h": _Type("unsigned char", "uint8"),
    "s": _Type("short", "int16"),
    "t": _Type("unsigned short", "uint16"),
    "i": _Type("int", "int32"),
    "j": _Type("unsigned int", "uint32"),
    "l": _Type("long", "int64"),
    "m": _Type("unsigned long", "uint64"),
    "x": _Type("long long", "int64"),
    "y": _Type("unsigned long long", "uint64"),
    "n": _Type("__int128"),
    "o": _Type("unsigned __int128"),
    "f": _Type("float", "float32"),
    "d": _Type("double", "float64"),
    "e": _Type("long double"),
    "w": _Type("wchar_t"),
    "Dh": _Type("half", "float16"),
    "DF16_": _Type("_Float16", "float16"),
    "DF16b": _Type("std::bfloat16_t", "bfloat16"),
    "u6__bf16": _Type("__bf16", "bfloat16"),
    "Du": _Type("char8_t", "uint8"),
    "Ds": _Type("char16_t", "uint16"),
    "Di": _Type("char32_t", "uint32"),
    "Dn": _Type("std::nullptr_t"),
}
_BUILT_IN_CODE = re.compile("|".join(_BUILT_IN))
_LITERAL_SUFFIXES = {
    "int": "",
    "unsigned int": "u",
    "long": "l",
    "unsigned long": "ul",
    "long long": "ll",
    "unsigned long long": "ull",
}
_QUALIFIERS = {"r": "restrict", "V": "volatile", "K": "const"}
_INDIRECTIONS = {"P": "*", "R": "&", "O": "&&"}
_ANONYMOUS_NAMESPACE = "(anonymous namespace)"


class _GiveUp(Exception):
    pass


def demangle(symbol: str) -> Signature | None:
    """As much as can be read with certainty, or None if not even the name can."""
    parser = _Parser(symbol)
    with contextlib.suppress(_GiveUp):
        parser.function()
    return parser.signature


class _Parser:
    def __init__(self, symbol: str) -> None:
        self.signature: Signature | None = None
        self._symbol = symbol.partition(".")[0]  # compilers add suffixes such as .intern.1a2b
        self._position = 0
        self._substitutions: list[_Type] = []
        self._template_arguments: list[_Type] = []
        self._depth = 0
        self._characters = 0

    def function(self) -> None:
        self._expect("_Z")
        signature, is_template = self._function_name()
        self.signature = signature
        if is_template:
            self._type()  # the return type, whose spelling may add substitutions
        self.signature = signature._replace(parameters=tuple(self._parameters()))

    def _function_name(self) -> tuple[Signature, bool]:
        """The name, and whether it is that of a template."""
        nested = self._accept("N")
        name = prefix = "std" if self._accept("St") else ""
        while True:
            self._accept("L")  # internal linkage
            identifier = self._identifier()
            prefix = _qualify(prefix, identifier)
            name = name if identifier == _ANONYMOUS_NAMESPACE else _qualify(name, identifier)
            is_template = self._peek("I")
            if is_template:
                # Should the arguments be beyond us, this is the name unless more scopes follow them.
                self.signature = Signature(name, name, None)
                self._remember(_Type(prefix))
                self._template_arguments = self._arguments()
                prefix += _angled(self._template_arguments)
            if not nested or self._accept("E"):
                return Signature(name, prefix, None), is_template
            self.signature = None
            self._remember(_Type(prefix))

    def _parameters(self) -> Iterator[Declaration]:
        if self._symbol[self._position :] == "v":
            return
        while self._position < len(self._symbol):
            for parameter in _flatten([self._type()]):
                yield Declaration(None, parameter.text, parameter.scalar, parameter.points_to_const)

    def _type(self) -> _Type:
        with self._nesting():
            if code := self._match(_BUILT_IN_CODE):
                return _BUILT_IN[code.group()]
            if self._peek("S") and not self._peek("St"):
                known = self._substitution()
                return self._instance(known) if self._peek("I") else known
            if self._peek("T"):
                argument = self._remember(self._template_parameter())
                return self._instance(argument) if self._peek("I") else argument
            if self._accept("N"):
                return self._nested_name()
            if self._peek("St") or _NUMBER.match(self._symbol, self._position):
                name = _qualify("std" if self._accept("St") else "", self._identifier())
                named = self._remember(_Type(name, WRAPPED_SCALARS.get(name)))
                return self._instance(named) if self._peek("I") else named
            return self._remember(self._derived_type())

    def _derived_type(self) -> _Type:
        for code, sign in _INDIRECTIONS.items():
            if self._accept(code):
                return _indirect(self._type(), sign)
        if self._accept("Dp"):
            pattern = self._type()
            if pattern.pack is None:
                raise _GiveUp
            return pattern
        if self._accept("Dv"):
            length = self._require(_EXTENT).group(1)
            return _Type(f"{_single(self._type()).text} vector[{length}]")
        if self._accept("A"):
            length = self._require(_EXTENT).group(1)
            return _Type(f"{_single(self._type()).text} [{length}]", is_array=True, is_final=True)
        return self._qualified_type()

    def _qualified_type(self) -> _Type:
        address_spaces = []
        while self._accept("U"):
            address_spaces.append(self._identifier())
        qualifiers = [word for code, word in _QUALIFIERS.items() if self._accept(code)]
        if not qualifiers and not address_spaces:
            raise _GiveUp
        return _qualified(self._type(), [*reversed(qualifiers), *address_spaces])

    def _nested_name(self) -> _Type:
        if self._accept("St"):
            scope = _Type("std")
        elif self._peek("S"):
            scope = self._substitution()
        elif self._peek("T"):
            scope = self._remember(self._template_parameter())
        else:
            scope = _Type("")
        while not self._accept("E"):
            if self._peek("I"):
                scope = self._instance(scope)
            else:
                scope = self._remember(_Type(_qualify(_single(scope).text, self._identifier())))
        return scope

    def _instance(self, template: _Type) -> _Type:
        return self._remember(_Type(_single(template).text + _angled(self._arguments())))

    def _arguments(self) -> list[_Type]:
        self._expect("I")
        return self._arguments_until_end()

    def _arguments_until_end(self) -> list[_Type]:
        arguments = []
        with self._nesting():
            while not self._accept("E"):
                arguments.append(self._argument())
        return arguments

    def _argument(self) -> _Type:
        if self._accept("J"):
            return self._counted(_pack(self._arguments_until_end()))
        if self._accept("L"):
            return self._literal()
        if self._peek("XT"):  # an expression that is just a template parameter
            self._expect("X")
            value = self._template_parameter()
            self._expect("E")
            return value
        return self._type()

    def _literal(self) -> _Type:
        kind = _single(self._type())
        sign, digits = self._require(_LITERAL_VALUE).groups()
        number = f"-{digits}" if sign else digits
        if "float" in (kind.scalar or ""):
            raise _GiveUp
        if kind.text == "bool":
            return _Type("false" if number == "0" else "true")
        suffix = _LITERAL_SUFFIXES.get(kind.text)
        return _Type(f"({kind.text}){number}" if suffix is None else number + suffix)

    def _substitution(self) -> _Type:
        return self._look_up(self._substitutions, self._require(_SUBSTITUTION).group(1), radix=36)

    def _template_parameter(self) -> _Type:
        return self._look_up(self._template_arguments, self._require(_TEMPLATE_PARAMETER).group(1), radix=10)

    def _look_up(self, table: list[_Type], digits: str, radix: int) -> _Type:
        index = int(digits, radix) + 1 if digits else 0
        if index >= len(table):
            raise _GiveUp
        return self._counted(table[index])

    def _identifier(self) -> str:
        end = int(self._require(_NUMBER).group()) + self._position
        if not self._position < end <= len(self._symbol):
            raise _GiveUp
        name, self._position = self._symbol[self._position : end], end
        return _ANONYMOUS_NAMESPACE if name.startswith("_GLOBAL__N") else name

    def _remember(self, component: _Type) -> _Type:
        self._substitutions.append(self._counted(component))
        return component

    def _counted(self, component: _Type) -> _Type:
        self._characters += len(component.text)
        if self._characters > _MOST_CHARACTERS:
            raise _GiveUp
        return component

    @contextlib.contextmanager
    def _nesting(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > _DEEPEST_NESTING:
            raise _GiveUp
        yield
        self._depth -= 1

    def _peek(self, code: str) -> bool:
        return self._symbol.startswith(code, self._position)

    def _accept(self, code: str) -> bool:
        found = self._peek(code)
        self._position += len(code) if found else 0
        return found

    def _expect(self, code: str) -> None:
        if not self._accept(code):
            raise _GiveUp

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._symbol, self._position):
            self._position = found.end()
        return found

    def _require(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if found := self._match(pattern):
            return found
        raise _GiveUp


def _qualify(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope else name


def _angled(arguments: list[_Type]) -> str:
    return f"<{_pack(arguments).text}>"


def _flatten(types: list[_Type]) -> list[_Type]:
    return [member for item in types for member in ((item,) if item.pack is None else item.pack)]


def _pack(types: list[_Type]) -> _Type:
    members = _flatten(types)
    return _Type(", ".join(member.text for member in members), pack=tuple(members))


def _single(item: _Type) -> _Type:
    if item.pack is not None or item.is_final:
        raise _GiveUp
    return item


def _indirect(pointee: _Type, sign: str) -> _Type:
    if pointee.pack is not None:
        return _pack([_indirect(member, sign) for member in pointee.pack])
    if pointee.is_array:
        element, _, extent = pointee.text.rpartition(" ")
        return _Type(f"{element} ({sign}) {extent}", is_final=True)
    return _Type(_single(pointee).text + sign, points_to_const=pointee.is_const, is_final=sign != "*")


def _qualified(inner: _Type, words: list[str]) -> _Type:
    if inner.pack is not None:
        return _pack([_qualified(member, words) for member in inner.pack])
    return _single(inner)._replace(
        text=" ".join([inner.text, *words]), is_const=inner.is_const or "const" in words
    )
