"""How the bytes of a load or store map to registers."""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.language import (
    I32,
    U32,
    U64,
    Bool,
    LaneArray,
    Lanes,
    Pointer,
    Variable,
    for_all_lanes,
)
from wavelane.semantics.wave import Deliver, Piece, Place, Scope, Step, Supply, Wave

CACHE_POLICY = frozenset({"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "th", "scope", "nv"})


class Half(Enum):
    """The d16 instructions use one half of a register."""

    LOW = auto()
    HIGH = auto()


class Transfer(NamedTuple):
    size: int
    signed: bool = False
    half: Half | None = None

    @property
    def dwords(self) -> int:
        return -(-self.size // 4)


_SIZES = {
    "ubyte byte u8 b8": Transfer(1),
    "sbyte i8": Transfer(1, signed=True),
    "ushort short u16 b16": Transfer(2),
    "sshort i16": Transfer(2, signed=True),
    "dword b32": Transfer(4),
    "dwordx2 b64": Transfer(8),
    "dwordx3 b96": Transfer(12),
    "dwordx4 b128": Transfer(16),
    "dwordx8 b256": Transfer(32),
    "dwordx16 b512": Transfer(64),
}


def _by_suffix() -> dict[str, Transfer]:
    """Every generation's spelling. Those that a target lacks are never decoded, and so never looked up."""
    transfers = {name: transfer for names, transfer in _SIZES.items() for name in names.split()}
    for name, transfer in list(transfers.items()):
        if transfer.size < 4:
            for tag, half in (("d16", Half.LOW), ("d16_hi", Half.HIGH)):
                transfers[f"{name}_{tag}"] = transfers[f"{tag}_{name}"] = transfer._replace(half=half)
    return transfers


TRANSFERS = _by_suffix()


class Staging:
    """Some dwords for each lane, on their way from one access to the next."""

    def __init__(self, wave: Wave, dwords: int) -> None:
        self._wave_size, self._dwords = wave.size, dwords
        self._start = Pointer.on_stack(4 * wave.size * dwords)

    def dword(self, index: U32) -> LaneArray:
        return LaneArray(self._start + index.min(self._dwords - 1) * (4 * self._wave_size))

    def deliver(self, lanes: Lanes, dwords: Sequence[U32]) -> None:
        for index, dword in enumerate(dwords):
            self.dword(U32(index)).write(lanes, dword)

    def supply(self, lanes: Lanes) -> list[U32]:
        return [self.dword(U32(index)).read(lanes) for index in range(self._dwords)]

    def clear(self) -> None:
        for_all_lanes(self._wave_size, lambda lanes: self.deliver(lanes, [U32(0)] * self._dwords))


def lanes_where(wave: Wave, condition: Callable[[Lanes], Bool]) -> U64:
    mask = Variable(U64(0))

    def body(lanes: Lanes) -> None:
        mask.value |= lanes.mask_of(condition(lanes))

    for_all_lanes(wave.size, body)
    return mask.value


def one_address(address: U64, enabled: U64 | None = None) -> Piece:
    """An access of the whole wave counts as lane 0's."""
    return Piece(address, U64(1) if enabled is None else enabled, lambda _: U32(0))


def aligned(piece: Piece, unit: int) -> Piece:
    """The same addresses, rounded down to a multiple of `unit`."""
    if unit == 1:
        return piece
    remainder = piece.base.to(U32) & (unit - 1)
    return piece._replace(base=piece.base & -unit, low=lambda lanes: (piece.low(lanes) + remainder) & -unit)


def extended(dwords: Sequence[U32], transfer: Transfer) -> list[U32]:
    return [dwords[0].to(I32).field(0, 8 * transfer.size).to(U32)] if transfer.signed else list(dwords)


def with_half(wave: Wave, register: U32, lanes: Lanes, half: Half, value: U32) -> U32:
    """What a register holds after a load of one half."""
    old = U32(0) if wave.target.has(Feature.D16_CLEARS_OTHER_HALF) else wave.vgpr(register).read(lanes)
    return old.with_field(16 * (half is Half.HIGH), 16, value)


def into_registers(wave: Wave, place: Place, transfer: Transfer) -> Deliver:
    def deliver(lanes: Lanes, loaded: Sequence[U32]) -> None:
        dwords = extended(loaded, transfer)
        if transfer.half is not None:
            dwords = [with_half(wave, place.number, lanes, transfer.half, dwords[0])]
        write_dwords(wave, place, lanes, dwords)

    return deliver


def from_registers(wave: Wave, place: Place, transfer: Transfer) -> Supply:
    read = dwords_of(wave, place)
    return (lambda lanes: [read(lanes)[0] >> 16]) if transfer.half is Half.HIGH else read


def returns_old_value(atomic: Step) -> bool:
    return bool(atomic.modifier("glc") or atomic.modifier("sc0") or atomic.modifier("th") & 1)


def scope_of(step: Step, *, is_atomic: bool = False) -> Scope:
    """On an atomic, glc and sc0 only ask for the old value."""
    if "scope" in step.modifiers:
        return Scope(step.modifier("scope"))
    if is_atomic:
        return Scope.SYSTEM if step.modifier("sc1") or step.modifier("scc") else Scope.DEVICE
    if step.modifier("glc"):
        return Scope.SYSTEM if step.modifier("scc") else Scope.DEVICE
    return Scope(step.modifier("sc0") + 2 * step.modifier("sc1"))
