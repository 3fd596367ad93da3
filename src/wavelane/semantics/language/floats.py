"""Float values. Arithmetic rounds as the current mode says; flushing denormals is left to the caller."""

import math
import struct
from collections.abc import Callable
from typing import Any, ClassVar, Self, TypeVar

from llvmlite import ir

from wavelane.semantics.language import formats
from wavelane.semantics.language.emission import builder, host_converts_halves, intrinsic
from wavelane.semantics.language.formats import Format, Specials
from wavelane.semantics.language.storage import Pointer
from wavelane.semantics.language.values import (
    I32,
    SIGNED,
    U16,
    U32,
    UNSIGNED,
    Bool,
    Integer,
    N,
    Ordered,
    first_of,
    select,
)
from wavelane.semantics.mode import Rounding, current_mode, rounding_to

F = TypeVar("F", bound="Float")

# The numbers that C's FLT_ROUNDS and llvm.set.rounding use.
_HOST_ROUNDING = {Rounding.TOWARD_ZERO: 0, Rounding.NEAREST_EVEN: 1, Rounding.UP: 2, Rounding.DOWN: 3}


class Float(Ordered):
    FORMAT: ClassVar[Format]

    @property
    def bits(self) -> Integer:
        return self.view(UNSIGNED[self.BITS])

    @classmethod
    def from_bits(cls, bits: Integer | int) -> Self:
        kind = UNSIGNED[cls.BITS]
        return (kind(bits) if isinstance(bits, int) else bits.to(kind)).view(cls)

    @classmethod
    def of(cls, number: Integer) -> Self:
        """The float nearest to an integer."""
        convert = builder().sitofp if number.SIGNED else builder().uitofp
        result = cls._rounded(lambda value: convert(value.raw, cls.llvm_type(value.width)), number)
        # Hosts convert an unsigned number by a subtraction, which gives -0 when rounding down.
        may_be_minus_zero = not number.SIGNED and current_mode().rounding(cls.BITS) is Rounding.DOWN
        return result.with_sign(Bool(False)) if may_be_minus_zero else result

    @classmethod
    def _rounded(cls, operation: Callable[..., Any], *arguments: Ordered) -> Self:
        rounding = current_mode().rounding(cls.BITS)
        if rounding is Rounding.NEAREST_EVEN:
            return cls(operation(*arguments))
        # Volatile copies keep LLVM from folding the operation or moving it past the mode switches.
        _set_host_rounding(rounding)
        result = Pointer.pinned(cls(operation(*map(Pointer.pinned, arguments))))
        _set_host_rounding(Rounding.NEAREST_EVEN)
        return result

    def _arithmetic(self, instruction: str, other: Self | float) -> Self:
        operand = other if isinstance(other, Float) else type(self)(other)
        return self._rounded(lambda a, b: a._apply(instruction, b).raw, self.fenced(), operand.fenced())

    def _compare(self, relation: str, other: Self | float) -> Bool:
        return Bool(builder().fcmp_ordered(relation, *self.aligned_with(other)))

    def __add__(self, other: Self | float) -> Self:
        return self._arithmetic("fadd", other)

    def __sub__(self, other: Self | float) -> Self:
        return self._arithmetic("fsub", other)

    def __mul__(self, other: Self | float) -> Self:
        return self._arithmetic("fmul", other)

    def __truediv__(self, other: Self | float) -> Self:
        return self._arithmetic("fdiv", other)

    def __neg__(self) -> Self:
        return self.from_bits(self.bits ^ self.FORMAT.sign)

    def __abs__(self) -> Self:
        return self.from_bits(self.bits & (self.FORMAT.sign - 1))

    def fma(self, factor: Self, addend: Self) -> Self:
        operands = (each.fenced() for each in (self, factor, addend))
        return self._rounded(lambda a, b, c: a._call("fma", b, c).raw, *operands)

    def sqrt(self) -> Self:
        return self._rounded(lambda a: a._call("sqrt").raw, self)

    def whole(self, direction: str) -> Self:
        """Round to an integer with LLVM's floor, ceil, trunc or roundeven."""
        return self._call(direction)

    def to(self, kind: type[F]) -> F:
        if isinstance(self, kind):
            return self
        if issubclass(kind, NarrowFloat):
            return kind.narrowed(self)
        if kind.BITS > self.BITS:
            return kind(builder().fpext(self.raw, kind.llvm_type(self.width)))
        return kind._rounded(lambda a: builder().fptrunc(a.raw, kind.llvm_type(a.width)), self)

    def to_integer(self, kind: type[N]) -> N:
        """Truncate and saturate; NaN gives zero."""
        convert = builder().fptosi if kind.SIGNED else builder().fptoui
        return first_of(
            (self >= float(kind.MAX + 1), kind(kind.MAX)),
            (self > float(kind.MIN), kind(convert(self.raw, kind.llvm_type(self.width)))),
            otherwise=select(self.is_nan, kind(0), kind.MIN),
        )

    @property
    def exponent(self) -> I32:
        """The exponent field, with its bias."""
        return (abs(self).bits >> self.FORMAT.fraction_bits).to(I32)

    @property
    def is_negative(self) -> Bool:
        return self.view(SIGNED[self.BITS]) < 0

    @property
    def is_nan(self) -> Bool:
        return self != self

    @property
    def is_signalling(self) -> Bool:
        return self.is_nan & (self.bits & self.FORMAT.quiet_bit == 0)

    @property
    def is_infinite(self) -> Bool:
        return abs(self).bits == self.FORMAT.infinity

    @property
    def is_finite(self) -> Bool:
        return self.bits & self.FORMAT.infinity != self.FORMAT.infinity

    @property
    def is_tiny(self) -> Bool:
        """Zero or denormal."""
        return self.bits & self.FORMAT.infinity == 0

    def fenced(self) -> Self:
        """Keeps LLVM from dropping a product with 1, which quiets a NaN, or merging a negation into a sum."""
        return self._call("arithmetic.fence")

    def quieted(self) -> Self:
        return self.from_bits(self.bits | self.FORMAT.quiet_bit)

    def flushed(self) -> Self:
        return select(self.is_tiny, self.from_bits(self.bits & self.FORMAT.sign), self)

    def with_sign(self, negative: Bool) -> Self:
        return self.from_bits(abs(self).bits | (negative.to(UNSIGNED[self.BITS]) << (self.BITS - 1)))

    @classmethod
    def invalid(cls) -> Self:
        """The NaN that an invalid operation gives."""
        return cls.from_bits(cls.FORMAT.sign | cls.FORMAT.infinity | cls.FORMAT.quiet_bit)

    @classmethod
    def power_of_two(cls, exponent: I32) -> Self:
        """For exponents of normal numbers."""
        return cls.from_bits((exponent + cls.FORMAT.bias).to(UNSIGNED[cls.BITS]) << cls.FORMAT.fraction_bits)

    def sum_and_error(self, other: Self) -> tuple[Self, Self]:
        """The nearest sum and, if that is finite, exactly what it lacks."""
        with rounding_to(Rounding.NEAREST_EVEN):
            total = self + other
            others_share = total - self
            return total, (self - (total - others_share)) + (other - others_share)

    def sum_rounded_to_odd(self, other: Self) -> Self:
        """A sum that can be rounded again, to two bits fewer or less, as if it were exact."""
        total, error = self.sum_and_error(other)
        inward = (error.is_negative ^ total.is_negative).to(UNSIGNED[self.BITS])
        return select(~error.is_zero & error.is_finite, self.from_bits((total.bits - inward) | 1), total)


