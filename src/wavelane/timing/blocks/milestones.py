"""Counts a wave's laps in a sampled launch, and parks it when some are due to be skipped."""

from wavelane.native import native
from wavelane.timing.records import Die, Wave
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.sampling import PACE_SHIFT

# Laps need not be equally long, and a wave that waits for another in an inner loop must not do so for ever.
_MOST_GROWTH = 4


@native
def die_of(wave: Wave) -> Die:
    return wave.launch.dies[wave.group.host.die]


@native
def open_window(wave: Wave) -> None:
    laps = wave.way
    laps.passed, laps.opened_at, laps.length_before = 0, wave.ready_at, wave.length
    laps.timed_before = die_of(wave).timed


@native
def _park(wave: Wave) -> None:
    """Skipped instructions count at the pace of the whole die, since a wave's own depends on its age."""
    sample, group, laps = wave.launch.sample, wave.group, wave.way
    timed = max(die_of(wave).timed - laps.timed_before, wave.length - laps.length_before)
    laps.pace = (wave.ready_at - laps.opened_at << PACE_SHIFT) // timed
    laps.to_skip = laps.window * sample.skipped_windows
    laps.allowance = (wave.length - laps.length_before) * sample.skipped_windows * _MOST_GROWTH
    laps.parked_at, wave.ready_at = wave.ready_at, NEVER
    sample.first_skip_at = min(sample.first_skip_at, laps.parked_at)
    if not group.is_listed:
        sample.parked[sample.parked_count], group.is_listed = group, True
        sample.parked_count += 1


@native
def pass_milestone(wave: Wave) -> None:
    """A window has a power of two of laps, so that it begins where the wave enters a new line of cache."""
    sample, laps, loop = wave.launch.sample, wave.way, wave.operation.loop
    if not loop:
        return
    if laps.loop != loop:
        laps.loop, laps.window = loop, 0
        open_window(wave)
        return
    laps.passed += 1
    if laps.window == 0:
        count = laps.passed // loop.milestones
        is_round = laps.passed % loop.milestones == 0 and count & count - 1 == 0
        if is_round and count > 1 and wave.length - laps.length_before >= sample.shortest_window:
            laps.window = laps.passed
            open_window(wave)
    elif laps.passed == laps.window:
        if wave.length >= sample.unshortened_length:
            _park(wave)
        else:
            open_window(wave)
