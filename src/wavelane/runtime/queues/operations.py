"""What a queue has been asked to do, and events between queues."""

from collections.abc import Callable

from wavelane.errors import Error
from wavelane.results import RunResult
from wavelane.timing.system.packets import Packet, Signal


class Event:
    """A point in one queue that others can wait for, even before it is recorded. It is recorded once."""

    def __init__(self, backlog: object) -> None:
        self.backlog, self.signal = backlog, Signal()

    def __repr__(self) -> str:
        setter = self.signal.setter
        return f"<Event in {setter.ring.name}>" if setter else "<Event, not recorded>"

    @property
    def is_done(self) -> bool:
        return self.signal.is_set

    @property
    def start(self) -> float | None:
        """In seconds since its timeline began. None outside a timeline, and until it has run."""
        return self.signal.setter.start if self.signal.setter else None

    @property
    def end(self) -> float | None:
        return self.signal.setter.end if self.signal.setter else None


class Operation(Event):
    """`result` is a launch's, once it is done: a `Profile` if it was timed alone at the boost clock."""

    def __init__(self, backlog: object, kind: str, size: int, wait: Callable[[Packet], None]) -> None:
        super().__init__(backlog)
        self.kind, self.size, self._wait = kind, size, wait
        self.result: RunResult | None = None

    def __repr__(self) -> str:
        return f"<Operation {self.name} in {self.packet.ring.name}>"

    @property
    def packet(self) -> Packet:
        assert self.signal.setter
        return self.signal.setter

    @property
    def name(self) -> str:
        return self.packet.name

    @property
    def error(self) -> Error | None:
        """Its own, or that of the operation for which it was dropped."""
        return self.signal.error

    @property
    def seconds(self) -> float | None:
        return None if self.start is None or self.end is None else self.end - self.start

    def wait(self) -> RunResult | None:
        self._wait(self.packet)
        return self.result
