"""A queue: its operations run in order, and beside those of other queues."""

from collections.abc import Iterable, Sequence
from typing import Any

from wavelane.chips import usable_hosts
from wavelane.errors import InputError, unknown_name
from wavelane.results import RunResult
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.geometry import Size
from wavelane.runtime.kernel import Kernel
from wavelane.runtime.launch import DEFAULT_STACK, Request
from wavelane.runtime.queues import copies
from wavelane.runtime.queues.backlog import Backlog
from wavelane.runtime.queues.launches import QueuedLaunch
from wavelane.runtime.queues.operations import Event, Operation
from wavelane.timing.system.packets import Copy, Dispatch, Packet, Ring

PRIORITIES = {"low": -1, "normal": 0, "high": 1}
After = Event | Sequence[Event]


class Queue:
    """Each method that adds work returns at once. `after` is operations or events that it also waits for."""

    def __init__(self, backlog: Backlog, priority: str, cus: Iterable[int] | None, name: str | None) -> None:
        if not isinstance(priority, str) or priority not in PRIORITIES:
            raise unknown_name("priority", str(priority), PRIORITIES)
        self._backlog, self.priority = backlog, priority
        self.cus = None if cus is None else _checked_mask(cus, backlog.device.chip.cus)
        number = next(backlog.queue_numbers)
        self._ring = Ring(f"queue {number}" if name is None else str(name), PRIORITIES[priority], self.cus)
        self._last: Packet | None = None

    def __repr__(self) -> str:
        return f"<Queue {self.name!r} of {self.priority} priority>"

    @property
    def name(self) -> str:
        return self._ring.name

    def launch(
        self,
        kernel: Kernel,
        groups: Size,
        group_size: Size,
        args: Sequence[Any],
        *,
        lds: int = 0,
        max_instructions: int | None = None,
        stack: int = DEFAULT_STACK,
        offset: Size = 0,
        dynamic_vgprs: int | None = None,
        after: After = (),
    ) -> Operation:
        """As `Kernel.run`. Numbers among the arguments are read now, and arrays when the kernel runs."""
        backlog = self._backlog
        if not isinstance(kernel, Kernel):
            raise InputError(f"expected a kernel, not {type(kernel).__name__}")
        request = Request(groups, group_size, args, lds, stack, offset)
        launch, occupancy = kernel.prepared(
            backlog.device, request, dynamic_vgprs, is_observed=backlog.processor is not None
        )
        chip = backlog.device.chip
        if not usable_hosts(chip.cus, chip.hardware.cu.per_wgp if occupancy.usage.wgp_mode else 1, self.cus):
            raise InputError(f"{kernel.name} needs both CUs of a WGP, and {self.name} has no such pair")
        operation = backlog.operation("launch")

        def keep(result: RunResult) -> None:
            operation.result = result

        queued = QueuedLaunch(launch, occupancy, max_instructions, keep)
        return self._submit(operation, kernel.name, after, dispatch=queued)

    def copy(
        self,
        to: Any,
        source: Any,
        *,
        to_offset: int = 0,
        source_offset: int = 0,
        count: int | None = None,
        after: After = (),
    ) -> Operation:
        """Each is a buffer, or an array in the host's memory. The offsets and `count` are in elements."""
        memory = self._backlog.device.memory
        return self.transfer("copy", copies.copy(memory, to, source, to_offset, source_offset, count), after)

    def prefetch(
        self, buffer: Any, to: str = "device", *, offset: int = 0, count: int | None = None, after: After = ()
    ) -> Operation:
        """Move the pages of a managed buffer to the "device" or the "host"."""
        memory = self._backlog.device.memory
        return self.transfer("prefetch", copies.prefetch(memory, buffer, to, offset, count), after)

    def transfer(self, kind: str, copy: copies.QueuedCopy, after: After = ()) -> Operation:
        """For the front ends, which know memory by its address."""
        return self._submit(self._backlog.operation(kind, copy.size), kind, after, copy=copy)

    def record(self, event: Event | None = None, *, after: After = ()) -> Operation:
        """An event that is reached when all before it in this queue is done."""
        operation = self._backlog.operation("event")
        if event is not None:
            (operation.signal,) = self._backlog.signals_of(event)
            if operation.signal.setter:
                raise InputError(f"the event is already recorded, in {operation.signal.setter.ring.name}")
        return self._submit(operation, "an event", after)

    def wait_for(self, *events: Event) -> Operation:
        """Hold all later work of this queue back until these operations or events are done."""
        return self._submit(self._backlog.operation("wait"), "a wait", events)

    def wait(self) -> None:
        """Until all its work is done. If some failed, this raises its error, and the rest was dropped."""
        if self._last and (self._ring.error or not self._last.is_over):
            self._backlog.wait_for(self._last)

    def _submit(
        self,
        operation: Operation,
        name: str,
        after: After,
        dispatch: Dispatch | None = None,
        copy: Copy | None = None,
    ) -> Operation:
        with self._backlog.device.memory.lock:
            signals = self._backlog.signals_of(after)
            if dispatch is None and self._last and not self._last.is_over:
                signals.append(self._last.done)  # only a dispatch can follow another without its signal
            self._last = self._backlog.submit(operation, self._ring, name, signals, dispatch, copy)
        return operation


def _checked_mask(cus: Iterable[int], count: int) -> frozenset[int]:
    if not isinstance(cus, Iterable):
        raise InputError(f"cus lists the CUs that the queue may use, such as range(32), and is not {cus!r}")
    mask: set[int] = set()
    for cu in cus:
        if (number := whole_number(cu, "a CU's number", least=0)) >= count:
            raise InputError(f"there is no CU {number}: the chip has CUs 0 to {count - 1}")
        mask.add(number)
    if not mask:
        raise InputError("a queue needs at least one CU")
    return frozenset(mask)
