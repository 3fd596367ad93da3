"""Where allocations lie in physical memory, which decides their cache sets and DRAM channels.

They are placed in the order in which launches use them, so timing does not depend on what else a program has
allocated or freed.
"""

from collections.abc import Iterable, Sequence

from wavelane.engine.state import Window, round_up
from wavelane.native import Arena
from wavelane.timing.homes import Homes
from wavelane.timing.records.memory import ARGUMENTS_END, HOST_START
from wavelane.timing.records.system import PageTable, Region

_PAGE = 2 << 20
_WITHIN_PAGE = 1 << 16  # of a device address, as much is kept as allocations are aligned to
SCRATCH_START = 1 << 56


class PhysicalMemory:
    def __init__(self) -> None:
        self._places: dict[int, int] = {}
        self._next = ARGUMENTS_END

    def place_of(self, start: int, size: int) -> int:
        """Of an allocation on the device. On the host it lies as far above `HOST_START`."""
        if start not in self._places:
            self._places[start] = self._next + start % _WITHIN_PAGE
            self._next += round_up(start % _WITHIN_PAGE + size + 1, _PAGE)
        return self._places[start]

    def describe(
        self,
        table: PageTable,
        windows: Sequence[Window],
        arguments: tuple[int, int],
        first: Iterable[int],
        homes: Homes,
        arena: Arena,
    ) -> None:
        """`arguments` is their window's start and physical address. Those at `first` are placed first."""
        sizes = {window.start: window.size for window in windows}
        self._places = {start: place for start, place in self._places.items() if start in sizes}
        self._places.update([arguments])
        for start in (*first, *sizes):
            self.place_of(start, sizes[start])
        regions = arena.array(Region, len(sizes))
        for index, (start, size) in enumerate(sizes.items()):
            physical = self._places[start] + HOST_START * homes.is_across_the_link(start)
            regions[index].set(start=start, end=start + size, physical=physical)
            if start in homes.managed:
                regions[index].set(pages=homes.managed[start].ctypes.data)
        table.set(regions=regions, region_count=len(sizes), last_region=regions[0])
