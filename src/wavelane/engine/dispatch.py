"""One launch as the engine sees it, and the host thread's share of it."""

import copy
import ctypes
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from wavelane.engine.groups import Group, GroupLayout, WaveView
from wavelane.engine.host_memory import Block
from wavelane.engine.library import library
from wavelane.engine.program import Program
from wavelane.engine.state import VGPRS_START, Context, Grid, IdField, Status, Window, WorkerState
from wavelane.errors import Error

# A larger group is quicker to map anew than to clear, as most of it is never touched.
_LARGEST_REUSED_GROUP = 1 << 20
_BYTES_BEFORE_EXITS = WorkerState.context.offset + Context.exits.offset  # whoever counts those clears them


class Dispatch:
    """Before it runs, the caller gives `entry_waves` the registers, pc and mode with which each group
    begins, and calls `begin`. It can serve one launch after another."""

    windows: ctypes.Array[Window]

    def __init__(
        self, program: Program, layout: GroupLayout, id_fields: Sequence[IdField], entry_vgprs: int
    ) -> None:
        self.program, self.layout = program, layout
        image_bytes = VGPRS_START + 4 * layout.wave_size * entry_vgprs
        assert image_bytes <= layout.wave_bytes
        self._images = Block(layout.waves * image_bytes)
        self.entry_waves = [
            WaveView(self._images, index * image_bytes, entry_vgprs, layout.wave_size)
            for index in range(layout.waves)
        ]
        for index, wave in enumerate(self.entry_waves):
            layout.describe(wave.state, index)
        self._unstarted = Grid(
            waves=layout.waves,
            wave_bytes=layout.wave_bytes,
            images=self._images.address,
            image_bytes=image_bytes,
            id_field_count=len(id_fields),
            id_fields=tuple(id_fields),
        )
        self._first_worker: Worker | None = None
        # Called, with every wave standing still, when one sends the host an interrupt.
        self.on_interrupt: Callable[[], None] | None = None

    def begin(self, windows: ctypes.Array[Window], groups: tuple[int, ...]) -> None:
        self.windows, self.grid = windows, Grid.from_buffer_copy(self._unstarted)
        self.grid.groups, self.grid.total = groups, math.prod(groups)
        self.grid_address = ctypes.addressof(self.grid)

    def part(self, program: Program, count: int, chosen: int, wave_lengths: int) -> "Dispatch":
        """Some groups of the launch, to be run by another program of the same kernel. See `Grid`."""
        part = copy.copy(self)
        part.program, part._first_worker = program, None
        part.begin(self.windows, tuple(self.grid.groups))
        part.grid.total, part.grid.chosen, part.grid.wave_lengths = count, chosen, wave_lengths
        return part

    def first_worker(self) -> "Worker":
        """As good as new. Mapping its memory takes longer than a small launch does, so it is kept."""
        worker = self._first_worker
        if worker and len(worker.groups) == 1:
            worker.restart()
            return worker
        worker = Worker(self)
        self._first_worker = worker if self.layout.size <= _LARGEST_REUSED_GROUP else None
        return worker


@dataclass
class WaveError(Exception):
    """A wave cannot go on. The runtime, which knows names and source lines, turns this into a public
    error."""

    group: Group
    wave: WaveView
    context: Context
    cause: Error | None = None  # why its instruction could not be bound


class Worker:
    """The state of one host thread: its resident groups and its counters."""

    def __init__(self, dispatch: Dispatch) -> None:
        self._dispatch, self._group_bytes = dispatch, dispatch.layout.size
        self._block = Block(ctypes.sizeof(WorkerState))
        self.address = self._block.address
        self.state = WorkerState.from_buffer(self._block.data)
        self.context: Context = self.state.context
        self.groups: list[Group] = []
        self.add_slots(1)
        self._connect()

    def restart(self) -> None:
        """Forget the last launch, so that not even undefined registers depend on it."""
        ctypes.memset(self.address, 0, _BYTES_BEFORE_EXITS)
        for group in self.groups:
            ctypes.memset(group.address, 0, self._group_bytes)
        self._connect()

    def _connect(self) -> None:
        context, windows = self.context, self._dispatch.windows
        self.reached_in_regions = frozenset[str]()
        context.code = ctypes.addressof(self._dispatch.program.code)
        context.windows, context.window_count = ctypes.addressof(windows), len(windows)
        context.grid_arrivals = self._dispatch.grid_address + Grid.arrivals.offset
        library().connect(context)
        self.state.slots, self.state.slot_count = ctypes.addressof(self._slots), len(self.groups)

    def add_slots(self, count: int) -> None:
        self.groups += [Group(self._dispatch.layout) for _ in range(count)]
        self._slots = (ctypes.c_void_p * len(self.groups))(*(group.address for group in self.groups))
        self.state.slots, self.state.slot_count = ctypes.addressof(self._slots), len(self.groups)

    def mnemonics_reached(self) -> frozenset[str]:
        return self._dispatch.program.mnemonics_reached([self.context]) | self.reached_in_regions

    def live_groups(self) -> Iterator[Group]:
        return (group for group in self.groups if group.state.live_waves)

    def run(self, instructions: int) -> None:
        library().run_worker(self._dispatch.grid_address, self.address, instructions)

    def help(self, group: Group, wave: WaveView) -> None:
        """Give a wave the handler or the service that it asks for, or raise for the fault that it has met."""
        if wave.status not in (Status.UNBOUND, Status.CALLED_HOST):
            raise WaveError(group, wave, self.context)
        try:
            if wave.status is Status.UNBOUND:
                self._dispatch.program.bind(wave.state.pc, wave.state.mode)
            elif self._dispatch.on_interrupt:
                self._dispatch.on_interrupt()
        except Error as error:
            raise WaveError(group, wave, self.context, error) from None
        wave.state.status = Status.READY
