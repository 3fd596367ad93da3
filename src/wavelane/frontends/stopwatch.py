"""Simulated time, as events and benchmarks read it."""

import time
import warnings
import weakref
from typing import NamedTuple

_NO_KERNEL = (
    "no Triton kernel was launched in the code that was timed, so its time is this computer's "
    "and not the simulated chip's"
)


class _Duration(NamedTuple):
    alone: float
    queued: float  # when another launch follows


class Mark:
    """A moment. Launches are timed for as long as one is alive, since it may yet be measured from."""

    def __init__(self, launches: int) -> None:
        self.launches, self.host_seconds = launches, time.perf_counter()


class Stopwatch:
    def __init__(self) -> None:
        self._durations: list[_Duration] = []
        self._marks = weakref.WeakSet[Mark]()

    @property
    def is_running(self) -> bool:
        return bool(self._marks)

    def add(self, alone: float, queued: float) -> None:
        if self.is_running:
            self._durations.append(_Duration(alone, queued))

    def mark(self) -> Mark:
        mark = Mark(len(self._durations))
        self._marks.add(mark)
        return mark

    def forget_since(self, start: Mark) -> None:
        """Leave the launches since then out of all other measurements, and stop timing for its sake."""
        del self._durations[start.launches :]
        self._marks.discard(start)

    def milliseconds(self, start: Mark, end: Mark, *, is_queued: bool = False) -> float:
        """With `is_queued`, as one of many repetitions that run back to back."""
        if end.host_seconds < start.host_seconds:
            return -self.milliseconds(end, start)
        durations = self._durations[start.launches : end.launches]
        if not durations:
            warnings.warn(_NO_KERNEL, RuntimeWarning, stacklevel=1)
            return 1e3 * (end.host_seconds - start.host_seconds)
        *earlier, last = durations
        return 1e3 * (sum(each.queued for each in earlier) + (last.queued if is_queued else last.alone))
