"""Runs the program of `wavelane exec`, and sees its simulators off."""

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence

from wavelane.errors import InputError

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36  # for prctl
_KILLED_BY = 128  # plus the signal, as a shell reports it
_PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
_GRACE_SECONDS, _POLL_SECONDS = 1, 0.002


def run_program(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Returns its status. It gets our signals, and dies if we are killed."""
    prctl = ctypes.CDLL(None).prctl
    prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = subprocess.Popen(
            command,
            env=environment,
            close_fds=False,
            preexec_fn=lambda: prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0),
        )
    except OSError as error:
        advice = f"; for a file here, write ./{command[0]}" * (
            os.sep not in command[0] and os.access(command[0], os.X_OK)
        )
        raise InputError(f"cannot run {command[0]}: {error.strerror}{advice}") from None

    def pass_on(number: int, frame: object) -> None:
        if number not in (signal.SIGINT, signal.SIGQUIT) or not _has_terminal():
            program.send_signal(number)

    previous = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        status = program.wait()
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
    return status if status >= 0 else _KILLED_BY - status


def _has_terminal() -> bool:
    """Its keys signal the program as well."""
    for fd in range(3):
        with contextlib.suppress(OSError):
            return os.tcgetpgrp(fd) == os.getpgrp()
    return False


def await_end(simulators: Iterable[int]) -> None:
    """They end by themselves. One whose program has been left running in the background is left too."""
    deadline = time.monotonic() + _GRACE_SECONDS
    for process in simulators:
        with contextlib.suppress(ChildProcessError):
            while not os.waitpid(process, os.WNOHANG)[0] and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
