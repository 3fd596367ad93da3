"""What a sampled launch keeps beside the rest. See `timing/sampling`."""

from wavelane.native import Struct

PACE_SHIFT = 24  # a die takes far less than a cycle for each instruction


class Loop(Struct):
    """An outermost loop, with all that it holds."""

    # The milestones in a lap: its barriers if it has any, and else one. Zero if it must not be shortened.
    milestones: int
    skipped: int  # instructions, in this launch


class Laps(Struct):
    """A wave's way through a loop: a window of milestones is timed, and then several such are skipped."""

    loop: Loop | None
    window: int  # zero while its size is being found
    passed: int  # milestones of this window
    opened_at: int
    length_before: int  # of the wave, when the window opened
    timed_before: int  # on its die
    to_skip: int  # milestones
    allowance: int  # instructions, after which the skip ends anyway
    pace: int  # of the die in the latest window
    parked_at: int  # or zero


class Visit(Struct):
    """A group of the sample."""

    number: int
    started_at: int
    ended_at: int
    added_at_start: int  # the cycles that skipped laps had added to its die's time
    added_at_end: int
    work_at_start: int  # the instructions that its die had executed
    work: int
    lines_at_start: int  # that the timed vector accesses of its die had asked for
    lines: int
