"""The cycle model with several launches and copies under way, seen in seconds."""

import bisect
import math
from collections.abc import Iterator
from typing import NamedTuple

from wavelane.engine.dispatch import WaveError
from wavelane.engine.execution import StandstillError
from wavelane.errors import Error
from wavelane.profiles.schedule import PageFault
from wavelane.timing.homes import Homes, Leg, Side
from wavelane.timing.launching import Job, Setting
from wavelane.timing.machine import Machine
from wavelane.timing.model import Slices, compiled_model
from wavelane.timing.power import Activity, activity_of_instructions, activity_of_memory
from wavelane.timing.records import Outcome
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.memory import HOST_START, TICK_SHIFT
from wavelane.timing.simulation import Flight

_UNMAPPED_START = HOST_START >> 1  # where memory that only the host knows is taken to lie
_NO_SOURCE = -1 << 60


class Landed(NamedTuple):
    flight: Flight
    failure: Exception | None
    is_comparable: bool  # with a profile: it had the chip to itself, at the boost clock


class _Pace(NamedTuple):
    """The clock from some moment on."""

    cycle: int
    time: float
    hertz: float


class RunningChip:
    def __init__(self, machine: Machine, homes: Homes) -> None:
        self.machine, self._homes, self._slices = machine, homes, Slices(machine.gpu)
        self._flights: dict[int, Flight] = {}  # by the address of their record
        self._engines: set[int] = set()
        self._paces = [_Pace(0, 0, machine.chip.clock_mhz * 1e6)]  # since it woke
        self._started_since_waking = self._groups_of_the_landed = self._busy_until = 0
        self._counted, self._counted_until, self._has_woken = Activity(), 0, False
        self.faults: list[PageFault] = []

    @property
    def is_busy(self) -> bool:
        return bool(self._flights or self._engines)

    @property
    def _is_at_boost(self) -> bool:
        return self._paces[-1].hertz == self.machine.chip.clock_mhz * 1e6

    def seconds(self, cycle: int) -> float:
        pace = self._paces[max(0, bisect.bisect(self._paces, cycle, key=lambda each: each.cycle) - 1)]
        return pace.time + (cycle - pace.cycle) / pace.hertz

    def _cycle_at(self, time: float) -> int:
        pace = self._paces[-1]
        return max(self.machine.gpu.memory.now, pace.cycle + round((time - pace.time) * pace.hertz))

    def set_clock(self, mhz: float, now: float) -> None:
        if mhz * 1e6 != self._paces[-1].hertz:
            self._paces.append(_Pace(self._cycle_at(now), now, mhz * 1e6))
            self.machine.set_clock(mhz)

    def activity(self, now: float) -> Activity:
        """Since the timeline's start."""
        self._count_clocks(self._cycle_at(now))
        running = (activity_of_instructions(each.job.table.described) for each in self._flights.values())
        return sum(running, self._counted + self._memory_activity())

    def start_launch(self, job: Job, setting: Setting, now: float) -> Flight:
        begun_at = self._begin(now)
        flight = Flight(self.machine, job, setting._replace(begun_at=begun_at))
        self._flights[flight.launch.address] = flight
        return flight

    def start_leg(self, engine: int, leg: Leg, now: float) -> None:
        begun_at, machine = self._begin(now), self.machine
        gpu, is_with_host = machine.gpu, leg.to.is_on_host or bool(leg.source and leg.source.is_on_host)
        gpu.transfers[engine].set(
            is_running=True,
            to=self._physical(leg.to),
            source=self._physical(leg.source) if leg.source else _NO_SOURCE,
            remaining=leg.size,
            wake_at=begun_at,
            ticks=machine.hierarchy.ticks_at(machine.chip.hardware.dma.gb_per_s) if is_with_host else 0,
        )
        gpu.transfers[engine].engine.free_tick = begun_at << TICK_SHIFT
        gpu.running_transfers += 1
        gpu.next_stride = min(gpu.next_stride, -(-begun_at // gpu.stride) * gpu.stride)
        self._engines.add(engine)

    def memory_has_changed(self) -> None:
        self._slices.forget_stall()
        self.machine.count_pages(self._homes)

    def run(self, until: float, *, has_more_to_come: bool) -> Iterator[Landed | tuple[int, float] | None]:
        """One slice. Gives what has ended: a launch, or an engine with its time; or None at `until`."""
        gpu = self.machine.gpu
        gpu.alarm_at = self._cycle_at(until) if until < math.inf else NEVER
        outcome = self._slices.run()
        self._collect_faults()
        if outcome is Outcome.ALARM:
            yield None
        elif outcome is Outcome.TRANSFER_ENDED:
            yield from self._ended_legs()
        elif outcome is Outcome.LAUNCH_ENDED:
            yield self._land(self._flights[gpu.ended_launch.address], None)
        elif outcome is Outcome.SPINNING and (has_more_to_come or self._engines):
            self._slices.forget_stall()
        elif outcome is not Outcome.RUNNING:
            yield from self._attend(outcome)
        finished = sum(flight.finished_groups for flight in self._flights.values())
        self._slices.look_for_stall(self._groups_of_the_landed + finished)

    def _attend(self, outcome: Outcome) -> Iterator[Landed]:
        if outcome in (Outcome.SPINNING, Outcome.STUCK_AT_BARRIER):
            flight = next(
                each for each in self._flights.values() if each.launch.free_count < each.launch.group_count
            )
        else:
            flight = self._flights[self.machine.gpu.stopped_wave.launch.address]
        try:
            flight.attend(outcome)
        except (Error, WaveError, StandstillError) as failure:
            yield self._land(flight, failure)

    def _land(self, flight: Flight, failure: Exception | None) -> Landed:
        gpu, launch = self.machine.gpu, flight.launch
        if failure:
            compiled_model().abandon(gpu.address, launch.address)
            launch.drained_at = launch.last_end = gpu.memory.now
            launch.first_start = min(launch.first_start, launch.last_end)
        self._count_clocks(launch.last_end)
        self._counted += activity_of_instructions(flight.job.table.described)
        self._groups_of_the_landed += flight.finished_groups
        del self._flights[launch.address]
        self._end_at(launch.drained_at)
        return Landed(
            flight,
            failure,
            is_comparable=self._started_since_waking == len(self._paces) == 1 and self._is_at_boost,
        )

    def _ended_legs(self) -> Iterator[tuple[int, float]]:
        transfers = self.machine.gpu.transfers
        for engine in sorted(self._engines):
            if not transfers[engine].is_running:
                self._engines.remove(engine)
                self._end_at(transfers[engine].latest)
                yield engine, self.seconds(transfers[engine].latest)

    def _end_at(self, cycle: int) -> None:
        self._busy_until = max(self._busy_until, cycle)
        if not self.is_busy:
            self.machine.busy_until(self._busy_until)

    def _begin(self, now: float) -> int:
        if not self.is_busy:
            self._wake(now)
        self._started_since_waking += 1
        self._slices.forget_stall()
        self._count_clocks(self._cycle_at(now))
        return self._cycle_at(now)

    def _wake(self, now: float) -> None:
        self._counted, hertz = self._counted + self._memory_activity(), self._paces[-1].hertz
        if self.machine.is_worn_out:
            self.machine = Machine(self.machine.chip)
            self._slices = Slices(self.machine.gpu)
            self.machine.set_clock(hertz / 1e6)
        self.machine.wake(self._homes)
        self._counted_until = self._busy_until = self.machine.gpu.memory.now
        self._paces = [_Pace(self._busy_until, now, hertz)]
        self._started_since_waking, self._has_woken = 0, True

    def _memory_activity(self) -> Activity:
        return activity_of_memory(self.machine) if self._has_woken else Activity()

    def _count_clocks(self, cycle: int) -> None:
        cus = min(self.machine.chip.cus, sum(flight.cus for flight in self._flights.values()))
        self._counted["cu_cycle"] += cus * max(0, cycle - self._counted_until)
        self._counted_until = max(cycle, self._counted_until)

    def _physical(self, side: Side) -> int:
        start = self.machine.physical.place_of(side.start, side.size) if side.start else _UNMAPPED_START
        is_across = side.is_on_host and not self.machine.chip.hardware.pcie.shares_memory
        return start + side.offset + HOST_START * is_across

    def _collect_faults(self) -> None:
        paging = self.machine.gpu.paging
        for fault in (paging.log[index] for index in range(paging.logged)):
            self.faults.append(
                PageFault(self.seconds(fault.start), self.seconds(fault.end), fault.page, fault.evicts)
            )
        paging.logged = 0
