"""Turns whatever ended a command into one message and an exit status."""

import contextlib
import os
import sys
from collections.abc import Sequence
from enum import IntEnum

from wavelane.errors import Error, Hang, InputError, KernelFault
from wavelane.report.json import error_document, write_json
from wavelane.report.text import plain_lines

TRACEBACK_VARIABLE = "WAVELANE_TRACEBACK"

# Where the library's advice speaks of Python, the command's speaks of options.
_REWORDINGS = {
    "pass a NumPy scalar if you mean those bits": "give it a type, as in u32:7, if you mean those bits",
    "pass a NumPy scalar of": "give it a type, as in f32:2, of",
    "expected a NumPy array or a CPU tensor": "expected an array, such as zeros:f32:1024 or a .npy file",
    "cannot take ndarray": "cannot take an array",
    "wl.Local(nbytes)": "local:BYTES",
    "dynamic LDS as lds=": "dynamic LDS with --lds",
    "a larger stack=": "a larger --stack",
    "; choose a GPU": "; choose one with --gpu",
}


class Status(IntEnum):
    DONE = 0
    KERNEL_FAILED = 1
    TOO_SLOW = 1
    HAS_FINDINGS = 1
    BAD_INPUT = 2
    INTERRUPTED = 130


class Interrupted(Error):
    """The user pressed Ctrl-C."""


class InternalError(Error):
    """A bug in wavelane."""


def report_failure(cause: BaseException, arguments: Sequence[str]) -> Status:
    if isinstance(cause, BrokenPipeError):  # the reader has seen enough, as `head` does
        return Status.DONE
    error = _as_error(cause)
    message = str(error)
    for library_words, command_words in _REWORDINGS.items():
        message = message.replace(library_words, command_words)
    with contextlib.suppress(OSError):
        print(f"wavelane: {plain_lines(message)}", file=sys.stderr)
    with contextlib.suppress(OSError):
        # The options may be the very thing that could not be parsed.
        if "--json" in arguments:
            write_json(error_document(error, message))
    return _status_of(error)


def _as_error(cause: BaseException) -> Error:
    if _stems_from_interrupt(cause):
        return Interrupted("interrupted")
    if isinstance(cause, Error):
        return cause
    if isinstance(cause, MemoryError):
        return InputError("the host ran out of memory")
    if isinstance(cause, OSError):
        return InputError(f"{cause.filename or 'cannot write the output'}: {cause.strerror or cause}")
    if os.environ.get(TRACEBACK_VARIABLE):
        raise cause
    return InternalError(f"internal error: {cause!r}; set {TRACEBACK_VARIABLE}=1 to see where")


def _stems_from_interrupt(cause: BaseException | None) -> bool:
    """Imports and class definitions wrap a Ctrl-C in errors of their own."""
    while cause is not None and not isinstance(cause, KeyboardInterrupt):
        cause = cause.__context__
    return cause is not None


def _status_of(error: Error) -> Status:
    if isinstance(error, Interrupted):
        return Status.INTERRUPTED
    return Status.KERNEL_FAILED if isinstance(error, KernelFault | Hang) else Status.BAD_INPUT
