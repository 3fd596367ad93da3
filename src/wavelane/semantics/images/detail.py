"""The level of detail: how many texels lie between neighbouring samples, as a power of two."""

from typing import NamedTuple

from wavelane.isa.images import LOD_STEPS
from wavelane.semantics.families.transcendental import log2
from wavelane.semantics.images.addresses import Address
from wavelane.semantics.images.descriptors import Image, Sampler
from wavelane.semantics.language import F32, F64, I32, U32, Lanes, Variable, counting, select

_QUAD = 4


class Detail(NamedTuple):
    """In steps of a level, counted from the image's base level."""

    raw: I32
    limited: I32  # by the sampler and the instruction; above zero the image is minified
    usable: I32  # of the levels that there are


def _slope(address: Address, lanes: Lanes, direction: int, axis: U32) -> F32:
    """Without gradients, each four lanes are a square of pixels."""
    if address.has_gradients:
        return address.gradient(lanes, direction, axis)
    coordinate = address.real(lanes, axis)
    corners = [lane - lane % _QUAD for lane in range(lanes.width)]
    return coordinate.shuffled([corner + 1 + direction for corner in corners]) - coordinate.shuffled(corners)


def _from_slopes(image: Image, sampler: Sampler, address: Address, lanes: Lanes) -> F32:
    width, height, depth = image.extent(image.base_level)
    squares = [Variable(F32(0).broadcast(lanes.width)) for _ in range(2)]
    with counting(image.axes) as axis:
        size = select(axis == 0, width, select(axis == 1, height, depth))
        for direction, square in enumerate(squares):
            texels = _slope(address, lanes, direction, axis) * select(
                sampler.is_normalised, F32.of(size.to(I32)), 1
            )
            square.value += texels * texels
    across, down = (square.value for square in squares)
    return log2(select(across > down, across, down).to(F64)).to(F32) * 0.5


def _in_steps(level: F32) -> I32:
    return (level * LOD_STEPS).whole("roundeven").to_integer(I32).clamp(-128 * LOD_STEPS, 128 * LOD_STEPS)


def detail_of(image: Image, sampler: Sampler, address: Address, lanes: Lanes) -> Detail:
    if "lz" in address.suffixes:
        level = F32(0)
    else:
        level = (
            address.real_level(lanes)
            if "l" in address.suffixes
            else _from_slopes(image, sampler, address, lanes)
        )
    raw = _in_steps(level + address.bias(lanes) if "b" in address.suffixes else level) + sampler.bias
    limited = raw.max(_in_steps(address.real_level(lanes))) if "cl" in address.suffixes else raw
    limited = limited.min(sampler["max_lod"].to(I32)).max(sampler["min_lod"].to(I32))
    least = (image["min_lod"] - image.base_level * LOD_STEPS).to(I32)
    most = ((image.last_level - image.base_level) * LOD_STEPS).to(I32)
    return Detail(raw, limited, limited.max(least).min(most).max(0))
