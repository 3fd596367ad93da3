"""Stands in for the memory traffic of what is skipped: it is counted, and it fills the large caches."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wavelane.native import Array
from wavelane.native.columns import words_of
from wavelane.timing.machine import Machine
from wavelane.timing.memory.placeholders import ALL_DIRTY
from wavelane.timing.model import compiled_model
from wavelane.timing.records.memory import SECTOR_SHIFT, Cache, Traffic
from wavelane.timing.sampling.visits import Numbers, Reals

FIELDS = list(Traffic.FIELDS)
_CLAIMS, _DIRTIED = FIELDS.index("claims"), FIELDS.index("dirtied_sectors")


class _Filling(NamedTuple):
    name: str
    caches: list[Cache]
    lines: int  # of all together


class UnseenTraffic:
    def __init__(self, machine: Machine, footprint: int) -> None:
        """A cache that has room for `footprint` bytes is left alone."""
        records = {name: level.traffic for name, level in machine.hierarchy.levels.items()}
        records["dram"] = machine.gpu.memory.dram.traffic
        self.counted: dict[str, Numbers] = {
            name: words_of(Array(traffic.address, Traffic), 1)[0] for name, traffic in records.items()
        }
        self.unseen: dict[str, Reals] = {name: np.zeros(len(FIELDS)) for name in records}
        self._last = {name: counts.copy() for name, counts in self.counted.items()}
        self._fillings = [
            each
            for each in _written_back(machine)
            if each.lines << each.caches[0].level.line_shift < footprint * len(each.caches)
        ]
        self._placed = {each.name: 0 for each in self._fillings}

    def account(self, weight: float) -> None:
        """The traffic since the last call stands for so many times as much.

        Placeholders come only until this launch has filled a cache. More would push out lines that the
        skipped parts keep in use.
        """
        for name, counts in self.counted.items():
            self.unseen[name] += (counts - self._last[name]) * (weight - 1)
            self._last[name] = counts.copy()
        for filling in self._fillings:
            room = filling.lines - self.counted[filling.name][_CLAIMS] - self._placed[filling.name]
            self._place(filling, room, is_written=True)

    def filled_share(self) -> float:
        """Of the last cache to fill up; or zero, if none will."""
        shares = (self.counted[each.name][_CLAIMS] / each.lines for each in self._fillings)
        return float(min(shares, default=0))

    def settle(self) -> None:
        """After the launch, so that the next does not find the sample's lines where they would be gone."""
        for filling in self._fillings:
            self._place(filling, filling.lines, is_written=filling.name != "l2")

    def _place(self, filling: _Filling, room: int, *, is_written: bool) -> None:
        """All that is written in the L2 comes to the next level too, if only later."""
        shift = filling.caches[0].level.line_shift - SECTOR_SHIFT
        dirtied = self.unseen["l2"][_DIRTIED] / (1 << shift)
        claimed = max(self.unseen[filling.name][_CLAIMS], dirtied)
        each = int(min(claimed - self._placed[filling.name], room)) // len(filling.caches)
        if each > 0:
            for cache in filling.caches:
                dirty_share = int(ALL_DIRTY * dirtied / claimed) * is_written
                compiled_model().add_placeholders(cache.address, each, dirty_share)
            self._placed[filling.name] += each * len(filling.caches)


def _written_back(machine: Machine) -> Iterator[_Filling]:
    l2s = [machine.gpu.l2s[index] for index in range(machine.gpu.l2_count)]
    last = l2s[0].below
    for name, caches in (("l2", l2s), ("infinity_cache", [last] if last else [])):
        if caches:
            yield _Filling(name, caches, len(caches) * caches[0].level.sets * caches[0].level.ways)
