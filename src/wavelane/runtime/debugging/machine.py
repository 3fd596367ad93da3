"""A launch that runs one wave's turn at a time, remembers the turns, and goes back by repeating them."""

import contextlib
import ctypes
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wavelane.checks.session import Stopped
from wavelane.checks.suppression import Suppression
from wavelane.engine.dispatch import WaveError, Worker
from wavelane.engine.groups import Group, WaveView
from wavelane.engine.library import library
from wavelane.engine.program import Program
from wavelane.engine.state import Status
from wavelane.errors import Error, InputError, KernelFault
from wavelane.findings import Finding
from wavelane.isa import Instruction
from wavelane.runtime.checked_launch import start_checker
from wavelane.runtime.debugging.records import WaveId
from wavelane.runtime.launch import Launch
from wavelane.runtime.snapshot import MemorySnapshot

_Resume = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint64)


class Turn(NamedTuple):
    wave: WaveId
    instructions: int  # none where the group is started


class Stops(NamedTuple):
    test: Callable[[Instruction], bool]
    program: Program


class Machine:
    def __init__(
        self,
        make_launch: Callable[[], Launch],
        suppressions: Sequence[Suppression] | None,
        max_instructions: int | None,
    ) -> None:
        """Without `suppressions`, the checker is off."""
        self._make_launch, self._suppressions = make_launch, suppressions
        self.max_instructions = max_instructions
        self._entered = contextlib.ExitStack()
        self._is_closed = False
        self._inputs: MemorySnapshot | None = None
        self._restart()

    def close(self) -> None:
        self._is_closed = True
        self._entered.close()

    def require_open(self) -> None:
        if self._is_closed:
            raise InputError("the debugger is closed; use it inside its `with` block")

    def _restart(self) -> None:
        self._entered.close()
        with contextlib.ExitStack() as entered:
            self.launch = entered.enter_context(self._make_launch())
            self._restore_inputs()
            self.worker = Worker(self.launch.dispatch)
            self.worker.context.observe = library().address("observe")
            self._checker = None if self._suppressions is None else start_checker(self.launch, self.worker)
            if self._checker:
                entered.callback(self._checker[0].close)
            self._entered = entered.pop_all()
        self._resume = _Resume(self.worker.context.resume)
        self.turns: list[Turn] = []
        self.groups: dict[int, Group] = {}  # those that hold a slot, by number
        self.started: set[int] = set()
        self.findings: list[Finding] = []
        self._reports_seen = 0

    def _restore_inputs(self) -> None:
        if self._inputs is None:
            mappings = self.launch.launcher.device.memory.space.mappings
            self._inputs = MemorySnapshot(self.launch.lasting_windows)
            shadows = [each.unwritten.written() for each in mappings if each.unwritten]
            self._shadows = [(shadow, shadow.data[:]) for shadow in shadows]
            return
        self._inputs.restore()
        for shadow, bits in self._shadows:
            shadow.data[:] = bits

    def rewind(self, turns: Iterable[Turn]) -> None:
        """To the start, and on through these."""
        self.require_open()
        turns = list(turns)
        self._restart()
        for wave, instructions in turns:
            if not instructions:
                self.start_group(wave.group)
            while instructions:
                instructions -= self.run(wave, instructions)
                self.take_findings()

    @property
    def instructions(self) -> int:
        return int(self.worker.context.executed)

    def view(self, wave: WaveId) -> WaveView:
        self.require_open()
        return self.groups[wave.group].waves[wave.wave]

    def start_group(self, number: int) -> None:
        ended = next((each for each, group in self.groups.items() if not group.state.live_waves), None)
        if ended is None and self.groups:
            self.worker.add_slots(1)
        group = self.worker.groups[-1] if ended is None else self.groups.pop(ended)
        library().start_group(self.launch.dispatch.grid_address, group.address, number)
        self.groups[number] = group
        self.started.add(number)
        self.turns.append(Turn(WaveId(number, 0), 0))

    def stops_at(self, test: Callable[[Instruction], bool]) -> Stops:
        return Stops(test, self.launch.dispatch.program.with_stops(test))

    def run(self, wave: WaveId, budget: int, stops: Stops | None = None) -> int:
        """Returns how many instructions it executed, or raises the wave's fault."""
        view, group, context = self.view(wave), self.groups[wave.group], self.worker.context
        program, before = stops.program if stops else self.launch.dispatch.program, context.executed
        context.code = ctypes.addressof(program.code)
        if self._checker:
            self._checker[0].use_code(context.code)
        try:
            while True:
                self._resume(view.address, ctypes.addressof(context), budget)
                if not self._attend(group, view, program, stops) or context.executed != before:
                    return int(context.executed - before)
                if self._has_new_reports:  # made before the instruction, which then lacked its handler
                    budget = 1
        finally:
            if context.executed != before:
                self.turns.append(Turn(wave, context.executed - before))
                group.state.live_waves -= view.status is Status.DONE
                library().release_barrier(self.launch.dispatch.grid_address, group.address)

    def _attend(self, group: Group, view: WaveView, program: Program, stops: Stops | None) -> bool:
        """Whether the wave needed help, and has had it."""
        if view.status < Status.UNBOUND:
            return False
        try:
            if view.status is not Status.UNBOUND:
                self.worker.help(group, view)
                return True
            view.state.status, instruction = Status.READY, program.decode(view.state.pc)
            if stops and instruction and stops.test(instruction):
                return False
            program.bind(view.state.pc, view.state.mode)
        except WaveError as stopped:
            raise self.launch.explain(stopped) from None
        except Error as cause:
            raise self.launch.explain(WaveError(group, view, self.worker.context, cause)) from None
        except Stopped:
            raise KernelFault("the checker has seen too many bad accesses to go on") from None
        return True

    @property
    def _has_new_reports(self) -> bool:
        return self._checker is not None and self._checker[0].checker.report_count != self._reports_seen

    def take_findings(self) -> list[Finding]:
        """Those that are new since the last call."""
        if not self._checker or not self._has_new_reports:
            return []
        session, narrator = self._checker
        self._reports_seen = session.checker.report_count
        known = {(each.kind, each.pc) for each in self.findings}
        new = [
            each
            for each in narrator.findings(session.reports())
            if (each.kind, each.pc) not in known
            and not any(suppression.covers(each) for suppression in self._suppressions or ())
        ]
        self.findings += new
        return new
