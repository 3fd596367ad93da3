"""What an access's address register has held, as a guess at its pattern."""

from collections.abc import Sequence

import numpy as np

from wavelane.engine.regions.listing import Entry
from wavelane.engine.regions.trace import Hint
from wavelane.isa import Feature
from wavelane.semantics.memory.transfers import TRANSFERS
from wavelane.semantics.wave import PRIVATE_APERTURE, SHARED_APERTURE

_SHORTEST_RUN = 8


def pattern_hint(entry: Entry, samples: Sequence[np.ndarray]) -> Hint:
    """For an access of all lanes."""
    instruction = entry.instruction
    if not samples:
        return Hint(True, entry.variant.wave_size, is_broadcast="addtid" not in instruction.mnemonic)
    size = next((TRANSFERS[word].size for word in instruction.mnemonic.split("_") if word in TRANSFERS), 4)
    gaps = np.diff([each[0] for each in samples])
    consecutive = _longest_run(gaps != (1 if instruction.modifiers.get("scale_offset") else size))
    broadcast = _longest_run(gaps != 0)
    return Hint(True, max(consecutive, broadcast), broadcast > consecutive)


def reaches_own_memory(entry: Entry, samples: Sequence[np.ndarray], *, has_scratch: bool) -> bool:
    """A flat or buffer access to the LDS or to scratch memory needs its handler."""
    mnemonic = entry.instruction.mnemonic
    if mnemonic.startswith("buffer"):
        return has_scratch and not entry.variant.target.has(Feature.ARCHITECTED_SCRATCH)
    apertures = SHARED_APERTURE >> 32, PRIVATE_APERTURE >> 32
    return mnemonic.startswith("flat") and bool(np.isin([each[-1] for each in samples], apertures).any())


def _longest_run(breaks: np.ndarray) -> int:
    """The largest power of two that divides the number of each lane that starts anew."""
    lanes = int(np.bitwise_or.reduce(breaks.nonzero()[1] + 1, initial=breaks.shape[1] + 1))
    run = lanes & -lanes
    return run if run >= _SHORTEST_RUN else 0
