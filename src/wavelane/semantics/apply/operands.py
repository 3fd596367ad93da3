"""Reads operands as the types that a definition asks for, with their input modifiers."""

import struct
from collections.abc import Callable
from typing import Any, Generic, NamedTuple, get_args, get_origin

from wavelane.errors import Unsupported
from wavelane.isa.operands import EXEC, VCC, Kind
from wavelane.semantics.language import (
    BF16,
    F16,
    F32,
    I32,
    I64,
    U32,
    U64,
    Bool,
    Float,
    Lanes,
    V,
    Value,
    from_dwords,
    to_dwords,
)
from wavelane.semantics.wave import PRIVATE_APERTURE, SHARED_APERTURE, Place, Step, Wave, flat_scratch_base

Dwords = list[U32]  # all the registers of an operand, uninterpreted
ReadDwords = Callable[[Lanes], Dwords]

_APERTURE_LIMIT = 0xFFFF_FFFF
_APERTURES = {
    "shared_base": SHARED_APERTURE,
    "shared_limit": SHARED_APERTURE + _APERTURE_LIMIT,
    "private_base": PRIVATE_APERTURE,
    "private_limit": PRIVATE_APERTURE + _APERTURE_LIMIT,
}


class Pair(NamedTuple, Generic[V]):
    """Two values packed in one operand."""

    low: V
    high: V


class Mixed(NamedTuple, Generic[V]):
    """An operand that op_sel_hi makes either a single or one half of a register."""

    value: F32 | V


class AnyLane(NamedTuple):
    """An operand that can be read in other lanes, active or not."""

    of: Callable[[U32], U32]


class LaneIndex(NamedTuple):
    """A parameter that is no operand: the number of the lane itself."""

    value: U32


def element_type(kind: Any) -> Any:
    return get_args(kind)[0] if get_origin(kind) in (Pair, Mixed, list) else kind


def uniform_dwords(wave: Wave, place: Place, kind: Any = U32) -> Dwords:
    """An operand that is the same in all lanes. How a constant widens depends on `kind`."""
    match place.kind:
        case Kind.SGPR:
            return [wave.read_sgpr(place.number + dword, U32) for dword in range(place.dwords)]
        case Kind.NULL:
            return [U32(0)] * max(place.dwords, 2)
        case Kind.INTEGER:
            return to_dwords(place.number.to(I32).to(I64))
        case Kind.LITERAL if kind is I64:
            return to_dwords(place.number.to(I32).to(I64))
        case Kind.LITERAL if _is_double(kind):
            return [U32(0), place.number]
        case Kind.LITERAL | Kind.LITERAL64:
            return [place.number, place.upper]
        case Kind.FLOAT:
            return to_dwords(U64(_inline_float_bits(float(place.constant), element_type(kind))))
        case Kind.SPECIAL:
            return to_dwords(_special(wave, place))
    raise Unsupported(f"a vector register as {place.role}")


def _is_double(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Float) and kind.BITS == 64


def _inline_float_bits(number: float, kind: Any) -> int:
    """Integer operands of 16 bits get the pattern of a single, as those of 32 do."""
    layout = "<e" if kind is F16 else "<d" if getattr(kind, "BITS", 0) == 64 else "<f"
    bits = int.from_bytes(struct.pack(layout, number), "little")
    return bits >> 16 if kind is BF16 else bits


def _special(wave: Wave, place: Place) -> U64:
    match place.constant:
        case "scc":
            return wave.scc.to(U64)
        case "vccz":
            return (wave.read_mask(VCC) == 0).to(U64)
        case "execz":
            return (wave.read_mask(EXEC) == 0).to(U64)
        case "flat_scratch_base_lo":
            return flat_scratch_base(wave)
        case "flat_scratch_base_hi":
            return flat_scratch_base(wave) >> 32
        case str(name) if name in _APERTURES:
            return U64(_APERTURES[name])
    raise Unsupported(f"the operand {place.constant}")


def uniform(wave: Wave, place: Place, kind: type[V]) -> V:
    if place.kind is Kind.SGPR and 32 * place.dwords >= kind.BITS >= 32:
        return wave.read_sgpr(place.number, kind)
    return from_dwords(kind, [*uniform_dwords(wave, place, kind), U32(0)])


