"""PowerTune and ZeroCore: the clock that holds the board within its limit, and sleep after long idleness."""

from collections.abc import Mapping

from wavelane.chips import Chip
from wavelane.profiles.schedule import PowerStep
from wavelane.timing.power import at_clock, highest_clock, joules_of


class Governor:
    """Times are seconds since a timeline's start, at which the chip is awake and at its boost clock."""

    def __init__(self, chip: Chip) -> None:
        self._chip, self._power = chip, chip.hardware.power
        self.mhz = chip.clock_mhz
        self.steps: list[PowerStep] = []
        self._last_look = 0.0
        self._counted: Mapping[str, int] = {}

    @property
    def interval(self) -> float:
        return self._power.interval_ns * 1e-9

    @property
    def next_look(self) -> float:
        return self._last_look + self.interval

    def look(self, now: float, activity: Mapping[str, int]) -> None:
        """`activity` is all since the start. It assumes that the core's share of it follows the clock."""
        if now <= self._last_look:
            return
        recent = {event: count - self._counted.get(event, 0) for event, count in activity.items()}
        joules, seconds, mhz = joules_of(self._chip, recent), now - self._last_look, self.mhz

        def watts_at(other: float) -> float:
            spent = at_clock(self._chip, joules, other, pace=other / mhz)
            return self._power.idle_watts + sum(spent.values()) / seconds

        self._add_step(now, mhz, watts_at(mhz))
        self._counted = dict(activity)
        self.mhz = max(highest_clock(self._chip, watts_at), mhz * (1 - self._power.steepest_fall))

    def rest(self, idle_since: float, now: float) -> float:
        """Account for the idleness since the last look. Gives how long the chip will take to wake."""
        power, self.mhz = self._power, self._chip.clock_mhz
        asleep_at = idle_since + power.long_idle_after_ms * 1e-3
        self._add_step(min(now, asleep_at), self.mhz, power.idle_watts)
        self._add_step(now, 0, power.long_idle_watts)
        return power.wake_ns * 1e-9 * (now > asleep_at)

    def _add_step(self, end: float, mhz: float, watts: float) -> None:
        if end > self._last_look:
            self.steps.append(PowerStep(self._last_look, end, mhz, watts))
            self._last_look = end
