"""Times what is queued while it is open, all together."""

import numbers
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from wavelane.errors import Hang, InputError
from wavelane.profiles.schedule import PageFault, PowerStep, Schedule, Span
from wavelane.runtime.queues.backlog import Backlog
from wavelane.runtime.queues.operations import Operation
from wavelane.storage import write_output

if TYPE_CHECKING:
    from wavelane.timing.system.processor import Processor

PathLike = str | os.PathLike[str]
_LONGEST_SLEEP = 1e6


class Timeline:
    """The host takes no time, except to wait and to `sleep`. Leaving it waits for every queue."""

    def __init__(self, backlog: Backlog, progress: Callable[[float], None] | None = None) -> None:
        self._backlog, self._progress = backlog, progress
        self._processor: Processor | None = None
        self._schedule: Schedule | None = None
        self._has_been_opened = False
        self.operations: list[Operation] = []

    def __enter__(self) -> "Timeline":
        from wavelane.timing.system.processor import Processor

        backlog, device = self._backlog, self._backlog.device
        with device.memory.lock:
            if backlog.processor or self._has_been_opened:
                raise InputError("a Gpu has one timeline open at a time, and each is opened once")
            backlog.settle()
            if stuck := next((ring for ring in backlog.rings if ring.packets), None):
                raise InputError(f"{stuck.name} still waits for an event; record it before the timeline")
            processor = Processor(device.profiler.take_machine(), device.memory.homes, backlog.rings)
            self._processor, backlog.processor, backlog.timed = processor, processor, self.operations
            self._has_been_opened = True
            if progress := self._progress:
                backlog.report_progress = lambda: progress(processor.now)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        backlog, processor = self._backlog, self._processor
        assert processor
        with backlog.device.memory.lock:
            try:
                if error is None:
                    backlog.finish()
                elif isinstance(error, Exception):
                    backlog.settle()
            finally:
                if backlog.processor and not processor.chip.is_busy:
                    processor.close()
                    self._schedule = self._measured(processor)
                    backlog.device.profiler.keep_machine(processor.chip.machine)
                backlog.abort(Hang("the timeline was left by an error, and has dropped its work"))
                self._processor, backlog.timed, backlog.report_progress = None, [], lambda: None

    @property
    def now(self) -> float:
        """The host's time, in seconds."""
        return self._processor.now if self._processor else self.seconds

    def sleep(self, seconds: float) -> None:
        """Let the queues work for so long before the host submits more."""
        if self._processor is None or self._backlog.processor is not self._processor:
            raise InputError("the timeline is not open")
        if not isinstance(seconds, numbers.Real) or not 0 <= float(seconds) <= _LONGEST_SLEEP:
            raise InputError(f"can sleep for 0 to {_LONGEST_SLEEP:,.0f} seconds, not for {seconds!r}")
        self._backlog.drive(lambda: False, until=self.now + float(seconds))

    @property
    def schedule(self) -> Schedule:
        if self._schedule is None:
            raise InputError("a timeline has its times only once its `with` block has run to the end")
        return self._schedule

    @property
    def seconds(self) -> float:
        """Until the host has seen the last operation end."""
        return self.schedule.seconds

    @property
    def joules(self) -> float:
        return self.schedule.joules

    @property
    def faults(self) -> tuple[PageFault, ...]:
        return self.schedule.faults

    @property
    def power(self) -> tuple[PowerStep, ...]:
        return self.schedule.power

    def to_dict(self) -> dict[str, Any]:
        return self.schedule.to_dict()

    def save_html(self, path: PathLike) -> None:
        from wavelane.report.html import schedule_page

        write_output(path, schedule_page(self.schedule).encode())

    def save_trace(self, path: PathLike) -> None:
        """For Perfetto."""
        from wavelane.report.perfetto import schedule_trace

        write_output(path, schedule_trace(self.schedule))

    def __str__(self) -> str:
        from wavelane.report.schedule import schedule_lines
        from wavelane.report.terminal import as_text

        return as_text(schedule_lines(self.schedule)) if self._schedule else repr(self)

    def _measured(self, processor: "Processor") -> Schedule:
        chip = self._backlog.device.chip
        spans = [
            Span(each.packet.ring.name, each.kind, each.name, start, end, each.size, each.error is not None)
            for each in self.operations
            if (start := each.start) is not None and (end := each.end) is not None
        ]
        return Schedule(
            gpu=chip.name,
            title=chip.title,
            seconds=processor.now,
            boost_mhz=chip.clock_mhz,
            limit_watts=chip.hardware.power.limit_watts,
            is_power_estimated=not chip.hardware.power.measured,
            spans=tuple(spans),
            faults=tuple(processor.chip.faults),
            power=tuple(processor.governor.steps),
        )
