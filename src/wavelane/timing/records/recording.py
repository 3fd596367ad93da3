"""What is recorded for reports, beyond each instruction's tally."""

from wavelane.native import Array, Struct, inline

STEPS = 256


class Event(Struct):
    """As `profiles.timeline.EVENT`, but with the SIMD's number on the chip."""

    wave: int
    cu: int
    simd: int
    slot: int
    pc: int
    what: int  # a reason, or the number of those plus a resource
    start: int
    end: int


class Trace(Struct):
    events: Array[Event]
    count: int
    limit: int  # at which the window closes
    capacity: int  # with room for the stretches that have begun by then
    start: int  # since the first wave's start
    end: int
    is_cut_short: bool


class Census(Struct):
    """Waves' starts less their ends in each step of time. Steps double in length as the launch goes on."""

    step_shift: int
    changes: Array[int] = inline(STEPS)
    moments: Array[int] = inline(STEPS)  # the same, each times its time


class Ideals(Struct):
    """Limits that an experiment lifts."""

    has_no_bank_conflicts: bool
    coalesces_perfectly: bool
