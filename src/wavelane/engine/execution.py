"""Runs a whole grid on the host's threads.

The calling thread is a worker too, and returns to Python between short slices. Whatever needs Python (a
missing handler, a fault, a stall) interrupts all workers, so that Python only ever changes things that stand
still.
"""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from wavelane.engine.dispatch import Dispatch, Worker
from wavelane.engine.groups import Group
from wavelane.engine.helpers import helping
from wavelane.engine.library import library
from wavelane.engine.regions.tiering import Tiering
from wavelane.engine.state import Outcome, Status

_UNLIMITED = (1 << 63) - 1
# In instructions. A launch that ends within the first slice is not worth a thread.
_FIRST_SLICE = 10_000
_SHORTEST_WAVE = 10  # that does anything of use
_LONGEST_SLICE = 400_000
_SLICE_SECONDS = 0.02
_FIRST_STALL = 100_000
_LONG_STALL = 1 << 26
_PROBE_ROUNDS = 64


class Standstill(Enum):
    LIMIT = auto()
    BARRIER = auto()
    SPINNING = auto()


@dataclass
class StandstillError(Exception):
    reason: Standstill
    groups: Sequence[Group]
    unstarted: int


class Execution:
    def __init__(
        self,
        dispatch: Dispatch,
        tiering: Tiering | None,
        *,
        threads: int,
        resident_groups: int,
        max_instructions: int | None,
    ) -> None:
        self._dispatch, self._grid, self._tiering = dispatch, dispatch.grid, tiering
        self._threads = min(threads, self._grid.total, resident_groups)
        self._resident_groups = resident_groups
        self._max_instructions = _UNLIMITED if max_instructions is None else min(max_instructions, _UNLIMITED)
        self.workers = [dispatch.first_worker()]
        self._slice = _FIRST_SLICE
        self._finished_at_last_look = 0
        self._stall_start, self._tolerated_stall, self._polls_before_stall = 0, _FIRST_STALL, 0
        self.has_written = False  # before a standstill

    @property
    def instructions(self) -> int:
        return sum(worker.context.executed for worker in self.workers)

    @property
    def finished_groups(self) -> int:
        return sum(worker.state.finished for worker in self.workers)

    def run(self, report_progress: Callable[[], None]) -> None:
        """After spinning waves have brought it to a standstill, it can be called again."""
        self._stall_start, self._tolerated_stall, self.has_written = self.instructions, _FIRST_STALL, False
        try:
            self._run(report_progress)
        finally:
            if self._tiering:
                self._tiering.finish(self.workers)

    def _run(self, report_progress: Callable[[], None]) -> None:
        while self.finished_groups < self._grid.total:
            if max(self.instructions, self._grid.total * self._grid.waves * _SHORTEST_WAVE) >= _FIRST_SLICE:
                self.workers += [Worker(self._dispatch) for _ in range(self._threads - len(self.workers))]
            self._share_out_limit()
            self._run_until_interrupted(report_progress)
            self._attend()
            if self._is_stalled():
                self._relieve_stall()
            if self._tiering and self._wants_regions():
                self._tiering.look(self._dispatch, self.workers)

    def _wants_regions(self) -> bool:
        is_due = self._tiering is not None and self._tiering.is_due(self.instructions)
        return is_due and self.finished_groups < self._grid.total

    def _busy_workers(self) -> list[Worker]:
        return [worker for worker in self.workers if worker.state.outcome != Outcome.FINISHED]

    def _share_out_limit(self) -> None:
        remaining, workers = self._max_instructions - self.instructions, self._busy_workers()
        if remaining <= 0:
            raise self._standstill(Standstill.LIMIT)
        share = -(-remaining // len(workers))
        for worker in workers:
            worker.state.limit = worker.context.executed + min(share, remaining)
            remaining -= min(share, remaining)

    def _run_until_interrupted(self, report_progress: Callable[[], None]) -> None:
        workers = [worker for worker in self._busy_workers() if worker.state.limit > worker.context.executed]
        own, *others = workers
        self._grid.interrupted = 0
        # If our own worker finishes first, the next call takes over one of the others.
        with helping(others, self._grid):
            while not self._grid.interrupted and own.state.outcome != Outcome.FINISHED:
                self._run_slice(own)
                report_progress()
                if self._is_stalled() or len(self.workers) < self._threads or self._wants_regions():
                    break

    def _run_slice(self, worker: Worker) -> None:
        """Slices are sized by the clock, since an instruction can take 2 ns or 20 µs."""
        start = time.perf_counter()
        worker.run(self._slice)
        if time.perf_counter() - start > _SLICE_SECONDS:
            self._slice = max(self._slice // 4, 1)
        elif worker.state.outcome == Outcome.PAUSED:
            self._slice = min(self._slice * 4, _LONGEST_SLICE)

    def _attend(self) -> None:
        def current_group(worker: Worker) -> Group:
            return worker.groups[worker.state.cursor]  # type: ignore[no-any-return]

        # In the order of dispatch, so that the same fault is reported on most runs.
        for worker in sorted(self.workers, key=lambda worker: current_group(worker).state.number):
            self._attend_to(worker, current_group(worker))

    def _attend_to(self, worker: Worker, group: Group) -> None:
        if worker.state.outcome == Outcome.STUCK_AT_BARRIER:
            raise StandstillError(Standstill.BARRIER, [group], 0)
        if worker.state.outcome == Outcome.WAVE_NEEDS_HELP:
            wave = group.waves[worker.state.current_wave]
            is_at_new_code = wave.status is Status.UNBOUND
            worker.help(group, wave)
            if is_at_new_code and self._tiering and self._tiering.is_forced:
                self._tiering.force(self._dispatch, group, worker.state.current_wave)
            worker.state.outcome = Outcome.PAUSED

    def _is_stalled(self) -> bool:
        """Whether no group has finished for a while."""
        if self.finished_groups != self._finished_at_last_look:
            self._finished_at_last_look = self.finished_groups
            self._stall_start, self._tolerated_stall = self.instructions, _FIRST_STALL
            self._polls_before_stall = self._polls()
        return self.instructions - self._stall_start > self._tolerated_stall

    def _polls(self) -> int:
        return sum(worker.state.polls for worker in self.workers)

    def _relieve_stall(self) -> None:
        """Groups may be waiting for others that have not started. Make room for those, as far as the chip
        would.

        Without a sign of waiting, the groups are probably just long, and more of them would only cost memory.
        """
        stall = self.instructions - self._stall_start
        self._tolerated_stall = 2 * stall
        all_spin = all(
            self._spins(worker, group) for worker in self.workers for group in worker.live_groups()
        )
        is_waiting = all_spin or self._polls() != self._polls_before_stall or stall > _LONG_STALL
        can_admit = self._unstarted() and any(
            len(list(worker.live_groups())) < len(worker.groups) for worker in self.workers
        )
        if can_admit or not is_waiting:
            return
        if self._add_slots():
            self._tolerated_stall = stall + _FIRST_STALL if stall <= _LONG_STALL or all_spin else 2 * stall
        elif all_spin and self.finished_groups == self._finished_at_last_look:
            raise self._standstill(Standstill.SPINNING)

    def _add_slots(self) -> int:
        room = min(
            self._resident_groups - sum(len(worker.groups) for worker in self.workers), self._unstarted()
        )
        added = 0
        for worker in self._busy_workers():
            # Groups that a worker has claimed must start, or later ones could wait for them for ever.
            claimed = worker.state.claimed_end - worker.state.next_claimed
            count = max(claimed, min(len(worker.groups), room - added))
            worker.add_slots(count)
            added += count
        return added

    def _unstarted(self) -> int:
        live = sum(1 for worker in self.workers for _ in worker.live_groups())
        return self._grid.total - self.finished_groups - live  # type: ignore[no-any-return]

    def _spins(self, worker: Worker, group: Group) -> bool:
        """Whether a group comes back to the very same state without writing anything that others could
        see."""
        self.has_written |= any(each.context.wrote for each in self.workers)
        worker.context.wrote, worker.state.is_probing = 0, True
        remembered = b""
        try:
            for rounds in range(_PROBE_ROUNDS):
                if rounds & (rounds - 1) == 0:  # Brent's way to find a cycle of any length
                    remembered = group.snapshot()
                worker.state.outcome = Outcome.PAUSED
                library().run_round(self._dispatch.grid_address, worker.address, group.address)
                if (
                    worker.state.outcome != Outcome.PAUSED
                    or worker.context.wrote
                    or not group.state.live_waves
                ):
                    self._attend_to(worker, group)
                    return False
                if group.snapshot() == remembered:
                    return True
            return False
        finally:
            worker.state.is_probing = False

    def _standstill(self, reason: Standstill) -> StandstillError:
        groups = [group for worker in self.workers for group in worker.live_groups()]
        return StandstillError(
            reason, sorted(groups, key=lambda group: group.state.number), self._unstarted()
        )
