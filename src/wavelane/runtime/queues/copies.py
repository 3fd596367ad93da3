"""What the DMA engines do: copies, fills, and moving managed memory."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.host_memory import bytes_at
from wavelane.errors import InputError
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.host_arrays import extent_of, inspect_array
from wavelane.runtime.memory import Buffer, DeviceMemory
from wavelane.runtime.sparse import SparseBuffer
from wavelane.timing.homes import HOST, Homes, Leg, Side


class QueuedCopy(NamedTuple):
    size: int
    legs: Callable[[], Sequence[Leg]]
    commit: Callable[[], object]


class _End(NamedTuple):
    """One side of a copy, from its offset on."""

    side: Side
    contents: NDArray[np.uint8]
    type_name: str
    item_bytes: int
    mark_written: Callable[[int], None]
    owner: Any


def _end(what: str, value: Any, offset: Any, memory: DeviceMemory, *, is_written: bool = False) -> _End:
    if isinstance(value, Buffer) and value.memory is not memory:
        raise InputError(f"the {what} belongs to another Gpu")
    array = value.host_array if isinstance(value, Buffer) else inspect_array(value)
    if is_written and not array.writable:
        raise InputError(f"the {what} is read-only")
    skipped = whole_number(offset, f"the {what}'s offset", least=0) * value.dtype.itemsize
    if skipped > value.nbytes:
        raise InputError(f"the {what}'s offset, {offset:,}, is past its end")
    size, host = value.nbytes - skipped, extent_of(array.owner).host + array.offset + skipped
    contents = np.frombuffer(bytes_at(host, size), np.uint8) if size else np.zeros(0, np.uint8)
    kind = str(value.dtype).removeprefix("torch."), value.dtype.itemsize
    if not isinstance(value, Buffer):
        return _End(HOST, contents, *kind, lambda _: None, array.owner)
    side = Side(
        memory.address_of(array._replace(offset=0)), extent_of(array.owner).size, array.offset + skipped
    )
    mapping = memory.mapping_of(array)
    return _End(side, contents, *kind, lambda size: mapping.mark_written(side.offset, size), array.owner)


def _size(count: Any, *ends: _End) -> int:
    """In bytes, of so many elements; or of all, which must then be equally many."""
    counts = [len(end.contents) // end.item_bytes for end in ends]
    if count is None and len(set(counts)) > 1:
        raise InputError(
            f"the destination has room for {counts[0]:,} elements, and the source has {counts[1]:,}"
        )
    count = counts[0] if count is None else whole_number(count, "count", least=0)
    if count > min(counts):
        raise InputError(f"count is {count:,}, but only {min(counts):,} elements follow the offset")
    return int(count) * ends[0].item_bytes


def copy(
    memory: DeviceMemory, to: Any, source: Any, to_offset: Any, source_offset: Any, count: Any
) -> QueuedCopy:
    target = _end("destination", to, to_offset, memory, is_written=True)
    origin = _end("source", source, source_offset, memory)
    if target.type_name != origin.type_name:
        raise InputError(f"a copy cannot convert {origin.type_name} to {target.type_name}")
    size = _size(count, target, origin)
    for value, end in ((to, target), (source, origin)):
        if isinstance(value, SparseBuffer):
            value.require_mapped(end.side.offset, size)

    def commit() -> None:
        target.contents[:size] = origin.contents[:size]
        target.mark_written(size)

    return QueuedCopy(size, lambda: memory.homes.copy_legs(target.side, origin.side, size), commit)


def prefetch(memory: DeviceMemory, buffer: Any, to: Any, offset: Any, count: Any) -> QueuedCopy:
    if not isinstance(buffer, Buffer) or buffer.kind != "managed":
        raise InputError('only a buffer from alloc(…, memory="managed") can be prefetched')
    if to not in ("device", "host"):
        raise InputError(f'a prefetch goes to "device" or "host", not to {to!r}')
    end = _end("buffer", buffer, offset, memory)
    return migration(memory.homes, end.side, _size(count, end), to_host=to == "host")


def migration(homes: Homes, side: Side, size: int, *, to_host: bool) -> QueuedCopy:
    return QueuedCopy(
        size,
        lambda: homes.migration_legs(side, size, to_host=to_host),
        lambda: homes.migrate(side, size, to_host=to_host),
    )
