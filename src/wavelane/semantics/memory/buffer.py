"""Untyped buffer instructions. Out of range, a load gives zero and a store does nothing."""

import functools
from collections.abc import Callable

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of, uniform
from wavelane.semantics.language import (
    CHUNK,
    I64,
    U32,
    U64,
    Bool,
    Label,
    Lanes,
    Pointer,
    Variable,
    block,
    counting,
    when,
)
from wavelane.semantics.memory import lds
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.resource import Reference, Resource, WideResource, untyped_resource
from wavelane.semantics.memory.transfers import (
    CACHE_POLICY,
    TRANSFERS,
    Staging,
    Transfer,
    aligned,
    from_registers,
    into_registers,
    lanes_where,
    returns_old_value,
    scope_of,
)
from wavelane.semantics.registry import Definition, define, instruction
from wavelane.semantics.wave import SCRATCH_ADDRESS, Access, Deliver, Piece, Space, Step, Wave

MODIFIERS = CACHE_POLICY | {"offen", "idxen", "addr64", "lds"}


class Addressing:
    """The addresses of one buffer instruction."""

    def __init__(self, wave: Wave, step: Step, resource: Resource | WideResource | None = None) -> None:
        self._wave, self._step = wave, step
        self._resource = resource or untyped_resource(wave, step["srsrc"])
        self._scalar_offset = uniform(wave, step["soffset"], U32)
        self._immediate = step.offsets["offset"].to(U32)
        self._origin = self._resource.origin(self._scalar_offset)

    def pieces(self, count: int, unit: int, extent: Callable[[U32], U32]) -> list[Piece]:
        """One for each `unit` bytes of the data. Of the lanes, those are enabled that have `extent` bytes in
        range, which is a function of where the piece starts."""
        wave, resource, width = self._wave, self._resource, self._resource.POSITION_DWORDS
        if self._step.modifier("addr64"):
            low, high = (wave.vgpr(self._step["vaddr"].number + dword).read for dword in range(2))
            # Addresses wrap at 48 bits, and compilers put negative constants in the base.
            base = (self._origin + self._immediate.to(U64)).to(I64).field(0, 48).to(U64)
            return [Piece(base + unit * index, wave.exec, low, high) for index in range(count)]
        positions, masks = Staging(wave, count * width), Pointer.on_stack(8 * count)
        with counting(count) as index:

            def locate(lanes: Lanes) -> Bool:
                reference = self._reference(lanes)
                for dword, position in enumerate(resource.position(reference, index * unit)):
                    positions.dword(index * width + dword).write(lanes, position)
                return resource.holds(reference, extent(index * unit))

            (masks + index * 8).store(wave.exec & lanes_where(wave, locate))
        return [
            Piece(
                self._origin,
                (masks + 8 * index).load(U64),
                *(positions.dword(U32(index * width + dword)).read for dword in range(width)),
            )
            for index in range(count)
        ]

    def _reference(self, lanes: Lanes) -> Reference:
        is_indexed = bool(self._step.modifier("idxen"))
        index = self._wave.vgpr(self._step["vaddr"].number).read(lanes) if is_indexed else U32(0)
        index += lanes.index * self._resource.adds_lane.to(U32)
        return Reference(index, self._lane_offset(lanes), self._immediate, self._scalar_offset, is_indexed)

    def _lane_offset(self, lanes: Lanes) -> U32:
        return (
            dwords_of(self._wave, self._step["vaddr"])(lanes)[-1] if self._step.modifier("offen") else U32(0)
        )

    def access(self, space: Space, size: int, pieces: list[Piece], *, is_atomic: bool = False) -> Access:
        if self._wave.target.has(Feature.ALIGNS_BUFFER_ADDRESSES):
            pieces = [aligned(piece, min(size, 4)) for piece in pieces]
        return Access(space, size, pieces, scope_of(self._step, is_atomic=is_atomic))

    def with_access(self, size: int, perform: Callable[[Access], None]) -> None:
        """Dwords are checked and swizzled one by one, but they nearly always stay together."""
        with block() as done:
            self._try_private(size, perform, done)
            (first,) = self.pieces(1, 0, lambda _: U32(min(size, 4)))
            if size > 4 and not self._step.modifier("addr64"):
                whole = lanes_where(
                    self._wave, lambda lanes: self._resource.holds(self._reference(lanes), U32(size))
                )
                with when(self._resource.is_swizzled | (first.enabled & ~whole != 0), likely=False):
                    perform(self.access(Space.GLOBAL, 4, self.pieces(size // 4, 4, lambda start: start + 4)))
                    done.jump()
            perform(self.access(Space.GLOBAL, size, [first]))

    def _try_private(self, size: int, perform: Callable[[Access], None], done: Label) -> None:
        """Compilers use the private segment buffer as they do scratch instructions, unaligned too."""
        wave, step, resource = self._wave, self._step, self._resource
        if wave.target.has(Feature.ARCHITECTED_SCRATCH) or step.modifier("idxen") or step.modifier("addr64"):
            return
        assert isinstance(resource, Resource)
        frame = self._origin - SCRATCH_ADDRESS
        with when(resource.interleaves(wave.size) & (frame >> 32 == 0) & (frame & (4 * wave.size - 1) == 0)):
            piece = Piece(frame // wave.size + self._immediate.to(U64), wave.exec, self._lane_offset)
            perform(self.access(Space.PRIVATE, size, [piece]))
            done.jump()


def _zero_lanes(wave: Wave, missed: U64, dwords: int, deliver: Deliver) -> None:
    with when(missed != 0), counting(wave.size, CHUNK) as first:
        deliver(Lanes(first, CHUNK, missed), [U32(0)] * dwords)


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    def load(deliver: Deliver) -> None:
        missed = Variable(wave.exec)

        def perform(access: Access) -> None:
            wave.load(access, deliver)
            missed.value &= ~access.pieces[0].enabled  # no later dword is in range without the first

        Addressing(wave, step).with_access(transfer.size, perform)
        _zero_lanes(wave, missed.value, transfer.dwords, deliver)

    lds.receive(wave, step, transfer, load)


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    data = from_registers(wave, step["vdata"], transfer)
    Addressing(wave, step).with_access(transfer.size, lambda access: wave.store(access, data))


@instruction(modifiers=" ".join(MODIFIERS), offsets=("offset",))
def buffer_store_lds_dword(wave: Wave, step: Step) -> None:
    staging = Staging(wave, 1)
    wave.load(lds.at_m0(wave, step, 4), staging.deliver)
    Addressing(wave, step).with_access(4, lambda access: wave.store(access, staging.supply))


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    addressing = Addressing(wave, step)
    pieces = addressing.pieces(1, 0, lambda _: U32(atomic.size))
    access = addressing.access(Space.GLOBAL, atomic.size, pieces, is_atomic=True)
    deliver = into_registers(wave, step["vdata"], Transfer(atomic.size)) if returns_old_value(step) else None
    wave.update(access, atomic.applied(wave, Space.GLOBAL, dwords_of(wave, step["vdata"])), deliver)
    if deliver:
        _zero_lanes(wave, wave.exec & ~pieces[0].enabled, atomic.size // 4, deliver)


def _define(mnemonic: str, emit: Callable[..., None], subject: Transfer | Atomic) -> None:
    define(mnemonic, Definition(functools.partial(emit, subject), MODIFIERS, offsets=("offset",)))


for _suffix, _transfer in TRANSFERS.items():
    _define(f"buffer_load_{_suffix}", _load, _transfer)
    _define(f"buffer_store_{_suffix}", _store, _transfer)
for _each in ATOMICS:
    _define(f"buffer_atomic_{_each.name}{_each.suffix}", _atomic, _each)
