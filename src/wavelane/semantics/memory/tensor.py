"""The tensor data mover, which copies a tile of up to five dimensions between memory and the LDS."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelane.semantics.apply.operands import uniform_dwords
from wavelane.semantics.language import (
    U16,
    U32,
    U64,
    Bool,
    Lanes,
    Pointer,
    counting,
    either,
    join,
    select,
    when,
)
from wavelane.semantics.memory.lds_atomics import after_arrivals
from wavelane.semantics.memory.transfers import CACHE_POLICY, Staging, one_address, scope_of
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Access, Piece, Space, Step, Wave, require

# Well beyond any LDS. The limit keeps one instruction from running for hours.
_LARGEST_TILE = 1 << 20
_INDEX_BYTES = 32


class _Field(NamedTuple):
    group: int
    start: int
    length: int = 1


_COUNT, _WIDE_INDICES, _GATHERS = _Field(0, 0, 2), _Field(0, 30), _Field(0, 31)
_LDS_ADDRESS, _GLOBAL_ADDRESS = _Field(0, 32, 32), _Field(0, 64, 57)
_SIZE_LOG2, _ARRIVES, _ITERATES, _PADS = _Field(1, 16, 2), _Field(1, 18), _Field(1, 19), _Field(1, 20)
_PAD_INTERVAL, _PAD_AMOUNT, _BARRIER = _Field(1, 22, 3), _Field(1, 25, 7), _Field(1, 32, 16)
_TENSOR = (_Field(1, 48, 32), _Field(1, 80, 32), _Field(2, 0, 32), _Field(2, 32, 32), _Field(3, 48, 32))
_TILE = (_Field(1, 112, 16), _Field(1, 128, 16), _Field(1, 144, 16), _Field(2, 112, 16), _Field(3, 80, 16))
_STRIDES = (_Field(1, 160, 48), _Field(1, 208, 48), _Field(2, 64, 48), _Field(3, 0, 48))
# Iteration takes over the fields of the fourth dimension.
_LDS_INCREMENT, _GLOBAL_INCREMENT, _LAST_ITERATION = _TENSOR[3], _STRIDES[2], _TILE[3]


class _Row(NamedTuple):
    address: U64
    valid_bytes: U32  # the rest lie outside the tensor
    lds_offset: U32  # before padding


class _Tile:
    """What the four groups of a descriptor ask for."""

    def __init__(self, wave: Wave, step: Step) -> None:
        self._groups = [uniform_dwords(wave, place) for place in step.sources]
        self._gathers = self.flag(_GATHERS)
        self._iterates = self.flag(_ITERATES) & ~self._gathers
        self._indices = Pointer.on_stack(_INDEX_BYTES)
        self._indices.store(U32.concatenated([*self._groups[2], *self._groups[3]]))
        # An extent of zero marks a dimension as unused, and so does naming the third group twice.
        has_fourth = ~(self._gathers | self._iterates)
        has_fifth = has_fourth & (step["src2"].number != step["src3"].number)
        in_use = (Bool(True), Bool(True), ~self._gathers, has_fourth, has_fifth)
        self._extents = [select(used, self[field], 0) for used, field in zip(in_use, _TILE, strict=True)]
        self.row_bytes = (self._extents[0] << self[_SIZE_LOG2]).to(U32)
        self.rows = select(self._iterates, self[_LAST_ITERATION] + 1, 1)
        for extent in self._extents[1:]:
            self.rows = (self.rows * extent.max(1)).min(_LARGEST_TILE + 1)
        self.rows = select(self._gathers, self._extents[1], self.rows)

    def __getitem__(self, field: _Field) -> U64:
        dwords: Sequence[U32] = [*self._groups[field.group][field.start // 32 :], U32(0)]
        return join(dwords[0], dwords[1]).field(field.start % 32, field.length)

    def flag(self, field: _Field) -> Bool:
        return self[field] != 0

    @property
    def size(self) -> U64:
        return self.rows * self.row_bytes.to(U64)

    @property
    def is_implemented(self) -> Bool:
        has_indices = ~self._gathers | (self.rows << (self[_WIDE_INDICES] + 1) <= _INDEX_BYTES)
        return (self[_COUNT] == 1) & has_indices & ~(self._iterates & self.flag(_PADS))

    def row(self, number: U32) -> _Row:
        rest, coordinates, rows_in_tile = number.to(U64), [U64(0)], U64(1)
        for extent in self._extents[1:]:
            coordinates.append(rest - rest // extent * extent.max(1))
            rest, rows_in_tile = rest // extent, rows_in_tile * extent.max(1)
        coordinates[1] = select(self._gathers, self._gathered(number), coordinates[1])
        for dimension, start in enumerate(self._origin(rest)):
            coordinates[dimension] += start
        elements, valid = (
            coordinates[0],
            self[_TENSOR[0]].saturating_sub(coordinates[0]).min(self._extents[0]),
        )
        for dimension, stride in enumerate(_STRIDES, start=1):
            elements += coordinates[dimension] * self[stride]
            is_inside = (coordinates[dimension] < self[_TENSOR[dimension]]) | (self._extents[dimension] == 0)
            valid = select(is_inside, valid, 0)
        shift = self[_SIZE_LOG2]
        in_lds = (number.to(U64) - rest * rows_in_tile) * self._extents[0] + rest * self[_LDS_INCREMENT]
        return _Row(
            self[_GLOBAL_ADDRESS] + (elements << shift), (valid << shift).to(U32), (in_lds << shift).to(U32)
        )

    def _gathered(self, number: U32) -> U64:
        wide, narrow = (
            (self._indices + ((number * (kind.BITS // 8)) & (_INDEX_BYTES - 1))).load(kind).to(U64)
            for kind in (U32, U16)
        )
        return select(self.flag(_WIDE_INDICES), wide, narrow)

    def _origin(self, iteration: U64) -> list[U64]:
        """Where in the tensor an iteration starts, which matters to the range check."""
        rest = iteration * self[_GLOBAL_INCREMENT]
        starts: list[U64] = []
        for dimension in (2, 1):
            stride = self[_STRIDES[dimension - 1]]
            starts.insert(0, select((self._extents[dimension] != 0) & (stride != 0), rest // stride, 0))
            rest -= starts[0] * stride
        return [rest, *starts]

    def padding(self, lds_offset: U32) -> U32:
        amount = select(self.flag(_PADS), (self[_PAD_AMOUNT].to(U32) + 1) * 4, 0)
        return (lds_offset >> (self[_PAD_INTERVAL] + 3)) * amount


class _Mover:
    def __init__(self, wave: Wave, step: Step) -> None:
        self._wave, self._scope, self._loads = wave, scope_of(step), "load" in step.mnemonic
        self.tile = _Tile(wave, step)

    def for_each_row(self, action: Callable[[_Row], None]) -> None:
        with when(self.tile.size != 0), counting(self.tile.rows.to(U32)) as number:
            action(self.tile.row(number))

    def probe(self, row: _Row) -> None:
        """Touch the first and last byte, so that a fault comes before anything has been copied."""
        both = select(row.valid_bytes != 0, U64(0b11), 0)
        ends = Piece(row.address, both, lambda lanes: lanes.index * (row.valid_bytes - 1))
        if self._loads:
            self._wave.load(Access(Space.GLOBAL, 1, [ends], is_probe=True), lambda lanes, loaded: None)
        else:
            self._wave.update(Access(Space.GLOBAL, 1, [ends], is_probe=True), lambda lanes, old: old, None)

    def move(self, row: _Row) -> None:
        with either((self.tile.row_bytes | row.valid_bytes | row.lds_offset) & 3 == 0) as (dwords, singly):
            for branch, unit in ((dwords, 4), (singly, 1)):
                with branch, counting(self.tile.row_bytes, unit * self._wave.size) as start:
                    self._move_stretch(row, start, unit)

    def _move_stretch(self, row: _Row, start: U32, unit: int) -> None:
        """A unit for each lane. Outside the tensor a load gives zeros, and a store does nothing."""
        wave, tile, staging = self._wave, self.tile, Staging(self._wave, 1)

        def lanes_below(end: U32) -> U64:
            return (U64(1) << (end.saturating_sub(start) // unit).min(wave.size)) - 1

        def in_lds(lanes: Lanes) -> U32:
            offset = row.lds_offset + start + lanes.index * unit
            return offset + tile.padding(offset) if self._loads else offset

        piece = Piece(
            row.address + start.to(U64), lanes_below(row.valid_bytes), lambda lanes: lanes.index * unit
        )
        memory = Access(Space.GLOBAL, unit, [piece], self._scope)
        enabled = lanes_below(tile.row_bytes) if self._loads else piece.enabled
        local = Access(Space.LDS, unit, [Piece(tile[_LDS_ADDRESS], enabled, in_lds)])
        source, destination = (memory, local) if self._loads else (local, memory)
        staging.clear()
        wave.load(source, staging.deliver)
        wave.store(destination, staging.supply)


@instruction("tensor_load_to_lds tensor_store_from_lds", modifiers=" ".join(CACHE_POLICY))
def move_tile(wave: Wave, step: Step) -> None:
    """It ignores EXEC, and completes at once."""
    mover = _Mover(wave, step)
    tile = mover.tile
    with when(tile.flag(_COUNT)):
        require(wave, tile.size <= _LARGEST_TILE, tile.size)
        require(wave, tile.is_implemented, wave.read_sgpr(step["src0"].number, U32))
        mover.for_each_row(mover.probe)
        mover.for_each_row(mover.move)
        barrier = one_address(tile[_BARRIER] * 8, tile[_ARRIVES])
        wave.update(Access(Space.LDS, 8, [barrier]), lambda _, old: after_arrivals(old, U32(1)), None)
