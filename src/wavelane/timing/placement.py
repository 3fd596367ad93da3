"""Where allocations lie in physical memory, which decides their cache sets and DRAM channels.

They are placed in the order in which launches use them, so timing does not depend on what else a program has
allocated or freed.
"""

from collections.abc import Iterable, Sequence

from wavelane.engine.state import Window, round_up
from wavelane.native import Arena
from wavelane.timing.records.memory import ARGUMENTS_END, Memory, Region

_PAGE = 2 << 20
_WITHIN_PAGE = 1 << 16  # of a device address, as much is kept as allocations are aligned to
SCRATCH_START = 1 << 56


class PhysicalMemory:
    def __init__(self) -> None:
        self._places: dict[int, int] = {}
        self._next = ARGUMENTS_END

    def describe(
        self, memory: Memory, windows: Sequence[Window], constants: int, first: Iterable[int], arena: Arena
    ) -> None:
        """The window at `constants` has the kernel's arguments. Those at the `first` addresses come next."""
        sizes = {window.start: window.size for window in windows}
        places = {start: place for start, place in self._places.items() if start in sizes}
        places[constants] = 0
        for start in (*first, *sizes):
            if start not in places:
                places[start] = self._next + start % _WITHIN_PAGE
                self._next += round_up(start % _WITHIN_PAGE + sizes[start] + 1, _PAGE)
        self._places = places
        regions = arena.array(Region, len(sizes))
        for index, (start, size) in enumerate(sizes.items()):
            regions[index].set(start=start, end=start + size, physical=places[start])
        memory.set(regions=regions, region_count=len(sizes), last_region=regions[0])

    def address_of(self, address: int) -> int:
        start = max(start for start in self._places if start <= address)
        return self._places[start] + address - start
