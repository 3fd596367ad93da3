"""The compiled model, and running it in slices between which Python sees to progress and Ctrl-C."""

import ctypes
import functools
import time
from collections.abc import Callable
from typing import NamedTuple

from wavelane.native.loading import compiled
from wavelane.timing.blocks.clock import advance
from wavelane.timing.blocks.launches import abandon, begin
from wavelane.timing.memory.placeholders import add_placeholders
from wavelane.timing.records import Gpu, Outcome

# In instructions.
_FIRST_SLICE = 2_000
_LONGEST_SLICE = 200_000
_FIRST_STALL = 200_000
_SLICE_SECONDS = 0.05


class Model(NamedTuple):
    """Native code, which takes the addresses of records. Calling it releases the GIL."""

    advance: Callable[[int, int], None]
    begin: Callable[[int, int], None]
    abandon: Callable[[int, int], None]
    add_placeholders: Callable[[int, int, int], None]


@functools.cache
def compiled_model() -> Model:
    sources = ("timing/blocks/*.py", "timing/memory/*.py", "timing/records/*.py")
    entries = advance, begin, abandon, add_placeholders
    addresses = compiled(entries, "the cycle model", *sources)
    return Model(
        *(
            ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * entry.__code__.co_argcount)(address)
            for entry, address in zip(entries, addresses, strict=True)
        )
    )


class Slices:
    def __init__(self, gpu: Gpu) -> None:
        self._advance, self._gpu, self._slice = compiled_model().advance, gpu, _FIRST_SLICE
        self._finished_at_last_look = 0
        self.forget_stall()

    def run(self) -> Outcome:
        gpu, start = self._gpu, time.perf_counter()
        self._advance(gpu.address, self._slice)
        if time.perf_counter() - start > _SLICE_SECONDS:
            self._slice = max(self._slice // 4, 1)
        elif gpu.outcome == Outcome.RUNNING:
            self._slice = min(self._slice * 2, _LONGEST_SLICE)
        return Outcome(gpu.outcome)

    def forget_stall(self) -> None:
        """Something has happened that spinning waves may be waiting for."""
        self._stall_start, self._tolerated_stall = self._gpu.work, _FIRST_STALL
        self._gpu.set(suspects=0, is_suspicious=False)

    def look_for_stall(self, finished_groups: int) -> None:
        gpu = self._gpu
        if finished_groups != self._finished_at_last_look:
            self._finished_at_last_look = finished_groups
            self.forget_stall()
        elif gpu.work - self._stall_start > self._tolerated_stall and not gpu.suspects:
            self._tolerated_stall *= 2
            gpu.is_suspicious = True
