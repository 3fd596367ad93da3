"""A wave's registers as values of a region's function. They are written back only where it is left."""

from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir

from wavelane.engine.state import VGPRS_START, WaveState
from wavelane.isa.operands import EXEC
from wavelane.semantics.language import U32, U64, Pointer, join, to_dwords
from wavelane.semantics.language.emission import builder
from wavelane.semantics.language.main_line import MainLine

_PAIR = 0  # stands for the width of two SGPRs that are one number


class Cell(NamedTuple):
    offset: int  # in the wave's state
    width: int  # in dwords


SCC = Cell(WaveState.scc.offset, 1)


def _sgpr(number: int, width: int = 1) -> Cell:
    return Cell(WaveState.sgprs.offset + 4 * number, width)


class Snapshot(NamedTuple):
    values: dict[Cell, Any]
    written: frozenset[Cell]
    is_full: bool


class Registers:
    def __init__(self, state: Pointer, wave_size: int, line: MainLine) -> None:
        self._state, self._wave_size, self._line = state, wave_size, line
        self._values: dict[Cell, Any] = {}
        self._masks: dict[int, U64] = {}  # of 32 lanes, as they were last seen
        self._lap: tuple[ir.Block, ir.Block] | None = None  # the block before a loop, and its first
        self._carried: dict[Cell, Any] = {}
        self.written: set[Cell] = set()
        self.fetched: set[Cell] = set()  # those whose earlier contents matter

    def vgpr_cell(self, number: int, first_lane: int) -> Cell:
        return Cell(VGPRS_START + 4 * (number * self._wave_size + first_lane), self._line.width)

    def vgprs_among(self, cells: set[Cell] | frozenset[Cell]) -> set[int]:
        return {self._vgpr_of(cell) for cell in cells if cell.width > 1}

    def read(self, cell: Cell) -> Any:
        if (value := self._values.get(cell)) is None:
            value = self._at_start(cell)
            if not self._line.nesting:
                self._values[cell] = value
        return value

    def write(self, cell: Cell, value: U32) -> None:
        self._values[cell] = value
        self.written.add(cell)

    def read_dword(self, number: int) -> U32:
        return self.read(_sgpr(number))  # type: ignore[no-any-return]

    def read_pair(self, number: int) -> U64:
        pair = _sgpr(number, _PAIR)
        if pair in self._values or self.written.isdisjoint(map(_sgpr, (number, number + 1))):
            return self.read(pair)  # type: ignore[no-any-return]
        value = join(self.read_dword(number), self.read_dword(number + 1))
        if not self._line.nesting:
            self._values[pair] = value
        return value

    def read_mask(self, number: int) -> U64:
        if self._wave_size == 64:
            return self.read_pair(number)
        if (mask := self._masks.get(number)) is None:
            mask = self.read_dword(number).to(U64)
            if not self._line.nesting:
                self._masks[number] = mask
        return mask

    def write_dword(self, number: int, value: U32) -> None:
        for first in (number - 1, number):
            self._values.pop(_sgpr(first, _PAIR), None)
        self._masks.pop(number, None)
        self.write(_sgpr(number), value)

    def write_pair(self, number: int, value: U64) -> None:
        for index, dword in enumerate(to_dwords(value)):
            self.write_dword(number + index, dword)
        self._values[_sgpr(number, _PAIR)] = value

    def write_mask(self, number: int, mask: U64) -> None:
        if self._wave_size == 64:
            self.write_pair(number, mask)
        else:
            self.write_dword(number, mask.to(U32))
            self._masks[number] = mask & U32.MAX if mask.known is not None else mask

    @property
    def full_mask(self) -> int:
        return (1 << self._wave_size) - 1

    @property
    def is_full(self) -> bool:
        mask = self._values.get(_sgpr(EXEC, _PAIR)) if self._wave_size == 64 else self._masks.get(EXEC)
        return mask is not None and mask.known == self.full_mask

    def take_as_full(self) -> None:
        written = self.written.copy()
        self.write_mask(EXEC, U64(self.full_mask))
        self.written = written

    @property
    def has_written_exec(self) -> bool:
        return not self.written.isdisjoint(map(_sgpr, (EXEC, EXEC + 1)))

    def snapshot(self) -> Snapshot:
        return Snapshot(self._values.copy(), frozenset(self.written), self.is_full)

    def write_back(self, snapshot: Snapshot, live_among: Callable[[set[int]], set[int]]) -> None:
        """In a loop, an earlier lap has written all that the whole of one does."""
        cells = set(self.written if self._lap else snapshot.written)
        live = live_among(self.vgprs_among(cells))
        for pair in sorted(cell for cell in snapshot.values if cell.width == _PAIR):
            halves = {Cell(pair.offset, 1), Cell(pair.offset + 4, 1)}
            if halves <= cells:  # a handler that reads both would stall on two stores
                cells = cells - halves | {pair}
        for cell in sorted(cells):
            if cell.width <= 1 or self._vgpr_of(cell) in live:
                value = snapshot.values.get(cell)
                (self._state + cell.offset).store(self._at_start(cell) if value is None else value)

    def begin_laps(self, before: ir.Block, first: ir.Block) -> None:
        self._lap = before, first

    def end_laps(self, last: ir.Block) -> None:
        """After the last read, lead each value from the end of a lap to the start of the next."""
        closed: set[Cell] = set()
        with builder().goto_block(last):
            while cells := sorted(self._carried.keys() - closed):
                for cell in cells:
                    is_pair = cell.width == _PAIR
                    value = (
                        self.read_pair((cell.offset - _sgpr(0).offset) // 4) if is_pair else self.read(cell)
                    )
                    self._carried[cell].raw.add_incoming(value.raw, last)
                closed.update(cells)

    def _vgpr_of(self, cell: Cell) -> int:
        return (cell.offset - VGPRS_START) // (4 * self._wave_size)

    def _at_start(self, cell: Cell) -> Any:
        self.fetched.add(cell)
        if self._lap is None:
            return self._load(cell)
        if cell not in self._carried:
            before, first = self._lap
            with builder().goto_block(before):
                loaded = self._load(cell)
            with builder().goto_block(first):
                self._carried[cell] = type(loaded)(builder().phi(loaded.raw.type))
            self._carried[cell].raw.add_incoming(loaded.raw, before)
        return self._carried[cell]

    def _load(self, cell: Cell) -> U32 | U64:
        place = self._state + cell.offset
        return place.load(U64) if cell.width == _PAIR else place.load(U32, cell.width)
