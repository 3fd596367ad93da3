"""Global, scratch and flat instructions: each lane brings its own address."""

import functools

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of, uniform
from wavelane.semantics.language import I32, U32, U64, Lanes
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.transfers import (
    CACHE_POLICY,
    TRANSFERS,
    Transfer,
    from_registers,
    into_registers,
    scope_of,
)
from wavelane.semantics.registry import Definition, Emit, define, instruction
from wavelane.semantics.wave import Access, Piece, Space, Step, Wave

_SPACES = {"global": Space.GLOBAL, "scratch": Space.PRIVATE, "flat": Space.FLAT}
MODIFIERS = CACHE_POLICY | {"scale_offset"}


def access_of(wave: Wave, step: Step, size: int, *, is_atomic: bool = False) -> Access:
    space = _SPACES.get(step.mnemonic.partition("_")[0], Space.GLOBAL)
    return Access(space, size, [_piece(wave, step, space, size)], scope_of(step, is_atomic=is_atomic))


def _piece(wave: Wave, step: Step, space: Space, size: int) -> Piece:
    base, saddr, vaddr = step.offsets["offset"].to(U64), step.get("saddr"), step.get("vaddr")
    if saddr is not None:
        base += uniform(wave, saddr, U32).to(U64) if space is Space.PRIVATE else uniform(wave, saddr, U64)
    if "addtid" in step.mnemonic:
        return Piece(base, wave.exec, lambda lanes: lanes.index * 4)
    if vaddr is None:
        return Piece(base, wave.exec, lambda lanes: U32(0))
    low = wave.vgpr(vaddr.number)
    if vaddr.dwords == 2:
        return Piece(base, wave.exec, low.read, wave.vgpr(vaddr.number + 1).read)
    scale = size if step.modifier("scale_offset") else 1
    if space is Space.PRIVATE or not wave.target.has(Feature.SIGNED_LANE_OFFSETS):
        return Piece(base, wave.exec, lambda lanes: low.read(lanes) * scale)

    def offset(lanes: Lanes) -> U64:
        return low.read(lanes).to(I32).to(U64) * scale

    return Piece(
        base, wave.exec, lambda lanes: offset(lanes).to(U32), lambda lanes: (offset(lanes) >> 32).to(U32)
    )


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    wave.load(access_of(wave, step, transfer.size), into_registers(wave, step["vdst"], transfer))


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    wave.store(access_of(wave, step, transfer.size), from_registers(wave, step["vdata"], transfer))


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    access, result = access_of(wave, step, atomic.size, is_atomic=True), step.get("vdst")
    change = atomic.applied(wave, access.space, dwords_of(wave, step["vdata"]))
    wave.update(access, change, into_registers(wave, result, Transfer(atomic.size)) if result else None)


def _define(mnemonic: str, emit: Emit) -> None:
    define(mnemonic, Definition(emit, MODIFIERS, offsets=("offset",)))


for _prefix in _SPACES:
    for _suffix, _transfer in (
        TRANSFERS | dict.fromkeys(("addtid_b32", "dword_addtid"), Transfer(4))
    ).items():
        _define(f"{_prefix}_load_{_suffix}", functools.partial(_load, _transfer))
        _define(f"{_prefix}_store_{_suffix}", functools.partial(_store, _transfer))
for _prefix in ("global", "flat"):
    for _each in ATOMICS:
        _define(f"{_prefix}_atomic_{_each.name}{_each.suffix}", functools.partial(_atomic, _each))


@instruction(
    """buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbinvl1_sc buffer_wbl2 buffer_inv buffer_invl2 buffer_gl0_inv
    buffer_gl1_inv global_inv global_wb global_wbinv s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol
    s_gl1_inv""",
    modifiers=" ".join(CACHE_POLICY),
)
def control_cache(wave: Wave, step: Step) -> None:
    """There are no caches here but the host's."""
    wave.fence()
