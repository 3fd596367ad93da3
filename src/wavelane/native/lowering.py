"""Teaches Numba our records, and the engine's: each is a pointer, and each field a load or a store."""

import ctypes
import functools
import operator
import typing
from typing import Any, NamedTuple

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils, imputils
from numba.core.typing import templates

from wavelane.native import functions
from wavelane.native.structs import WORD_BYTES, Array, Refs, Struct, size_of

_WORD, _BYTE = ir.IntType(64), ir.IntType(8)


class Pointer(types.Type):
    """`kind` is a record's class, or `Array[...]` or `Refs[...]`, or a ctypes array."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(name=repr(kind))


@extending.register_model(Pointer)
class _PointerModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, _BYTE.as_pointer())


class _Slot(NamedTuple):
    """A field or an item."""

    kind: Any
    offset: int  # or the distance between items
    is_inline: bool

    @property
    def type(self) -> Any:
        if self.kind is bool:
            return types.boolean
        return types.int64 if self.kind is int or _is_c_number(self.kind) else Pointer(self.kind)

    def load(self, builder: Any, place: Any) -> Any:
        if self.is_inline:
            return place
        value = builder.load(builder.bitcast(place, self._stored.as_pointer()))
        if self.kind is bool:
            return builder.icmp_unsigned("!=", value, _WORD(0))
        if _is_c_number(self.kind):
            return (builder.sext if self.kind(-1).value < 0 else builder.zext)(value, _WORD)
        return value

    def store(self, builder: Any, place: Any, value: Any) -> None:
        assert not self.is_inline
        if not isinstance(self.type, Pointer):
            value = (builder.zext if self.kind is bool else builder.trunc)(value, self._stored)
        builder.store(value, builder.bitcast(place, self._stored.as_pointer()))

    @property
    def _stored(self) -> Any:
        if isinstance(self.type, Pointer):
            return _BYTE.as_pointer()
        return ir.IntType(8 * ctypes.sizeof(self.kind)) if _is_c_number(self.kind) else _WORD


def _is_c_number(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, ctypes._SimpleCData)


@functools.cache
def _field(pointer: Pointer, name: str) -> _Slot:
    if issubclass(pointer.kind, Struct):
        field = pointer.kind.FIELDS[name]
        return _Slot(field.kind, field.offset, field.is_inline)
    kind = dict(pointer.kind._fields_)[name]
    return _Slot(kind, getattr(pointer.kind, name).offset, is_inline=not _is_c_number(kind))


def _item(pointer: Pointer) -> _Slot:
    container = typing.get_origin(pointer.kind)
    if container is None:
        kind = pointer.kind._type_
        return _Slot(kind, ctypes.sizeof(kind), is_inline=not _is_c_number(kind))
    (kind,) = typing.get_args(pointer.kind)
    is_inline = container is Array and kind is not int
    assert container in (Array, Refs)
    return _Slot(kind, size_of(kind) if is_inline else WORD_BYTES, is_inline)


@templates.infer_getattr
class _Fields(templates.AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:  # type: ignore[override]
        return _field(pointer, name).type


@imputils.lower_getattr_generic(Pointer)
def _get_field(context: Any, builder: Any, pointer: Pointer, record: Any, name: str) -> Any:
    field = _field(pointer, name)
    return field.load(builder, builder.gep(record, [_WORD(field.offset)], inbounds=True))


@imputils.lower_setattr_generic(Pointer)
def _set_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    field, (record, value) = _field(signature.args[0], name), arguments
    field.store(builder, builder.gep(record, [_WORD(field.offset)], inbounds=True), value)


@imputils.lower_cast(types.NoneType, Pointer)
def _null(context: Any, builder: Any, *_: Any) -> Any:
    return _BYTE.as_pointer()(None)


def _item_place(builder: Any, item: _Slot, array: Any, index: Any) -> Any:
    return builder.gep(array, [builder.mul(index, _WORD(item.offset), flags=["nsw"])], inbounds=True)


def _types_of(function: Any, rule: Any) -> None:
    """`rule` gives the types of the result and the arguments from those that were passed."""

    class Template(templates.AbstractTemplate):
        def generic(self, arguments: Any, keywords: Any) -> Any:
            applies = isinstance(arguments[0], Pointer) or function.__module__ == functions.__name__
            return templates.signature(*rule(*arguments)) if applies else None

    templates.infer_global(function)(Template)


_types_of(operator.getitem, lambda array, _: (_item(array).type, array, types.int64))
_types_of(operator.setitem, lambda array, _, __: (types.none, array, types.int64, _item(array).type))
_types_of(bool, lambda pointer: (types.boolean, pointer))
_types_of(operator.not_, lambda pointer: (types.boolean, pointer))
_types_of(operator.eq, lambda pointer, _: (types.boolean, pointer, pointer))
_types_of(operator.ne, lambda pointer, _: (types.boolean, pointer, pointer))
_types_of(functions.count_ones, lambda _: (types.int64, types.int64))
_types_of(functions.lowest_one, lambda _: (types.int64, types.int64))
_types_of(functions.prefetch, lambda record, _: (types.none, record, types.int64))
_types_of(functions.call, lambda _, first, second, __: (types.none, types.int64, first, second, types.int64))


@imputils.lower_builtin(operator.getitem, Pointer, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    item = _item(signature.args[0])
    return item.load(builder, _item_place(builder, item, *arguments))


@imputils.lower_builtin(operator.setitem, Pointer, types.int64, types.Any)
def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    item, (array, index, value) = _item(signature.args[0]), arguments
    item.store(builder, _item_place(builder, item, array, index), value)
    return context.get_dummy_value()


def _compares(function: Any, relation: str, count: int) -> None:
    """A single pointer is compared with null."""

    @imputils.lower_builtin(function, *[Pointer] * count)
    def compare(context: Any, builder: Any, signature: Any, pointers: Any) -> Any:
        return builder.icmp_unsigned(relation, *[*pointers, pointers[0].type(None)][:2])


_compares(bool, "!=", 1)
_compares(operator.not_, "==", 1)
_compares(operator.eq, "==", 2)
_compares(operator.ne, "!=", 2)


@imputils.lower_builtin(functions.count_ones, types.int64)
def _count_ones(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.ctpop(*arguments)


@imputils.lower_builtin(functions.lowest_one, types.int64)
def _lowest_one(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.cttz(*arguments, ir.IntType(1)(0))


@imputils.lower_builtin(functions.call, types.int64, Pointer, Pointer, types.int64)
def _call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address, *values = arguments
    routine = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    builder.call(builder.inttoptr(address, routine.as_pointer()), values)
    return context.get_dummy_value()


@imputils.lower_builtin(functions.prefetch, Pointer, types.int64)
def _prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    record, offset = arguments
    for_reading, keep_nearest, is_data = map(ir.IntType(32), (0, 3, 1))
    values = [builder.gep(record, [offset]), for_reading, keep_nearest, is_data]
    kind = ir.FunctionType(ir.VoidType(), [value.type for value in values])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), values)
    return context.get_dummy_value()
