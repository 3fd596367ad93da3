"""The groups that a sample leaves out, and how much work the engine finds in them."""

from collections.abc import Iterator

import numpy as np

from wavelane.timing.sampling.visits import Numbers, Reals

_BATCH_WAVES = 1 << 22
_PILOT_GROUPS = 256
_SURVEYED_FOR_EACH_SAMPLED = 8


class Survey:
    """A gap is a run of groups that were left out. Sums are by gap and die."""

    def __init__(self, sampled: Numbers, total: int, dies: int) -> None:
        edges = np.concatenate([[-1], sampled, [total]])
        (self.places,) = np.nonzero(np.diff(edges) > 1)  # in the sample, of the group after each gap
        self._starts = edges[self.places] + 1
        self._sizes = edges[self.places + 1] - self._starts
        self._dies, self._sampled = dies, len(sampled)
        self.left_out = int(self._sizes.sum())
        self._counts, self._sums, self._squares = np.zeros((3, len(self.places), dies))
        # The groups whose longest wave outlasts those of all later ones. No other can be the last to end.
        self.long_groups, self.long_waves = np.zeros((2, 0), np.int64)
        self.first_works = np.zeros(0, np.int64)

    def all_groups(self, waves: int, *, at_once: bool) -> Iterator[Numbers]:
        batch = max(1, self.left_out if at_once else _BATCH_WAVES // waves)
        for first in range(0, self.left_out, batch):
            yield self._numbers(np.arange(first, min(first + batch, self.left_out)))

    def some_groups(self) -> Iterator[Numbers]:
        """A few from all over the grid, and many more if those differ."""
        count = min(self.left_out, _SURVEYED_FOR_EACH_SAMPLED * self._sampled)
        if count:
            edges = np.linspace(0, self.left_out, count + 1).astype(np.int64)
            numbers = self._numbers(np.random.default_rng(0).integers(edges[:-1], edges[1:]))
            is_pilot = np.zeros(count, bool)
            is_pilot[np.random.default_rng(0).permutation(count)[:_PILOT_GROUPS]] = True
            yield numbers[is_pilot]
            if self._spread() and not is_pilot.all():
                yield numbers[~is_pilot]

    def _numbers(self, indices: Numbers) -> Numbers:
        firsts = self._sizes.cumsum() - self._sizes
        gaps = np.searchsorted(firsts, indices, side="right") - 1
        return np.asarray(indices + (self._starts - firsts)[gaps])

    def add(self, numbers: Numbers, wave_lengths: Numbers) -> None:
        works = wave_lengths.sum(axis=1)
        gaps = np.searchsorted(self._starts, numbers, side="right") - 1
        cells = gaps * self._dies + numbers % self._dies
        for sums, power in ((self._counts, 0), (self._sums, 1), (self._squares, 2)):
            sums += np.bincount(cells, works.astype(float) ** power, sums.size).reshape(sums.shape)
        if not len(self.first_works):
            self.first_works = works[: self._sampled]
        groups = np.concatenate([self.long_groups, numbers])
        order = np.argsort(groups, kind="stable")[::-1]
        lengths = np.concatenate([self.long_waves, wave_lengths.max(axis=1)])[order]
        outlasts = np.diff(np.maximum.accumulate(lengths), prepend=0) > 0
        self.long_groups, self.long_waves = groups[order][outlasts][::-1], lengths[outlasts][::-1]

    @property
    def is_complete(self) -> bool:
        return bool(self._counts.sum() == self.left_out)

    def groups(self) -> Reals:
        before, until = (
            (edge[:, None] + self._dies - 1 - np.arange(self._dies)) // self._dies
            for edge in (self._starts, self._starts + self._sizes)
        )
        return np.asarray(until - before, float)

    def work(self) -> Reals:
        """In instructions."""
        means = np.where(self._counts > 0, self._sums / np.maximum(self._counts, 1), self._mean())
        return np.asarray(self.groups() * means)

    def error(self) -> float:
        """The relative standard error of the work in all gaps."""
        count = self._counts.sum()
        return float(self._spread() * np.sqrt((1 - count / self.left_out) / count)) if count else 0.0

    def _mean(self) -> float:
        return float(self._sums.sum() / max(1, self._counts.sum()))

    def _spread(self) -> float:
        mean_square = self._squares.sum() / self._counts.sum()
        return float(np.sqrt(max(0, mean_square / self._mean() ** 2 - 1)))
