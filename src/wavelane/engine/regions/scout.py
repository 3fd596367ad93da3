"""Runs copies of some waves ahead, an instruction at a time, to see where they go and what they access.

The copies can write no memory but their own group's, so the launch does not notice them.
"""

import collections
import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from wavelane.engine.dispatch import Dispatch, Worker
from wavelane.engine.groups import Group, WaveView
from wavelane.engine.library import library
from wavelane.engine.regions.listing import Entry, Listing
from wavelane.engine.state import Status
from wavelane.errors import Error
from wavelane.isa.operands import EXEC

_LOOKS_AT_ADDRESSES = 3  # for each wave and instruction
_PATIENCE = 250  # steps in which it sees nothing new
_STOPS = (Status.DONE, Status.STOPPED, Status.CALLED_HOST)

Spot = tuple[int, int]  # a mode and an offset


@dataclass
class Sighting:
    runs: float = 0  # as an estimate for each wave that was followed, added up
    successors: collections.Counter[int] = field(default_factory=collections.Counter)
    is_always_full: bool = True
    addresses: list[np.ndarray] = field(default_factory=list)  # some contents of its address register


class Scout:
    def __init__(self, dispatch: Dispatch, listing: Callable[[int], Listing], *, binds: bool) -> None:
        self._listing, self._binds, self.has_scratch = listing, binds, bool(dispatch.layout.scratch_size)
        self._dispatch = own = dispatch.part(dispatch.program, dispatch.grid.total, 0, 0)
        own.windows = type(own.windows).from_buffer_copy(own.windows)
        for window in own.windows:
            window.writable_size = 0
        self._worker = Worker(own)
        self.sightings: dict[Spot, Sighting] = collections.defaultdict(Sighting)
        self.waves = self.steps = 0

    def follow_new_group(self, number: int, index: int, steps: int, wave_length: float) -> None:
        (group,) = self._worker.groups
        library().start_group(self._dispatch.grid_address, group.address, number)
        self._follow(group.waves[index], steps, wave_length)

    def follow_copy(self, original: Group, index: int, steps: int, wave_length: float) -> None:
        (group,) = self._worker.groups
        # Without the scratch memory of the other waves, which can be large.
        layout = group.layout
        for start, end in (
            (0, layout.scratch_start(0)),
            (layout.scratch_start(index), layout.scratch_start(index + 1)),
        ):
            ctypes.memmove(group.address + start, original.address + start, end - start)
        self._follow(group.waves[index], steps, wave_length)

    def _follow(self, wave: WaveView, steps: int, wave_length: float) -> None:
        """What it lacks of the usual `wave_length` is taken to be more of its loops."""
        state, start = wave.state, self._dispatch.program.code.start
        resume, context = library().resume, ctypes.addressof(self._worker.context)
        mask = (ctypes.c_uint64 if state.lanes == 64 else ctypes.c_uint32).from_address(
            ctypes.addressof(state.sgprs) + 4 * EXEC
        )
        full, visits = (1 << state.lanes) - 1, collections.Counter[Spot]()
        last_news = 0
        for step in range(steps):
            spot = state.mode, state.pc - start
            last_news = last_news if visits[spot] >= _LOOKS_AT_ADDRESSES else step
            if (entry := self._entry_at(spot)) is None or step - last_news > _PATIENCE:
                break
            sighting = self.sightings[spot]
            sighting.is_always_full &= mask.value == full
            if entry.is_access and visits[spot] < _LOOKS_AT_ADDRESSES and (address := entry.address_register):
                sighting.addresses.append(wave.vgprs[int(address.value) :][: address.dwords].copy())
            resume(wave.address, context, 1)
            if state.status == Status.UNBOUND:
                if not self._bind(spot):
                    break
                continue
            visits[spot] += 1
            if state.status == Status.BAD_ACCESS:  # most likely a store
                state.pc = start + entry.following
            if state.status in _STOPS or state.pc - start == spot[1]:
                break
            sighting.successors[state.pc - start] += 1
        growth = max(1, wave_length / max(1, visits.total()))
        for spot, count in visits.items():
            self.sightings[spot].runs += count * growth if count > 1 else 1
        self.waves, self.steps = self.waves + 1, self.steps + visits.total()

    def _entry_at(self, spot: Spot) -> Entry | None:
        try:
            return self._listing(spot[0]).at(spot[1])
        except Error:
            return None

    def _bind(self, spot: Spot) -> bool:
        program = self._dispatch.program
        try:
            if self._binds:
                program.bind(program.code.start + spot[1], spot[0])
        except Error:
            return False
        return self._binds