def _set_host_rounding(rounding: Rounding) -> None:
    intrinsic("set.rounding", ir.VoidType(), [I32(_HOST_ROUNDING[rounding]).raw], [])


class F32(Float):
    BITS = 32
    ELEMENT = ir.FloatType()
    FORMAT = formats.SINGLE

    @classmethod
    def _constant(cls, number: Any) -> ir.Constant:
        return ir.Constant(cls.ELEMENT, float(number))


class F64(Float):
    BITS = 64
    ELEMENT = ir.DoubleType()
    FORMAT = formats.DOUBLE

    @classmethod
    def _constant(cls, number: Any) -> ir.Constant:
        return ir.Constant(cls.ELEMENT, float(number))


class NarrowFloat(Float):
    """Kept as bits and computed in a format that is wide enough for two roundings to equal one."""

    BITS = 16
    ELEMENT = U16.ELEMENT
    WIDE: ClassVar[type[Float]]

    def widened(self) -> F32:
        return widen(self.bits.to(U32), self.FORMAT)

    @classmethod
    def narrowed(cls, value: Float) -> Self:
        mode = current_mode()
        rounding, saturate = mode.other_rounding, mode.saturates_halves
        return cls.from_bits(
            formats.narrow(value.bits, value.FORMAT, cls.FORMAT, rounding, saturate=saturate)
        )

    @classmethod
    def of(cls, number: Integer) -> Self:
        return cls.narrowed(F32.of(number))

    def _in_wide(self, operation: Callable[..., Float], *others: Self | float) -> Self:
        values = [value.to(self.WIDE) if isinstance(value, Float) else value for value in (self, *others)]
        with rounding_to(current_mode().other_rounding):
            return self.narrowed(operation(*values))

    def _arithmetic(self, instruction: str, other: Self | float) -> Self:
        return self._in_wide(lambda a, b: a._arithmetic(instruction, b), other)

    def _compare(self, relation: str, other: Self | float) -> Bool:
        return self.widened()._compare(relation, other.to(F32) if isinstance(other, Float) else other)

    def fma(self, factor: Self, addend: Self) -> Self:
        if current_mode().other_rounding is not Rounding.NEAREST_EVEN:
            return self._in_wide(Float.fma, factor, addend)
        return self._in_wide(lambda a, b, c: (a * b).sum_rounded_to_odd(c), factor, addend)

    def sqrt(self) -> Self:
        return self._in_wide(Float.sqrt)

    def whole(self, direction: str) -> Self:
        return self._in_wide(lambda a: a.whole(direction))

    def to(self, kind: type[F]) -> F:
        return self if isinstance(self, kind) else self.widened().to(kind)

    def to_integer(self, kind: type[N]) -> N:
        return self.widened().to_integer(kind)

    @property
    def is_nan(self) -> Bool:
        return abs(self).bits > self.FORMAT.infinity


