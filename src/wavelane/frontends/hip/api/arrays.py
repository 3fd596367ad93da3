"""Allocating arrays, and copies with them. Those are made at once, and take no simulated time."""

import dataclasses
import math
import struct
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.frontends.hip.allocations import Kind
from wavelane.frontends.hip.api import copies
from wavelane.frontends.hip.arrays import Array, MipmappedArray, array_at, making_image, texel_format
from wavelane.frontends.hip.channel import Rows
from wavelane.frontends.hip.layouts import Copy3D
from wavelane.frontends.hip.registry import Extent, Handle, Int, Pointer, Size, UInt, api
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import Status, require
from wavelane.isa.images import Dimension
from wavelane.runtime.images import layout

CHANNELS = struct.Struct("<5i")
_LAYERED, _CUBEMAP, _KNOWN_FLAGS = 1, 4, 15


def _dimension(height: int, depth: int, flags: int) -> Dimension:
    if flags & _CUBEMAP:
        return Dimension.CUBE
    if flags & _LAYERED:
        return Dimension.PLANES if height else Dimension.LINES
    return Dimension.VOLUME if depth else Dimension.PLANE if height else Dimension.LINE


def _new_array(hip: Runtime, channels_at: int, asked: tuple[int, ...], flags: int, levels: int) -> Array:
    (width, height, depth), channels = asked, CHANNELS.unpack(hip.program.read(channels_at, CHANNELS.size))
    require(not flags & ~_KNOWN_FLAGS and (height or not depth or flags & _LAYERED))
    with making_image(hip):
        extent = layout.Extent(depth or 1, height or 1, width)
        shape = layout.Layout(
            hip.chip.target, _dimension(height, depth, flags), extent, texel_format(channels).nbytes
        )
        shape = dataclasses.replace(shape, level_count=max(1, min(levels, shape.most_levels)))
    return Array(
        hip.allocations.by_start[hip.allocate(shape.nbytes, Kind.DEVICE)], shape, channels, asked, flags
    )


@api("hipMalloc3DArray")
def allocate_3d(hip: Runtime, out: Pointer, channels: Pointer, extent: Extent, flags: UInt) -> None:
    require(out)
    hip.create(out, _new_array(hip, channels, extent, flags, 1))


@api("hipMallocArray")
def allocate(hip: Runtime, out: Pointer, channels: Pointer, width: Size, height: Size, flags: UInt) -> None:
    allocate_3d(hip, out, channels, (width, height, 0), flags)


@api("hipMallocMipmappedArray")
def allocate_levels(
    hip: Runtime, out: Pointer, channels: Pointer, extent: Extent, levels: UInt, flags: UInt
) -> None:
    require(out)
    first = _new_array(hip, channels, extent, flags, levels)
    arrays = [dataclasses.replace(first, level=level) for level in range(first.layout.level_count)]
    hip.create(out, MipmappedArray([hip.handle_for(array) for array in arrays]))


@api("hipGetMipmappedArrayLevel")
def level_of(hip: Runtime, out: Pointer, handle: Handle, level: UInt) -> None:
    levels = hip.find(handle, MipmappedArray, Status.INVALID_VALUE).levels
    require(level < len(levels))
    hip.program.put_word(out, levels[level])


@api("hipFreeArray")
def free(hip: Runtime, handle: Handle) -> None:
    if handle:
        hip.free(array_at(hip, handle).allocation)
        del hip.objects[handle]


@api("hipFreeMipmappedArray")
def free_levels(hip: Runtime, handle: Handle) -> None:
    free(hip, hip.find(handle, MipmappedArray, Status.INVALID_VALUE).levels[0])
    del hip.objects[handle]


@api("hipGetChannelDesc")
def channels_of(hip: Runtime, out: Pointer, handle: Handle) -> None:
    hip.program.write(out, CHANNELS.pack(*array_at(hip, handle).channels))


