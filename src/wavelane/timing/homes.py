"""Which allocations lie in the host's memory, and where each page of managed memory is now."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.chips import Chip

_ORDER, _READY_AT = 0, 1  # the fields of `records.system.Page`
Pages = NDArray[np.int64]


class Side(NamedTuple):
    """Where a copy reads or writes."""

    start: int  # of the allocation; zero for memory that only the host knows
    size: int
    offset: int = 0
    is_on_host: bool = False


class Leg(NamedTuple):
    """A piece of a copy, with each side in one kind of memory. A fill has no source."""

    to: Side
    source: Side | None
    size: int


HOST = Side(0, 0, is_on_host=True)


class Homes:
    """Allocations are known by their device address. Any that is not named here lies on the device."""

    def __init__(self, chip: Chip, free_bytes: Callable[[], int]) -> None:
        self.free_bytes = free_bytes  # of the device, managed memory aside
        self._page, self._has_one_memory = chip.hardware.paging.page, chip.hardware.pcie.shares_memory
        self._recovers = chip.hardware.paging.recovers
        self.pinned: set[int] = set()
        self.managed: dict[int, Pages] = {}
        self._sizes: dict[int, int] = {}

    def pin(self, start: int) -> None:
        self.pinned.add(start)

    def manage(self, start: int, size: int) -> None:
        if size and not self._has_one_memory:
            self.managed[start], self._sizes[start] = np.zeros((-(-size // self._page), 2), np.int64), size

    def forget(self, start: int) -> None:
        self.pinned.discard(start)
        self.managed.pop(start, None)
        self._sizes.pop(start, None)

    def is_across_the_link(self, start: int) -> bool:
        return start in self.pinned and not self._has_one_memory

    def may_fault(self, starts: Iterable[int]) -> bool:
        managed = (self.managed[start] for start in starts if start in self.managed)
        return self._recovers and any(not pages[:, _ORDER].all() for pages in managed)

    def resident_bytes(self, start: int) -> int:
        is_resident = self.managed[start][:, _ORDER] > 0
        return int(is_resident.sum() * self._page - is_resident[-1] * (-self._sizes[start] % self._page))

    @property
    def latest_order(self) -> int:
        return max((int(pages[:, _ORDER].max()) for pages in self.managed.values()), default=0)

    @property
    def free_pages(self) -> int:
        resident = sum(np.count_nonzero(pages[:, _ORDER]) for pages in self.managed.values())
        return self.free_bytes() // self._page - int(resident)

    def settle(self) -> None:
        """While the chip is idle, no page is on its way, and new allocations have had their room."""
        for pages in self.managed.values():
            pages[:, _READY_AT] = 0
        self._evict_excess()

    def snapshot(self) -> dict[int, Pages]:
        return {start: pages.copy() for start, pages in self.managed.items()}

    def restore(self, snapshot: dict[int, Pages]) -> None:
        for start, pages in snapshot.items():
            if start in self.managed:
                self.managed[start][:] = pages

    def migrate(self, side: Side, size: int, *, to_host: bool) -> list[Leg]:
        """Move the pages that so many bytes touch, and give the copies that it takes."""
        if side.start not in self.managed or not size:
            return []
        orders = self.managed[side.start][:, _ORDER]
        wanted = np.arange(side.offset // self._page, (side.offset + size - 1) // self._page + 1)
        moving = wanted[(orders[wanted] > 0) == to_host]
        orders[moving] = 0 if to_host else self.latest_order + 1 + np.arange(len(moving))
        return [*self._evict_excess(), *self._page_legs(side.start, moving, to_host=to_host)]

    def migration_legs(self, side: Side, size: int, *, to_host: bool) -> list[Leg]:
        """Those that `migrate` would give."""
        before = self.snapshot()
        legs = self.migrate(side, size, to_host=to_host)
        self.restore(before)
        return legs

    def copy_legs(self, to: Side, source: Side | None, size: int) -> list[Leg]:
        """A copy leaves managed pages where they are."""
        edges = {0, size, *self._changes(to, size), *(self._changes(source, size) if source else ())}
        return [
            Leg(self._located(to, start), source and self._located(source, start), end - start)
            for start, end in itertools.pairwise(sorted(edges))
        ]

    def _changes(self, side: Side, size: int) -> list[int]:
        """How far into a copy its side passes from one memory to the other."""
        if side.start not in self.managed:
            return []
        pages = np.flatnonzero(np.diff(self.managed[side.start][:, _ORDER] > 0)) + 1
        return [each for each in (pages * self._page - side.offset).tolist() if 0 < each < size]

    def _located(self, side: Side, skipped: int) -> Side:
        offset, pages = side.offset + skipped, self.managed.get(side.start)
        is_away = pages is not None and not pages[offset // self._page, _ORDER]
        return side._replace(
            offset=offset, is_on_host=side.is_on_host or is_away or side.start in self.pinned
        )

    def _evict_excess(self) -> list[Leg]:
        """As after a fault, the pages that came first go first."""
        if not self.managed or (excess := -self.free_pages) <= 0:
            return []
        orders = np.concatenate([pages[:, _ORDER] for pages in self.managed.values()])
        last, legs = np.sort(orders[orders > 0])[:excess].max(initial=0), list[Leg]()
        for start, pages in self.managed.items():
            victims = np.flatnonzero((pages[:, _ORDER] > 0) & (pages[:, _ORDER] <= last))
            pages[victims, _ORDER] = 0
            legs += self._page_legs(start, victims, to_host=True)
        return legs

    def _page_legs(self, start: int, numbers: NDArray[np.int64], *, to_host: bool) -> Iterator[Leg]:
        size = self._sizes[start]
        for run in np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1):
            if len(run):
                first, end = int(run[0]) * self._page, min(size, (int(run[-1]) + 1) * self._page)
                yield Leg(
                    Side(start, size, first, to_host), Side(start, size, first, not to_host), end - first
                )
