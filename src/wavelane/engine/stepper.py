"""Runs one work-group an instruction at a time."""

import ctypes
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.dispatch import Dispatch, WaveError, Worker
from wavelane.engine.groups import WaveView
from wavelane.engine.library import library
from wavelane.engine.state import MOST_LANES, Direction, Request, Status
from wavelane.errors import Error, InputError
from wavelane.isa import Instruction
from wavelane.semantics.wave import Scope, Space

_Observer = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)


class ObservedAccess(NamedTuple):
    """`size` bytes at each address. A scalar load counts as lane 0's."""

    direction: Direction
    space: Space
    scope: Scope
    size: int
    lanes: NDArray[np.intp]
    addresses: NDArray[np.uint64]

    @classmethod
    def of(cls, request: Request) -> "ObservedAccess":
        masks = np.frombuffer(request.enabled, np.uint64, request.pieces)
        entries = np.flatnonzero(np.unpackbits(masks.view(np.uint8), bitorder="little"))
        addresses = np.frombuffer(request.addresses, np.uint64)[entries]
        direction, space, scope = Direction(request.direction), Space(request.space), Scope(request.scope)
        return cls(direction, space, scope, request.size, entries % MOST_LANES, addresses)


class Stepper:
    def __init__(
        self, dispatch: Dispatch, number: int, code_base: int, explain: Callable[[WaveError], Error]
    ) -> None:
        self._explain = explain
        self._dispatch, self._worker, self._code_base = dispatch, Worker(dispatch), code_base
        self._is_open = True
        (self.group,) = self._worker.groups
        context, accesses = self._worker.context, list[ObservedAccess]()
        self._accesses = accesses
        self._observer = _Observer(lambda *_: accesses.append(ObservedAccess.of(context.request)))
        context.observe = ctypes.cast(self._observer, ctypes.c_void_p)
        library().start_group(dispatch.grid_address, self.group.address, number)

    def close(self) -> None:
        """The memory that the waves could reach may now go away."""
        self._is_open = False

    def pc(self, wave: WaveView) -> int:
        """As an address of the module's disassembly."""
        return int(wave.state.pc) - self._code_base

    def next_instruction(self, wave: WaveView) -> Instruction | None:
        return self._dispatch.program.decode(wave.state.pc)

    def step(self, wave: WaveView, count: int = 1) -> list[ObservedAccess]:
        """Execute up to `count` instructions of a wave. An observed program gives their memory accesses."""
        if not self._is_open or not wave.can_run:
            raise InputError(
                "the wave has ended or waits at a barrier" if self._is_open else "the launch is over"
            )
        context = self._worker.context
        self._accesses.clear()
        goal = context.executed + count
        while context.executed < goal and wave.can_run:
            library().resume(wave.address, ctypes.addressof(context), goal - context.executed)
            if wave.status >= Status.UNBOUND:
                self._help(wave)
        self.group.state.live_waves = sum(each.status is not Status.DONE for each in self.group.waves)
        library().release_barrier(self._dispatch.grid_address, self.group.address)
        return self._accesses.copy()

    def _help(self, wave: WaveView) -> None:
        try:
            self._worker.help(self.group, wave)
        except WaveError as stopped:
            raise self._explain(stopped) from None
