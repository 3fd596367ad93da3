"""Chooses the groups of a sample, a little ahead of the dispatcher.

The first and the last groups of the grid give the ramp and the tail. Between them come blocks, each of a few
runs of consecutive groups from its own part of the grid. The chip never drains between two runs.
"""

import math
from collections.abc import Callable, Iterator

import numpy as np

from wavelane.engine.state import round_up
from wavelane.timing.records import Launch
from wavelane.timing.records.memory import TICK_SHIFT
from wavelane.timing.sampling.visits import Block, Visits

# A round is as many groups as the chip holds.
_HEAD_ROUNDS, _FEWEST_TAIL_ROUNDS = 1.5, 0.75
_FEWEST_BLOCKS, _MOST_BLOCKS, _RUNS_IN_A_BLOCK = 4, 12, 4
_BLOCK_INSTRUCTIONS = 250_000  # where groups are short, the head and each block have so many
_USUAL_SHARE, _LARGEST_SHARE = 1 / 16, 1 / 2  # of the grid
_STEADY = 0.02  # the relative standard error of the blocks' rates
_STAGGER = 0.9  # of the time between groups that would just keep the chip full
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2
FEWEST_ROUNDS = (_HEAD_ROUNDS + 2 + _FEWEST_BLOCKS + _FEWEST_TAIL_ROUNDS) / _LARGEST_SHARE


def most_groups(total: int, round_size: int) -> int:
    """That a sample can have."""
    largest_block = max(round_size, _BLOCK_INSTRUCTIONS)
    return min(total, (_MOST_BLOCKS + 9) * 2 * largest_block)


class Plan:
    def __init__(
        self,
        visits: Visits,
        launch: Launch,
        total: int,
        cache_filling: Callable[[], float],
        *,
        may_wait: bool,
    ) -> None:
        """`cache_filling` tells which share of the largest cache that will overflow has been filled so far.

        Groups that may wait for each other are only taken from the start of the grid.
        """
        self._cache_filling = cache_filling
        self.visits, self.blocks, self.may_wait = visits, list[Block](), may_wait
        self.weight = 1.0  # how many groups each of the latest stands for
        self._launch, self._total, self._next, self._runs = launch, total, 0, 0

    def steps(self) -> Iterator[None]:
        """Each adds groups. Take the next when the dispatcher is about to run out."""
        round_size = self.visits.round_size
        self._take(round(_HEAD_ROUNDS * round_size))
        yield
        while self._launch.context.executed < _BLOCK_INSTRUCTIONS and self._next < self._total:
            self._take(max(round_size // 2, self._next // 4))
            yield
        size = self._block_size()
        sampled = (2 + _FEWEST_BLOCKS) * size + _FEWEST_TAIL_ROUNDS * round_size
        if self._next + sampled <= _LARGEST_SHARE * self._total:
            yield from self._fill_caches(size)
            yield from self._stagger(size)
            yield from self._take_blocks(size)
            self._take_tail()
        else:
            self._take(self._total - self._next)

    def _block_size(self) -> int:
        work = self._launch.context.executed / max(1, self._launch.finished_groups)
        wanted = min(_BLOCK_INSTRUCTIONS / max(work, 1), _USUAL_SHARE * self._total / _FEWEST_BLOCKS)
        return round_up(max(self.visits.round_size, round(wanted)), _RUNS_IN_A_BLOCK * self.visits.dies)

    def _fill_caches(self, size: int) -> Iterator[None]:
        """A launch is faster until they overflow. If that is soon, the time until then has its own block."""
        filled = self._cache_filling()
        until_full = round(self._next * (1 / filled - 1)) if filled else 0
        if size < until_full < (self._total - self._next) // (2 * _FEWEST_BLOCKS):
            yield from self._take_block(size, until_full)

    def _stagger(self, size: int) -> Iterator[None]:
        """Groups that start together stay in step for many rounds. Starting them evenly gets past that."""
        launch, visits, own_ticks = self._launch, self.visits, self._launch.group_ticks
        lives = (visits["ended_at"] - visits["started_at"])[visits["ended_at"] > 0]
        interval = _STAGGER * lives.mean() * visits.dies / visits.round_size if len(lives) else 0
        launch.group_ticks = max(own_ticks, int(interval * (1 << TICK_SHIFT)))
        self._take(size)
        yield
        launch.group_ticks = own_ticks

    def _take_block(self, size: int, span: int) -> Iterator[None]:
        self.blocks.append(Block(self.visits.count, self.visits.count + size, span - size))
        self.weight = span / size
        for _ in range(_RUNS_IN_A_BLOCK):
            self._take_run(size // _RUNS_IN_A_BLOCK, span // _RUNS_IN_A_BLOCK)
            yield

    def _take_blocks(self, size: int) -> Iterator[None]:
        end, remaining = self._total - 2 * self.visits.round_size, _FEWEST_BLOCKS
        first = len(self.blocks)
        while remaining:
            yield from self._take_block(size, max(size, (end - self._next) // remaining))
            remaining -= 1
            can_grow = self.visits.count + (remaining + 1) * size < _USUAL_SHARE * self._total
            has_room = (remaining + 1) * size <= _LARGEST_SHARE**2 * (end - self._next)
            if remaining and can_grow and has_room and len(self.blocks) + remaining < _MOST_BLOCKS:
                remaining += not self._is_steady(first)

    def _take_run(self, count: int, span: int) -> None:
        """Where it lies in its span varies, so that the runs do not all meet the same columns of the grid."""
        dies, start = self.visits.dies, self._next
        self._runs += 1
        self._next += int(self._runs * _GOLDEN_RATIO % 1 * (span - count)) // dies * dies
        self._take(count)
        self._next = start + span // dies * dies

    def _take_tail(self) -> None:
        """Whole rounds are left out, so that the last is as full as in the real launch."""
        round_size, self.weight = self.visits.round_size, 1.0
        fewest = math.ceil(_FEWEST_TAIL_ROUNDS * round_size) + self.visits.dies
        count = fewest + (self._total - self.visits.count - fewest) % round_size
        self._next = max(self._next, self._total - count)
        self._take(self._total - self._next)

    def _take(self, count: int) -> None:
        count = min(round_up(count, self.visits.dies), self._total - self._next)
        self.visits.add(self.visits.count if self.may_wait else self._next, count)
        self._next += count

    def _is_steady(self, first: int) -> bool:
        visits = self.visits
        paces = [
            visits.per_group(visits.starts(), block).sum()
            / visits.per_group(visits["work_at_start"], block).sum()
            for block in self.blocks[first:]
            if visits.has_passed(block)
        ]
        return len(paces) < 2 or np.std(paces, ddof=1) <= _STEADY * np.mean(paces) * math.sqrt(len(paces))
