"""Scalar memory instructions: one address for the whole wave."""

import functools
from collections.abc import Callable, Sequence

from wavelane.isa.operands import Kind
from wavelane.semantics.apply.operands import dwords_of, uniform, uniform_dwords
from wavelane.semantics.language import U32, U64, Pointer, counting, either, when
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.resource import untyped_resource
from wavelane.semantics.memory.transfers import (
    CACHE_POLICY,
    TRANSFERS,
    Transfer,
    extended,
    one_address,
    scope_of,
)
from wavelane.semantics.registry import Definition, define
from wavelane.semantics.wave import Access, Piece, Place, Space, Step, Wave

_MODIFIERS = CACHE_POLICY | {"scale_offset"}
_SCRATCH_OFFSET_UNIT = 64


class _Addressing:
    """Each part of the address is aligned on its own. A buffer's dwords are checked one by one."""

    def __init__(self, wave: Wave, step: Step, size: int) -> None:
        alignment, register = -min(size, 4), step.get("soffset")
        scale = size if step.modifier("scale_offset") else 1
        scale = _SCRATCH_OFFSET_UNIT if step.mnemonic.startswith("s_scratch") else scale
        self._offset = step.offsets["offset"].to(U64) & alignment
        if register:
            self._offset += (uniform(wave, register, U32).to(U64) * scale) & alignment
        self._resource = untyped_resource(wave, step["sbase"]) if "buffer" in step.mnemonic else None
        base = self._resource.base if self._resource else uniform(wave, step["sbase"], U64)
        self.address = (base & alignment) + self._offset

    @property
    def room(self) -> U64:
        """How many bytes from the address are in range."""
        return self._resource.scalar_bytes.saturating_sub(self._offset) if self._resource else U64(U64.MAX)

    def piece(self, start: int) -> Piece:
        return one_address(self.address + start, (self.room > start).to(U64))


def _write(wave: Wave, place: Place, dwords: Sequence[U32]) -> None:
    if place.kind is not Kind.NULL:
        assert len(dwords) <= place.dwords, "this would write past the registers that were checked"
        for index, dword in enumerate(dwords):
            wave.write_sgpr(place.number + index, dword)


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    dwords = wave.load_uniform(_Addressing(wave, step, transfer.size).address, transfer.size, scope_of(step))
    _write(wave, step["sdst"], extended(dwords, transfer))


def _load_from_buffer(transfer: Transfer, wave: Wave, step: Step) -> None:
    addressing, unit = _Addressing(wave, step, transfer.size), min(transfer.size, 4)
    with either(addressing.room >= transfer.size, likely=True) as (whole, partly):
        with whole:
            _load(transfer, wave, step)
        with partly:
            loaded = Pointer.on_stack(4 * transfer.dwords)
            with counting(transfer.size, 4) as start:
                (loaded + start).store(U32(0))
                with when(addressing.room > start.to(U64)):
                    (dword,) = wave.load_uniform(addressing.address + start.to(U64), unit, scope_of(step))
                    (loaded + start).store(dword)
            dwords = [(loaded + start).load(U32) for start in range(0, transfer.size, 4)]
            _write(wave, step["sdst"], extended(dwords, transfer))


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    addressing = _Addressing(wave, step, transfer.size)
    pieces = [addressing.piece(start) for start in range(0, transfer.size, 4)]
    wave.store(Access(Space.GLOBAL, 4, pieces, scope_of(step)), dwords_of(wave, step["sdata"]))


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    piece, data = _Addressing(wave, step, atomic.size).piece(0), step["sdata"]
    access = Access(Space.GLOBAL, atomic.size, [piece], scope_of(step, is_atomic=True))
    operands = uniform_dwords(wave, data)[: data.dwords]
    change = atomic.applied(wave, Space.GLOBAL, lambda _: operands)
    if not step.modifier("glc"):
        wave.update(access, change, None)
        return
    wave.update(access, change, lambda _, old: _write(wave, data, old))
    with when(piece.enabled == 0):
        _write(wave, data, [U32(0)] * (atomic.size // 4))


def _define(mnemonics: str, emit: Callable[..., None], subject: Transfer | Atomic) -> None:
    define(mnemonics, Definition(functools.partial(emit, subject), _MODIFIERS, offsets=("offset",)))


for _suffix, _transfer in TRANSFERS.items():
    _define(f"s_load_{_suffix} s_scratch_load_{_suffix}", _load, _transfer)
    _define(f"s_buffer_load_{_suffix}", _load_from_buffer, _transfer)
    _define(f"s_store_{_suffix} s_scratch_store_{_suffix} s_buffer_store_{_suffix}", _store, _transfer)
for _each in ATOMICS:
    _define(f"s_atomic_{_each.name}{_each.suffix} s_buffer_atomic_{_each.name}{_each.suffix}", _atomic, _each)
