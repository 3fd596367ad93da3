"""The process that simulates the GPUs of one program, and ends with it."""

import os
import select
import socket
import struct
import threading
import traceback

from wavelane.errors import Error
from wavelane.frontends import programs
from wavelane.frontends.hip.api import function_called
from wavelane.frontends.hip.channel import Message, Program
from wavelane.frontends.hip.library import function_names
from wavelane.frontends.hip.registry import Function
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import HipError, Status, require

_CHANNEL_FD, _MEMORY_FD = 3, 4  # as in library.c
_PATIENCE = 2  # seconds, after which the program may be waiting for queued work without saying so
_CREDENTIALS = struct.Struct("iii")  # process, user, group


def serve() -> None:
    channel = socket.socket(fileno=_CHANNEL_FD)
    threading.Thread(target=_end_with_program, daemon=True).start()
    process, _, _ = _CREDENTIALS.unpack(
        channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size)
    )
    program = Program(channel)
    hip = Runtime(program, _MEMORY_FD, process, programs.settings())
    functions = [(name, function_called(name)) for name in function_names()]
    try:
        while True:
            if hip.has_work and not program.calls_within(_PATIENCE):
                hip.settle()
            message = program.next_call()
            program.finish_call(_answer(hip, *functions[message.function], message))
    except EOFError:
        os._exit(0)


def _end_with_program() -> None:
    """Even in the middle of an endless kernel."""
    hang_ups = select.poll()
    hang_ups.register(_CHANNEL_FD, select.POLLHUP)
    hang_ups.poll()
    os._exit(0)


def _answer(hip: Runtime, name: str, function: Function | None, message: Message) -> int:
    hip.thread, hip.major_version = hip.threads[message.thread], message.major_version
    try:
        if function is None:
            raise HipError(Status.NOT_SUPPORTED, "this function is not implemented")
        require(not (function.uses_device and hip.current.fault), hip.current.fault)
        return function(hip, message.arguments) or Status.SUCCESS
    except HipError as error:
        status, reason = error.status, error.reason
    except MemoryError:
        status, reason = Status.OUT_OF_MEMORY, "the host ran out of memory"
    except Error as error:
        status, reason = Status.INVALID_VALUE, str(error)
    except EOFError:
        raise
    except Exception:
        status, reason = Status.UNKNOWN, f"internal error\n{traceback.format_exc()}"
    if reason:
        hip.tell(f"{name}: {reason} ({status.symbol})")
    hip.thread.last_error = status
    return status