class F16(NarrowFloat):
    FORMAT = formats.HALF
    WIDE = F32

    @classmethod
    def _constant(cls, number: Any) -> ir.Constant:
        return super()._constant(int.from_bytes(struct.pack("<e", number), "little"))

    def widened(self) -> F32:
        if not host_converts_halves():
            return super().widened()
        halves = builder().bitcast(self.raw, _host_halves(self.width))
        return F32(builder().fpext(halves, F32.llvm_type(self.width)))

    @classmethod
    def narrowed(cls, value: Float) -> Self:
        mode = current_mode()
        is_plain = mode.other_rounding is Rounding.NEAREST_EVEN and not mode.saturates_halves
        if not (is_plain and isinstance(value, F32) and host_converts_halves()):
            return super().narrowed(value)
        halves = builder().fptrunc(value.raw, _host_halves(value.width))
        return cls(builder().bitcast(halves, cls.llvm_type(value.width)))


def _host_halves(width: int) -> ir.Type:
    return ir.HalfType() if width == 1 else ir.VectorType(ir.HalfType(), width)


class BF16(NarrowFloat):
    FORMAT = formats.BFLOAT
    WIDE = F64

    @classmethod
    def _constant(cls, number: Any) -> ir.Constant:
        return super()._constant(int.from_bytes(struct.pack("<f", number), "little") >> 16)

    def widened(self) -> F32:
        return F32.from_bits(self.bits.to(U32) << 16)


def widen(bits: U32, source: Format) -> F32:
    """The value of a format with a smaller exponent than F32's."""
    single = formats.SINGLE
    magnitude = bits & (source.sign - 1)
    aligned = magnitude << (single.fraction_bits - source.fraction_bits)
    normal = F32.from_bits(aligned + ((single.bias - source.bias) << single.fraction_bits))
    with rounding_to(Rounding.NEAREST_EVEN):
        denormal = F32.of(magnitude.to(I32)) * math.ldexp(1, 1 - source.bias - source.fraction_bits)
    value = select(magnitude < source.smallest_normal, denormal, normal)
    special = F32.from_bits(aligned | single.infinity)
    special = select(special.is_nan, special.quieted(), special)
    value = select(magnitude > source.largest, special, value).with_sign(bits & source.sign != 0)
    if source.specials is Specials.NEGATIVE_ZERO_IS_NAN:
        return select(bits & (2 * source.sign - 1) == source.sign, F32.invalid(), value)
    return value
