"""Typed values with ordinary operators. Each operation appends LLVM IR to the current function.

A value stands for one lane or for several at once, and the two mix freely, so code that is written for one
lane runs on host vectors unchanged.
"""

import operator
from collections.abc import Sequence
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from llvmlite import ir

from wavelane.semantics.language.emission import builder, intrinsic

V = TypeVar("V", bound="Value")
N = TypeVar("N", bound="Integer")
_INDEX = ir.IntType(32)
_FOLDED = {"add": (operator.add, 0), "mul": (operator.mul, 1), "and_": (operator.and_, None)}


class Value:
    BITS: ClassVar[int]
    ELEMENT: ClassVar[ir.Type]

    def __init__(self, source: Any) -> None:
        """From an LLVM value or a Python number."""
        self.raw: Any = source if isinstance(source, ir.Value) else self._constant(source)

    @classmethod
    def _constant(cls, number: Any) -> ir.Constant:
        return ir.Constant(cls.ELEMENT, int(number) & ((1 << cls.BITS) - 1))

    @classmethod
    def llvm_type(cls, width: int) -> ir.Type:
        return cls.ELEMENT if width == 1 else ir.VectorType(cls.ELEMENT, width)

    @classmethod
    def per_lane(cls, numbers: Sequence[float]) -> Self:
        return cls(ir.Constant(cls.llvm_type(len(numbers)), [cls._constant(number) for number in numbers]))

    @property
    def width(self) -> int:
        """How many lanes the value holds."""
        return int(self.raw.type.count) if isinstance(self.raw.type, ir.VectorType) else 1

    def broadcast(self, width: int) -> Self:
        if self.width == width:
            return self
        vector = self.llvm_type(width)
        if isinstance(self.raw, ir.Constant):
            return type(self)(ir.Constant(vector, [self.raw] * width))
        first = builder().insert_element(ir.Constant(vector, ir.Undefined), self.raw, _INDEX(0))
        return type(self)(first).shuffled([0] * width)

    def shuffled(self, order: Sequence[int], second: Self | None = None) -> Self:
        """The lanes named by `order`, where those of `second` are numbered after our own."""
        picks = ir.Constant(ir.VectorType(_INDEX, len(order)), list(order))
        return type(self)(builder().shuffle_vector(self.raw, (self if second is None else second).raw, picks))

    @classmethod
    def concatenated(cls, values: Sequence[Self]) -> Self:
        """The lanes of equally wide values in a row, perhaps followed by some spare ones."""
        if values[0].width == 1:
            vector = ir.Constant(cls.llvm_type(len(values)), ir.Undefined)
            for index, value in enumerate(values):
                vector = builder().insert_element(vector, value.raw, _INDEX(index))
            return cls(vector)
        while len(values) > 1:
            pairs = zip(values[::2], [*values[1::2], values[0]], strict=False)
            values = [first.shuffled(range(2 * first.width), second) for first, second in pairs]
        return values[0]

    def lane(self, index: int) -> Self:
        return self if self.width == 1 else type(self)(builder().extract_element(self.raw, _INDEX(index)))

    def view(self, kind: type[V]) -> V:
        """The same bits as another type. Lanes merge or split if that type has another size."""
        return kind(builder().bitcast(self.raw, kind.llvm_type(self.width * self.BITS // kind.BITS)))

    def aligned_with(self, *others: "Value | float") -> list[Any]:
        """The LLVM values of all, at one type and width."""
        values = [self, *(other if isinstance(other, Value) else type(self)(other) for other in others)]
        if any(type(value) is not type(self) for value in values):
            raise TypeError(f"mixed types: {[type(value).__name__ for value in values]}")
        width = max(value.width for value in values)
        return [value.broadcast(width).raw for value in values]

    def _apply(self, instruction: str, other: "Value | float") -> Self:
        return type(self)(getattr(builder(), instruction)(*self.aligned_with(other)))

    def _call(self, name: str, *others: "Value | float", flags: Sequence[Any] = ()) -> Self:
        arguments = self.aligned_with(*others)
        return type(self)(intrinsic(name, arguments[0].type, [*arguments, *flags], [arguments[0].type]))

    def __bool__(self) -> NoReturn:
        raise TypeError("this value is known only when the kernel runs: use select() or when()")


class Bitwise(Value):
    def __and__(self, other: Self | int) -> Self:
        return self._apply("and_", other)

    def __or__(self, other: Self | int) -> Self:
        return self._apply("or_", other)

    def __xor__(self, other: Self | int) -> Self:
        return self._apply("xor", other)

    def __invert__(self) -> Self:
        return self ^ -1


class Bool(Bitwise):
    BITS = 1
    ELEMENT = ir.IntType(1)

    def to(self, kind: type[N]) -> N:
        return kind(builder().zext(self.raw, kind.llvm_type(self.width)))

    @classmethod
    def unpacked(cls, bits: "Integer") -> Self:
        """A lane for each bit."""
        return cls(builder().bitcast(bits.raw, cls.llvm_type(bits.BITS)))

    def packed(self) -> "U64":
        """One bit per lane."""
        bits = builder().bitcast(self.raw, ir.IntType(self.width))
        return U64(builder().zext(bits, U64.ELEMENT))


class Ordered(Value):
    def _compare(self, relation: str, other: Self | float) -> Bool:
        raise NotImplementedError

    def __eq__(self, other: Self | float) -> Bool:  # type: ignore[override]
        return self._compare("==", other)

    def __ne__(self, other: Self | float) -> Bool:  # type: ignore[override]
        return ~self._compare("==", other)

    @property
    def is_zero(self) -> Bool:
        return self._compare("==", 0)

    def __lt__(self, other: Self | float) -> Bool:
        return self._compare("<", other)

    def __le__(self, other: Self | float) -> Bool:
        return self._compare("<=", other)

    def __gt__(self, other: Self | float) -> Bool:
        return self._compare(">", other)

    def __ge__(self, other: Self | float) -> Bool:
        return self._compare(">=", other)


class Integer(Bitwise, Ordered):
    """Arithmetic wraps, and so do shift counts, as on the GPU: nothing here is undefined."""

    SIGNED: ClassVar[bool]
    MIN: ClassVar[int]
    MAX: ClassVar[int]

    def __init_subclass__(cls, *, bits: int, signed: bool) -> None:
        cls.BITS, cls.SIGNED, cls.ELEMENT = bits, signed, ir.IntType(bits)
        cls.MIN = -(1 << (bits - 1)) if signed else 0
        cls.MAX = cls.MIN + (1 << bits) - 1

    @property
    def known(self) -> int | None:
        """The number, if it is a single one that does not depend on the run."""
        if not isinstance(self.raw, ir.Constant) or not isinstance(self.raw.constant, int):
            return None
        return (self.raw.constant - self.MIN) % (1 << self.BITS) + self.MIN

    def _apply(self, instruction: str, other: "Value | float") -> Self:
        """Register numbers and offsets are worked out here, so that a region can tell them apart."""
        operand = other if isinstance(other, Value) else type(self)(other)
        if instruction in _FOLDED and isinstance(operand, type(self)) and operand.known is not None:
            function, neutral = _FOLDED[instruction]
            if self.known is not None:
                return type(self)(function(self.known, operand.known))
            if operand.known == neutral:
                return self
        return super()._apply(instruction, operand)

    def _by_sign(self, name: str) -> str:
        return ("s" if self.SIGNED else "u") + name

    def _compare(self, relation: str, other: Self | float) -> Bool:
        compare = builder().icmp_signed if self.SIGNED else builder().icmp_unsigned
        return Bool(compare(relation, *self.aligned_with(other)))

    def to(self, kind: type[N]) -> N:
        """Truncate, or extend according to our own sign."""
        if self.known is not None:
            return kind(self.known)
        if kind.BITS <= self.BITS:
            convert = builder().trunc
        else:
            convert = builder().sext if self.SIGNED else builder().zext
        return kind(self.raw if kind.BITS == self.BITS else convert(self.raw, kind.llvm_type(self.width)))

    def saturated(self, kind: type[N]) -> N:
        return self.clamp(max(kind.MIN, self.MIN), min(kind.MAX, self.MAX)).to(kind)

    def __add__(self, other: Self | int) -> Self:
        return self._apply("add", other)

    def __sub__(self, other: Self | int) -> Self:
        return self._apply("sub", other)

    def __rsub__(self, other: int) -> Self:
        return type(self)(other) - self

    def __mul__(self, other: Self | int) -> Self:
        return self._apply("mul", other)

    def __floordiv__(self, other: Self | int) -> Self:
        """For unsigned values. Dividing by zero divides by one."""
        return self._apply("udiv", (type(self)(other) if isinstance(other, int) else other).max(1))

    def __neg__(self) -> Self:
        return 0 - self

    def __abs__(self) -> Self:
        return select(self < 0, -self, self)

    def _count(self, count: "Integer | int") -> Self | int:
        return (count if isinstance(count, int) else count.to(type(self))) & (self.BITS - 1)

    def __lshift__(self, count: "Integer | int") -> Self:
        return self._apply("shl", self._count(count))

    def __rshift__(self, count: "Integer | int") -> Self:
        return self._apply("ashr" if self.SIGNED else "lshr", self._count(count))

    def min(self, other: Self | int) -> Self:
        if self.known is not None and isinstance(other, int) and self.MIN <= other <= self.MAX:
            return type(self)(min(self.known, other))
        return self._call(self._by_sign("min"), other)

    def max(self, other: Self | int) -> Self:
        return self._call(self._by_sign("max"), other)

    def clamp(self, low: int, high: int) -> Self:
        return self.max(low).min(high)

    def saturating_add(self, other: Self | int) -> Self:
        return self._call(self._by_sign("add.sat"), other)

    def saturating_sub(self, other: Self | int) -> Self:
        return self._call(self._by_sign("sub.sat"), other)

    def field(self, start: "Integer | int", count: int) -> Self:
        """`count` bits from bit `start`, extended according to our sign."""
        spare = self.BITS - count
        return ((self >> start) << spare) >> spare

    def with_field(self, start: "Integer | int", count: int, value: "Integer | int") -> Self:
        kind = type(self)
        mask = kind((1 << count) - 1) << start
        inserted = kind(value) if isinstance(value, int) else value.to(kind)
        return (self & ~mask) | ((inserted << start) & mask)

    def bit(self, index: "Integer | int") -> Bool:
        return (self >> index) & 1 != 0

    def count_ones(self) -> Self:
        return self._call("ctpop")

    def leading_zeros(self) -> Self:
        return self._call("ctlz", flags=[Bool(False).raw])

    def trailing_zeros(self) -> Self:
        return self._call("cttz", flags=[Bool(False).raw])

    def reversed_bits(self) -> Self:
        return self._call("bitreverse")

    def across_lanes(self, operation: str) -> Self:
        """Fold the lanes with one of LLVM's reductions: or, add, umin, umax..."""
        return type(self)(intrinsic(f"vector.reduce.{operation}", self.ELEMENT, [self.raw], [self.raw.type]))


class U8(Integer, bits=8, signed=False): ...


class I8(Integer, bits=8, signed=True): ...


class U16(Integer, bits=16, signed=False): ...


class I16(Integer, bits=16, signed=True): ...


class U32(Integer, bits=32, signed=False): ...


class I32(Integer, bits=32, signed=True): ...


class U64(Integer, bits=64, signed=False): ...


class I64(Integer, bits=64, signed=True): ...


UNSIGNED: dict[int, type[Integer]] = {8: U8, 16: U16, 32: U32, 64: U64}
SIGNED: dict[int, type[Integer]] = {8: I8, 16: I16, 32: I32, 64: I64}


def select(condition: Bool, chosen: V, otherwise: V | float) -> V:
    first, second = (type(chosen)(raw) for raw in chosen.aligned_with(otherwise))
    width = max(condition.width, first.width)
    return type(chosen)(
        builder().select(condition.raw, first.broadcast(width).raw, second.broadcast(width).raw)
    )


def first_of(*cases: tuple[Bool, V], otherwise: V) -> V:
    """The value of the first case whose condition holds."""
    for condition, value in reversed(cases):
        otherwise = select(condition, value, otherwise)
    return otherwise


def join(low: U32, high: U32) -> U64:
    return low.to(U64) | (high.to(U64) << 32)


def to_dwords(value: Value) -> list[U32]:
    """The register contents of a value; a narrow one is zero-extended."""
    bits = value.view(UNSIGNED[value.BITS])
    return [(bits >> start).to(U32) for start in range(0, value.BITS, 32)]


def from_dwords(kind: type[V], dwords: Sequence[U32]) -> V:
    bits = join(dwords[0], dwords[1]) if kind.BITS == 64 else dwords[0].to(UNSIGNED[kind.BITS])
    return bits.view(kind)
