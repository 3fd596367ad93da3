"""A work-group's state: one block of plain data, and views of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.host_memory import Block
from wavelane.engine.state import (
    CACHE_LINE,
    VGPRS_START,
    WAVES_START,
    GroupState,
    Status,
    WaveState,
    round_up,
)
from wavelane.isa.operands import EXEC


@dataclass(frozen=True)
class GroupLayout:
    waves: int
    wave_size: int
    vgprs: int
    lds_size: int
    scratch_size: int  # per lane; a multiple of 4

    @property
    def wave_bytes(self) -> int:
        return VGPRS_START + 4 * self.wave_size * self.vgprs

    def wave_start(self, index: int) -> int:
        return WAVES_START + index * self.wave_bytes

    @property
    def lds_start(self) -> int:
        return self.wave_start(self.waves)

    def scratch_start(self, index: int) -> int:
        return (
            self.lds_start + round_up(self.lds_size, CACHE_LINE) + index * self.scratch_size * self.wave_size
        )

    @property
    def size(self) -> int:
        return self.scratch_start(self.waves)

    def describe(self, state: WaveState, index: int) -> None:
        """Tell a wave where everything is."""
        start = self.wave_start(index)
        state.index, state.lanes, state.vgpr_count = index, self.wave_size, self.vgprs
        state.lds_size, state.scratch_size = self.lds_size, self.scratch_size
        state.group, state.lds, state.scratch = (
            -start,
            self.lds_start - start,
            self.scratch_start(index) - start,
        )


class WaveView:
    """The registers of a wave, to read and to change."""

    def __init__(self, block: Block, start: int, vgprs: int, wave_size: int) -> None:
        self.address = block.address + start
        self.state = WaveState.from_buffer(block.data, start)
        self.sgprs: NDArray[np.uint32] = np.frombuffer(self.state.sgprs, np.uint32)
        self.vgprs = np.frombuffer(block.data, np.uint32, vgprs * wave_size, start + VGPRS_START).reshape(
            -1, wave_size
        )

    @property
    def status(self) -> Status:
        return Status(self.state.status)

    @property
    def exec(self) -> int:
        return int.from_bytes(self.sgprs[EXEC : EXEC + self.state.lanes // 32].tobytes(), "little")

    @property
    def can_run(self) -> bool:
        return self.status is not Status.DONE and self.state.awaited <= 0


class Group:
    def __init__(self, layout: GroupLayout, block: Block | None = None, start: int = 0) -> None:
        self.layout = layout
        self._block, self._start = block or Block(layout.size), start
        self.address = self._block.address + start
        self.state = GroupState.from_buffer(self._block.data, start)

    @cached_property
    def waves(self) -> list[WaveView]:
        layout = self.layout
        return [
            WaveView(self._block, self._start + layout.wave_start(index), layout.vgprs, layout.wave_size)
            for index in range(layout.waves)
        ]

    @property
    def lds(self) -> NDArray[np.uint8]:
        return np.frombuffer(
            self._block.data, np.uint8, self.layout.lds_size, self._start + self.layout.lds_start
        )

    @property
    def position(self) -> tuple[int, ...]:
        return tuple(self.state.position)

    def snapshot(self) -> bytes:
        """Everything but global memory."""
        return self._block.data[self._start : self._start + self.layout.size]

    def restore(self, snapshot: bytes) -> None:
        self._block.data[self._start : self._start + self.layout.size] = snapshot
