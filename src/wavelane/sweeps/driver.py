"""Runs a sweep's points, and keeps each as it finishes."""

import os
import queue
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError, Future
from pathlib import Path
from typing import Any

from wavelane.errors import InputError
from wavelane.runtime.gpu import host_threads
from wavelane.storage import writable_path, writing
from wavelane.sweeps.job import Row, digest_of, failure
from wavelane.sweeps.journal import Journal, journal_beside
from wavelane.sweeps.request import study_of
from wavelane.sweeps.study import Study
from wavelane.sweeps.table import SweepTable, is_parquet
from wavelane.sweeps.workers import Submit, cluster, local_processes

PathLike = str | os.PathLike[str]
_MOST_PENDING = 10_000
_SAVE_SECONDS, _SAVE_SHARE = 2, 0.02  # at least so far apart, and taking at most so much of the time


def sweep(
    file: PathLike,
    *,
    gpu: Any = None,
    kernel: Any = None,
    overrides: Mapping[str, Any] | None = None,
    defines: Mapping[str, Any] | None = None,
    variables: Mapping[str, Any] | None = None,
    groups: Any = None,
    group_size: Any = None,
    args: Sequence[Any] | None = None,
    language: str | None = None,
    options: Sequence[str] = (),
    compiler: PathLike | None = None,
    seed: int | str | None = None,
    lds: int | str | None = None,
    stack: int | str | None = None,
    max_instructions: int | str | None = None,
    sample: bool = False,
    outputs: bool = True,
    out: PathLike | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SweepTable:
    """Profile every combination of the values that are given as lists. `file` is code or a launch file.

    Points are saved to the table `out` as they finish, and a rerun resumes. They run in `jobs` local
    processes, or on the Dask cluster at `scheduler`. `progress` is told how many are done, and of how many.
    """
    if jobs is not None and scheduler is not None:
        raise InputError("a sweep runs either in local jobs or on a scheduler")
    if out is not None:
        is_parquet(out)
        with writing(os.fspath(out)):
            out = writable_path(os.fspath(out))
    launch = {"gpu": gpu, "kernel": kernel, "groups": groups, "group_size": group_size, "args": args}
    launch |= {"language": language, "compiler": compiler, "seed": seed, "lds": lds, "stack": stack}
    launch |= {"max_instructions": max_instructions, "sample": sample, "outputs": outputs}
    study = study_of(file, launch, options, overrides or {}, defines or {}, variables or {})
    workers = (
        cluster(scheduler, study.values) if scheduler else local_processes(host_threads(jobs), study.values)
    )
    with workers as submit, journal_beside(out) as journal:
        return _Run(study, journal, out, progress).complete(submit)


class _Run:
    def __init__(
        self, study: Study, journal: Journal, out: Path | None, progress: Callable[[int, int], None] | None
    ) -> None:
        self._study, self._journal, self._out, self._progress = study, journal, out, progress
        self._rows: dict[int, Row] = {}  # by the point's place in the sweep
        self._pending: dict[Future[Row], tuple[int, Row, str]] = {}
        self._finished = queue.SimpleQueue[Future[Row]]()
        self._save_at = time.monotonic() + _SAVE_SECONDS

    def complete(self, submit: Submit) -> SweepTable:
        digest = digest_of(self._study.values)
        self._report()
        for place, point in enumerate(self._study.axes.points()):
            row, job = self._study.prepare(point)
            if job is None:
                self._add(place, row)
            elif (key := job.key(digest)) in self._journal.results:
                self._add(place, row | self._journal.results[key])
            else:
                future = submit(job)
                self._pending[future] = place, row, key
                future.add_done_callback(self._finished.put)
            while not self._finished.empty() or len(self._pending) >= _MOST_PENDING:
                self._take_result()
        while self._pending:
            self._take_result()
        return self._saved_table()

    def _take_result(self) -> None:
        future = self._finished.get()
        place, row, key = self._pending.pop(future)
        try:
            result = future.result()
        except CancelledError:
            raise InputError("the scheduler has gone; run the sweep again to resume it") from None
        except Exception as cause:  # whatever went wrong there, the other points go on
            result = failure(cause)
        if "error" not in result:  # a rerun tries the others again
            self._journal.add(key, result)
        self._add(place, row | result)
        if (start := time.monotonic()) >= self._save_at:
            self._saved_table()
            self._save_at = start + max(_SAVE_SECONDS, (time.monotonic() - start) / _SAVE_SHARE)

    def _add(self, place: int, row: Row) -> None:
        self._rows[place] = row
        self._report()

    def _report(self) -> None:
        if self._progress:
            self._progress(len(self._rows), len(self._study.axes))

    def _saved_table(self) -> SweepTable:
        table = SweepTable.of([row for _, row in sorted(self._rows.items())], self._study.axes.named)
        if self._out:
            table.save(self._out)
        return table
