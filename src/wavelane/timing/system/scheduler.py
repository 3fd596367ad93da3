"""The hardware scheduler, which maps queues to the few slots of the asynchronous compute engines."""

from dataclasses import dataclass

from wavelane.chips.system_sections import Queues
from wavelane.timing.system.packets import Ring


@dataclass(eq=False)
class Slot:
    number: int
    ring: Ring | None = None
    mapped_at: float = 0
    used_at: float = 0
    is_busy: bool = False


class Scheduler:
    """It takes a slot away only between two packets. Times are seconds."""

    def __init__(self, queues: Queues) -> None:
        self._queues = queues
        self._slots = [Slot(number) for number in range(queues.engines * queues.slots)]
        self._slot_of: dict[Ring, Slot] = {}
        self._engines_free_at = [0.0] * queues.engines

    def claim(self, ring: Ring, now: float) -> tuple[int, bool]:
        """Sorts queues with work: the urgent first, and then those whose quantum has not run out."""
        slot = self._slot_of.get(ring)
        return -ring.priority, not (slot and now - slot.mapped_at < self._queues.quantum_ns * 1e-9)

    def take(self, ring: Ring, now: float) -> tuple[Slot, float] | None:
        """A slot for one dispatch, and when its engine reads the packet. None if all are busy."""
        slot = self._slot_of.get(ring)
        if slot is None:
            free = [each for each in self._slots if not each.is_busy]
            if not free:
                return None
            slot = min(free, key=lambda each: (each.ring is not None, each.used_at))
            if slot.ring:
                del self._slot_of[slot.ring]
                now += self._queues.map_ns * 1e-9
            slot.ring, slot.mapped_at, self._slot_of[ring] = ring, now, slot
        engine = slot.number % self._queues.engines
        read_at = max(now, self._engines_free_at[engine])
        self._engines_free_at[engine] = read_at + self._queues.packet_ns * 1e-9
        slot.is_busy, slot.used_at = True, read_at
        return slot, read_at
