"""All that a device's queues still have to do. It is done when somebody waits."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from wavelane.errors import Error, Hang, InputError
from wavelane.runtime.launch import Device
from wavelane.runtime.queues.launches import QueuedLaunch
from wavelane.runtime.queues.operations import Event, Operation
from wavelane.runtime.queues.untimed import Untimed
from wavelane.timing.system.packets import Copy, Dispatch, Packet, Ring, Signal, drop_orphans

if TYPE_CHECKING:
    from wavelane.timing.system.processor import Processor


class Backlog:
    def __init__(self, device: Device) -> None:
        self.device, self._memory = device, device.memory
        self.rings: dict[Ring, None] = {}  # those with packets or an error to report
        self.processor: Processor | None = None  # while a timeline is open
        self.timed: list[Operation] = []  # likewise
        self.report_progress: Callable[[], None] = lambda: None
        self.queue_numbers = itertools.count()
        self._untimed, self._is_running = Untimed(self.rings), False

    @property
    def oldest(self) -> int | None:
        """The number of the first packet that is not over."""
        return min((ring.packets[0].number for ring in self.rings if ring.packets), default=None)

    def operation(self, kind: str, size: int = 0) -> Operation:
        return Operation(self, kind, size, self.wait_for)

    def signals_of(self, events: Sequence[Event] | Event) -> list[Signal]:
        listed: list[Any] = list(events) if isinstance(events, list | tuple) else [events]
        for each in listed:
            if not isinstance(each, Event):
                raise InputError(f"can wait for an operation or an event, but not for {type(each).__name__}")
            if each.backlog is not self:
                raise InputError("that operation or event belongs to another Gpu")
        return [each.signal for each in listed]

    def submit(
        self,
        operation: Operation,
        ring: Ring,
        name: str,
        after: Sequence[Signal],
        dispatch: Dispatch | None = None,
        copy: Copy | None = None,
    ) -> Packet:
        with self._memory.lock:
            packet = Packet(ring, self._memory.next_number(), name, after, dispatch, copy, operation.signal)
            packet.done.setter = packet
            for signal in after:
                signal.is_awaited = True
            ring.packets.append(packet)
            self.rings[ring] = self._memory.backlogs[self] = None
            if ring.error:
                ring.fail(ring.error)
            if self.processor:
                self.timed.append(operation)
            return packet

    def settle(self) -> None:
        """Do all that can be done. Errors stay with their queues."""
        with self._memory.lock:
            if (self.rings or self.processor) and not self._is_running:
                self.drive(lambda: False)

    def wait_for(self, packet: Packet) -> None:
        """Its queue's error is reported once, and the queue then takes work again."""
        with self._memory.lock:
            self.drive(lambda: packet.is_over)
            if not packet.is_over:
                self._break_deadlock(packet.ring)
            if error := packet.done.error:
                if packet.ring.error is error:
                    packet.ring.error = None
                raise error

    def finish(self) -> None:
        """Wait for every queue. The first error is raised, and the others stay with their queues."""
        with self._memory.lock:
            self.settle()
            for ring in list(self.rings):
                if ring.packets:
                    self._break_deadlock(ring)
            if failed := next((ring for ring in self.rings if ring.error), None):
                error = failed.error
                assert error
                for ring in self.rings:
                    ring.error = None if ring.error is error else ring.error
                raise error

    def drive(self, is_done: Callable[[], bool], until: float | None = None) -> None:
        with self._memory.lock:
            self._is_running = True
            try:
                drop_orphans(self.rings)
                if self.processor and until is not None:
                    self.processor.run_until(until, self.report_progress)
                else:
                    (self.processor or self._untimed).run(is_done, self.report_progress)
            except BaseException:
                self.abort(Hang("the queue was interrupted, and has dropped its work"))
                raise
            finally:
                self._is_running = False
                for ring in [ring for ring in self.rings if not ring.packets and not ring.error]:
                    del self.rings[ring]
                if self.oldest is None:
                    self._memory.backlogs.pop(self, None)
                self._memory.release_retired()

    def abort(self, error: Error) -> None:
        for ring in self.rings:
            if ring.packets:
                if isinstance(launch := ring.packets[0].dispatch, QueuedLaunch):
                    launch.close()
                ring.fail(error)
        self.processor = None

    def _break_deadlock(self, ring: Ring) -> None:
        chain = list(_waits_from(ring))
        hang = Hang("the queues are deadlocked:" + "".join(f"\n  {sentence}" for _, sentence in chain))
        for member, _ in chain:
            member.fail(hang)
        drop_orphans(self.rings)
        self._memory.release_retired()


def _waits_from(ring: Ring) -> Iterator[tuple[Ring, str]]:
    """Who waits for whom, until that leads round in a circle or nowhere."""
    seen: set[Ring] = set()
    while ring not in seen:
        seen.add(ring)
        setter = next(signal for signal in ring.packets[0].after if not signal.is_set).setter
        if setter is None:
            yield ring, f"{ring.name} waits for an event that no queue has recorded"
            return
        yield ring, f"{ring.name} waits for {setter.name} in {setter.ring.name}"
        ring = setter.ring
