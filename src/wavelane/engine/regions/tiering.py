"""Decides when a program gets regions, drops those that guess wrong, and remembers them for later processes.

It goes by counts of instructions and not by the clock, so the same launches get the same regions.
"""

import json
import math
from collections.abc import Sequence

import numpy as np

from wavelane.engine.dispatch import Dispatch, Worker
from wavelane.engine.groups import Group
from wavelane.engine.jit import jit
from wavelane.engine.program import Program
from wavelane.engine.regions.planner import Planner
from wavelane.engine.regions.scout import Scout, Spot
from wavelane.engine.regions.table import Region, RegionTable
from wavelane.engine.regions.trace import Trace
from wavelane.engine.state import Status
from wavelane.storage import DiskCache

# In instructions.
_WORTH_LOADING = 100_000  # what an earlier process has compiled
_WORTH_SCOUTING = 100_000_000  # still to come, on handlers
_FIRST_REVIEW = 300_000
_MOST_SPECULATION = 300_000_000
_INSTRUCTIONS_PER_STEP = 30_000  # which keeps the scout to a few percent of the time
_MOST_STEPS_OF_A_WAVE, _MOST_STEPS = 2000, 12_000

# A kernel that is launched again is taken to be launched so many times more, here or in later processes.
_LIKELY_REPEATS = 512
_FEWEST_RUNS = 900_000  # of an instruction; nothing that runs less often repays its compilation
_LEAST_RETURN = 4.5  # of what a region costs; from host to host, each estimate is off by a factor of two
_SCOUTED_PLACES = (0.382, 0.764, 0.146, 0.528)  # in the grid; multiples of the golden ratio meet no period
_MOST_MISSES, _FEWEST_ENTRIES = 0.2, 32


