"""Buffer instructions that convert between a format in memory and up to four components in registers."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import dwords_of
from wavelane.semantics.language import (
    U32,
    Lanes,
    Pointer,
    counting,
    each_set_bit,
    either,
    select,
)
from wavelane.semantics.memory import lds
from wavelane.semantics.memory.buffer import MODIFIERS, Addressing
from wavelane.semantics.memory.resource import Resource
from wavelane.semantics.memory.texels import CHANNELS, Format, Selects
from wavelane.semantics.memory.transfers import Half, Staging, Transfer, scope_of, with_half
from wavelane.semantics.registry import Definition, define
from wavelane.semantics.wave import Access, Deliver, Space, Step, Wave, require

_EACH_ITS_OWN = 0o7654
_UNSPECIFIED = "the manuals leave open how values round into a format, and what its absent channels read as"


class _Components(NamedTuple):
    length: int
    half: Half | None  # where the first is, if they have 16 bits


class _Typed:
    """One instruction's format and addresses."""

    def __init__(self, wave: Wave, step: Step) -> None:
        self._wave, self._step = wave, step
        self._resource = resource = Resource(wave, step["srsrc"], is_typed=True)
        if step.mnemonic.startswith("tbuffer"):
            number = step.offsets["format"].to(U32)
            self._selects = Selects(U32(_EACH_ITS_OWN))
        else:
            number, self._selects = resource.format, Selects(resource.selects)
            if not wave.target.has(Feature.BUFFER_OOB_SELECT):  # its two parts are the other way round here
                number = (number >> 3) | (number.field(0, 3) << 4)
        self._format = Format.numbered(wave.target, number)
        require(wave, (self._format.packed != 0) | ~resource.is_bound, number)

    def with_access(self, perform: Callable[[Access], None]) -> None:
        """A texel moves as one or two bytes, or as dwords. It is in range as a whole or not at all."""
        addressing, size = Addressing(self._wave, self._step, self._resource), self._format.size

        def in_units(unit: int, count: int) -> Access:
            pieces = [
                piece._replace(enabled=select(size > unit * index, piece.enabled, 0))
                for index, piece in enumerate(addressing.pieces(count, unit, lambda _: size))
            ]
            return Access(Space.GLOBAL, unit, pieces, scope_of(self._step))

        with either(size < 4) as (small, large):
            with small:
                perform(in_units(1, 2))
            with large:
                perform(in_units(4, CHANNELS))

    def unpack(self, texel: Sequence[U32], components: _Components) -> list[U32]:
        """One lane's components."""
        values, one = Pointer.on_stack(4 * CHANNELS), select(self._resource.is_bound, self._format.one, 0)
        with counting(components.length) as component:
            stored = self._format.decode(texel, self._selects.channel(component))
            value = self._selects.applied(component, stored, one)
            (values + component * 4).store(self._format.to_half(value) if components.half else value)
        return _dwords_at(values)[: components.length]

    def pack(self, values: Sequence[U32], components: _Components) -> list[U32]:
        """One lane's texel."""
        repeats = self._wave.target.has(Feature.STORES_REPEAT_FIRST_COMPONENT)
        supplied = [*values, *[values[0] if repeats else U32(0)] * CHANNELS]
        texel = Pointer.on_stack(4 * CHANNELS)
        texel.store(U32(0).broadcast(CHANNELS))
        with counting(CHANNELS) as channel:
            value = self._selects.stored(channel, supplied)
            place, bits = self._format.encode(
                channel, self._format.from_half(value) if components.half else value
            )
            (texel + place * 4).store((texel + place * 4).load(U32) | bits)
        return _dwords_at(texel)


def _dwords_at(place: Pointer) -> list[U32]:
    return [(place + 4 * index).load(U32) for index in range(CHANNELS)]


def _is_packed(wave: Wave, components: _Components) -> bool:
    return components.half is not None and not wave.target.has(Feature.UNPACKED_D16_FORMATS)


def _load(components: _Components, wave: Wave, step: Step) -> None:
    typed, texels = _Typed(wave, step), Staging(wave, CHANNELS)

    def fetch(access: Access) -> None:
        def from_bytes(lanes: Lanes, loaded: Sequence[U32]) -> None:
            texels.deliver(lanes, [loaded[0] | (loaded[1] << 8)])

        wave.load(access, from_bytes if access.size == 1 else texels.deliver)

    def registers(lanes: Lanes) -> list[U32]:
        values = typed.unpack(texels.supply(lanes), components)
        if not (components.half and _is_packed(wave, components)):
            return values
        dwords = [low | (high << 16) for low, high in zip(values[::2], values[1::2], strict=False)]
        if components.length % 2:
            dwords.append(
                with_half(wave, step["vdst"].number + len(dwords), lanes, components.half, values[-1])
            )
        return dwords

    def load(deliver: Deliver) -> None:
        texels.clear()
        typed.with_access(fetch)
        with each_set_bit(wave.exec) as lane:
            deliver(Lanes(lane), registers(Lanes(lane)))

    lds.receive(wave, step, Transfer(4 * components.length), load)


def _store(components: _Components, wave: Wave, step: Step) -> None:
    typed, texels, read = _Typed(wave, step), Staging(wave, CHANNELS), dwords_of(wave, step["vdata"])
    with each_set_bit(wave.exec) as lane:
        values = read(Lanes(lane))
        if _is_packed(wave, components):
            halves = [half for dword in values for half in (dword, dword >> 16)]
            values = halves[components.half is Half.HIGH :][: components.length]
        texels.deliver(Lanes(lane), typed.pack(values, components))

    def as_bytes(lanes: Lanes) -> list[U32]:
        dword = texels.supply(lanes)[0]
        return [dword, dword >> 8]

    typed.with_access(lambda access: wave.store(access, as_bytes if access.size == 1 else texels.supply))


_SPELLINGS = {
    "format": None,
    "format_d16": Half.LOW,
    "d16_format": Half.LOW,
    "format_d16_hi": Half.HIGH,
    "d16_hi_format": Half.HIGH,
}
for (_spelling, _half), _count in itertools.product(_SPELLINGS.items(), range(1, CHANNELS + 1)):
    for _verb, _emit in (("load", _load), ("store", _store)):
        _name = f"buffer_{_verb}_{_spelling}_{'xyzw'[:_count]}"
        _bound = functools.partial(_emit, _Components(_count, _half))
        _offsets = ("offset", "format", "dfmt", "nfmt")
        define(f"{_name} t{_name}", Definition(_bound, MODIFIERS, _offsets, inexact=_UNSPECIFIED))
