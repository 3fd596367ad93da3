"""Simulates rows, on several processes."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass

from tools.calibration.bench import Bench
from tools.calibration.benchmarks import SIMULATIONS
from tools.calibration.measurements import Row


@dataclass(frozen=True)
class Outcome:
    row: Row
    model: float | None = None  # None if the row failed
    doubled: float | None = None  # with the shortened lengths doubled
    failure: str = ""
    instructions: int = 0
    host_seconds: float = 0.0

    @property
    def error(self) -> float | None:
        return None if self.model is None else self.model / self.row.value - 1

    @property
    def movement(self) -> float | None:
        return None if self.model is None or self.doubled is None else self.doubled / self.model - 1


def simulate(row: Row, overrides: Mapping[str, object], convergence: bool = False) -> Outcome:
    started = time.process_time()
    settings = {"clock_mhz": row.clock_mhz, **overrides} if row.clock_mhz else overrides
    try:
        simulation, bench = SIMULATIONS[row.benchmark], Bench(row.chip, settings)
        model = simulation(bench, row)
        if not model > 0:
            raise ArithmeticError(f"the extrapolation gave {model}")
        doubled = None
        if convergence:
            doubled = simulation(Bench(row.chip, settings, stretch=2), row) if bench.is_shortened else model
    except Exception as error:  # one row's fault must not hide the others' results
        failure = " ".join(f"{type(error).__name__}: {error}".split())
        return Outcome(row, failure=failure, host_seconds=time.process_time() - started)
    return Outcome(row, model, doubled, "", bench.instructions, time.process_time() - started)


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
