"""Where jobs run: in local processes, or on a Dask cluster."""

import contextlib
import os
import queue
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor

import loky

from wavelane.errors import InputError
from wavelane.sweeps.extras import optional_module
from wavelane.sweeps.job import Job, Row, Values, measure
from wavelane.timing.model import compiled_model

Submit = Callable[[Job], Future[Row]]
_ATTEMPTS = 3  # at a job whose process dies
_CONNECTION_SECONDS = 10


class _Process:
    """One at a time runs a job in it, so it is clear whose job a death belongs to."""

    def __init__(self) -> None:
        self._executor: loky.ProcessPoolExecutor | None = None
        self._is_stopped, self._lock = False, threading.Lock()

    def measure(self, job: Job, values: Values) -> Row:
        for _ in range(_ATTEMPTS):
            with self._lock:
                if self._is_stopped:
                    break
                self._executor = self._executor or loky.ProcessPoolExecutor(
                    1, initializer=_follow_parent, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
                )
            try:
                return self._executor.submit(measure, job, values).result()  # type: ignore[no-any-return]
            except BrokenExecutor:
                self._executor = None
        return {"error": f"its process died {_ATTEMPTS} times, perhaps for lack of memory"}

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if executor := self._executor:
                executor.shutdown(kill_workers=True)


def _follow_parent(parent: int) -> None:
    """Ctrl-C is for the sweep to answer, and a killed sweep must leave no workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextlib.contextmanager
def local_processes(count: int, values: Values) -> Iterator[Submit]:
    processes, threads = [_Process() for _ in range(count)], ThreadPoolExecutor(count)
    idle = queue.LifoQueue[_Process]()
    for process in processes:
        idle.put(process)

    def run(job: Job) -> Row:
        process = idle.get()
        try:
            return process.measure(job, values)
        finally:
            idle.put(process)

    def submit(job: Job) -> Future[Row]:
        compiled_model()  # once, and not in every process
        return threads.submit(run, job)

    try:
        yield submit
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for process in processes:
            process.stop()


@contextlib.contextmanager
def cluster(address: str, values: Values) -> Iterator[Submit]:
    distributed = optional_module("distributed", "a sweep on a cluster", "cluster")
    try:
        client = distributed.Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        # As a task and not scattered, so that they outlive the worker that holds them.
        shared = client.submit(dict, list(values.items()), pure=False)
        executor = client.get_executor(pure=False)
        yield lambda job: executor.submit(measure, job, shared)
