"""Under --profile, a device's streams are queues of one timeline, which stays open while the program runs."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass

from wavelane.errors import Error
from wavelane.profiles.schedule import Schedule
from wavelane.runtime import Operation, Queue, Timeline
from wavelane.runtime.launch import Device
from wavelane.runtime.queues.backlog import Backlog

NON_BLOCKING = 1
_PRIORITIES = {1: "low", 0: "normal", -1: "high"}


@dataclass(eq=False)
class Stream:
    device: int
    flags: int = 0
    priority: int = 0
    cus: frozenset[int] | None = None
    is_null: bool = False


class TimedStreams:
    def __init__(self, device: Device, report: Callable[[Operation], None]) -> None:
        """`report` is given each launch once it is over."""
        self._backlog, self._report = Backlog(device), report
        self._timeline = Timeline(self._backlog).__enter__()
        self._null = Queue(self._backlog, "normal", None, "null stream")
        self._queues: dict[Stream, Queue] = {}
        self._last_of_null: list[Operation] = []
        self._last_of_blocking: dict[Stream, Operation] = {}
        self._unreported: list[Operation] = []

    @property
    def has_work(self) -> bool:
        return self._backlog.oldest is not None

    def submit(self, stream: Stream, add: Callable[[Queue, list[Operation]], Operation]) -> Operation:
        """The null stream and the blocking ones wait for each other. `add` is told what to wait for."""
        if stream.is_null:
            operation = add(
                self._null, [each for each in self._last_of_blocking.values() if not each.is_done]
            )
            self._last_of_null, self._last_of_blocking = [operation], {}
        elif stream.flags & NON_BLOCKING:
            operation = add(self._queue(stream), [])
        else:
            after = [] if stream in self._last_of_blocking else self._last_of_null
            operation = self._last_of_blocking[stream] = add(self._queue(stream), after)
        if operation.kind == "launch":
            self._unreported.append(operation)
        return operation

    def mark(self, stream: Stream) -> Operation:
        return self.submit(stream, lambda queue, after: queue.record(after=after))

    def wait_for_stream(self, stream: Stream) -> None:
        for operation in list(self._last_of_blocking.values()) * stream.is_null:
            self.wait(operation)
        self.wait(self._null if stream.is_null else self._queue(stream))

    def wait(self, what: Operation | Queue | None = None) -> None:
        """For everything, by default. A launch's error is reported with that launch."""
        with contextlib.suppress(Error):
            self._backlog.settle() if what is None else what.wait()
        over = [each for each in self._unreported if each.packet.is_over]
        self._unreported = [each for each in self._unreported if not each.packet.is_over]
        for operation in over:
            self._report(operation)

    def close(self) -> Schedule:
        self.wait()
        with contextlib.suppress(Error):
            self._timeline.__exit__(None, None, None)
        return self._timeline.schedule

    def _queue(self, stream: Stream) -> Queue:
        if stream not in self._queues:
            name = f"stream {len(self._queues) + 1}"
            self._queues[stream] = Queue(self._backlog, _PRIORITIES[stream.priority], stream.cus, name)
        return self._queues[stream]
