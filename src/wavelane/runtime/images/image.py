"""An image on the device, with the descriptor through which kernels reach it."""

import copy
import dataclasses
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wavelane.chips import Chip
from wavelane.errors import InputError, Unsupported, unknown_name
from wavelane.isa import Feature
from wavelane.isa.images import Dimension
from wavelane.runtime.host_arrays import as_array, in_native_order
from wavelane.runtime.images.descriptors import descriptor_of
from wavelane.runtime.images.formats import MOST_CHANNELS, TexelFormat
from wavelane.runtime.images.layout import Extent, Layout
from wavelane.runtime.images.sampler import Sampler
from wavelane.runtime.memory import Buffer, DeviceMemory, checked_layout, same_values

# Each with the axes of an array that holds it, before that of the channels.
KINDS = {
    "1d": (Dimension.LINE, ("width",)),
    "1d_buffer": (Dimension.LINE, ("width",)),
    "1d_array": (Dimension.LINES, ("depth", "width")),
    "2d": (Dimension.PLANE, ("height", "width")),
    "2d_array": (Dimension.PLANES, Extent._fields),
    "3d": (Dimension.VOLUME, Extent._fields),
    "cube": (Dimension.CUBE, Extent._fields),
}


def declared_kind(type_name: str | None) -> str | None:
    """Of an OpenCL parameter."""
    declared = re.fullmatch(r"image(\dd(?:_array|_buffer)?)(?:_depth)?_t", type_name or "")
    return declared[1] if declared else None


class Image:
    """The argument for `image2d_t` and its kin, or for a HIP texture or surface object."""

    def __init__(
        self, buffer: Buffer, layout: Layout, texel: TexelFormat, kind: str, shape: tuple[int, ...]
    ) -> None:
        self.buffer, self.kind, self.shape, self.dtype = buffer, kind, shape, texel.dtype
        self.levels, self._layout, self._texel = layout.level_count, layout, texel
        self._address = buffer.memory.address_of(buffer.host_array)
        self.descriptor = descriptor_of(layout, texel, self._address, Sampler())

    def __repr__(self) -> str:
        return f"<Image {self.kind} {self.dtype}{list(self.shape)}>"

    def with_sampler(self, sampler: Sampler) -> "Image":
        """The same texels, as a HIP texture object that samples like this."""
        if not isinstance(sampler, Sampler):
            raise InputError(f"expected a Sampler, not {type(sampler).__name__}")
        texture = copy.copy(self)
        texture.descriptor = descriptor_of(self._layout, self._texel, self._address, sampler)
        return texture

    def level_shape(self, level: int) -> tuple[int, ...]:
        if not isinstance(level, int | np.integer) or not 0 <= level < self.levels:
            raise InputError(f"the image has the levels 0 to {self.levels - 1}, not {level!r}")
        axes = KINDS[self.kind][1]
        return *(getattr(self._layout.levels[level].extent, axis) for axis in axes), *self.shape[len(axes) :]

    def numpy(self, level: int = 0) -> NDArray[Any]:
        """A copy of a level."""
        shape = self.level_shape(level)
        with self.buffer.on_host() as memory:
            return (
                self._layout.read(memory, level).view(self.dtype)[..., : self._texel.channels].reshape(shape)
            )

    def write(self, array: ArrayLike, level: int = 0) -> None:
        """Replace a level. The values are converted if that keeps their kind."""
        shape, texel = self.level_shape(level), self._texel
        values, extent = _texels_of(array), self._layout.levels[level].extent
        if values.shape != shape:
            raise InputError(
                f"level {level} of the image has the shape {shape}, and the array {values.shape}"
            )
        texels = np.zeros((*extent, texel.stored_channels), self.dtype)
        try:
            texels[..., : texel.channels] = same_values(values, self.dtype).reshape(*extent, -1)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot write that to an image of {self.dtype}: {error}") from None
        with self.buffer.on_host(writes=self._layout.span(level)) as memory:
            self._layout.write(memory, level, texels.view(np.uint8))

    def free(self) -> None:
        self.buffer.free()


def _texels_of(array: ArrayLike) -> NDArray[Any]:
    values = as_array(array, "cannot make an image of that")
    return values.astype(in_native_order(values.dtype), copy=False)


def _usual_kind(shape: Sequence[int]) -> str:
    is_picture = len(shape) == 2 or (len(shape) == 3 and shape[-1] <= MOST_CHANNELS)
    return "2d" if is_picture else "1d" if len(shape) < 2 else "3d"


def unset_image(
    memory: DeviceMemory,
    chip: Chip,
    shape: int | Sequence[int],
    dtype: DTypeLike,
    kind: str | None,
    *,
    levels: int | None,
    tiled: bool,
    **format_options: Any,
) -> Image:
    if not chip.target.has(Feature.IMAGES):
        raise Unsupported(f"{chip.name} has no image instructions that wavelane can run")
    lengths, element, _ = checked_layout(shape, dtype)
    if (kind := kind or _usual_kind(lengths)) not in KINDS:
        raise unknown_name("kind of image", str(kind), KINDS)
    dimension, axes = KINDS[kind]
    if len(lengths) - len(axes) not in (0, 1):
        raise InputError(
            f"a {kind} image has the axes {', '.join(axes)}, and perhaps channels; not {tuple(lengths)}"
        )
    texel = TexelFormat.of(element, [*lengths, 1][len(axes)], **format_options)
    extent = Extent(1, 1, 1)._replace(**dict(zip(axes, lengths, strict=False)))
    layout = Layout(
        chip.target, dimension, extent, texel.nbytes, is_tiled=bool(tiled), is_buffer=kind == "1d_buffer"
    )
    if not isinstance(levels, int | np.integer | None):
        raise InputError(f"the number of levels must be a whole number or None, not {levels!r}")
    layout = dataclasses.replace(layout, level_count=layout.most_levels if levels is None else int(levels))
    return Image(memory.allocate(layout.nbytes, np.uint8), layout, texel, kind, tuple(lengths))


def image_of(
    memory: DeviceMemory,
    chip: Chip,
    array: ArrayLike,
    kind: str | None,
    *,
    mipmaps: bool | Sequence[ArrayLike],
    **options: Any,
) -> Image:
    values = _texels_of(array)
    if not isinstance(mipmaps, bool | list | tuple):
        raise InputError(f"mipmaps must be True, False or a list of arrays, not {type(mipmaps).__name__}")
    given = [] if isinstance(mipmaps, bool) else list(mipmaps)
    image = unset_image(
        memory,
        chip,
        values.shape,
        values.dtype,
        kind,
        levels=None if mipmaps is True else 1 + len(given),
        **options,
    )
    for level in range(image.levels):
        if level:
            values = _texels_of(given[level - 1]) if given else _shrunk(values, image.level_shape(level))
        image.write(values, level)
    return image


def _shrunk(values: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    """Each texel is the mean of those that it covers."""
    means = values.astype(np.float64)
    for axis, (old, new) in enumerate(zip(values.shape, shape, strict=True)):
        edges = np.arange(new + 1) * old // new
        counts = np.diff(edges).reshape(-1, *[1] * (values.ndim - axis - 1))
        means = np.add.reduceat(means, edges[:-1], axis) / counts
    return (means if values.dtype.kind == "f" else np.rint(means)).astype(values.dtype)
