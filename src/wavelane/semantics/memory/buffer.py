"""Untyped buffer instructions. Out of range, a load gives zero and a store does nothing."""

import functools
from collections.abc import Callable

from wavelane.semantics.apply.operands import dwords_of, uniform
from wavelane.semantics.language import (
    U32,
    U64,
    LaneArray,
    Lanes,
    Variable,
    either,
    for_all_lanes,
    for_lanes,
    when,
)
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.resource import Resource
from wavelane.semantics.memory.transfers import (
    CACHE_POLICY,
    TRANSFERS,
    Transfer,
    from_registers,
    into_registers,
    scope_of,
)
from wavelane.semantics.registry import Definition, Emit, define
from wavelane.semantics.wave import Access, Deliver, Piece, Space, Step, Wave

MODIFIERS = CACHE_POLICY | {"offen", "idxen", "addr64"}
_RETURNS = 1  # in th


class Addressing:
    """The addresses of one buffer instruction."""

    def __init__(self, wave: Wave, step: Step) -> None:
        self._wave, self._step = wave, step
        self.resource = Resource(wave, step["srsrc"])
        self._scalar_offset = uniform(wave, step["soffset"], U32)

    def piece(self, start: int, size: int) -> Piece:
        """`size` bytes, from `start` bytes into each lane's data. Only lanes in range are enabled."""
        wave, step, resource = self._wave, self._step, self.resource
        base = resource.base + self._scalar_offset.to(U64)
        fixed_offset = step.offsets["offset"].to(U32) + start
        if step.modifier("addr64"):
            low, high = (wave.vgpr(step["vaddr"].number + dword).read for dword in range(2))
            return Piece(base + fixed_offset.to(U64), wave.exec, low, high)
        is_indexed, has_offset = bool(step.modifier("idxen")), step.modifier("offen")
        read_vaddr = dwords_of(wave, step["vaddr"]) if is_indexed or has_offset else None
        positions, in_range = LaneArray.temporary(wave.size), Variable(U64(0))

        def body(lanes: Lanes) -> None:
            vaddr = read_vaddr(lanes) if read_vaddr else []
            index = lanes.index * resource.adds_lane.to(U32) + (vaddr[0] if is_indexed else 0)
            offset = fixed_offset + (vaddr[-1] if has_offset else 0)
            positions.write(lanes, resource.position(index, offset))
            holds = resource.holds(index, offset, size, self._scalar_offset, is_indexed=is_indexed)
            in_range.value |= lanes.mask_of(holds)

        for_all_lanes(wave.size, body)
        return Piece(base, wave.exec & in_range.value, positions.read)

    def with_access(self, size: int, perform: Callable[[Access], None]) -> None:
        """Dwords are checked and swizzled one by one, but they nearly always stay together."""
        scope, first = scope_of(self._step), self.piece(0, min(size, 4))
        if size <= 4 or self._step.modifier("addr64"):
            perform(Access(Space.GLOBAL, size, [first], scope))
            return
        last = self.piece(size - 4, 4)
        with either((first.enabled == last.enabled) & ~self.resource.is_swizzled) as (together, apart):
            with together:
                perform(Access(Space.GLOBAL, size, [first], scope))
            with apart:
                middle = [self.piece(start, 4) for start in range(4, size - 4, 4)]
                perform(Access(Space.GLOBAL, 4, [first, *middle, last], scope))


def zero_out_of_range(wave: Wave, access: Access, deliver: Deliver) -> None:
    missed = wave.exec
    for piece in access.pieces:
        missed &= ~piece.enabled
    zeros = [U32(0)] * (len(access.pieces) * -(-access.size // 4))
    with when(missed != 0):
        for_lanes(wave.size, missed, lambda lanes: deliver(lanes, zeros))


def load_through(wave: Wave, step: Step, size: int, deliver: Deliver) -> None:
    def perform(access: Access) -> None:
        wave.load(access, deliver)
        zero_out_of_range(wave, access, deliver)

    Addressing(wave, step).with_access(size, perform)


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    load_through(wave, step, transfer.size, into_registers(wave, step["vdst"], transfer))


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    data = from_registers(wave, step["vdata"], transfer)
    Addressing(wave, step).with_access(transfer.size, lambda access: wave.store(access, data))


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    piece = Addressing(wave, step).piece(0, atomic.size)
    access = Access(Space.GLOBAL, atomic.size, [piece], scope_of(step, is_atomic=True))
    returns = step.modifier("glc") or step.modifier("sc0") or step.modifier("th") & _RETURNS
    deliver = into_registers(wave, step["vdata"], Transfer(atomic.size)) if returns else None
    wave.update(access, atomic.applied(wave, Space.GLOBAL, dwords_of(wave, step["vdata"])), deliver)
    if deliver:
        zero_out_of_range(wave, access, deliver)


def _define(mnemonic: str, emit: Emit) -> None:
    define(mnemonic, Definition(emit, MODIFIERS, offsets=("offset",)))


for _suffix, _transfer in TRANSFERS.items():
    _define(f"buffer_load_{_suffix}", functools.partial(_load, _transfer))
    _define(f"buffer_store_{_suffix}", functools.partial(_store, _transfer))
for _each in ATOMICS:
    _define(f"buffer_atomic_{_each.name}{_each.suffix}", functools.partial(_atomic, _each))
