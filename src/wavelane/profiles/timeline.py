"""What the waves and pipes of a few CUs did, cycle by cycle."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

END_OF_TIME = 1 << 60  # of a window that is open
EVENT = np.dtype([(name, np.int64) for name in ("wave", "cu", "simd", "slot", "pc", "what", "start", "end")])


@dataclass(frozen=True)
class Timeline:
    """Each event is a stretch from `start` up to `end`, in cycles since the launch's first wave started.

    `what` indexes `names`. Below `first_unit` it is what the wave in a SIMD's `slot` did at the instruction
    `pc`; a wave's stretches follow each other without gaps. From there on it is a unit that the instruction
    kept busy: one of the SIMD's, or, if it is among `cu_units`, one that the CU's SIMDs share. Waves are
    numbered in the order of their start.
    """

    events: NDArray[Any]  # of the type `EVENT`, by start
    names: tuple[str, ...]
    first_unit: int
    cu_units: tuple[str, ...]
    cus: tuple[int, ...]
    start: int
    end: int
    is_cut_short: bool  # by the limit on events, or where sampling first left something out


NO_TIMELINE = Timeline(np.zeros(0, EVENT), (), 0, (), (), 0, 0, is_cut_short=False)