class Tiering:
    def __init__(self, program: Program, entry: int, *, is_forced: bool) -> None:
        """If it is forced, all code that can be is compiled before it runs."""
        self._program, self._entry, self.is_forced = program, entry, is_forced
        self._table: RegionTable | None = None
        self._doubts: dict[Spot, int] = {}
        self._earlier = 0  # the instructions of finished launches
        self._due_at = 0 if is_forced else _WORTH_LOADING
        self._changed_at = self._reviewed_at = self._scouted_for = 0
        self._exits, self._reviewed_exits = np.zeros((2, 0), np.uint64)  # all told; and at the last review

    def is_due(self, executed: int) -> bool:
        return self._earlier + executed >= self._due_at

    def look(self, dispatch: Dispatch, workers: Sequence[Worker]) -> None:
        """All waves stand still."""
        executed = sum(worker.context.executed for worker in workers)
        total, table = self._earlier + executed, self._loaded_table()
        on_handlers = self._review(table, workers, total)
        groups, to_come = _progress(dispatch, workers, executed)
        if self._earlier:
            to_come += max(total, min(_LIKELY_REPEATS * total, _MOST_SPECULATION))
        has_grown = total + to_come >= 2 * self._scouted_for
        if self.is_forced or (has_grown and to_come * on_handlers >= _WORTH_SCOUTING):
            self._scouted_for = round(total + to_come)
            wave_length = max(1, executed / (groups * dispatch.grid.waves))
            scout = self._scout(dispatch, workers, table, to_come, wave_length)
            self._grow(table, scout, to_come / wave_length / max(1, scout.waves), total)
        self._due_at = total + max(_FIRST_REVIEW, total - self._changed_at)

    def force(self, dispatch: Dispatch, group: Group, index: int) -> None:
        """Compile what lies ahead of a wave that has come to new code."""
        table = self._loaded_table()
        scout = Scout(dispatch, table.listing, binds=True)
        scout.follow_copy(group, index, _MOST_STEPS, 0)
        self._grow(table, scout, math.inf, self._earlier)

    def finish(self, workers: Sequence[Worker]) -> None:
        if not self._earlier:  # the next launch shows that there are several
            self._due_at = min(self._due_at, _WORTH_LOADING + sum(each.context.executed for each in workers))
        self._earlier += sum(worker.context.executed for worker in workers)
        if (table := self._table) and table.exit_count:
            self._exits = self._all_exits(workers)
            for worker in workers:
                worker.reached_in_regions = frozenset(table.mnemonics_reached(worker.context))
                table.exits(worker.context).fill(0)

    def _loaded_table(self) -> RegionTable:
        if self._table is None:
            self._table = RegionTable(self._program)
            if not self.is_forced and (stored := _PLANS.get(self._key)):
                traces, doubts = json.loads(stored)
                self._doubts = {(mode, offset): doubt for mode, offset, doubt in doubts}
                self._table.install([Trace.from_json(each) for each in traces])
        return self._table

    @property
    def _key(self) -> str:
        assert self._table
        return f"{jit().fingerprint} {self._table.key} {self._entry}"

    def _all_exits(self, workers: Sequence[Worker]) -> np.ndarray:
        assert self._table
        exits: np.ndarray = np.sum([self._table.exits(worker.context) for worker in workers], axis=0)
        exits[: len(self._exits)] += self._exits
        return exits

    def _review(self, table: RegionTable, workers: Sequence[Worker], total: int) -> float:
        """Gives the share of the instructions since the last review that were left to handlers."""
        exits = self._all_exits(workers)
        recent = exits.copy()
        recent[: len(self._reviewed_exits)] -= self._reviewed_exits[: len(recent)]
        in_regions = 0
        for region in list(table):
            own = region.exits_in(recent).astype(float)
            if (culprit := _culprit(region, own)) is None:
                in_regions += int(own @ np.arange(len(own)))
                continue
            table.remove(region)
            self._doubts[culprit] = self._doubts.get(culprit, 0) + 1
            self._changed_at, self._scouted_for = total, 0
        span, self._reviewed_at, self._reviewed_exits = total - self._reviewed_at, total, exits
        return max(0, 1 - in_regions / max(1, span))

    def _scout(
        self,
        dispatch: Dispatch,
        workers: Sequence[Worker],
        table: RegionTable,
        to_come: float,
        wave_length: float,
    ) -> Scout:
        scout, grid = Scout(dispatch, table.listing, binds=self.is_forced), dispatch.grid
        steps = _MOST_STEPS if self.is_forced else min(_MOST_STEPS, int(to_come / _INSTRUCTIONS_PER_STEP))
        each = min(_MOST_STEPS_OF_A_WAVE, steps // 2)
        # Long waves may have got further than a new one does.
        group = next((group for worker in workers for group in worker.live_groups()), None)
        if group and wave_length > each:
            index = next(index for index, wave in enumerate(group.waves) if wave.status is not Status.DONE)
            scout.follow_copy(group, index, each, wave_length)
        for share in _SCOUTED_PLACES:
            hottest = max((seen.runs for seen in scout.sightings.values()), default=0) / max(1, scout.waves)
            is_cold = hottest * to_come / wave_length < _FEWEST_RUNS and not self.is_forced
            if scout.steps > (steps // 16 if is_cold else steps - each):
                break
            number, index = (int(share * count) for count in (math.prod(grid.groups), grid.waves))
            scout.follow_new_group(number, index, each, wave_length)
        return scout

    def _grow(self, table: RegionTable, scout: Scout, scale: float, total: int) -> None:
        """`scale` is how many waves each that was followed stands for."""
        scale = math.inf if self.is_forced else scale
        planner = Planner(table.listing, scout, self._doubts, max(_FEWEST_RUNS / scale, 1))
        candidates = planner.candidates([region.trace for region in table])
        traces = [
            each.trace
            for each in candidates
            if self.is_forced or each.saving * scale >= _LEAST_RETURN * each.cost
        ]
        if not traces:
            return
        table.install(traces)
        self._changed_at = total
        if not self.is_forced:
            plan = (
                [region.trace for region in table],
                [[*spot, doubt] for spot, doubt in self._doubts.items()],
            )
            _PLANS.put(self._key, json.dumps(plan).encode())


_PLANS = DiskCache("regions")


def _progress(dispatch: Dispatch, workers: Sequence[Worker], executed: int) -> tuple[float, float]:
    """About how many groups' worth has been executed, and how many instructions the launch still has."""
    started = sum(1 for worker in workers for _ in worker.live_groups())
    groups = max(0.5, sum(worker.state.finished for worker in workers) + started / 2)
    return groups, executed * max(0, dispatch.grid.total / groups - 1)


def _culprit(region: Region, exits: np.ndarray) -> Spot | None:
    """The instruction whose guess fails most, if the region misses too often."""
    misses = exits[:-1] * [not hint.is_fork for hint in region.trace.hints]
    if exits.sum() < _FEWEST_ENTRIES or misses.sum() <= _MOST_MISSES * exits.sum():
        return None
    return region.trace.mode, region.trace.offsets[int(misses.argmax())]
