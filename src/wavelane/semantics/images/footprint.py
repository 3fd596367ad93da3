"""The texels that a sample touches in one level, with their weights. A tap is a corner of that box."""

from wavelane.isa.images import CUBE_FACES, Wrap
from wavelane.semantics.images import cubes
from wavelane.semantics.images.addresses import Address
from wavelane.semantics.images.descriptors import Image, Sampler
from wavelane.semantics.images.surface import Level, Surface
from wavelane.semantics.language import (
    F32,
    I32,
    U32,
    Bool,
    LaneArray,
    Lanes,
    Variable,
    counting,
    first_of,
    select,
    when,
)
from wavelane.semantics.memory.transfers import Staging
from wavelane.semantics.wave import Wave

_FRACTION_BITS = 8
_TICKS = 1 << _FRACTION_BITS
_FURTHEST = 1 << 30
_BORDER = -1
_AXES, _DEPTH = 3, 2
_POINT, _LINEAR = 1, 2  # depth filters


def _wrapped(index: I32, size: I32, wrap: U32) -> I32:
    mirrors = wrap.bit(0)
    index = select(mirrors & (index < 0), ~index, index)
    placed = Variable(
        select(
            wrap >= Wrap.HALF_BORDER,
            select(index.to(U32) < size.to(U32), index, _BORDER),
            index.max(0).min(size - 1),
        )
    )
    with when(wrap <= Wrap.MIRROR):
        period = size << mirrors.to(I32)
        phase = index - ((F32.of(index) + 0.5) / F32.of(period)).whole("floor").to_integer(I32) * period
        placed.value = select(phase < size, phase, ~phase + period).max(0).min(size - 1)
    return placed.value


class Footprint:
    def __init__(
        self, wave: Wave, image: Image, sampler: Sampler, address: Address, surface: Surface
    ) -> None:
        self._image, self._sampler, self._address, self._surface = image, sampler, address, surface
        # For each axis, the lower texel and then the upper one.
        self._indices, self._weights = Staging(wave, 2 * _AXES), Staging(wave, 2 * _AXES)
        self._level, self._width = Staging(wave, len(Level._fields)), LaneArray.temporary(wave.size)
        self._face = LaneArray.temporary(wave.size)

    def place(self, lanes: Lanes, level: U32, is_linear: Bool) -> None:
        image, sampler = self._image, self._sampler
        self._level.deliver(lanes, self._surface.level(level))
        width, height, depth = (each.to(I32) for each in image.extent(level))
        self._width.write(lanes, width.to(U32))
        self._indices.deliver(lanes, [U32(0)] * 4 + [self._layer(lanes)])
        self._weights.deliver(lanes, [F32(1).view(U32), U32(0)] * _AXES)
        has_linear_depth = (sampler["depth_filter"] >= _LINEAR) & ~image.format.is_integer
        in_depth = select(sampler["depth_filter"] < _POINT, is_linear, has_linear_depth)
        with counting(image.axes) as axis:
            size = first_of((axis == 0, width), (axis == 1, height), otherwise=depth)
            self._place_axis(lanes, axis, size, select(axis == _DEPTH, in_depth, is_linear))

    def _layer(self, lanes: Lanes) -> U32:
        """Of a cube, that of its first face."""
        image, layer = self._image, Variable(I32(0).broadcast(lanes.width))
        with when(image.has_layers):
            asked = (self._address.real(lanes, U32(_DEPTH)) + 0.5 / _TICKS).to_integer(I32).max(0)
            face, cube = cubes.face_and_cube(asked)
            self._face.write(lanes, face.to(U32))
            last_cube = ((image.layers // CUBE_FACES).max(1) - 1).to(I32)
            layer.value = select(
                image.is_cube, cube.min(last_cube) * CUBE_FACES, asked.min(image.layers.to(I32) - 1)
            )
        return layer.value.to(U32) + image.first_layer

    def _place_axis(self, lanes: Lanes, axis: U32, size: I32, is_linear: Bool) -> None:
        sampler, wrap = (
            self._sampler,
            select(self._sampler.is_seamless, U32(Wrap.EDGE), self._sampler.wrap(axis)),
        )
        ticks = self._in_texels(lanes, axis, F32.of(size), wrap) * _TICKS
        snapped = select(
            sampler.flag("truncates") & ~is_linear, ticks.whole("floor"), ticks.whole("roundeven")
        )
        fixed = (
            snapped.to_integer(I32).clamp(-_FURTHEST, _FURTHEST) + self._address.offset(lanes, axis) * _TICKS
        )
        # Half a border is as far as a sample can go.
        edge = size * _TICKS - (~is_linear).to(I32)
        limited = fixed.min(edge).max(select(wrap.bit(0), -edge, 0))
        fixed = select((wrap & ~1 == Wrap.HALF_BORDER) | sampler.is_seamless, limited, fixed)
        fixed -= select(is_linear, I32(_TICKS // 2), 0)
        upper_weight = select(is_linear, F32.of(fixed & (_TICKS - 1)) * (1 / _TICKS), 0)
        with counting(2) as side:
            index = (fixed >> _FRACTION_BITS) + side.to(I32)
            index = select(sampler.is_seamless, index, _wrapped(index, size, wrap))
            self._indices.dword(axis * 2 + side).write(lanes, index.to(U32))
            weight = select(side == 0, F32(1) - upper_weight, upper_weight)
            self._weights.dword(axis * 2 + side).write(lanes, weight.view(U32))

    def _in_texels(self, lanes: Lanes, axis: U32, size: F32, wrap: U32) -> F32:
        place = self._address.real(lanes, axis)
        place = select(self._image.is_cube, cubes.on_face(place, self._address.real(lanes, axis ^ 1)), place)
        # Whole periods go first, while that is exact.
        near = select(wrap <= Wrap.MIRROR, place - (place * 0.5).whole("trunc") * 2, place)
        return select(self._sampler.is_normalised, near * size, place)

    def aim(self, lanes: Lanes, tap: U32) -> tuple[F32, Bool]:
        """Gives the tap's weight, and whether it is inside the image."""
        sides = [tap.field(axis, 1) + 2 * axis for axis in range(_AXES)]
        x, y, z = (Variable(self._indices.dword(side).read(lanes).to(I32)) for side in sides)
        with when(self._image.is_cube):
            face, size = (each.read(lanes).to(I32) for each in (self._face, self._width))
            beyond = cubes.over_the_edge(face, x.value, y.value, size)
            face, x.value, y.value = (
                select(self._sampler.is_seamless, new, old)
                for new, old in zip(beyond, (face, x.value, y.value), strict=True)
            )
            z.value = (z.value + face).min(self._image.depth.to(I32) - 1)
            y.value = y.value.min(self._image.height.to(I32) - 1)
        self._surface.aim(
            lanes, Level(*self._level.supply(lanes)), *(each.value.to(U32) for each in (x, y, z))
        )
        across, down, deep = (self._weights.dword(side).read(lanes).view(F32) for side in sides)
        return across * down * deep, (x.value | y.value | z.value) >= 0
