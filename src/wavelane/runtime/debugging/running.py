"""Runs a launch forwards until something stops it."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from wavelane.engine.execution import Standstill
from wavelane.engine.state import Direction, Status
from wavelane.engine.stepper import ObservedAccess
from wavelane.errors import Error, Hang
from wavelane.isa import Instruction
from wavelane.isa.instruction import ACCESS_UNITS
from wavelane.runtime.debugging.inspection import Inspection
from wavelane.runtime.debugging.machine import Machine, Stops
from wavelane.runtime.debugging.records import Breakpoint, Stop, Watched, WaveId
from wavelane.runtime.debugging.schedule import WAVE_TURN, Schedule
from wavelane.semantics.wave import SHARED_APERTURE, Space


class Running(Inspection):
    """A wave that stops the launch becomes the selected one."""

    def __init__(self, machine: Machine, args: Sequence[Any]) -> None:
        super().__init__(machine, args)
        self.breakpoints: dict[int, Breakpoint] = {}
        self._schedule = Schedule(machine)
        self._stops: dict[tuple[int, ...], Stops] = {}
        self._is_interrupted = False
        # Waves that stand at a breakpoint which they have reported, or at which the user has seen them.
        self._told: set[WaveId] = set()

    def interrupt(self) -> None:
        """Stop at the end of the current turn. For a signal handler or another thread."""
        self._is_interrupted = True

    def _run(self, first: WaveId, until: Callable[[], bool] = lambda: False) -> Stop | None:
        """All waves, in turns. None if `until` came true."""
        wave: WaveId | None = first
        try:
            while wave and not until():
                if stop := self._turn(wave):
                    self._focus = wave
                    return stop
                last, wave = wave, self._schedule.after(wave)
                if self._focus.group not in self._machine.groups:
                    self._focus = wave or last
        except Hang as hang:
            return Stop("hang", error=hang)
        return None if wave else Stop("end")

    def _turn(self, wave: WaveId) -> Stop | None:
        machine, view, stops = self._machine, self._machine.view(wave), self._stops_for(wave)
        end = machine.instructions + WAVE_TURN
        while view.can_run and machine.instructions < end:
            instruction = self._launcher.program.decode(view.state.pc) if stops else None
            if stops and instruction and stops.test(instruction):
                stop = self._breakpoint_hit(wave) or self._single_step(wave)
            else:
                stop = self._execute(wave, end - machine.instructions, stops)
            if stop or view.status is Status.GAVE_WAY:
                return stop
        return None

    def _stops_for(self, wave: WaveId) -> Stops | None:
        chosen = [each for each in self.breakpoints.values() if each.applies_to(wave)]
        key = tuple(each.number for each in chosen)
        if chosen and key not in self._stops:
            addresses = {self._launcher.code.base + pc for each in chosen for pc in each.pcs}
            kinds = {each.kind for each in chosen if each.watched}

            def test(instruction: Instruction) -> bool:
                may_access = bool(kinds) and instruction.unit in ACCESS_UNITS
                is_of_interest = may_access and (kinds != {"watch"} or not _only_reads(instruction))
                return is_of_interest or instruction.address in addresses

            self._stops[key] = self._machine.stops_at(test)
        return self._stops.get(key)

    def _breakpoint_hit(self, wave: WaveId) -> Stop | None:
        pc = self._pc(wave)
        hit = next(
            (each for each in self.breakpoints.values() if pc in each.pcs and each.applies_to(wave)), None
        )
        if hit is None or wave in self._told:
            return None
        self._told.add(wave)
        hit.hits += 1
        if hit.is_temporary:
            del self.breakpoints[hit.number]
        return Stop("breakpoint", breakpoint=hit)

    def _execute(self, wave: WaveId, budget: int, stops: Stops | None = None) -> Stop | None:
        machine = self._machine
        if self._is_interrupted:
            self._is_interrupted = False
            return Stop("interrupt")
        if machine.max_instructions is not None:
            budget = min(budget, machine.max_instructions - machine.instructions)
        if not budget:
            return Stop("hang", error=self._schedule.hang(Standstill.LIMIT, self._schedule.live_groups()))
        try:
            if machine.run(wave, budget, stops):
                self._told.discard(wave)
            findings = machine.take_findings()
        except Error as error:
            return Stop("fault", error=error)
        return Stop("finding", findings=findings) if findings else None

    def _single_step(self, wave: WaveId) -> Stop | None:
        watches = [each for each in self.breakpoints.values() if each.watched and each.applies_to(wave)]
        if not watches:
            return self._execute(wave, 1)
        request, site = self._machine.worker.context.request, self._position(wave)
        before = [self._contents(each.watched, wave.group) for each in watches if each.watched]
        request.pieces = 0
        stop = self._execute(wave, 1)
        if not request.pieces or (stop and stop.reason != "finding"):
            return stop
        access = ObservedAccess.of(request)
        for watch, old in zip(watches, before, strict=True):
            assert watch.watched
            new, lanes = self._contents(watch.watched, wave.group), _lanes_touching(access, watch.watched)
            reads = bool(lanes) and access.direction is not Direction.STORE
            if {"watch": new != old, "rwatch": reads, "awatch": bool(lanes) or new != old}[watch.kind]:
                watch.hits += 1
                findings, blamed = stop.findings if stop else [], dataclasses.replace(site, lanes=lanes)
                return Stop("watchpoint", watch, findings, access=blamed, old=old, new=new)
        return stop


def _only_reads(instruction: Instruction) -> bool:
    is_load = any(word in instruction.mnemonic for word in ("_load", "_read"))
    return is_load and any(operand.role in ("vdst", "sdst") for operand in instruction.operands)


def _lanes_touching(access: ObservedAccess, watched: Watched) -> tuple[int, ...]:
    start = watched.address
    if access.space is Space.FLAT:
        start += SHARED_APERTURE * watched.is_lds
    elif access.space is not (Space.LDS if watched.is_lds else Space.GLOBAL):
        return ()
    touches = (access.addresses < start + watched.size) & (access.addresses + access.size > start)
    return tuple(np.unique(access.lanes[touches]).tolist())
