"""HIP's arrays: images in device memory, which a program reaches only by copies, textures and surfaces."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError
from wavelane.frontends.hip.allocations import Allocation, contents
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.isa import Feature
from wavelane.runtime.images.formats import TexelFormat
from wavelane.runtime.images.layout import Extent, Layout

_KINDS = "iuf"  # by hipChannelFormatKind


@dataclass(frozen=True, eq=False)
class Array:
    """One level of an image."""

    allocation: Allocation
    layout: Layout
    channels: tuple[int, ...]  # hipChannelFormatDesc
    asked: tuple[int, ...]  # the extent, with its zeros
    flags: int
    level: int = 0

    @property
    def extent(self) -> Extent:
        return self.layout.levels[self.level].extent

    def read(self) -> NDArray[np.uint8]:
        """By slice, row and byte."""
        return self.layout.read(contents(self.allocation.mapping), self.level).reshape(*self.extent[:2], -1)

    def write(self, texels: NDArray[np.uint8]) -> None:
        mapping, span = self.allocation.mapping, self.layout.span(self.level)
        self.layout.write(contents(mapping), self.level, texels.reshape(*self.extent, -1))
        mapping.mark_written(span.start, len(span))


@dataclass(frozen=True, eq=False)
class MipmappedArray:
    levels: Sequence[int]  # the handles of their arrays


def array_at(hip: Runtime, handle: int) -> Array:
    array = hip.find(handle, Array, Status.INVALID_VALUE)
    require(hip.allocations.by_start.get(array.allocation.mapping.start) is array.allocation)
    return array


@contextlib.contextmanager
def making_image(hip: Runtime) -> Iterator[None]:
    if not hip.chip.target.has(Feature.IMAGES):
        raise HipError(Status.NOT_SUPPORTED, f"{hip.chip.name} has no image instructions")
    try:
        yield
    except InputError as error:
        raise HipError(Status.INVALID_VALUE, str(error)) from None


def texel_format(
    channels: Sequence[int], *, is_normalised: bool = False, is_srgb: bool = False
) -> TexelFormat:
    *widths, kind = channels
    count = sum(map(bool, widths))
    is_regular = count in (1, 2, 4) and widths == [widths[0]] * count + [0] * (4 - count)
    if not (is_regular and 0 <= kind < len(_KINDS) and widths[0] in (8, 16, 32)[_KINDS[kind] == "f" :]):
        raise InputError(f"a texel cannot have channels of {widths} bits and of the kind {kind}")
    dtype = np.dtype(f"{_KINDS[kind]}{widths[0] // 8}")
    normalized = is_normalised and dtype.kind != "f"
    return TexelFormat.of(
        dtype, count, None, normalized=normalized, srgb=is_srgb and normalized and dtype == np.uint8
    )
