"""The device's virtual addresses."""

import bisect
import collections
import contextlib
import ctypes
import weakref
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

    pointer_bytes = 8
    lowest = _FIRST_ADDRESS
    null_reach = 1 << 32  # below this, an address is taken for a null pointer plus an offset

    def __init__(self) -> None:
        self._mappings: list[Mapping] = []
        self._windows = [bytes(Window())]
        self._freed: collections.deque[Mapping] = collections.deque(maxlen=_FREED_REMEMBERED)
        self._next = self.lowest

    def reserve(self, size: int, holder: object = None) -> int:
        """The addresses are good for as long as `holder` lives or something is mapped there."""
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
        if address < self.lowest:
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


class NarrowAddressSpace(AddressSpace):
    """Of 32 bits, so addresses have to be used again. That waits until the end of the space is reached."""

    pointer_bytes = 4
    lowest = 1 << 24
    null_reach = lowest // 2
    _END = 1 << 32
    _GAPS = (1 << 22, _ALIGNMENT)  # the second is for when the first finds no room

    def __init__(self) -> None:
        super().__init__()
        self._held: list[tuple[int, int, weakref.ref[object]]] = []

    def reserve(self, size: int, holder: object = None) -> int:
        self._held = [each for each in self._held if each[2]() is not None]
        taken = sorted(
            [each[:2] for each in self._held] + [(each.start, each.end) for each in self._mappings]
        )
        places = (
            self._room(taken, first, size, gap) for gap in self._GAPS for first in (self._next, self.lowest)
        )
        start = next(filter(None, places), None)
        if start is None:
            raise InputError(f"cannot find {size:,} bytes of free addresses among the chip's 4 GiB")
        self._next = start + size
        if holder is not None:
            self._held.append((start, start + size, weakref.ref(holder)))
        self._freed = collections.deque(
            (each for each in self._freed if each.end <= start or each.start >= start + size),
            _FREED_REMEMBERED,
        )
        return start

    def _room(self, taken: Sequence[tuple[int, int]], first: int, size: int, gap: int) -> int | None:
        start = round_up(first + gap, _ALIGNMENT)
        for other_start, other_end in [*taken, (self._END, self._END)]:
            if start + size + gap <= other_start:
                return start
            start = max(start, round_up(other_end + gap, _ALIGNMENT))
        return None


def _start(mapping: Mapping) -> int:
    return mapping.start
