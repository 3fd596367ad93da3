"""Cuts the paths that a scout saw into traces, and estimates what each would cost and save.

Times are in nanoseconds on a typical host. Only their ratios matter.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from enum import IntEnum
from typing import NamedTuple

from wavelane.engine.regions.emit import host_lanes
from wavelane.engine.regions.guesses import pattern_hint, reaches_own_memory
from wavelane.engine.regions.listing import Entry, Listing
from wavelane.engine.regions.scout import Scout, Spot
from wavelane.engine.regions.trace import Hint, Trace, Way

_LARGEST_TRACE = 6000  # in operations of LLVM
_LONGEST_TRACE = 300
_MOST_WRITTEN_BACK = 64  # VGPRs, at all checkpoints together
_MOST_CARRIED = 48  # host vectors that change from one lap to the next
_JOIN = 1.5  # code that runs so much more often than what led to it begins a trace of its own
_EVEN_FORK = 0.2  # if the rarer way has this share, the trace ends
_COST_OF_REGION, _COST_OF_OPERATION = 8e6, 30e3
_SAVED_BY_OPERATION = 0.04
_SAVED_BY_SCALAR, _SAVED_BY_VECTOR, _SAVED_BY_RUNS, _LOST_BY_ENTRY = 1, 3, 12, 4


class Doubt(IntEnum):
    """What is left to guess about an instruction at which regions have missed."""

    NONE = 0
    PATTERN = 1
    LANES = 2
    EVERYTHING = 3


class Candidate(NamedTuple):
    trace: Trace
    cost: float
    saving: float  # for the waves that were followed, together


class Planner:
    def __init__(
        self,
        listing: Callable[[int], Listing],
        scout: Scout,
        doubts: Mapping[Spot, int],
        fewest_runs: float,
    ) -> None:
        """Code that was seen less often than `fewest_runs` cannot repay its compilation."""
        self._listing, self._doubts, self._has_scratch = listing, doubts, scout.has_scratch
        self._sightings = {spot: each for spot, each in scout.sightings.items() if each.runs >= fewest_runs}

    def candidates(self, installed: Collection[Trace]) -> Iterator[Candidate]:
        """In the order in which the code was first seen, which puts a loop's entry before its body."""
        heads = {(trace.mode, trace.offsets[0]) for trace in installed}
        covered, wanted = set[Spot](), set[Spot]()

        def cover(trace: Trace) -> None:
            covered.update((trace.mode, offset) for offset in trace.offsets)
            wanted.update(self._exits(trace))

        for trace in installed:
            cover(trace)
        while spot := next(
            (each for each in self._sightings if self._is_open(each, heads, covered, wanted)), None
        ):
            heads.add(spot)
            if self._fit(spot) and self._entry(spot).branch_target is None:
                candidate = self._candidate(spot, heads | wanted)
                cover(candidate.trace)
                yield candidate
            else:
                wanted.update((spot[0], offset) for offset in self._sightings[spot].successors)

    @staticmethod
    def _is_open(spot: Spot, heads: set[Spot], covered: set[Spot], wanted: set[Spot]) -> bool:
        return spot not in heads and (spot in wanted or spot not in covered)

    def _exits(self, trace: Trace) -> Iterator[Spot]:
        for offset, following in zip(trace.offsets, [*trace.offsets[1:], None], strict=True):
            if sighting := self._sightings.get((trace.mode, offset)):
                yield from ((trace.mode, each) for each in sighting.successors if each != following)

    def _entry(self, spot: Spot) -> Entry:
        return self._listing(spot[0])[spot[1]]

    def _fit(self, spot: Spot) -> bool:
        sighting = self._sightings.get(spot)
        if sighting is None or self._doubts.get(spot, 0) >= Doubt.EVERYTHING:
            return False
        entry = self._entry(spot)
        if entry.is_access and reaches_own_memory(entry, sighting.addresses, has_scratch=self._has_scratch):
            return False
        is_inside = 0 <= (entry.branch_target or 0) < self._listing(spot[0]).program.code.size
        return entry.traits is not None and is_inside and (entry.branch_target or 0) % 4 == 0

    def _candidate(self, head: Spot, heads: set[Spot]) -> Candidate:
        mode, spot, steps = head[0], head, dict[int, Hint]()
        size = written_back = 0
        written, is_at_checkpoint = set[int](), False
        while True:
            entry, sighting = self._entry(spot), self._sightings[spot]
            hint = steps[spot[1]] = self._hint(spot)
            size += entry.traits.size if entry.traits else 0
            written_back += len(written) * (hint.is_fork + (is_at_checkpoint and entry.is_access))
            is_at_checkpoint = hint.is_fork or _stores(entry) or (is_at_checkpoint and not entry.is_access)
            written |= entry.vgprs("vdst")
            spot = mode, entry.branch_target or 0 if hint.is_taken else entry.following
            is_even = sighting.successors[spot[1]] < (1 - _EVEN_FORK) * sighting.successors.total()
            is_long = (
                size > _LARGEST_TRACE or len(steps) == _LONGEST_TRACE or written_back > _MOST_WRITTEN_BACK
            )
            if is_even or is_long or spot in heads or spot[1] in steps or not self._fit(spot):
                break
            if self._sightings[spot].runs > _JOIN * sighting.runs:
                break
        carried = len(written) * entry.variant.wave_size // host_lanes()
        trace = Trace(mode, tuple(steps), tuple(steps.values()), spot == head and carried <= _MOST_CARRIED)
        if spot == head:
            trace = self._allowing_for_divergence(trace)
        saved = (
            sum(map(self._saved, (self._entry((mode, each)) for each in steps), trace.hints)) - _LOST_BY_ENTRY
        )
        return Candidate(
            trace, _COST_OF_REGION + size * _COST_OF_OPERATION, saved * self._sightings[head].runs
        )

    def _hint(self, spot: Spot) -> Hint:
        entry, sighting, doubt = self._entry(spot), self._sightings[spot], self._doubts.get(spot, Doubt.NONE)
        if entry.branch_target is not None:
            is_taken = sighting.successors[entry.branch_target] > sighting.successors[entry.following]
            if entry.instruction.mnemonic.startswith(("s_branch", "s_call")):
                return Hint(way=Way.TAKEN)
            is_back = (
                entry.branch_target <= spot[1]
            )  # a loop ends some time, even if the scout did not see it
            if (
                len(sighting.successors) > 1
                or doubt
                or is_back
                or sighting.runs > sighting.successors.total()
            ):
                return Hint(way=Way.MOSTLY_TAKEN if is_taken else Way.MOSTLY_ON)
            return Hint(way=Way.TAKEN if is_taken else Way.ON)
        is_full = entry.has_lanes and sighting.is_always_full and doubt < Doubt.LANES
        return (
            pattern_hint(entry, sighting.addresses)
            if is_full and entry.is_access and not doubt
            else Hint(is_full)
        )

    def _allowing_for_divergence(self, trace: Trace) -> Trace:
        """Lanes leave a loop that writes EXEC one by one, even if the scout saw none do so."""
        entries = [self._entry((trace.mode, offset)) for offset in trace.offsets]
        if not any(entry.may_write_exec for entry in entries):
            return trace
        hints = [
            hint if entry.is_access else hint._replace(is_full=False)
            for entry, hint in zip(entries, trace.hints, strict=True)
        ]
        return trace._replace(hints=tuple(hints))

    @staticmethod
    def _saved(entry: Entry, hint: Hint) -> float:
        if entry.is_access:
            return _SAVED_BY_RUNS if hint.run else _SAVED_BY_VECTOR
        if not entry.has_lanes or not entry.traits:
            return _SAVED_BY_SCALAR
        return max(_SAVED_BY_VECTOR, _SAVED_BY_OPERATION * entry.traits.size)


def _stores(entry: Entry) -> bool:
    return entry.is_access and not entry.vgprs("vdst")
