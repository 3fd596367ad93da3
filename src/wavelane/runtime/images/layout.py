"""The shape of an image, and where its texels lie. `semantics/images/surface.py` is the kernel's side."""

import functools
import itertools
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.state import round_up
from wavelane.errors import InputError
from wavelane.isa import Feature, Target
from wavelane.isa.images import CUBE_FACES, TILE_BYTES, Dimension, image_fields, row_alignment

LONGEST_BUFFER = 1 << 27
_MOST_BYTES = (1 << 32) - 1


class Extent(NamedTuple):
    depth: int  # or layers
    height: int
    width: int


class Level(NamedTuple):
    extent: Extent
    pitch: int  # in texels
    rows: int

    @property
    def texels(self) -> int:
        return self.extent.depth * self.rows * self.pitch


@dataclass(frozen=True)
class Layout:
    target: Target
    dimension: Dimension
    extent: Extent
    texel_bytes: int
    level_count: int = 1
    is_tiled: bool = True
    pitch: int | None = None  # of a linear image, in texels, if not the usual one
    is_buffer: bool = False  # a line that typed buffer instructions reach

    def __post_init__(self) -> None:
        fields = image_fields(self.target)
        for name, length in self.extent._asdict().items():
            if not 1 <= length <= (most := LONGEST_BUFFER if self.is_buffer else 1 << fields[name].length):
                what = (
                    "number of layers" if name == "depth" and self.dimension is not Dimension.VOLUME else name
                )
                raise InputError(
                    f"an image's {what} is from 1 to {most:,} on {self.target.name}, not {length:,}"
                )
        depth, height, width = self.extent
        if self.dimension is Dimension.CUBE and (width != height or depth % CUBE_FACES):
            raise InputError(f"a cube has six square faces, not {depth} of {width} by {height}")
        if not 1 <= self.level_count <= self.most_levels:
            raise InputError(
                f"an image of this size has 1 to {self.most_levels} levels, not {self.level_count}"
            )
        if self.nbytes > _MOST_BYTES:
            raise InputError(f"an image takes less than 4 GiB, and this one needs {self.nbytes:,} bytes")
        if self.pitch and self.pitch > 1 << fields["width"].length:
            raise InputError(f"an image's pitch is at most {1 << fields['width'].length:,} texels")
        if self.pitch and "pitch" not in fields and self.pitch != round_up(width, self._row_texels):
            raise InputError(f"on {self.target.name}, an image's pitch is its width rounded up to 256 bytes")

    @property
    def most_levels(self) -> int:
        return (
            1 if self.is_buffer else max(self.extent[self.dimension is not Dimension.VOLUME :]).bit_length()
        )

    @property
    def has_tiles(self) -> bool:
        return self.is_tiled and self.dimension not in (Dimension.LINE, Dimension.LINES)

    @property
    def _row_texels(self) -> int:
        return row_alignment(self.target) // self.texel_bytes

    @property
    def _tile_shifts(self) -> tuple[int, int]:
        """Of its height and its width."""
        shift = (TILE_BYTES // self.texel_bytes).bit_length() - 1 if self.has_tiles else 0
        return shift // 2, shift - shift // 2

    @functools.cached_property
    def levels(self) -> list[Level]:
        levels, (y_shift, x_shift) = [], self._tile_shifts
        for number in range(self.level_count):
            depth, height, width = (max(1, each >> number) for each in self.extent)
            extent = Extent(depth if self.dimension is Dimension.VOLUME else self.extent.depth, height, width)
            usual = round_up(width, 1 << x_shift if self.has_tiles else self._row_texels)
            levels.append(
                Level(
                    extent, self.pitch if self.pitch and not number else usual, round_up(height, 1 << y_shift)
                )
            )
        return levels

    @property
    def nbytes(self) -> int:
        return sum(level.texels for level in self.levels) * self.texel_bytes

    def span(self, number: int) -> range:
        """The bytes of a level."""
        start = sum(each.texels for each in self.levels[:number]) * self.texel_bytes
        return range(start, start + self.levels[number].texels * self.texel_bytes)

    def read(self, memory: NDArray[np.uint8], number: int) -> NDArray[np.uint8]:
        """A copy of a level, by slice, row, column and byte."""
        (depth, height, width), pitch, rows = self.levels[number]
        padded = self._stored(memory, number).copy().reshape(depth, rows, pitch, 1)
        return np.ascontiguousarray(padded[:, :height, :width]).view(np.uint8)

    def write(self, memory: NDArray[np.uint8], number: int, texels: NDArray[np.uint8]) -> None:
        (depth, height, width), pitch, rows = self.levels[number]
        padded, stored = (
            np.zeros((depth, rows, pitch, self.texel_bytes), np.uint8),
            self._stored(memory, number),
        )
        padded[:, :height, :width] = texels
        stored[...] = padded.view(stored.dtype).reshape(stored.shape)

    def _stored(self, memory: NDArray[np.uint8], number: int) -> NDArray[np.void]:
        """A view of a level, whose axes are the slice, then the bits of y and of x, from the highest."""
        level, (y_shift, x_shift) = self.levels[number], self._tile_shifts
        texels = memory[self.span(number).start : self.span(number).stop].view(f"V{self.texel_bytes}")
        tiles = texels.reshape(
            level.extent.depth, level.rows >> y_shift, level.pitch >> x_shift, *[2] * (y_shift + x_shift)
        )
        # In a tile, the lowest bit of a texel's number is x's, the next y's, and so on.
        bits = range(3, tiles.ndim)
        of_x, of_y = ([axis for axis in bits if (tiles.ndim - axis) % 2 == parity] for parity in (1, 0))
        return tiles.transpose(*itertools.chain([0, 1], of_y, [2], of_x))

    def descriptor_fields(self) -> dict[str, int]:
        depth, height, width = self.extent
        fields = {"width": width - 1, "height": height - 1, "last_level": self.level_count - 1}
        has_room = self.dimension <= Dimension.PLANE or not self.target.has(Feature.IMAGE_DIMENSION_FIELD)
        if (
            has_room
            and not self.has_tiles
            and self.levels[0].pitch <= 1 << image_fields(self.target)["width"].length
        ):
            fields["pitch"] = self.levels[0].pitch - 1
        return fields | {"depth": depth - 1, "last_layer": (depth - 1) * (self.dimension >= Dimension.CUBE)}
