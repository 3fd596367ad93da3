"""Outside a timeline, packets run one at a time, in the order in which they were submitted."""

from collections.abc import Callable, Collection

from wavelane.engine.dispatch import WaveError
from wavelane.engine.execution import StandstillError
from wavelane.errors import Error
from wavelane.runtime.queues.launches import QueuedLaunch
from wavelane.timing.system.packets import Packet, Ring, drop_orphans


class Untimed:
    """A launch whose waves spin stands aside, since another queue may write what they wait for."""

    def __init__(self, rings: Collection[Ring]) -> None:
        self._rings = rings
        self._spinning: dict[Packet, StandstillError] = {}  # since memory last changed

    def run(self, is_done: Callable[[], bool], report_progress: Callable[[], None]) -> None:
        """Until that, or until nothing more can happen."""
        self._spinning.clear()
        while not is_done():
            firsts = (ring.packets[0] for ring in self._rings if ring.packets)
            ready = [packet for packet in firsts if packet.is_ready and packet not in self._spinning]
            if ready:
                self._run(min(ready, key=lambda packet: packet.number), report_progress)
            elif self._spinning:
                self._fail(*next(iter(self._spinning.items())))
            else:
                return
            drop_orphans(self._rings)

    def _run(self, packet: Packet, report_progress: Callable[[], None]) -> None:
        if packet.copy:
            packet.copy.commit()
        elif isinstance(launch := packet.dispatch, QueuedLaunch):
            try:
                standstill = launch.run(report_progress)
            except (Error, WaveError, StandstillError) as failure:
                self._fail(packet, failure)
                return
            if standstill:
                if launch.has_written:
                    self._spinning.clear()
                self._spinning[packet] = standstill
                return
        self._spinning.clear()
        packet.ring.packets.popleft()
        packet.release()
        packet.done.is_set = True

    def _fail(self, packet: Packet, failure: Exception) -> None:
        assert packet.dispatch
        self._spinning.pop(packet, None)
        packet.ring.fail(packet.dispatch.explain(failure))
