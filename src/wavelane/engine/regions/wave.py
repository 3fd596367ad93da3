"""The wave that instructions see inside a region.

Whatever an instruction does to it off the main line is taken to be rare: the region gives up there, and the
handlers take over from the last checkpoint.
"""

from collections.abc import Callable
from typing import Any, NoReturn

from wavelane.engine.codegen.records import Record
from wavelane.engine.codegen.synchronise import fence
from wavelane.engine.regions.accesses import Accesses
from wavelane.engine.regions.masks import is_within
from wavelane.engine.regions.registers import SCC, Registers
from wavelane.engine.regions.trace import Hint, UnfitError
from wavelane.engine.shape import Variant
from wavelane.isa import Feature
from wavelane.isa.operands import EXEC, M0
from wavelane.semantics.language import (
    U32,
    U64,
    Bool,
    Integer,
    LaneArray,
    Lanes,
    Pointer,
    V,
    Value,
    select,
    when,
)
from wavelane.semantics.language.lanes import unrolled_lanes
from wavelane.semantics.language.main_line import MainLine, Nesting
from wavelane.semantics.wave import Access, Deliver, Scope, Space, Stop, Supply


class RegionWave:
    """The part of `semantics.wave.Wave` that needs no scheduler. The rest makes an instruction unfit."""

    def __init__(self, variant: Variant, state: Record, context: Record, line: MainLine) -> None:
        self.target, self.size, self.line = variant.target, variant.wave_size, line
        self.registers = Registers(state.at, self.size, line)
        self._accesses = Accesses(state, context, self.size, self.guard)
        self._lds_size = state.lds_size
        # The mask of each register's last write, and what its lanes were given.
        self.masked_writes: dict[Any, tuple[U64, U32]] = {}
        self.is_certain = True  # that the instructions write what they were seen to, whatever the data
        self.read_under: list[U64 | None] = []  # the mask of each read of a VGPR
        self.has_stored = self._is_delivering = False

    def begin(self, hint: Hint, branch: Callable[[], None], next_address: Callable[[], U64]) -> None:
        """Before each instruction."""
        self._hint, self.branch, self._next_address = hint, branch, next_address
        self.has_stored, self.exec_before = False, self.exec
        if hint.is_full and not self.registers.is_full:
            self.guard(self.exec == self.registers.full_mask)
            self.registers.take_as_full()

    def __getattr__(self, name: str) -> NoReturn:
        raise UnfitError

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "joined_barrier":
            raise UnfitError
        super().__setattr__(name, value)

    def guard(self, condition: Bool) -> None:
        with when(~condition, likely=False):
            self.line.give_up()

    def may_change(self) -> bool:
        if not self.line.nesting:
            return True
        if self.line.nesting[0] is Nesting.LOOP:
            raise UnfitError
        self.is_certain = False
        self.line.give_up()
        return False

    def read_sgpr(self, number: U32 | int, kind: type[V]) -> V:
        read = {32: self.registers.read_dword, 64: self.registers.read_pair}.get(kind.BITS)
        if read is None:
            raise UnfitError
        return read(_known(number)).view(kind)

    def write_sgpr(self, number: U32 | int, value: Value) -> None:
        if self._is_delivering or value.width != 1 or value.BITS not in (32, 64):
            raise UnfitError
        if self.may_change():
            if value.BITS == 32:
                self.registers.write_dword(_known(number), value.view(U32))
            else:
                self.registers.write_pair(_known(number), value.view(U64))

    def read_mask(self, number: U32 | int) -> U64:
        return self.registers.read_mask(_known(number))

    def write_mask(self, number: U32 | int, mask: U64) -> None:
        if self.may_change():
            self.registers.write_mask(_known(number), mask)

    @property
    def exec(self) -> U64:
        return self.read_mask(EXEC)

    @property
    def scc(self) -> Bool:
        return self.registers.read(SCC) != 0  # type: ignore[no-any-return]

    @scc.setter
    def scc(self, value: Bool) -> None:
        if self.may_change():
            self.registers.write(SCC, value.to(U32))

    @property
    def next_address(self) -> U64:
        return self._next_address()

    def vgpr(self, number: U32) -> LaneArray:
        return _Vgpr(self, _known(number))

    def stop(self, reason: Stop, detail: Integer | int = 0) -> None:
        if not self.line.nesting:
            raise UnfitError
        self.line.give_up()

    def fence(self) -> None:
        fence("seq_cst")

    def load(self, access: Access, deliver: Deliver) -> None:
        if access.scope >= Scope.DEVICE:  # the wave may be polling, and has to give way
            raise UnfitError
        if self._may_access(access):
            self._is_delivering = True
            self._accesses.load(access, self._hint, self._lds_limit, deliver)
            self._is_delivering = False
            if access.space is not Space.LDS:
                fence("acquire")

    def store(self, access: Access, supply: Supply) -> None:
        if self._may_access(access):
            if access.space is not Space.LDS:
                fence("release")
            self._accesses.store(access, self._hint, self._lds_limit, supply)
            self.has_stored = True

    def load_uniform(self, address: U64, size: int, scope: Scope, *, is_probe: bool = False) -> list[U32]:
        if scope >= Scope.DEVICE:
            raise UnfitError
        if not self.may_change():
            return [U32(0)] * -(-size // 4)
        dwords = self._accesses.load_uniform(address, size)
        fence("acquire")
        return dwords

    def _may_access(self, access: Access) -> bool:
        self.is_certain &= access.pieces[0].enabled.known is not None
        return self.may_change()

    @property
    def _lds_limit(self) -> U32:
        limit: U32 = self._lds_size
        return limit.min(self.read_sgpr(M0, U32)) if self.target.has(Feature.M0_BOUNDS_LDS) else limit


def _known(number: U32 | int) -> int:
    known = number if isinstance(number, int) else number.known
    if known is None:
        raise UnfitError
    return known


class _Vgpr(LaneArray):
    def __init__(self, wave: RegionWave, number: int) -> None:
        self._wave, self._number = wave, number

    @property
    def start(self) -> Pointer:  # type: ignore[override]
        """A copy, for reading lanes in other ways than a pass at a time."""
        copy = LaneArray.temporary(self._wave.size)
        for lanes in unrolled_lanes(self._wave.size):
            copy.write(lanes, self.read(lanes))
        return copy.start

    def read(self, lanes: Lanes) -> U32:
        wave, enabled = self._wave, lanes.enabled
        if (cell := self._cell(lanes)) is None:
            return super().read(lanes)
        wave.read_under.append(enabled)
        written = wave.masked_writes.get(cell)
        if written and enabled is not None and is_within(enabled, written[0], wave.size):
            return written[1]  # the other lanes do not matter
        return wave.registers.read(cell)  # type: ignore[no-any-return]

    def write(self, lanes: Lanes, value: U32) -> None:
        wave = self._wave
        if not wave.may_change():
            return
        if (cell := self._cell(lanes)) is None:
            raise UnfitError
        value = value.broadcast(lanes.width)
        wave.masked_writes.pop(cell, None)
        if lanes.enabled is not None:
            wave.masked_writes[cell] = lanes.enabled, value
            value = select(lanes.bits_of(lanes.enabled), value, wave.registers.read(cell))
        wave.registers.write(cell, value)

    def _cell(self, lanes: Lanes) -> Any:
        first = lanes.first.known
        is_pass = first is not None and lanes.width == self._wave.line.width and first % lanes.width == 0
        return self._wave.registers.vgpr_cell(self._number, first or 0) if is_pass else None
