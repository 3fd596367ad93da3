"""Where an image's texels lie in memory, and moving one for each lane.

Levels follow each other, and so do the slices of a level. A slice is rows of tiles, which hold their texels
in Morton order. A linear image has tiles of one texel. `runtime/images/layout.py` is the host's side.
"""

from collections.abc import Callable
from typing import NamedTuple

from wavelane.isa.images import TILE_BYTES, row_alignment
from wavelane.semantics.images.descriptors import Image
from wavelane.semantics.language import U32, U64, LaneArray, Lanes, Variable, counting, select, when
from wavelane.semantics.memory.texels import CHANNELS
from wavelane.semantics.memory.transfers import Staging, scope_of
from wavelane.semantics.refusals import Refusal
from wavelane.semantics.wave import Access, Piece, Space, Step, Wave

_TEXEL_SIZES = (1, 2, 4, 8, 16)


class Level(NamedTuple):
    """In bytes."""

    start: U32
    row: U32  # of tiles
    slice: U32


def _spread(bits: U32) -> U32:
    """Four of them, with a zero after each."""
    pairs = (bits | bits << 2) & 0x33
    return (pairs | pairs << 1) & 0x55


def _round_up(count: U32, shift: U32) -> U32:
    return (((count - 1) >> shift) + 1) << shift


class Surface:
    def __init__(self, wave: Wave, step: Step, image: Image) -> None:
        image.require_texels()
        self._wave, self._step, self._image, self._size = wave, step, image, image.format.size
        self._offsets, self.texels = LaneArray.temporary(wave.size), Staging(wave, CHANNELS)
        self._size_shift = self._size.max(1).trailing_zeros()
        tile_shift = select(image.is_tiled, TILE_BYTES.bit_length() - 1 - self._size_shift, 0)
        self._x_shift, self._y_shift = (tile_shift + 1) >> 1, tile_shift >> 1
        linear_shift = row_alignment(wave.target).bit_length() - 1 - self._size_shift
        self._pitch_shift = select(image.is_tiled, self._x_shift, linear_shift)
        self._pitch = select(image.is_tiled, U32(0), image.pitch)
        total = Variable(U64(0))
        with counting(image.last_level + 1) as level:
            row, rows, slices = self._shape(level)
            total.value += row.to(U64) * rows.to(U64) * slices.to(U64)
        image.refuse(total.value >> 32 != 0, Refusal.HUGE_IMAGE)

    def _shape(self, level: U32) -> tuple[U32, U32, U32]:
        width, height, depth = self._image.extent(level)
        pitch = select((level == 0) & (self._pitch != 0), self._pitch, _round_up(width, self._pitch_shift))
        return pitch << (self._size_shift + self._y_shift), ((height - 1) >> self._y_shift) + 1, depth

    def level(self, number: U32) -> Level:
        start = Variable(U32(0).broadcast(number.width))
        with when(self._image.last_level != 0), counting(self._image.last_level) as earlier:
            row, rows, slices = self._shape(earlier)
            start.value += select(earlier < number, row * rows * slices, 0)
        row, rows, _ = self._shape(number)
        return Level(start.value, row, row * rows)

    def aim(self, lanes: Lanes, level: Level, x: U32, y: U32, z: U32) -> None:
        """Choose the texels of the next access."""
        x_tile, y_tile = x >> self._x_shift, y >> self._y_shift
        within = _spread(x - (x_tile << self._x_shift)) | _spread(y - (y_tile << self._y_shift)) << 1
        in_row = (x_tile << (self._x_shift + self._y_shift) | within) << self._size_shift
        self._offsets.write(lanes, level.start + z * level.slice + y_tile * level.row + in_row)

    def access(self, enabled: U64, size: int, *, is_atomic: bool = False) -> Access:
        piece = Piece(self._image.base, enabled, self._offsets.read)
        return Access(Space.GLOBAL, size, [piece], scope_of(self._step, is_atomic=is_atomic))

    def load(self, enabled: U64) -> None:
        self._by_size(enabled, lambda access: self._wave.load(access, self.texels.deliver))

    def store(self, enabled: U64) -> None:
        self._by_size(enabled, lambda access: self._wave.store(access, self.texels.supply))

    def _by_size(self, enabled: U64, perform: Callable[[Access], None]) -> None:
        for size in _TEXEL_SIZES:
            with when(self._size == size):
                perform(self.access(enabled, size))
