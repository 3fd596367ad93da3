"""Simulates rows, on several processes."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import NamedTuple

from tools.calibration.bench import Bench
from tools.calibration.benchmarks import SIMULATIONS
from tools.calibration.measurements import Row

CONVERGED = 0.02
_LONGEST_STRETCH = 16


@dataclass(frozen=True)
class Outcome:
    row: Row
    model: float | None = None  # None if the row failed
    doubled: float | None = None  # with the shortened lengths doubled
    failure: str = ""
    instructions: int = 0
    host_seconds: float = 0.0
    stretch: int = 1  # the multiple of the usual lengths that gave `model`

    @property
    def error(self) -> float | None:
        return None if self.model is None else self.model / self.row.value - 1

    @property
    def movement(self) -> float | None:
        return None if self.model is None or self.doubled is None else self.doubled / self.model - 1


class _Trial(NamedTuple):
    stretch: int
    value: float
    is_shortened: bool
    instructions: int


def simulate(row: Row, overrides: Mapping[str, object], convergence: bool = False) -> Outcome:
    """For convergence, the shortened lengths are doubled until that no longer moves the result."""
    started = time.process_time()
    settings = {"clock_mhz": row.clock_mhz, **overrides} if row.clock_mhz else overrides

    def at_stretch(stretch: int) -> _Trial:
        bench = Bench(row.chip, settings, stretch)
        value = SIMULATIONS[row.benchmark](bench, row)
        if not value > 0:
            raise ArithmeticError(f"the extrapolation gave {value}")
        return _Trial(stretch, value, bench.is_shortened, bench.instructions)

    try:
        trial = longer = at_stretch(1)
        while convergence and longer.is_shortened and longer.stretch < _LONGEST_STRETCH:
            trial, longer = longer, at_stretch(2 * longer.stretch)
            if abs(longer.value / trial.value - 1) < CONVERGED:
                break
    except Exception as error:  # one row's fault must not hide the others' results
        failure = " ".join(f"{type(error).__name__}: {error}".split())
        return Outcome(row, failure=failure, host_seconds=time.process_time() - started)
    doubled, seconds = longer.value if convergence else None, time.process_time() - started
    return Outcome(row, trial.value, doubled, "", trial.instructions, seconds, trial.stretch)


def simulate_all(
    rows: Sequence[Row], overrides: Mapping[str, object], convergence: bool, jobs: int
) -> Iterator[Outcome]:
    """In the order of the rows."""
    if jobs == 1:
        yield from (simulate(row, overrides, convergence) for row in rows)
        return
    pool = ProcessPoolExecutor(min(jobs, len(rows)))
    try:
        futures = [pool.submit(simulate, row, overrides, convergence) for row in rows]
        for row, future in zip(rows, futures, strict=True):
            try:
                yield future.result()
            except BrokenProcessPool:
                yield Outcome(row, failure="a worker process died; --jobs 1 finds the row that ends it")
    finally:
        pool.shutdown(cancel_futures=True)
