"""How the bytes of a load or store map to registers."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.language import I32, U32, Lanes
from wavelane.semantics.wave import Deliver, Place, Scope, Step, Supply, Wave

CACHE_POLICY = frozenset({"glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "th", "scope", "nv"})


class Half(Enum):
    """The d16 instructions use one half of a register."""

    LOW = auto()
    HIGH = auto()


class Transfer(NamedTuple):
    size: int
    signed: bool = False
    half: Half | None = None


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


def extended(dwords: Sequence[U32], transfer: Transfer) -> list[U32]:
    return [dwords[0].to(I32).field(0, 8 * transfer.size).to(U32)] if transfer.signed else list(dwords)


def into_registers(wave: Wave, place: Place, transfer: Transfer) -> Deliver:
    def deliver(lanes: Lanes, loaded: Sequence[U32]) -> None:
        dwords = extended(loaded, transfer)
        if transfer.half is not None:
            clears = wave.target.has(Feature.D16_CLEARS_OTHER_HALF)
            old = U32(0) if clears else wave.vgpr(place.number).read(lanes)
            dwords = [old.with_field(16 * (transfer.half is Half.HIGH), 16, dwords[0])]
        write_dwords(wave, place, lanes, dwords)

    return deliver


def from_registers(wave: Wave, place: Place, transfer: Transfer) -> Supply:
    read = dwords_of(wave, place)
    return (lambda lanes: [read(lanes)[0] >> 16]) if transfer.half is Half.HIGH else read


def scope_of(step: Step, *, is_atomic: bool = False) -> Scope:
    """On an atomic, glc and sc0 only ask for the old value."""
    if "scope" in step.modifiers:
        return Scope(step.modifier("scope"))
    if is_atomic:
        return Scope.SYSTEM if step.modifier("sc1") or step.modifier("scc") else Scope.DEVICE
    if step.modifier("glc"):
        return Scope.SYSTEM if step.modifier("scc") else Scope.DEVICE
    return Scope(step.modifier("sc0") + 2 * step.modifier("sc1"))
