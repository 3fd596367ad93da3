"""Which VGPRs a region need not write back, because nothing will read them."""

from collections.abc import Iterator
from enum import Enum, auto

from wavelane.engine.regions.listing import Entry, Listing

_FURTHEST = 600  # instructions that one question may look at


class _Exposure(Enum):
    """Of the contents that a register had where the region was left."""

    ALL_LANES_ACTIVE = auto()
    SOME_LANES_ACTIVE = auto()
    IN_INACTIVE_LANES_ONLY = auto()  # the active ones have been written since


class LivenessFrom:
    """Distances count from `start`."""

    def __init__(self, listing: Listing, start: int) -> None:
        self._listing, self._start = listing, start

    def ends_wave(self, distance: int) -> bool:
        entry = self._listing.at(self._start + distance)
        return entry is not None and entry.ends_wave

    def live_among(self, distance: int, is_full: bool, vgprs: set[int]) -> set[int]:
        live: set[int] = set()
        followed: dict[tuple[int, _Exposure], set[int]] = {}
        exposure = _Exposure.ALL_LANES_ACTIVE if is_full else _Exposure.SOME_LANES_ACTIVE
        paths, steps = [(self._start + distance, exposure, vgprs)], 0
        while paths:
            offset, exposure, open_vgprs = paths.pop()
            open_vgprs = open_vgprs - live - followed.setdefault((offset, exposure), set())
            if not open_vgprs:
                continue
            followed[offset, exposure] |= open_vgprs
            entry, steps = self._listing.at(offset), steps + 1
            if entry and entry.ends_wave:
                continue
            if entry is None or entry.is_opaque or steps > _FURTHEST:
                live |= open_vgprs
                continue
            read = open_vgprs & entry.read_and_overwritten[0]
            if read and not (exposure is _Exposure.IN_INACTIVE_LANES_ONLY and entry.keeps_to_active_lanes):
                live |= read
            for onward in _after(entry, exposure, open_vgprs):
                if entry.branch_target is not None:
                    paths.append((entry.branch_target, *onward))
                if entry.instruction.mnemonic != "s_branch":
                    paths.append((entry.following, *onward))
        return live


def _after(entry: Entry, exposure: _Exposure, vgprs: set[int]) -> Iterator[tuple[_Exposure, set[int]]]:
    overwritten = vgprs & entry.read_and_overwritten[1]
    if exposure is _Exposure.ALL_LANES_ACTIVE:
        yield _Exposure.SOME_LANES_ACTIVE if entry.may_write_exec else exposure, vgprs - overwritten
    elif entry.may_activate_lanes:
        yield _Exposure.SOME_LANES_ACTIVE, vgprs
    else:
        yield exposure, vgprs - overwritten
        yield _Exposure.IN_INACTIVE_LANES_ONLY, overwritten
