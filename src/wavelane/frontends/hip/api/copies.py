"""Copies and memsets. The program does the copying itself, once the simulator has checked the bounds."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.address_space import Mapping
from wavelane.frontends.hip.allocations import Kind, contents
from wavelane.frontends.hip.api.modules import variable_at
from wavelane.frontends.hip.channel import Rows
from wavelane.frontends.hip.registry import Extent, Int, PitchedPointer, Pointer, Size, api
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.runtime.queues.copies import QueuedCopy
from wavelane.timing.homes import HOST, Side

_WITHOUT_KERNELS = 1024  # a device-to-device copy that must not use the CUs


class Way(IntEnum):
    HOST_TO_HOST = 0
    TO_DEVICE = 1
    TO_HOST = 2
    DEVICE_TO_DEVICE = 3
    DEFAULT = 4


class _Side(NamedTuple):
    rows: Rows
    mapping: Mapping | None  # None for the program's own memory
    is_in_program: bool  # a module's variables are not

    def row(self, index: int, width: int) -> np.ndarray:
        assert self.mapping
        return contents(self.mapping)[self.rows.address + index * self.rows.pitch - self.mapping.start :][
            :width
        ]

    @property
    def place(self) -> Side:
        mapping = self.mapping
        return Side(mapping.start, mapping.size, self.rows.address - mapping.start) if mapping else HOST

    def mark_written(self, width: int, count: int) -> None:
        if self.mapping and self.mapping.unwritten:
            width, count = (width * count, 1) if self.rows.pitch == width else (width, count)
            for index in range(count):
                self.mapping.mark_written(
                    self.rows.address + index * self.rows.pitch - self.mapping.start, width
                )


def _side(hip: Runtime, rows: Rows, width: int, count: int, *, is_device: bool) -> _Side:
    require(rows.address)
    space, end = hip.memory.space, rows.address + (count - 1) * rows.pitch + width
    mapping, allocation = space.holding(rows.address), hip.allocations.holding(rows.address)
    if mapping is None and is_device:
        raise HipError(Status.INVALID_VALUE, f"{rows.address:#x} is not in any allocation")
    if mapping is None and (freed := space.freed_holding(rows.address)):
        raise HipError(Status.INVALID_VALUE, f"{freed.label} has been freed")
    if mapping and end > mapping.end:
        raise HipError(
            Status.INVALID_VALUE, f"it would end {end - mapping.end:,} bytes past the end of {mapping.label}"
        )
    if allocation and allocation.kind is Kind.REGISTERED:
        return _Side(rows, None, is_in_program=True)
    return _Side(rows, mapping, is_in_program=bool(allocation or not mapping))


def _is_queued(
    hip: Runtime, kind: str, to: _Side, source: _Side | None, size: int, commit: Callable[[], None]
) -> bool:
    """Where streams are timed, it takes its time in one. The caller does the work now unless that will.

    As in ROCm, the host waits for a copy of pageable memory even if it asked not to.
    """
    stream = hip.stream_of_call or hip.stream(0)
    if not (streams := hip.timed(stream.device)):
        return False
    is_queued = bool(hip.stream_of_call and to.mapping and (source is None or source.mapping))
    transfer = QueuedCopy(
        size,
        lambda: hip.memory.homes.copy_legs(to.place, source.place if source else None, size),
        commit if is_queued else lambda: None,
    )
    operation = streams.submit(stream, lambda queue, after: queue.transfer(kind, transfer, after))
    if not is_queued:
        streams.wait(operation)
        hip.require_sound(stream.device)
    return is_queued


def _copy_rows(hip: Runtime, to: Rows, source: Rows, width: int, count: int, way: int) -> None:
    way = Way.DEVICE_TO_DEVICE if way == _WITHOUT_KERNELS else way
    require(Way.HOST_TO_HOST <= way <= Way.DEFAULT, Status.INVALID_MEMCPY_DIRECTION)
    if not width or not count:
        return
    origin = _side(hip, source, width, count, is_device=way in (Way.TO_HOST, Way.DEVICE_TO_DEVICE))
    target = _side(hip, to, width, count, is_device=way in (Way.TO_DEVICE, Way.DEVICE_TO_DEVICE))
    target.mark_written(width, count)

    def copy_here() -> None:
        for index in range(count):
            target.row(index, width)[:] = origin.row(index, width)

    if _is_queued(hip, "copy", target, origin, width * count, copy_here):
        return
    if origin.is_in_program and target.is_in_program:
        hip.program.copy(to, source, width, count)
        return
    for index in range(count):
        from_address, to_address = source.address + index * source.pitch, to.address + index * to.pitch
        data = origin.row(index, width).tobytes() if origin.mapping else hip.program.read(from_address, width)
        if target.mapping:
            target.row(index, width)[:] = np.frombuffer(data, np.uint8)
        else:
            hip.program.write(to_address, data)


def read_rows(hip: Runtime, rows: Rows, width: int, count: int) -> NDArray[np.uint8]:
    origin = _side(hip, rows, width, count, is_device=False)
    if origin.mapping:
        return np.stack([origin.row(index, width) for index in range(count)])
    data = b"".join(hip.program.read(rows.address + index * rows.pitch, width) for index in range(count))
    return np.frombuffer(data, np.uint8).reshape(count, width)


def write_rows(hip: Runtime, rows: Rows, data: NDArray[np.uint8]) -> None:
    count, width = data.shape
    target = _side(hip, rows, width, count, is_device=False)
    target.mark_written(width, count)
    for index, row in enumerate(data):
        if target.mapping:
            target.row(index, width)[:] = row
        else:
            hip.program.write(rows.address + index * rows.pitch, row.tobytes())


@api("hipMemcpy", with_stream="hipMemcpyAsync hipMemcpyWithStream")
def copy(hip: Runtime, to: Pointer, source: Pointer, size: Size, way: Int) -> None:
    _copy_rows(hip, Rows(to), Rows(source), size, 1, way)


@api("hipMemcpyHtoD", with_stream="hipMemcpyHtoDAsync")
def copy_to_device(hip: Runtime, to: Pointer, source: Pointer, size: Size) -> None:
    copy(hip, to, source, size, Way.TO_DEVICE)


@api("hipMemcpyDtoH", with_stream="hipMemcpyDtoHAsync")
def copy_to_host(hip: Runtime, to: Pointer, source: Pointer, size: Size) -> None:
    copy(hip, to, source, size, Way.TO_HOST)


@api("hipMemcpyDtoD", with_stream="hipMemcpyDtoDAsync")
def copy_on_device(hip: Runtime, to: Pointer, source: Pointer, size: Size) -> None:
    copy(hip, to, source, size, Way.DEVICE_TO_DEVICE)


@api("hipMemcpyPeer", with_stream="hipMemcpyPeerAsync")
def copy_between_devices(
    hip: Runtime, to: Pointer, to_device: Int, source: Pointer, source_device: Int, size: Size
) -> None:
    require(hip.device(to_device) and hip.device(source_device))
    copy_on_device(hip, to, source, size)


@api("hipMemcpy2D", with_stream="hipMemcpy2DAsync")
def copy_2d(
    hip: Runtime,
    to: Pointer,
    pitch: Size,
    source: Pointer,
    source_pitch: Size,
    width: Size,
    height: Size,
    way: Int,
) -> None:
    require(width <= min(pitch, source_pitch), Status.INVALID_PITCH_VALUE)
    _copy_rows(hip, Rows(to, pitch), Rows(source, source_pitch), width, height, way)


def slice_at(pitched: Sequence[int], x: int, y: int, z: int) -> int:
    address, pitch, _, height = pitched
    require(address)
    return address + (z * height + y) * pitch + x


def copy_slices(hip: Runtime, wanted: Any) -> None:
    """hipMemcpy3D, between pitched pointers."""
    (width, height, depth), (x, y, z), (to_x, to_y, to_z) = wanted.extent, wanted.srcPos, wanted.dstPos
    (_, pitch, _, _), (_, source_pitch, _, _) = wanted.dstPtr, wanted.srcPtr
    # The last slice goes first, so that a copy which does not fit changes nothing.
    for index in reversed(range(depth if width and height else 0)):
        to, source = (
            slice_at(wanted.dstPtr, to_x, to_y, to_z + index),
            slice_at(wanted.srcPtr, x, y, z + index),
        )
        copy_2d(hip, to, pitch, source, source_pitch, width, height, wanted.kind)


def _inside_symbol(hip: Runtime, symbol: int, size: int, offset: int) -> int:
    address, room = variable_at(hip, symbol)
    require(offset + size <= room)
    return address + offset


@api("hipMemcpyToSymbol", with_stream="hipMemcpyToSymbolAsync")
def copy_to_symbol(
    hip: Runtime, symbol: Pointer, source: Pointer, size: Size, offset: Size, way: Int
) -> None:
    require(way not in (Way.HOST_TO_HOST, Way.TO_HOST), Status.INVALID_MEMCPY_DIRECTION)
    copy(hip, _inside_symbol(hip, symbol, size, offset), source, size, way)


@api("hipMemcpyFromSymbol", with_stream="hipMemcpyFromSymbolAsync")
def copy_from_symbol(hip: Runtime, to: Pointer, symbol: Pointer, size: Size, offset: Size, way: Int) -> None:
    require(way not in (Way.HOST_TO_HOST, Way.TO_DEVICE), Status.INVALID_MEMCPY_DIRECTION)
    copy(hip, to, _inside_symbol(hip, symbol, size, offset), size, way)


def fill(hip: Runtime, rows: Rows, value: int, value_bytes: int, values: int, count: int = 1) -> None:
    width = value_bytes * values
    if not width or not count:
        return
    target, element = _side(hip, rows, width, count, is_device=True), np.dtype(f"u{value_bytes}")
    target.mark_written(width, count)
    value %= 1 << 8 * value_bytes

    def fill_rows() -> None:
        for index in range(count):
            if target.mapping:
                target.row(index, width).view(element).fill(value)
            else:
                hip.program.write(
                    rows.address + index * rows.pitch, np.full(values, value, element).tobytes()
                )

    if not _is_queued(hip, "fill", target, None, width * count, fill_rows):
        fill_rows()


@api("hipMemset hipMemsetD8", with_stream="hipMemsetAsync hipMemsetD8Async")
def fill_bytes(hip: Runtime, to: Pointer, value: Int, count: Size) -> None:
    fill(hip, Rows(to), value, 1, count)


@api("hipMemsetD16", with_stream="hipMemsetD16Async")
def fill_halves(hip: Runtime, to: Pointer, value: Int, count: Size) -> None:
    fill(hip, Rows(to), value, 2, count)


@api("hipMemsetD32", with_stream="hipMemsetD32Async")
def fill_dwords(hip: Runtime, to: Pointer, value: Int, count: Size) -> None:
    fill(hip, Rows(to), value, 4, count)


@api("hipMemset2D", with_stream="hipMemset2DAsync")
def fill_2d(hip: Runtime, to: Pointer, pitch: Size, value: Int, width: Size, height: Size) -> None:
    require(width <= pitch)
    fill(hip, Rows(to, pitch), value, 1, width, height)


@api("hipMemset3D", with_stream="hipMemset3DAsync")
def fill_3d(hip: Runtime, to: PitchedPointer, value: Int, extent: Extent) -> None:
    (width, height, depth), (_, pitch, _, _) = extent, to
    for index in reversed(range(depth if width and height else 0)):
        fill_2d(hip, slice_at(to, 0, 0, index), pitch, value, width, height)
