"""Matrices on the host's stack, and their way from and to registers."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from wavelane.errors import Unsupported
from wavelane.isa.operands import Kind
from wavelane.semantics.language import (
    CHUNK,
    U32,
    U64,
    LaneArray,
    Lanes,
    Pointer,
    V,
    Value,
    counting,
    join,
)
from wavelane.semantics.matrix.elements import Element
from wavelane.semantics.matrix.layouts import Layout
from wavelane.semantics.wave import Place, Wave

W = TypeVar("W", bound=Value)


class Matrix(Generic[V]):
    """`depth` rows of `width` values. A position is `row * width + column`."""

    def __init__(self, kind: type[V], depth: int, width: int) -> None:
        self.kind, self.depth, self.width = kind, depth, width
        self._start = Pointer.on_stack(depth * width * kind.BITS // 8)

    def load(self, position: U32, count: int = CHUNK) -> V:
        return self._address(position).load(self.kind, count)

    def store(self, position: U32, values: V) -> None:
        self._address(position).store(values)

    def _address(self, position: U32) -> Pointer:
        return self._start + position.to(U64) * (self.kind.BITS // 8)

    def positions(self) -> contextlib.AbstractContextManager[U32]:
        """A loop over the whole matrix, a host vector at a time."""
        return counting(self.depth * self.width, CHUNK)

    def fill(self, compute: Callable[[U32], V]) -> None:
        with self.positions() as position:
            self.store(position, compute(position).broadcast(CHUNK))

    def change(self, compute: Callable[[V], V]) -> None:
        # Volatile, or LLVM may make this a masked store, which is slow on Zen.
        self.fill(lambda position: compute(self._address(position).load(self.kind, CHUNK, volatile=True)))

    def mapped(self, kind: type[W], compute: Callable[[V], W]) -> "Matrix[W]":
        result = Matrix(kind, self.depth, self.width)
        result.fill(lambda position: compute(self.load(position)))
        return result


@dataclass(frozen=True)
class Registers:
    """The registers of an operand, as a row of items in each lane."""

    wave: Wave
    place: Place
    layout: Layout
    item_bits: int  # from one item to the next
    first_bit: int = 0
    source_lanes: Sequence[int] | None = None  # the lane that is read in place of each

    def __post_init__(self) -> None:
        if self.place.kind is not Kind.VGPR:
            raise Unsupported(f"a scalar as {self.place.role}")
        last_bit = self.first_bit + (self.layout.items - 1) * self.item_bits
        assert last_bit < 32 * self.place.dwords, "this would pass the registers that were checked"

    def _register(self, index: U32) -> LaneArray:
        register = self.wave.vgpr(self.place.number + index)
        return register if self.source_lanes is None else register.permuted(self.source_lanes)

    @contextlib.contextmanager
    def _chunks(self, item: U32) -> Iterator[tuple[Lanes, U32]]:
        """A loop over the lanes, with the position in the matrix of their `item`."""
        start = _scattered(item, self.layout.item_strides)
        with counting(self.layout.lanes, CHUNK) as first:
            yield Lanes(first, CHUNK), start + _scattered(first, self.layout.lane_strides)

    def unpack(self, element: Element, sign_flips: int = 0) -> Matrix[Any]:
        """Each register is first exclusive-ored with `sign_flips`."""
        matrix = Matrix(element.kind, self.layout.depth, self.layout.width)
        straddles = 32 % element.bits != 0
        with counting(self.layout.items) as item:
            bit = item * self.item_bits + self.first_bit
            low = self._register(bit >> 5)
            high = self._register((bit + (element.bits - 1)) >> 5) if straddles else low
            with self._chunks(item) as (lanes, position):
                bits: Any = (low.read(lanes) ^ sign_flips) >> bit
                if element.bits == 64:
                    bits = join(bits, high.read(lanes))
                elif straddles:
                    bits |= (high.read(lanes) << 1) << (31 - bit)
                matrix.store(position, element.decode(bits))
        return matrix

    def pack(self, matrix: Matrix[V], bits: int, encode: Callable[[V], Sequence[U32]]) -> None:
        """`encode` gives the dwords of an item. What a narrow one leaves of its register is kept."""
        with counting(self.layout.items) as item:
            bit = item * self.item_bits + self.first_bit
            with self._chunks(item) as (lanes, position):
                for index, dword in enumerate(encode(matrix.load(position))):
                    register = self._register((bit >> 5) + index)
                    merged = register.read(lanes).with_field(bit, bits, dword) if bits < 32 else dword
                    register.write(lanes, merged)


def _scattered(number: U32, strides: Sequence[int]) -> U32:
    """The sum of the strides whose bits are set in `number`."""
    total = U32(0)
    for bit, stride in enumerate(strides):
        total |= number.field(bit, 1) * stride
    return total