class _Place(NamedTuple):
    """In an array, or else in pitched memory. `x` counts bytes."""

    array: int
    x: int = 0
    y: int = 0
    z: int = 0
    pitched: Sequence[int] = ()

    def rows(self, width: int, z: int) -> Rows:
        require(width <= self.pitched[1], Status.INVALID_PITCH_VALUE)
        return Rows(copies.slice_at(self.pitched, self.x, self.y, self.z + z), self.pitched[1])

    def within(self, texels: NDArray[np.uint8], shape: Sequence[int]) -> NDArray[np.uint8]:
        window = texels[self.z :, self.y :, self.x :][: shape[0], : shape[1], : shape[2]]
        require(window.shape == tuple(shape))
        return window


def _copy(hip: Runtime, to: _Place, source: _Place, shape: tuple[int, int, int], way: int) -> None:
    """`shape` is slices, rows and bytes."""
    require(copies.Way.HOST_TO_HOST < way <= copies.Way.DEFAULT, Status.INVALID_MEMCPY_DIRECTION)
    depth, height, width = shape
    if not math.prod(shape):
        return
    hip.settle()
    contents = array_at(hip, to.array).read() if to.array else None
    window = None if contents is None else to.within(contents, shape)
    if source.array:
        data = source.within(array_at(hip, source.array).read(), shape)
    else:
        data = np.stack([copies.read_rows(hip, source.rows(width, z), width, height) for z in range(depth)])
    if contents is not None and window is not None:
        window[...] = data
        array_at(hip, to.array).write(contents)
    else:
        for z in reversed(range(depth)):
            copies.write_rows(hip, to.rows(width, z), data[z])


@api("hipMemcpy2DToArray", with_stream="hipMemcpy2DToArrayAsync")
def copy_to(
    hip: Runtime,
    to: Handle,
    x: Size,
    y: Size,
    source: Pointer,
    pitch: Size,
    width: Size,
    height: Size,
    way: Int,
) -> None:
    require(to)
    _copy(hip, _Place(to, x, y), _Place(0, pitched=(source, pitch, 0, 0)), (1, height, width), way)


@api("hipMemcpy2DFromArray", with_stream="hipMemcpy2DFromArrayAsync")
def copy_from(
    hip: Runtime,
    to: Pointer,
    pitch: Size,
    source: Handle,
    x: Size,
    y: Size,
    width: Size,
    height: Size,
    way: Int,
) -> None:
    require(source)
    _copy(hip, _Place(0, pitched=(to, pitch, 0, 0)), _Place(source, x, y), (1, height, width), way)


def _as_rows(hip: Runtime, handle: int, size: int) -> tuple[int, int]:
    """The width and height of so many bytes: part of a row, or whole rows."""
    array = array_at(hip, handle)
    row = array.extent.width * array.layout.texel_bytes
    require(size <= row or size % row == 0)
    return min(size, row), max(1, size // row)


@api("hipMemcpyToArray")
def copy_bytes_to(hip: Runtime, to: Handle, x: Size, y: Size, source: Pointer, size: Size, way: Int) -> None:
    width, height = _as_rows(hip, to, size)
    copy_to(hip, to, x, y, source, width, width, height, way)


@api("hipMemcpyFromArray")
def copy_bytes_from(
    hip: Runtime, to: Pointer, source: Handle, x: Size, y: Size, size: Size, way: Int
) -> None:
    width, height = _as_rows(hip, source, size)
    copy_from(hip, to, width, source, x, y, width, height, way)


@api("hipMemcpy3D", with_stream="hipMemcpy3DAsync")
def copy_3d(hip: Runtime, parameters: Pointer) -> None:
    """With an array, its positions and the width count texels."""
    wanted = hip.program.read_record(parameters, Copy3D)
    sizes = {array_at(hip, each).layout.texel_bytes for each in (wanted.dstArray, wanted.srcArray) if each}
    if not sizes:
        copies.copy_slices(hip, wanted)
        return
    require(len(sizes) == 1)
    size, (width, height, depth) = sizes.pop(), wanted.extent
    sides = (wanted.dstArray, wanted.dstPos, wanted.dstPtr), (wanted.srcArray, wanted.srcPos, wanted.srcPtr)
    to, source = (
        _Place(array, x * (size if array else 1), y, z, pitched) for array, (x, y, z), pitched in sides
    )
    _copy(hip, to, source, (depth or 1, height or 1, width * size), wanted.kind)
