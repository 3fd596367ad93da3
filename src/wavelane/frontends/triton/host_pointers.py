"""Tensors that a program has taken the address of, to put it in a table for a kernel."""

import contextlib
import weakref
from collections.abc import Iterator
from typing import Any, NamedTuple

from wavelane.runtime.host_arrays import extent_of
from wavelane.runtime.memory import DeviceMemory


class _Span(NamedTuple):
    start: int
    end: int


class HostPointers:
    """`data_ptr()` has to stay the host's address, so kernels find these storages there too."""

    def __init__(self, memory: DeviceMemory) -> None:
        self._memory = memory
        self._storages = weakref.WeakValueDictionary[int, Any]()

    def __bool__(self) -> bool:
        return bool(self._storages)

    def expose(self, storage: Any) -> None:
        self._storages[id(storage)] = storage

    @contextlib.contextmanager
    def mapped(self) -> Iterator[None]:
        space, kept_alive = self._memory.space, list(self._storages.values())
        with self._memory.lock, contextlib.ExitStack() as cleanup:
            for start, end in _spans(kept_alive):
                mapping = space.map(start, end - start, "a tensor that was reached by data_ptr()", at=start)
                cleanup.callback(space.unmap, mapping, remember=False)
            yield


def _spans(storages: list[Any]) -> list[_Span]:
    """Storages overlap if they were made from views of one NumPy array."""
    spans: list[_Span] = []
    for start, size, _ in sorted(map(extent_of, storages)):
        if spans and start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(spans[-1].end, start + size))
        elif start and size:
            spans.append(_Span(start, start + size))
    return spans
