"""Work as HSA has it: a queue is a ring of packets, each of which waits for signals and then sets its own."""

import collections
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from wavelane.errors import Error
from wavelane.timing.homes import Leg

if TYPE_CHECKING:
    from wavelane.timing.launching import Job
    from wavelane.timing.simulation import Flight


@dataclass(eq=False)
class Signal:
    setter: "Packet | None" = None
    is_set: bool = False
    is_awaited: bool = False  # by another packet
    error: Error | None = None  # for which it never will be set


class Dispatch(Protocol):
    def open(self) -> "Job":
        """When its turn has come."""

    def conclude(self, flight: "Flight", *, is_comparable: bool) -> None: ...

    def explain(self, failure: Exception) -> Error:
        """Give the launch up."""


class Copy(Protocol):
    def legs(self) -> Sequence[Leg]: ...

    def commit(self) -> object:
        """Once they have had their time."""


@dataclass(eq=False)
class Packet:
    """With neither a dispatch nor a copy, it is a barrier: it only waits."""

    ring: "Ring"
    number: int  # in the order in which the host submitted them
    name: str
    after: Sequence[Signal]
    dispatch: Dispatch | None = None
    copy: Copy | None = None
    done: Signal = field(default_factory=Signal)
    # In seconds, if a timeline has run it.
    start: float | None = None
    end: float | None = None

    @property
    def is_ready(self) -> bool:
        return all(signal.is_set for signal in self.after)

    @property
    def is_over(self) -> bool:
        return self.done.is_set or self.done.error is not None

    def release(self) -> None:
        """Let go of the buffers, and of the packets before it."""
        self.after, self.dispatch, self.copy = (), None, None


@dataclass(eq=False)
class Ring:
    name: str
    priority: int
    cus: Collection[int] | None
    packets: collections.deque[Packet] = field(default_factory=collections.deque)
    error: Error | None = None  # until a wait reports it

    def fail(self, error: Error) -> None:
        """A queue that has failed drops what it still holds."""
        self.error = self.error or error
        while self.packets:
            packet = self.packets.popleft()
            packet.done.error = error
            packet.release()


def drop_orphans(rings: Collection[Ring]) -> None:
    """Fail each queue whose next packet waits for one that has failed."""
    while orphans := [
        (ring, signal.error)
        for ring in rings
        if ring.packets
        for signal in ring.packets[0].after
        if signal.error
    ]:
        for ring, error in orphans:
            ring.fail(error)
