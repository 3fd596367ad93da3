"""Which VGPRs a region need not write back, because nothing will read them."""

from wavelane.engine.regions.listing import Listing

_FURTHEST = 600  # instructions that one question may look at


class LivenessFrom:
    """Distances count from `start`."""

    def __init__(self, listing: Listing, start: int) -> None:
        self._listing, self._start = listing, start

    def ends_wave(self, distance: int) -> bool:
        entry = self._listing.at(self._start + distance)
        return entry is not None and entry.ends_wave

    def live_among(self, distance: int, is_full: bool, vgprs: set[int]) -> set[int]:
        """A write hides a register's contents only for as long as all lanes are known to be active."""
        live: set[int] = set()
        followed: dict[tuple[int, bool], set[int]] = {}
        paths, steps = [(self._start + distance, is_full, vgprs)], 0
        while paths:
            offset, is_full, open_vgprs = paths.pop()
            open_vgprs = open_vgprs - live - followed.setdefault((offset, is_full), set())
            if not open_vgprs:
                continue
            followed[offset, is_full] |= open_vgprs
            entry, steps = self._listing.at(offset), steps + 1
            if entry and entry.ends_wave:
                continue
            if entry is None or entry.is_opaque or steps > _FURTHEST:
                live |= open_vgprs
                continue
            read, overwritten = entry.read_and_overwritten if is_full else (entry.vgprs(), set())
            live |= open_vgprs & read
            onward = is_full and not entry.may_write_exec, open_vgprs - overwritten
            if entry.branch_target is not None:
                paths.append((entry.branch_target, *onward))
            if entry.instruction.mnemonic != "s_branch":
                paths.append((entry.following, *onward))
        return live
