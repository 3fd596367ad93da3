"""The names and types of a function's parameters."""

from collections.abc import Sequence

from wavelane.binary.declarations import SCALAR_SIZES, WRAPPED_SCALARS, Declaration
from wavelane.binary.dwarf.constants import Attribute, Encoding, Tag
from wavelane.binary.dwarf.entries import Entry
from wavelane.errors import InputError

_LONGEST_CHAIN = 64
_TRANSPARENT = frozenset({Tag.TYPEDEF, Tag.CONST, Tag.VOLATILE, Tag.RESTRICT, Tag.ENUMERATION})
_INDIRECT = frozenset({Tag.POINTER, Tag.REFERENCE})
_SUFFIXES: dict[int, str] = {
    Tag.POINTER: "*",
    Tag.REFERENCE: "&",
    Tag.CONST: " const",
    Tag.VOLATILE: " volatile",
    Tag.RESTRICT: "",
}
_NUMBER_KINDS: dict[int | None, str] = {
    Encoding.FLOAT: "float",
    Encoding.SIGNED: "int",
    Encoding.SIGNED_CHAR: "int",
    Encoding.UNSIGNED: "uint",
    Encoding.UNSIGNED_CHAR: "uint",
    Encoding.UTF: "uint",
}
# Two formats share an encoding and a size.
_TWO_BYTE_FLOATS = {"half": "float16", "__fp16": "float16", "_Float16": "float16", "__bf16": "bfloat16"}


def declarations(function: Entry) -> list[Declaration]:
    # A function that is also inlined somewhere keeps its full description in one shared entry.
    described = function.reference(Attribute.ABSTRACT_ORIGIN) or function
    return [_declaration(child) for child in described.children if child.tag == Tag.FORMAL_PARAMETER]


def _declaration(parameter: Entry) -> Declaration:
    chain = _type_chain(parameter)
    _, core = _split_transparent(chain)
    is_pointer = bool(core) and core[0].tag in _INDIRECT
    pointee_qualifiers, _ = _split_transparent(core[1:] if is_pointer else [])
    return Declaration(
        name=parameter.text(Attribute.NAME),
        type_name=_spelling(chain),
        scalar_type=_scalar_type(core[0]) if core else None,
        points_to_const=any(entry.tag == Tag.CONST for entry in pointee_qualifiers),
    )


def _type_chain(entry: Entry) -> list[Entry]:
    """An entry's type, the type that that is made from, and so on."""
    chain: list[Entry] = []
    while (inner := entry.reference(Attribute.TYPE)) is not None:
        if len(chain) == _LONGEST_CHAIN:
            raise InputError("a type is made from itself")
        chain.append(entry := inner)
    return chain


def _split_transparent(chain: Sequence[Entry]) -> tuple[Sequence[Entry], Sequence[Entry]]:
    """The aliases and qualifiers at the front, and the rest."""
    count = next((index for index, entry in enumerate(chain) if entry.tag not in _TRANSPARENT), len(chain))
    return chain[:count], chain[count:]


def _spelling(chain: Sequence[Entry]) -> str | None:
    suffix = ""
    for entry in chain:
        if entry.tag not in _SUFFIXES:
            name = entry.text(Attribute.NAME)
            return name and name + suffix
        suffix = _SUFFIXES[entry.tag] + suffix
    return f"void{suffix}" if suffix else None


def _scalar_type(entry: Entry) -> str | None:
    name = entry.text(Attribute.NAME) or ""
    if entry.tag in (Tag.STRUCTURE, Tag.CLASS):
        return WRAPPED_SCALARS.get(name)
    if entry.tag != Tag.BASE_TYPE:
        return None
    encoding, size = entry.number(Attribute.ENCODING), entry.number(Attribute.BYTE_SIZE) or 0
    if encoding == Encoding.BOOLEAN:
        return "bool"
    if encoding == Encoding.FLOAT and size == 2:
        return _TWO_BYTE_FLOATS.get(name)
    scalar = f"{_NUMBER_KINDS.get(encoding)}{8 * size}"
    return scalar if scalar in SCALAR_SIZES else None
