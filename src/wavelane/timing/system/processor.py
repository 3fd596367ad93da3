"""The command processor: it reads the queues' packets, and gives them to the CUs and the DMA engines.

Packets are few, so this is plain Python over an agenda of events. Times are seconds since the start.
"""

import heapq
import itertools
import math
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from wavelane.errors import Error
from wavelane.timing.homes import Homes, Leg
from wavelane.timing.launching import Setting
from wavelane.timing.machine import Machine
from wavelane.timing.simulation import Flight
from wavelane.timing.system.governor import Governor
from wavelane.timing.system.packets import Packet, Ring, drop_orphans
from wavelane.timing.system.running_chip import Landed, RunningChip
from wavelane.timing.system.scheduler import Scheduler, Slot


class _Copying(NamedTuple):
    packet: Packet
    legs: Iterator[Leg]


class Processor:
    def __init__(self, machine: Machine, homes: Homes, rings: Collection[Ring]) -> None:
        """`rings` is kept up to date by its owner."""
        self._hardware, self._rings = machine.chip.hardware, rings
        self.chip, self.governor = RunningChip(machine, homes), Governor(machine.chip)
        self._scheduler = Scheduler(self._hardware.queues)
        self.now = self._idle_since = self._awake_at = 0.0
        self._agenda: list[tuple[float, int, Callable[[], object]]] = []
        self._order = itertools.count()
        self._working: set[Ring] = set()  # those whose first packet has been taken
        self._waiting_since: dict[Ring, float] = {}
        self._dispatches: dict[Flight, tuple[Packet, Slot]] = {}
        self._copies: dict[int, _Copying] = {}  # by engine
        self._has_news = True

    def run(self, is_done: Callable[[], bool], report_progress: Callable[[], None]) -> None:
        """Until that, or until nothing more can happen."""
        self._has_news = True
        while not is_done():
            if self._has_news and not (self._agenda and self._agenda[0][0] <= self.now):
                self._take_packets()
            elif self.chip.is_busy:
                self._run_chip()
                report_progress()
            elif self._agenda:
                self._handle_next()
            else:
                return

    def run_until(self, time: float, report_progress: Callable[[], None]) -> None:
        arrived: list[bool] = []
        self._at(time, lambda: arrived.append(True))
        self.run(lambda: bool(arrived), report_progress)

    def close(self) -> None:
        self._account_until(self.now)
        self.chip.set_clock(self._hardware.clock_mhz, self.now)

    def _at(self, time: float, action: Callable[[], object]) -> None:
        heapq.heappush(self._agenda, (max(time, self.now), next(self._order), action))

    def _handle_next(self) -> None:
        """The governor's look, if that comes before the next event."""
        if self._working and self.governor.next_look <= self._next_event:
            self.now = max(self.now, self.governor.next_look)
            self._look()
        else:
            self.now, _, action = heapq.heappop(self._agenda)
            self._has_news = True
            action()

    @property
    def _next_event(self) -> float:
        return self._agenda[0][0] if self._agenda else math.inf

    def _look(self) -> None:
        self.governor.look(self.now, self.chip.activity(self.now))
        self.chip.set_clock(self.governor.mhz, self.now)

    def _account_until(self, now: float) -> None:
        """Of a chip that has nothing to do."""
        self.governor.look(min(now, self.governor.next_look), self.chip.activity(now))
        self._awake_at = now + self.governor.rest(self._idle_since, now)
        self.chip.set_clock(self.governor.mhz, now)

    def _run_chip(self) -> None:
        until = min(self._next_event, self.governor.next_look)
        for news in self.chip.run(until, has_more_to_come=bool(self._agenda)):
            if news is None:
                self._handle_next()
            elif isinstance(news, Landed):
                self._land(news)
            else:
                engine, time = news
                self._at(time, partial(self._start_leg, engine))

    def _take_packets(self) -> None:
        self._has_news = False
        drop_orphans(self._rings)
        ready = [
            ring
            for ring in self._rings
            if ring.packets and ring not in self._working and ring.packets[0].is_ready
        ]
        for ring in ready:
            self._waiting_since.setdefault(ring, self.now)
        if ready and not self._working and self.now > self.governor.next_look:
            self._account_until(self.now)
        ready.sort(key=lambda ring: (*self._scheduler.claim(ring, self.now), self._waiting_since[ring]))
        for ring in ready:
            if self._take(ring.packets[0], max(self.now, self._awake_at)):
                self._working.add(ring)
                del self._waiting_since[ring]

    def _take(self, packet: Packet, now: float) -> bool:
        if packet.dispatch:
            return self._take_dispatch(packet, now)
        if packet.copy:
            return self._take_copy(packet, now)
        packet.start = now
        self._at(now, partial(self._complete, packet))
        return True

    def _take_dispatch(self, packet: Packet, now: float) -> bool:
        taken = self._scheduler.take(packet.ring, now)
        if taken:
            slot, read_at = taken
            on_the_way = self._hardware.dispatch.latency / (self.governor.mhz * 1e6)
            delay = max(0, self._hardware.launch.queued_overhead_ns * 1e-9 - on_the_way)
            self._at(read_at + delay, partial(self._start_launch, packet, slot))
        return bool(taken)

    def _start_launch(self, packet: Packet, slot: Slot) -> None:
        assert packet.dispatch
        ring = packet.ring
        is_followed = len(ring.packets) > 1 and ring.packets[1].dispatch is not None
        stays = is_followed and not packet.done.is_awaited and self.chip.machine.keeps_dirty_lines
        setting = Setting(0, slot.number, ring.priority, ring.cus, may_leave_dirty_lines=stays)
        try:
            flight = self.chip.start_launch(packet.dispatch.open(), setting, self.now)
        except Error as error:
            self._end_dispatch(packet, slot, packet.dispatch.explain(error))
        else:
            self._dispatches[flight] = packet, slot

    def _land(self, landed: Landed) -> None:
        (packet, slot), launch, error = self._dispatches.pop(landed.flight), landed.flight.launch, None
        assert packet.dispatch
        # The first wave's wait for its SIMD's turn counts as part of the launch.
        first_turn = launch.first_start - self._hardware.simd.issue_interval + 1
        earliest = min(launch.first_start, launch.begun_at + launch.dispatch_latency)
        packet.start = self.chip.seconds(max(earliest, first_turn))
        try:
            if landed.failure:
                error = packet.dispatch.explain(landed.failure)
            else:
                packet.dispatch.conclude(landed.flight, is_comparable=landed.is_comparable)
        except Error as late:
            error = packet.dispatch.explain(late)
        self._at(self.chip.seconds(launch.drained_at), partial(self._end_dispatch, packet, slot, error))

    def _end_dispatch(self, packet: Packet, slot: Slot, error: Error | None) -> None:
        slot.is_busy, launch = False, self._hardware.launch
        if error:
            packet.end = self.now
            packet.ring.fail(error)
            self._free(packet.ring)
        else:
            self._complete(packet, notice=max(0, launch.overhead_ns - launch.queued_overhead_ns) * 1e-9)

    def _take_copy(self, packet: Packet, now: float) -> bool:
        assert packet.copy
        engine = next((each for each in range(self._hardware.dma.engines) if each not in self._copies), None)
        if engine is not None:
            packet.start, self._copies[engine] = now, _Copying(packet, iter(packet.copy.legs()))
            self._at(now + self._hardware.dma.latency_ns * 1e-9, partial(self._start_leg, engine))
        return engine is not None

    def _start_leg(self, engine: int) -> None:
        packet, legs = self._copies[engine]
        assert packet.copy
        if leg := next(legs, None):
            self.chip.start_leg(engine, leg, self.now)
        else:
            del self._copies[engine]
            packet.copy.commit()
            self.chip.memory_has_changed()
            self._complete(packet)

    def _complete(self, packet: Packet, notice: float = 0) -> None:
        """The next dispatch of its queue need not wait the `notice` that it takes to set a signal."""
        packet.end = self.now
        packet.ring.packets.popleft()
        packet.release()
        self._free(packet.ring)
        self._at(self.now + notice, partial(setattr, packet.done, "is_set", True))

    def _free(self, ring: Ring) -> None:
        self._working.remove(ring)
        self._idle_since = self.now
