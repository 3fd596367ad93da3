"""Partly resident buffers: a range of addresses whose pages are mapped and unmapped one by one."""

import mmap
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wavelane.errors import InputError
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.memory import Buffer, DeviceMemory, Part, checked_layout

PAGE_BYTES = 64 << 10
LARGEST_RESERVATION = 1 << 40
_NO_RESERVE = 0x4000 if hasattr(mmap, "MADV_HUGEPAGE") else 0  # Linux would count untouched pages too


class SparseBuffer(Buffer):
    """Only mapped pages take memory. A kernel that touches another one faults."""

    page_bytes = PAGE_BYTES

    def __init__(self, memory: DeviceMemory, shape: int | Sequence[int], dtype: DTypeLike) -> None:
        lengths, element, size = checked_layout(shape, dtype)
        if not 0 < size <= LARGEST_RESERVATION:
            raise InputError(f"can reserve 1 to {LARGEST_RESERVATION:,} bytes, not {size:,}")
        try:
            self._backing = mmap.mmap(-1, size, mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _NO_RESERVE)
        except OSError as error:
            raise InputError(f"this computer cannot reserve {size:,} bytes: {error.strerror}") from None
        array = np.ndarray(lengths, element, self._backing)
        self._is_mapped = np.zeros(-(-size // PAGE_BYTES), bool)
        with memory.lock:
            self._start = memory.space.reserve(size, self)
            memory.map(array, self._start, self._parts(size))
            super().__init__(memory, array)

    @property
    def pages(self) -> int:
        return len(self._is_mapped)

    @property
    def mapped(self) -> NDArray[np.bool_]:
        """For each page."""
        return self._is_mapped.copy()

    @property
    def resident_bytes(self) -> int:
        return PAGE_BYTES * int(np.count_nonzero(self._is_mapped))

    def map(self, first: int, count: int = 1) -> None:
        """Give pages memory, which reads as zeros. Those that have it keep their contents."""
        self._change(first, count, to_mapped=True)

    def unmap(self, first: int, count: int = 1) -> None:
        """Their contents are lost. Queued work is done first."""
        self._change(first, count, to_mapped=False)

    def require_mapped(self, offset: int, size: int) -> None:
        first = offset // PAGE_BYTES
        pages = self._is_mapped[first : -(-(offset + size) // PAGE_BYTES)]
        if size and not pages.all():
            raise InputError(f"page {first + int(pages.argmin()):,} of the buffer is not mapped")

    def numpy(self) -> NDArray[Any]:
        """With zeros for the pages that are not mapped."""
        with self.memory.lock:
            self.memory.settle()
            try:
                copy = np.zeros(self.shape, self._contents().dtype)
            except MemoryError:
                raise InputError(f"cannot copy all {self.nbytes:,} bytes; a queue can copy a part") from None
            to, source = copy.reshape(-1).view(np.uint8), np.frombuffer(self._backing, np.uint8)
            for part in self._parts(self.nbytes):
                to[part.offset :][: part.size] = source[part.offset :][: part.size]
            return copy

    def write(self, array: ArrayLike) -> None:
        self.require_mapped(0, self.nbytes)
        super().write(array)

    def _change(self, first: Any, count: Any, *, to_mapped: bool) -> None:
        first, count = whole_number(first, "the first page", least=0), whole_number(count, "count", least=0)
        if first + count > self.pages:
            raise InputError(
                f"the buffer has pages 0 to {self.pages - 1:,}, and no page {first + count - 1:,}"
            )
        memory, array, pages = self.memory, self._contents(), self._is_mapped[first : first + count]
        with memory.lock:
            memory.settle()
            if to_mapped:
                memory.require_free(PAGE_BYTES * int(np.count_nonzero(~pages)))
            else:
                self._clear(first + np.flatnonzero(pages))
            pages[:] = to_mapped
            memory.release(id(array), remember=False)
            memory.map(array, self._start, self._parts(self.nbytes), self.resident_bytes)

    def _clear(self, pages: NDArray[np.intp]) -> None:
        contents = np.frombuffer(self._backing, np.uint8)
        for start in (pages * PAGE_BYTES).tolist():
            contents[start : start + PAGE_BYTES] = 0
            self._backing.madvise(mmap.MADV_DONTNEED, start, min(PAGE_BYTES, self.nbytes - start))

    def _parts(self, size: int) -> list[Part]:
        """One for each run of mapped pages, and an empty one for each gap."""
        edges = np.flatnonzero(np.diff(self._is_mapped)) + 1
        starts = [0, *(edges * PAGE_BYTES).tolist()]
        return [
            Part(start, end - start, True, "a partly resident buffer")
            if self._is_mapped[start // PAGE_BYTES]
            else Part(start, 0, True, "a partly resident buffer", gap=end - start)
            for start, end in zip(starts, [*starts[1:], size], strict=True)
        ]
