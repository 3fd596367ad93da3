"""The groups of a sample, and the rates that they show."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.native import Arena
from wavelane.native.columns import column
from wavelane.timing.records.sampling import Visit

Numbers = NDArray[np.int64]
Reals = NDArray[np.float64]


class Block(NamedTuple):
    """Places in the sample, at least a round of them, which stand for some groups that were left out."""

    start: int
    end: int
    left_out: int


class Visits:
    """A group's place in the sample decides its die, as its number does in the whole launch."""

    def __init__(self, capacity: int, dies: int, round_size: int) -> None:
        self.capacity, self.dies, self.round_size, self.count = capacity, dies, round_size, 0
        self._arena = Arena()
        self.records = self._arena.array(Visit, capacity)

    def __getitem__(self, field: str) -> Numbers:
        return column(self.records, self.count, field)

    def add(self, first: int, count: int) -> None:
        assert (first - self.count) % self.dies == 0 and 0 <= count <= self.capacity - self.count
        self.count += count
        self["number"][self.count - count :] = np.arange(first, first + count)

    def starts(self) -> Numbers:
        """Like `ends`, with the time of skipped laps."""
        return self["started_at"] + self["added_at_start"]

    def ends(self) -> Numbers:
        return self["ended_at"] + self["added_at_end"]

    def has_passed(self, block: Block) -> bool:
        """Whether every die has gone far enough for `per_group`."""
        end = block.end + self._reach
        return end <= self.count and bool(self["started_at"][end - self.dies : end].all())

    def per_group(self, running_total: Numbers, block: Block) -> Reals:
        """For each die, how much something grew from one group to the next.

        Groups often start a whole round at a time, so each edge of the block is the mean over a round.
        """
        before, after = (
            running_total[edge - self._reach : edge + self._reach].reshape(-1, self.dies).mean(axis=0)
            for edge in (block.start, block.end)
        )
        return np.asarray((after - before) / ((block.end - block.start) / self.dies))

    @property
    def _reach(self) -> int:
        return -(-self.round_size // (2 * self.dies)) * self.dies
