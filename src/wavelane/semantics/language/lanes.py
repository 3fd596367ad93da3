"""Loops over the lanes of a wave, a host vector at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from wavelane.semantics.language.emission import builder, emitted_so_far
from wavelane.semantics.language.flow import counting, either
from wavelane.semantics.language.main_line import main_line
from wavelane.semantics.language.storage import HOST_VECTOR_BYTES, Pointer, Variable
from wavelane.semantics.language.values import U32, U64, UNSIGNED, Bool, V, Value, select

CHUNK = HOST_VECTOR_BYTES // 4
# A second copy of a loop, without masking, pays only where masking is much of the work.
_LARGEST_BODY_TO_COPY = 110
_LONGEST_LIST_TO_UNROLL = 2
_LANES_WITH_MASK_REGISTERS = 16  # on narrower hosts, LLVM unpacks a mask bit by bit


@dataclass(frozen=True, eq=False)
class Lanes:
    """The consecutive lanes that one pass of a loop works on."""

    first: U32
    width: int = 1
    enabled: U64 | None = None  # a bit for each lane of the wave, or None for all of them

    @property
    def index(self) -> U32:
        return self.first if self.width == 1 else self.first + U32.per_lane(range(self.width))

    def bits_of(self, mask: U64) -> Bool:
        """Each lane's own bit of a lane mask."""
        if self.width == 1:
            return mask.bit(self.first)
        if (line := main_line()) and (first := self.first.known) is not None:
            if (bits := line.lane_bits.get((mask.raw, first))) is None:
                has_mask_registers = self.width == _LANES_WITH_MASK_REGISTERS
                unpacked = Bool.unpacked((mask >> first).to(UNSIGNED[self.width]))
                bits = unpacked if has_mask_registers else self._tested(mask)
                if not line.nesting:
                    line.lane_bits[mask.raw, first] = bits
            return bits
        return self._tested(mask)

    def _tested(self, mask: U64) -> Bool:
        lane_bits = U32.per_lane([1 << lane for lane in range(self.width)]) << self.first
        return (mask >> (self.first & 32)).to(U32) & lane_bits != 0

    def mask_of(self, flags: Bool) -> U64:
        """These lanes' part of a lane mask."""
        return flags.broadcast(self.width).packed() << self.first


class MaskBuilder:
    """Gathers the flags from one loop over the lanes."""

    def __init__(self, wave_size: int) -> None:
        self._wave_size, self._line = wave_size, main_line()
        self._mask, self._parts = None if self._line else Variable(U64(0)), list[tuple[Lanes, Bool]]()

    def add(self, lanes: Lanes, flags: Bool) -> None:
        if self._mask is None:
            self._parts.append((lanes, flags.broadcast(lanes.width)))
        else:
            self._mask.value |= lanes.mask_of(flags)

    def result(self, enabled: U64) -> U64:
        """The main line remembers the flags, so a carry goes to its next instruction without being packed."""
        if self._mask is not None:
            return self._mask.value & enabled
        is_full = _is_full(self._wave_size, enabled)
        parts = [
            (lanes, flags if is_full else flags & lanes.bits_of(enabled)) for lanes, flags in self._parts
        ]
        mask = U64(0)
        for lanes, flags in self._parts:
            mask |= lanes.mask_of(flags)
        if not is_full:
            mask &= enabled
        if self._line and not self._line.nesting:
            self._line.lane_bits |= {(mask.raw, lanes.first.known or 0): flags for lanes, flags in parts}
        return mask


class LaneArray:
    """A dword for each lane: a vector register, or a temporary of the same shape."""

    def __init__(self, start: Pointer) -> None:
        self.start = start

    @classmethod
    def temporary(cls, wave_size: int) -> "LaneArray":
        return cls(Pointer.on_stack(4 * wave_size))

    @classmethod
    def computed(cls, wave_size: int, compute: Callable[[Lanes], U32]) -> "LaneArray":
        array = cls.temporary(wave_size)
        for_all_lanes(wave_size, lambda lanes: array.write(lanes, compute(lanes)))
        return array

    def read(self, lanes: Lanes) -> U32:
        return (self.start + lanes.first.to(U64) * 4).load(U32, lanes.width)

    def write(self, lanes: Lanes, value: U32) -> None:
        place = self.start + lanes.first.to(U64) * 4
        if lanes.enabled is not None:
            # Volatile, or LLVM makes this a masked store, which is slow on Zen.
            value = select(lanes.bits_of(lanes.enabled), value, place.load(U32, lanes.width, volatile=True))
        place.store(value.broadcast(lanes.width))

    def gather(self, sources: U32) -> U32:
        """The value of another lane for each lane. The caller keeps `sources` inside the wave."""
        return U32.concatenated([self.read(Lanes(sources.lane(lane))) for lane in range(sources.width)])

    def permuted(self, sources: Sequence[int]) -> "LaneArray":
        """A copy in which each lane has the value of the lane that `sources` names."""
        copy = LaneArray.temporary(len(sources))
        copy.start.store(self.start.load(U32, len(sources)).shuffled(sources))
        return copy


def _is_full(wave_size: int, enabled: U64) -> bool:
    return enabled.known == (1 << wave_size) - 1


def unrolled_lanes(wave_size: int, enabled: U64 | None = None) -> list[Lanes]:
    """The passes of a loop on the main line."""
    line, mask = main_line(), None if enabled is None or _is_full(wave_size, enabled) else enabled
    assert line
    return [Lanes(U32(first), line.width, mask) for first in range(0, wave_size, line.width)]


def for_all_lanes(wave_size: int, body: Callable[[Lanes], None]) -> None:
    if main_line():
        for lanes in unrolled_lanes(wave_size):
            body(lanes)
        return
    with counting(wave_size, CHUNK) as first:
        body(Lanes(first, CHUNK))


def for_lanes(wave_size: int, enabled: U64, body: Callable[[Lanes], None]) -> None:
    """Run `body` over the wave, with its writes masked by `enabled`."""
    if main_line():
        for lanes in unrolled_lanes(wave_size, enabled):
            body(lanes)
        return
    all_enabled = enabled == (1 << wave_size) - 1
    with either(all_enabled) as (unmasked, masked):
        with masked:
            masked_loop, size_before = builder().block, emitted_so_far()
            with counting(wave_size, CHUNK) as first:
                body(Lanes(first, CHUNK, enabled))
            is_small = emitted_so_far() - size_before <= _LARGEST_BODY_TO_COPY
        with unmasked:
            if is_small:
                for_all_lanes(wave_size, body)
            else:
                builder().branch(masked_loop)


def mapped(function: Callable[..., V], *columns: Sequence[Value]) -> list[V]:
    """Like `map`, but a long list becomes a loop, so that the code of `function` is emitted once."""
    count = len(columns[0])
    if count <= _LONGEST_LIST_TO_UNROLL:
        return list(map(function, *columns))
    width = line.width if (line := main_line()) else CHUNK
    stride = 8 * width
    results, *tables = (Pointer.on_stack(count * stride) for _ in range(1 + len(columns)))
    for table, column in zip(tables, columns, strict=True):
        for index, value in enumerate(column):
            (table + index * stride).store(value.broadcast(width))
    with counting(count * stride, stride) as offset:
        kinds = [type(column[0]) for column in columns]
        result = function(
            *((table + offset).load(kind, width) for table, kind in zip(tables, kinds, strict=True))
        )
        (results + offset).store(result)
    return [(results + index * stride).load(type(result), width) for index in range(count)]
