"""Chooses the wave that runs next. The choice depends only on what has run before."""

from wavelane.engine.execution import Standstill, StandstillError
from wavelane.engine.state import Status
from wavelane.errors import Hang
from wavelane.runtime.debugging.machine import Machine
from wavelane.runtime.debugging.records import WaveId

WAVE_TURN = 4096  # instructions
# A group that has run this long may be spinning on something that another group has yet to do.
_GROUP_TURN = 1 << 20


class Schedule:
    """Groups run one after another, unless they wait for each other."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._first_unstarted = self._group_began = 0

    def after(self, wave: WaveId) -> WaveId | None:
        """None once the launch has ended."""
        machine = self._machine
        is_waiting = machine.view(wave).status is Status.GAVE_WAY
        is_long = machine.instructions - self._group_began > _GROUP_TURN
        following = self._runnable(wave.group, wave.wave + 1)
        if following and not (following.wave <= wave.wave and (is_waiting or is_long)):
            return following
        if not following and machine.groups[wave.group].state.live_waves:
            raise self.hang(Standstill.BARRIER, [wave.group])
        self._group_began = machine.instructions
        number = self._next_group(wave.group)
        if number is None:
            return None
        if following := self._runnable(number, 0):
            return following
        raise self.hang(Standstill.BARRIER, [number])

    def hang(self, reason: Standstill, numbers: list[int]) -> Hang:
        standstill = StandstillError(reason, [self._machine.groups[number] for number in numbers], 0)
        return self._machine.launch.diagnosis.hang(standstill, self._machine.instructions)

    def live_groups(self) -> list[int]:
        return sorted(number for number, group in self._machine.groups.items() if group.state.live_waves)

    def _runnable(self, number: int, first: int) -> WaveId | None:
        waves = self._machine.groups[number].waves
        indices = (index % len(waves) for index in range(first, first + len(waves)))
        return next((WaveId(number, index) for index in indices if waves[index].can_run), None)

    def _next_group(self, last: int) -> int | None:
        machine, live = self._machine, self.live_groups()
        if later := [number for number in live if number > last]:
            return later[0]
        while self._first_unstarted in machine.started:
            self._first_unstarted += 1
        has_room = len(live) < machine.launch.resident_groups
        if has_room and self._first_unstarted < machine.launch.dispatch.grid.total:
            machine.start_group(self._first_unstarted)
            return self._first_unstarted
        return live[0] if live else None