def lane_mask(wave: Wave, place: Place) -> U64:
    if place.kind is Kind.SGPR:
        return wave.read_mask(place.number)
    return uniform(wave, place, U64) & ((1 << wave.size) - 1)


def dwords_of(wave: Wave, place: Place, kind: Any = U32) -> ReadDwords:
    """Scalars are read at once, so that later writes of the same instruction cannot change them."""
    if place.kind is not Kind.VGPR:
        dwords = uniform_dwords(wave, place, kind)
        return lambda _: dwords
    registers = [wave.vgpr(place.number + dword) for dword in range(place.dwords)]
    return lambda lanes: [register.read(lanes) for register in registers]


def write_dwords(wave: Wave, place: Place, lanes: Lanes, dwords: Dwords) -> None:
    assert len(dwords) <= place.dwords, "this would write past the registers that were checked"
    for index, dword in enumerate(dwords):
        wave.vgpr(place.number + index).write(lanes, dword)


def write_uniform(wave: Wave, place: Place, value: Value) -> None:
    if place.kind is not Kind.NULL:
        assert 32 * place.dwords >= value.BITS, "this would write past the registers that were checked"
        wave.write_sgpr(place.number, value if value.BITS >= 32 else to_dwords(value)[0])


def interpret(dwords: Dwords, kind: Any, place: Place, step: Step, position: int, *, op_sel: bool) -> Any:
    """The value of source number `position`. `op_sel` says that the encoding can rearrange a pair."""

    def flag(name: str) -> bool:
        return bool(step.modifier(name) >> position & 1)

    half = element_type(kind)
    if get_origin(kind) is list:
        return [_signed(each, neg=place.neg, absolute=place.abs) for each in _elements(dwords, half, place)]
    if get_origin(kind) is Mixed:
        element = _element(dwords, half, flag("op_sel")) if flag("op_sel_hi") else dwords[0].view(F32)
        return Mixed(_signed(element, neg=flag("neg_lo"), absolute=flag("neg_hi")))
    if get_origin(kind) is not Pair:
        is_high = (place.high_half or flag("op_sel")) and kind.BITS == 16
        return _signed(_element(dwords, kind, is_high), neg=place.neg, absolute=place.abs)
    low = _element(dwords, half, op_sel and flag("op_sel"))
    high = _element(dwords, half, not op_sel or flag("op_sel_hi"))
    return Pair(
        _signed(low, neg=place.neg or flag("neg_lo"), absolute=place.abs),
        _signed(high, neg=place.neg or flag("neg_hi"), absolute=place.abs),
    )


def _elements(dwords: Dwords, kind: type[V], place: Place) -> list[V]:
    if len(dwords) < place.dwords:
        raise Unsupported(f"a constant as {place.role}")
    starts = range(0, 32, kind.BITS)
    return [from_dwords(kind, [dword >> start]) for dword in dwords[: place.dwords] for start in starts]


def _element(dwords: Dwords, kind: type[V], upper: bool) -> V:
    if not upper:
        return from_dwords(kind, dwords)
    return from_dwords(kind, [dwords[0] >> 16] if kind.BITS == 16 else dwords[kind.BITS // 32 :])


def packed_dwords(result: Any) -> Dwords:
    """The register contents of a value, a pair or a list."""
    if isinstance(result, Value):
        return to_dwords(result)
    dwords = [dword for element in result for dword in to_dwords(element)]
    if result[0].BITS == 16:
        return [low | (high << 16) for low, high in zip(dwords[::2], dwords[1::2], strict=True)]
    return dwords


def _signed(value: Any, *, neg: bool, absolute: bool) -> Any:
    """On moves and selects, too, these modifiers act on the top bit."""
    if not (neg or absolute):
        return value
    bits, sign = (value.bits if isinstance(value, Float) else value), 1 << (value.BITS - 1)
    bits = bits & (sign - 1) if absolute else bits
    return (bits ^ sign if neg else bits).view(type(value))


def flag_of(mask: U64) -> Callable[[Lanes], Bool]:
    return lambda lanes: lanes.bits_of(mask)
