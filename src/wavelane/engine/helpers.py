"""The host threads that work beside the calling one."""

import _thread
import contextlib
import ctypes
import functools
import os
import threading
from collections.abc import Iterator, Sequence

from wavelane.engine.dispatch import Worker
from wavelane.engine.state import Grid

_WITHOUT_END = (1 << 63) - 1
_libc = functools.cache(lambda: ctypes.CDLL(None))


@contextlib.contextmanager
def helping(workers: Sequence[Worker], grid: Grid) -> Iterator[None]:
    """Run each worker on a thread of its own, until the block ends at the latest."""
    helpers = [_Helper(worker) for worker in workers]
    try:
        cores = _other_cores() if helpers else []
        for helper in helpers:
            # Unlike `threading.Thread`, this does not wait for the thread to come up.
            _thread.start_new_thread(helper.run, (cores.pop() if cores else None,))
        yield
    finally:
        grid.interrupted = 1
        _dismiss(helpers)


class _Helper:
    def __init__(self, worker: Worker) -> None:
        self._worker: Worker | None = worker
        self._running = threading.Lock()

    def run(self, core: int | None) -> None:
        if core is not None:
            _move_to(core)
        with self._running:
            if self._worker:
                self._worker.run(_WITHOUT_END)

    def dismiss(self) -> None:
        with self._running:
            self._worker = None


def _dismiss(helpers: Sequence[_Helper]) -> None:
    """Even through Ctrl-C: the caller may release memory that they are still using."""
    try:
        for helper in helpers:
            helper.dismiss()
    except KeyboardInterrupt:
        _dismiss(helpers)
        raise


def _other_cores() -> list[int]:
    if not hasattr(os, "sched_getaffinity"):
        return []
    return sorted(os.sched_getaffinity(0) - {_libc().sched_getcpu()})


def _move_to(core: int) -> None:
    """Linux may leave a new thread on its parent's core for longer than a launch takes."""
    allowed = os.sched_getaffinity(0)
    # Through ctypes, which releases the GIL: a parent that sleeps on it can be woken on our core.
    mask = (1 << core).to_bytes(8 * (core // 64 + 1), "little")
    _libc().sched_setaffinity(0, ctypes.c_size_t(len(mask)), mask)
    with contextlib.suppress(OSError):
        os.sched_setaffinity(0, allowed)
