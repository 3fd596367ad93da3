"""What `Kernel.debug` gives: breakpoints, and ways to move a wave forwards and backwards."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from numpy.typing import DTypeLike

from wavelane.engine.state import Status
from wavelane.errors import InputError, unknown_name
from wavelane.findings import Finding
from wavelane.isa import Feature
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.debugging.machine import Machine, Turn
from wavelane.runtime.debugging.records import Breakpoint, Executed, Position, Stop, WaveId
from wavelane.runtime.debugging.registers import written_by
from wavelane.runtime.debugging.running import Running
from wavelane.runtime.debugging.schedule import Schedule
from wavelane.semantics.mode import VGPR_MSB_SHIFT

Group = int | Sequence[int]

_CALLS = ("s_swappc", "s_swap_pc", "s_call")
_WATCHES = {"write": "watch", "read": "rwatch", "access": "awatch"}
_LONGEST_LINE = 4096  # instructions, when stepping back over it


class Debugger(Running):
    def __init__(self, machine: Machine, args: Sequence[Any]) -> None:
        super().__init__(machine, args)
        self._numbers = itertools.count(1)
        self.select(0)

    @property
    def findings(self) -> list[Finding]:
        """So far."""
        return list(self._machine.findings)

    @property
    def printed(self) -> str:
        self._machine.require_open()
        return self._machine.launch.printed

    @property
    def instructions(self) -> int:
        """Executed so far, by all waves."""
        return self._machine.instructions

    def select(self, group: Group, wave: int = 0) -> Position:
        """A group that has not started does so now, ahead of its turn."""
        self._machine.require_open()
        chosen = WaveId(self._group_number(group), self._wave_index(wave))
        if chosen.group not in self._machine.started:
            self._machine.start_group(chosen.group)
        elif chosen.group not in self._machine.groups:
            raise InputError(f"group {group} has ended; start again to see it")
        self._focus = chosen
        return self.position

    def break_at(
        self,
        place: str | int,
        *,
        group: Group | None = None,
        wave: int | None = None,
        temporary: bool = False,
    ) -> Breakpoint:
        """`place` is a line, "FILE:LINE", a label, or an address such as "0x1900"."""
        name, pcs = self.places.resolve(str(place))
        return self._add("break", name, group, wave, pcs=pcs, is_temporary=temporary)

    def watch(
        self,
        location: str | int,
        count: int = 1,
        dtype: DTypeLike | None = None,
        *,
        on: str = "write",
        group: Group | None = None,
        wave: int | None = None,
    ) -> Breakpoint:
        """Stop after a "write" that changes it, a "read", or any "access". LDS is the selected group's."""
        if on not in _WATCHES:
            raise unknown_name("kind of watchpoint", str(on), _WATCHES)
        watched, _ = self.locate(location, count, dtype)
        group = self._focus.group if watched.is_lds and group is None else group
        return self._add(_WATCHES[on], str(location), group, wave, watched=watched)

    def _add(self, kind: str, place: str, group: Group | None, wave: int | None, **fields: Any) -> Breakpoint:
        number = None if group is None else self._group_number(group)
        index = None if wave is None else self._wave_index(wave)
        added = Breakpoint(next(self._numbers), kind, place, number, index, **fields)
        self.breakpoints[added.number] = added
        return added

    def delete(self, number: int | None = None) -> None:
        """One breakpoint or watchpoint, or all."""
        if number is None:
            self.breakpoints.clear()
        elif not self.breakpoints.pop(number, None):
            raise InputError(f"there is no breakpoint {number}")

    def restart(self) -> Position:
        """With memory as it was, and the same wave selected."""
        self._rewind([Turn(self._focus, 0)])
        return self.position

    def resume(self) -> Stop:
        """Let all waves go on. This is gdb's `continue`."""
        return self._run(self._focus) or Stop("end")

    def stepi(self, count: int = 1) -> Stop:
        """Only the selected wave moves, unless it has to wait for others."""
        for _ in range(whole_number(count, "the count", least=1)):
            if stop := self._advance():
                return stop
        return self._arrive()

    def step(self, *, over_calls: bool = False) -> Stop:
        """To another source line, or by one instruction where there are no lines."""
        start = self.places.place_of(self._pc(self._focus))
        while True:
            if stop := self._pass_call() if over_calls else self._advance():
                return stop
            place = self.places.place_of(self._pc(self._focus))
            if not self.places.files or (place and place != start):
                return self._arrive()
            if stop := self._breakpoint_hit(self._focus):
                return stop

    def next(self) -> Stop:
        return self.step(over_calls=True)

    def nexti(self) -> Stop:
        return self._pass_call() or self._arrive()

    def _arrive(self) -> Stop:
        stop = self._breakpoint_hit(self._focus) or Stop("step")
        self._told.add(self._focus)
        return stop

    def _advance(self) -> Stop | None:
        wave, view = self._focus, self._machine.view(self._focus)
        if view.status is Status.DONE:
            return Stop("wave-end")
        if view.status is Status.GAVE_WAY and (stop := self._let_others_run()):
            return stop
        if not view.can_run and (stop := self._run(wave, until=lambda: view.can_run)):
            return stop
        return self._single_step(wave) or (Stop("wave-end") if self.position.state == "ended" else None)

    def _let_others_run(self) -> Stop | None:
        """For a wave that polls: a turn for each of them."""
        wave, turns = self._focus, itertools.count()
        following = self._schedule.after(wave)
        while following and following != wave and next(turns) < len(self._machine.groups) * len(self.waves):
            if stop := self._turn(following):
                self._focus = following
                return stop
            following = self._schedule.after(following)
        return None

    def _pass_call(self) -> Stop | None:
        view = self._machine.view(self._focus)
        call = self._launcher.program.decode(view.state.pc)
        stop = self._advance()
        if call and call.mnemonic.startswith(_CALLS):
            while not stop and view.state.pc != call.address + call.size:
                stop = self._breakpoint_hit(self._focus) or self._advance()
        return stop

    def reverse_stepi(self, count: int = 1) -> Stop:
        """Undo the selected wave's last instructions, and all that any wave has done since."""
        kept, missing = list(self._machine.turns), whole_number(count, "the count", least=1)
        while missing and kept[-1] != Turn(WaveId(self._focus.group, 0), 0):
            wave, instructions = kept.pop()
            if wave == self._focus and instructions > missing:
                kept.append(Turn(wave, instructions - missing))
            missing -= min(missing, instructions) if wave == self._focus else 0
        self._rewind(kept)
        self._told.add(self._focus)
        return Stop("start" if missing else "step")

    def reverse_step(self) -> Stop:
        """To where the selected wave began its last source line."""
        turns = self._machine.turns
        self.reverse_stepi(_LONGEST_LINE)
        places = [self.places.place_of(pc) for pc in self._repeat(turns)]
        last = next((place for place in reversed(places) if place), None)
        same = itertools.takewhile(lambda place: place in (last, None), reversed(places))
        return self.reverse_stepi(max((back for back, place in enumerate(same, 1) if place), default=1))

    def _repeat(self, turns: list[Turn]) -> Iterator[int]:
        """The rest of a run that was cut short. Gives the pcs of the selected wave."""
        machine, done = self._machine, self._machine.instructions
        for wave, instructions in turns:
            if not instructions and wave.group not in machine.started:
                machine.start_group(wave.group)
            skipped = min(done, instructions)
            done, instructions = done - skipped, instructions - skipped
            while instructions:
                if wave == self._focus:
                    yield self._pc(wave)
                instructions -= machine.run(wave, 1 if wave == self._focus else instructions)

    def _rewind(self, turns: list[Turn]) -> None:
        self._machine.rewind(Turn(wave if count else WaveId(wave.group, 0), count) for wave, count in turns)
        self._schedule, self._is_interrupted = Schedule(self._machine), False
        self._told.clear()

    def trace(self) -> Iterator[Executed]:
        """Step the selected wave to its end, past breakpoints and findings. A fault or a hang raises."""
        wave, view = self._focus, self._machine.view(self._focus)
        has_banks = self._launcher.program.target.has(Feature.VGPR_MSB)
        while view.status is not Status.DONE and not self._is_interrupted:
            site, instruction = self.position, self._launcher.program.decode(view.state.pc)
            banks, turns = view.state.mode >> VGPR_MSB_SHIFT & 0xFF * has_banks, len(self._machine.turns)
            stop, self._focus = self._advance(), wave
            if stop and stop.error:
                raise stop.error
            if stop and stop.reason == "interrupt":
                return
            if instruction and any(turn.wave == wave for turn in self._machine.turns[turns:]):
                results = {name: self.register(name) for name in written_by(instruction, banks)}
                fields = {name: value for name, value in vars(site).items() if name != "state"}
                yield Executed(**fields, results=results)
        self._is_interrupted = False
