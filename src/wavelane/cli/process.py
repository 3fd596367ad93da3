"""Settings of the whole process, which suit a command but not a library."""

import _thread
import gc
import io
import os
import sys
import threading

from wavelane.cli import bytecode

_ALLOCATIONS_BETWEEN_COLLECTIONS = 100_000
_RETRY_SECONDS = 0.01


def prepare() -> None:
    # NumPy would start a thread for each core, for linear algebra that is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    sys.unraisablehook = _repeat_lost_interrupt
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the shell
            setattr(sys, name, io.StringIO())
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    bytecode.install()


def finish() -> None:
    """Python would complain at exit of output that it cannot flush, and search all objects for garbage."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    gc.freeze()


def _repeat_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python drops a Ctrl-C that arrives during a destructor or a callback from native code."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        threading.Timer(_RETRY_SECONDS, _thread.interrupt_main).start()
    else:
        sys.__unraisablehook__(unraisable)
