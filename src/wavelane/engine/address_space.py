"""The device's virtual addresses."""

import bisect
import collections
import contextlib
import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wavelane.engine.state import Window, round_up
from wavelane.engine.unwritten import Unwritten
from wavelane.errors import InputError
from wavelane.semantics.wave import SCRATCH_ADDRESS

_FIRST_ADDRESS = 0x10_0000_0000
_ALIGNMENT = 1 << 16
# Addresses are never used twice. Gaps begin at 4 GiB, which no 32-bit offset can cross, and narrow as the
# first half of the space fills up, so that hundreds of millions of allocations still fit.
_WIDE_GAPS_END = _FIRST_ADDRESS + (1 << 46)
_GAP_SHIFT = 14
_FREED_REMEMBERED = 1024


@dataclass(eq=False)
class Mapping:
    start: int
    size: int
    host: int
    writable: bool
    label: str
    is_freed: bool = False
    is_retired: bool = False  # freed, but kept for work that was queued before
    stands_for_missing_service: bool = False
    gap: int = 0  # bytes from its start on that are reserved, but have no memory
    unwritten: Unwritten | None = None  # None once all of it counts as having a value

    @property
    def end(self) -> int:
        return self.start + self.size

    def mark_written(self, offset: int, size: int) -> None:
        """The host has given these bytes a value."""
        if size == self.size:
            self.unwritten = None
        elif self.unwritten:
            self.unwritten.mark_written(offset, size)


class AddressSpace:
    """Whoever maps host memory keeps it alive until it is unmapped, and changes nothing during a launch."""

    def __init__(self) -> None:
        self._mappings: list[Mapping] = []
        self._windows = [bytes(Window())]
        self._freed: collections.deque[Mapping] = collections.deque(maxlen=_FREED_REMEMBERED)
        self._next = _FIRST_ADDRESS

    def reserve(self, size: int) -> int:
        start = self._next
        gap = max(_ALIGNMENT, (_WIDE_GAPS_END - start) >> _GAP_SHIFT)
        if start + size + gap > SCRATCH_ADDRESS:
            raise InputError("this Gpu has used up its virtual addresses; make a new one")
        self._next = round_up(start + size + gap, _ALIGNMENT)
        return start

    def map(
        self, host: int, size: int, label: str, *, writable: bool = True, at: int | None = None
    ) -> Mapping:
        mapping = Mapping(self.reserve(size) if at is None else at, size, host, writable, label)
        self._insert(mapping)
        return mapping

    def unmap(self, mapping: Mapping, *, remember: bool = True) -> None:
        if not mapping.is_freed:
            mapping.is_freed = True
            self._remove(mapping)
            if remember:
                self._freed.append(mapping)

    def holding(self, address: int, size: int = 1) -> Mapping | None:
        index = bisect.bisect_right(self._mappings, address, key=_start) - 1
        return self._mappings[index] if index >= 0 and address + size <= self._mappings[index].end else None

    def freed_holding(self, address: int) -> Mapping | None:
        if not _FIRST_ADDRESS <= address < self._next:
            return None
        return next((each for each in self._freed if each.start <= address < each.end), None)

    @contextlib.contextmanager
    def hiding(self, mappings: Sequence[Mapping]) -> Iterator[None]:
        mappings = [mapping for mapping in mappings if not mapping.is_freed]
        for mapping in mappings:
            self._remove(mapping)
        try:
            yield
        finally:
            for mapping in mappings:
                if not mapping.is_freed:
                    self._insert(mapping)

    def nearest(self, address: int) -> Mapping | None:
        def distance(mapping: Mapping) -> int:
            return max(mapping.start - address, address - mapping.end - mapping.gap + 1, 0)

        return min((*self._mappings, *self._freed), key=distance, default=None)

    @property
    def mappings(self) -> Sequence[Mapping]:
        """In the order of their addresses."""
        return self._mappings

    def starts(self) -> set[int]:
        return set(map(_start, self._mappings))

    def windows(self) -> ctypes.Array[Window]:
        """For native code: sorted, after an empty one at address zero."""
        return (Window * len(self._windows)).from_buffer_copy(b"".join(self._windows))

    def protect(self, mapping: Mapping, is_writable: bool) -> None:
        mapping.writable = is_writable
        if not mapping.is_freed:
            self._remove(mapping)
            self._insert(mapping)

    def _insert(self, mapping: Mapping) -> None:
        index = bisect.bisect_right(self._mappings, mapping.start, key=_start)
        window = Window(mapping.start, mapping.size, mapping.size * mapping.writable, mapping.host, True)
        self._mappings.insert(index, mapping)
        self._windows.insert(index + 1, bytes(window))

    def _remove(self, mapping: Mapping) -> None:
        index = self._mappings.index(mapping, bisect.bisect_left(self._mappings, mapping.start, key=_start))
        del self._mappings[index], self._windows[index + 1]


def _start(mapping: Mapping) -> int:
    return mapping.start
