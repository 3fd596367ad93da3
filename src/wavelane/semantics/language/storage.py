"""Host memory as emitted code sees it: pointers and local variables."""

from collections.abc import Sequence
from typing import Any, Generic, Self

from llvmlite import ir

from wavelane.semantics.language.emission import allocate, builder
from wavelane.semantics.language.values import I64, U8, U32, Bool, Integer, V, Value

HOST_VECTOR_BYTES = 32


class Pointer(Value):
    BITS = 64
    ELEMENT = ir.PointerType()

    @classmethod
    def _constant(cls, number: Any) -> ir.Constant:
        assert number == 0, "code that holds an address could not be cached"
        return ir.Constant(cls.ELEMENT, None)

    @classmethod
    def on_stack(cls, nbytes: int) -> Self:
        return cls(allocate(ir.ArrayType(U8.ELEMENT, nbytes), HOST_VECTOR_BYTES))

    @classmethod
    def to_constants(cls, dwords: Sequence[int]) -> Self:
        module, kind = builder().module, ir.ArrayType(U32.ELEMENT, len(dwords))
        table = ir.GlobalVariable(module, kind, module.get_unique_name("table"))
        table.initializer, table.global_constant, table.linkage = kind(list(dwords)), True, "private"
        return cls(ir.FormattedConstant(cls.ELEMENT, table.get_reference()))

    @classmethod
    def pinned(cls, value: V) -> V:
        """The same value, passed through memory in a way that LLVM may not skip or reorder."""
        space = cls(allocate(value.raw.type))
        space.store(value, volatile=True)
        return space.load(type(value), value.width, volatile=True)

    def __add__(self, nbytes: Integer | int) -> "Pointer":
        distance = I64(nbytes) if isinstance(nbytes, int) else nbytes.to(I64)
        return Pointer(builder().gep(self.raw, [distance.raw], source_etype=U8.ELEMENT))

    @property
    def is_null(self) -> Bool:
        return Bool(builder().icmp_unsigned("==", self.raw, Pointer(0).raw))

    def load(self, kind: type[V], width: int = 1, *, volatile: bool = False) -> V:
        loaded = builder().load(self.raw, align=1, typ=kind.llvm_type(width))
        return kind(_made_volatile(loaded) if volatile else loaded)

    def store(self, value: Value, *, volatile: bool = False) -> None:
        stored = builder().store(value.raw, self.raw, align=1)
        if volatile:
            _made_volatile(stored)


def _made_volatile(access: Any) -> Any:
    """llvmlite cannot mark an access volatile, so add the word when the instruction is printed."""
    describe = access.descr

    def describe_as_volatile(text: list[str]) -> None:
        describe(text)
        text[-1] = text[-1].replace(access.opname, f"{access.opname} volatile", 1)

    access.descr = describe_as_volatile
    return access


class Variable(Generic[V]):
    """A value that changes in a loop or a branch."""

    def __init__(self, initial: V) -> None:
        self._kind, self._width = type(initial), initial.width
        self._space = Pointer(allocate(initial.raw.type))
        self._space.store(initial)

    @property
    def value(self) -> V:
        return self._space.load(self._kind, self._width)

    @value.setter
    def value(self, value: V) -> None:
        self._space.store(value.broadcast(self._width))
