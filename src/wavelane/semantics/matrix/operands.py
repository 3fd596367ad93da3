"""Reads the operands of a matrix instruction with their modifiers, and writes its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.operands import Kind
from wavelane.semantics.apply.operands import uniform
from wavelane.semantics.language import (
    BF16,
    CHUNK,
    F16,
    F32,
    F64,
    I32,
    U32,
    Float,
    Lanes,
    Value,
    Variable,
    counting,
    formats,
    select,
    to_dwords,
    when,
)
from wavelane.semantics.matrix import elements, layouts
from wavelane.semantics.matrix.elements import Element
from wavelane.semantics.matrix.layouts import WMMA_LANES, Layout
from wavelane.semantics.matrix.matrices import Matrix, Registers
from wavelane.semantics.matrix.operation import Family, Operation
from wavelane.semantics.mode import Rounding
from wavelane.semantics.wave import Place, Step, Stop, Wave

_SUM_KINDS: dict[str, type[Value]] = {"f16": F16, "bf16": BF16, "f32": F32, "f64": F64, "i32": I32}
_SIGN_OF_HALF = {"neg_lo": 0x0000_8000, "neg_hi": 0x8000_0000}
_C_BIT = 2
_ALL_SOURCES = 0b111
# For each value of blgp, the source of each group of 16 lanes.
_BLGP_GROUPS = {
    1: (0, 1, 0, 1),
    2: (2, 3, 2, 3),
    3: (1, 2, 3, 0),
    4: (0, 0, 0, 0),
    5: (1, 1, 1, 1),
    6: (2, 2, 2, 2),
    7: (3, 3, 3, 3),
}


class Side(IntEnum):
    """A factor. Its value is its bit in the modifiers that have one for each source."""

    A = 0
    B = 1


@dataclass(frozen=True)
class Operands:
    wave: Wave
    step: Step
    operation: Operation

    def _flag(self, modifier: str, bit: int) -> bool:
        return bool(self.step.modifier(modifier) >> bit & 1)

    def _of_side(self, side: Side, mfma_field: str, wmma_suffix: str) -> int:
        is_mfma = self.operation.family is Family.MFMA
        return self.step.modifier(mfma_field if is_mfma else f"matrix_{side.name.lower()}_{wmma_suffix}")

    def element(self, side: Side) -> Element:
        name = self.operation.a_type if side is Side.A else self.operation.b_type
        if name == "f8f6f4":
            name = elements.CHOICES[self._of_side(side, "cbsz" if side is Side.A else "blgp", "fmt")]
        elif name.startswith("iu"):
            name = name.replace("iu", "i" if self._flag("neg_lo", side) else "u")
        return elements.named(name, self.wave.target)

    def factor(self, side: Side) -> Matrix[Any]:
        element, place = self.element(side), self.step[f"src{side.value}"]
        layout_of = layouts.of_a if side is Side.A else layouts.of_b
        layout = layout_of(self.operation, element.bits, self.wave.size)
        registers = Registers(self.wave, place, layout, element.bits, source_lanes=self._source_lanes(side))
        if self.operation.family is Family.RDNA3:
            self._require_copies(place)
        matrix = registers.unpack(element, self._sign_flips(side, element))
        if self._negates_double(side):
            matrix.change(lambda value: -value)
        return matrix

    def _require_copies(self, place: Place) -> None:
        """What the chip does when they differ is not documented."""
        difference = Variable(U32(0).broadcast(CHUNK))
        with counting(place.dwords) as index, counting(self.wave.size - WMMA_LANES, CHUNK) as first:
            register = self.wave.vgpr(place.number + index)
            copy = register.read(Lanes(first + WMMA_LANES, CHUNK))
            difference.value |= register.read(Lanes(first, CHUNK)) ^ copy
        with when(~difference.value.across_lanes("or").is_zero, likely=False):
            self.wave.stop(Stop.UNEQUAL_COPIES, place.number)

    def _source_lanes(self, side: Side) -> list[int] | None:
        """The other kinds of MFMA have their own uses for these fields."""
        if self.operation.is_sparse or self.operation.a_type in ("f64", "f8f6f4"):
            return None
        if side is Side.A and self.step.modifier("cbsz"):
            return self._shared_blocks(1 << self.step.modifier("cbsz"), self.step.modifier("abid"))
        if side is Side.B and self.step.modifier("blgp"):
            return _from_groups(_BLGP_GROUPS[self.step.modifier("blgp")])
        return None

    def _shared_blocks(self, neighbours: int, chosen: int) -> list[int]:
        """Each run of neighbouring blocks reads the chosen one among them."""
        blocks = range(self.operation.blocks)
        if not chosen < neighbours <= len(blocks):
            raise Unsupported("a broadcast that names more blocks than there are")
        return _from_groups([block - block % neighbours + chosen for block in blocks], self.operation.m)

    def _sign_flips(self, side: Side, element: Element) -> int:
        given = [name for name in _SIGN_OF_HALF if self._flag(name, side)]
        if self.operation.is_integer:
            return 0
        if given and (element.bits != 16 or self.operation.family is Family.CDNA5):
            raise Unsupported(f"negating matrix {side.name}")
        return sum(_SIGN_OF_HALF[name] for name in given)

    def _negates_double(self, bit: int) -> bool:
        is_asked = self.operation.a_type == "f64" and self._flag("blgp", bit)
        if is_asked and not self.wave.target.has(Feature.MFMA_NEGATES_DOUBLES):
            raise Unsupported("the modifier blgp")
        return is_asked

    def indices(self) -> Matrix[I32]:
        """A register may have room for several sets of them. Spare bits of the choice are ignored."""
        place = self.step["src2"]
        layout = layouts.of_indices(self.operation, self.element(Side.A).bits, self.wave.size)
        choice = 0 if self.step.modifier("cbsz") & 3 else self._index_key
        first_bit = choice * layout.items * elements.INDEX.bits % (32 * place.dwords)
        return Registers(self.wave, place, layout, elements.INDEX.bits, first_bit).unpack(elements.INDEX)

    @property
    def _index_key(self) -> int:
        return self.step.modifier("abid" if self.operation.family is Family.MFMA else "index_key")

    def scales(self, side: Side, block: int) -> Matrix[F64]:
        operation, place = self.operation, self.step[f"src{3 + side}"]
        layout = layouts.of_scales(operation, operation.n if side else operation.m, operation.k // block)
        element = elements.scale_format(self.step.modifier(f"matrix_{side.name.lower()}_scale_fmt"))
        if place.kind is not Kind.VGPR:
            return _filled(layout, self._uniform_scale(place, element))
        byte = self._flag("op_sel", side) + 2 * self._flag("op_sel_hi", side)
        if operation.family is Family.MFMA:
            return Registers(self.wave, place, layout, element.bits, 8 * byte).unpack(element)
        half = self.step.modifier(f"matrix_{side.name.lower()}_scale")
        lanes = _from_groups([1, 1]) if half and layout.lanes < self.wave.size else None
        return Registers(self.wave, place, layout, element.bits, source_lanes=lanes).unpack(element)

    def _uniform_scale(self, place: Place, element: Element) -> F64:
        bits = uniform(self.wave, place, U32)
        if self.operation.family is Family.MFMA:
            if place.kind is not Kind.FLOAT:
                raise Unsupported("a scale that is neither a vector register nor a float")
            bits >>= formats.SINGLE.fraction_bits
        scale: F64 = element.decode(bits)
        return select(bits.is_zero, F64(1), scale) if place.kind is Kind.INTEGER else scale

    def addends(self) -> Matrix[Any]:
        """C."""
        name, place = self.operation.c_type, self.step["vdst" if self.operation.is_sparse else "src2"]
        element = elements.named(name, self.wave.target)
        if place.kind is Kind.VGPR:
            matrix = self._sum_registers(place, element.bits).unpack(element)
        else:
            constant: Any = uniform(self.wave, place, _SUM_KINDS[name])
            matrix = _filled(layouts.of_sums(self.operation, self.wave.size), constant.to(element.kind))
        if self.operation.is_integer and (self._flag("neg_lo", _C_BIT) or self.step.modifier("neg_hi")):
            raise Unsupported("negating a matrix of integers")
        if self._flag("neg_hi", _C_BIT):
            matrix.change(abs)
        if self._flag("neg_lo", _C_BIT) or self._negates_double(_C_BIT):
            matrix.change(lambda value: -value)
        return matrix

    def _sum_registers(self, place: Place, bits: int) -> Registers:
        layout = layouts.of_sums(self.operation, self.wave.size)
        if self.operation.family is not Family.RDNA3 or bits == 32:
            return Registers(self.wave, place, layout, bits)
        if self.step.modifier("op_sel") & ~(1 << _C_BIT) or self.step.modifier("op_sel_hi") != _ALL_SOURCES:
            raise Unsupported("op_sel for anything but the half of C and D")
        return Registers(self.wave, place, layout, 32, first_bit=bits * self._flag("op_sel", _C_BIT))

    def write(self, sums: Matrix[Any], *, saturate: bool) -> None:
        """All lanes are written, whatever EXEC holds. `saturate` is for narrowing to 16 bits."""
        kind = _SUM_KINDS[self.operation.d_type]
        registers = self._sum_registers(self.step["vdst"], kind.BITS)
        registers.pack(sums, kind.BITS, lambda value: _encoded(value, kind, saturate=saturate))


def _from_groups(sources: Sequence[int], size: int = 16) -> list[int]:
    """Each group of lanes reads the group that `sources` names."""
    return [source * size + lane for source in sources for lane in range(size)]


def _filled(layout: Layout, value: Any) -> Matrix[Any]:
    matrix = Matrix(type(value), layout.depth, layout.width)
    matrix.fill(lambda _: value)
    return matrix


def _encoded(value: Value, kind: type[Value], *, saturate: bool) -> list[U32]:
    if not (isinstance(value, Float) and issubclass(kind, Float)):
        return to_dwords(value)
    result = select(value.is_nan, value.invalid(), value)
    if kind.BITS == value.BITS:
        return to_dwords(result)
    return to_dwords(
        formats.narrow(result.bits, result.FORMAT, kind.FORMAT, Rounding.NEAREST_EVEN, saturate=saturate)
    )
