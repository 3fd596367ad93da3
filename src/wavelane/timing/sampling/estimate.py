"""Works out when each group would have started and ended, had none been left out.

A die's time for each group is fitted to the groups' work over the sample's blocks. Each gap then delays the
groups after it by the time of its own.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wavelane.timing.records.operation import REASONS, Operation, Reason
from wavelane.timing.sampling.survey import Survey
from wavelane.timing.sampling.visits import Block, Reals, Visits

_ALIKE = 0.1  # dies whose work differs by less share one fit
# Until the blocks show otherwise, time is proportional to work, give or take so much of the slope.
_SLOPE_DOUBT = 0.3
_NOISE = 0.02  # of one block's time
# What the scatter between blocks cannot show, as shares of the time that was estimated in each way.
_GAP_BIAS, _LAP_BIAS, _STRAGGLER_BIAS = 0.01, 0.025, 0.2
_STANDARD_ERRORS = 2


class Estimate(NamedTuple):
    starts: Reals  # of the sample's groups
    ends: Reals
    last_end: int
    error: float  # in cycles
    work: float  # the instructions of all groups


class _Fit(NamedTuple):
    fixed: float  # cycles for each group
    slope: float  # and for each instruction
    error: float  # for the mean group


def pace_of_long_waves(operations: Sequence[Operation]) -> float:
    """In cycles an instruction. A long wave is in loops, and as the oldest it does not wait for its turn."""
    everywhere = [each.tally for each in operations]
    in_loops = [each.tally for each in operations if each.loop] or everywhere
    own_reasons = set(range(Reason.COUNTER)) - {Reason.PIPE_BUSY, Reason.ARBITRATION}
    cycles = sum(each.cycles[reason] for each in in_loops for reason in own_reasons)
    # A wait in a loop may be for a load from before it, so the waits go with the accesses.
    waits = sum(each.cycles[reason] for each in everywhere for reason in range(Reason.COUNTER, REASONS))
    share = sum(each.latency for each in in_loops) / max(1, sum(each.latency for each in everywhere))
    return float((cycles + share * waits) / sum(each.issues for each in in_loops))


def estimate(
    visits: Visits,
    blocks: Sequence[Block],
    survey: Survey,
    long_pace: float,
    memory_share: float,
    *,
    may_wait: bool,
) -> Estimate:
    """`memory_share` is the part of the time that follows cache lines, and not instructions."""
    starts, ends, dies = visits.starts().astype(float), visits.ends().astype(float), visits.dies
    lap_error = _LAP_BIAS * visits["added_at_end"].max()
    if not survey.left_out:
        return Estimate(starts, ends, round(ends.max()), _STANDARD_ERRORS * lap_error, visits["work"].sum())
    groups, work = survey.groups(), survey.work()
    if may_wait:  # waves poll for longer in the model than in the engine
        work *= visits["work"][blocks[0].start :].mean() / survey.first_works.mean()
    mean_works = work.sum(axis=0) / np.maximum(1, groups.sum(axis=0))
    fits = [
        _fit(visits, blocks, abs(mean_works - each) <= _ALIKE * each, each, memory_share)
        for each in mean_works
    ]
    fixed, slopes, errors = np.array(fits).T
    delays = np.concatenate([np.zeros((1, dies)), (groups * fixed + work * slopes).cumsum(axis=0)])
    places = np.arange(visits.count)
    own_delays = delays[np.searchsorted(survey.places, places, side="right"), places % dies]
    starts, ends = starts + own_delays, ends + own_delays
    if may_wait:  # the gap comes last, but the tail is like the sample's
        is_late = places >= visits.count - visits.round_size
        starts, ends = (times + is_late * delays[-1, places % dies] for times in (starts, ends))
    long_end = 0 if may_wait else _end_of_long_groups(visits, survey, starts, long_pace)
    straggling = max(0, long_end - ends.max())
    slowest = delays[-1].argmax()
    error = math.hypot(
        errors[slowest] * groups[:, slowest].sum(),
        math.hypot(_GAP_BIAS, survey.error()) * delays[-1, slowest],
        lap_error * np.ptp(ends) / max(1, np.ptp(visits.ends())),
        _STRAGGLER_BIAS * straggling,
    )
    total_work = visits["work"].sum() + work.sum()
    return Estimate(starts, ends, round(ends.max() + straggling), _STANDARD_ERRORS * error, total_work)


def _fit(
    visits: Visits, blocks: Sequence[Block], dies: np.ndarray, wanted_work: float, memory_share: float
) -> _Fit:
    times, works = (
        np.array([visits.per_group(running_total, block)[dies].mean() for block in blocks])
        for running_total in (visits.starts(), visits["work_at_start"])
    )
    times *= [1 + memory_share * (_own_mix(visits, block, dies) - 1) for block in blocks]
    weights = np.array([block.left_out + 1.0 for block in blocks])
    weights /= weights.sum()
    time, work = weights @ times, weights @ works
    ratio = time / work
    # A regression whose slope is drawn towards the ratio.
    prior = (_NOISE * work / _SLOPE_DOUBT) ** 2 / len(blocks)
    variance = weights @ (works - work) ** 2 + prior
    slope = np.clip((weights @ ((works - work) * (times - time)) + prior * ratio) / variance, 0, ratio)
    residuals = times - time - slope * (works - work)
    scatter = (weights @ residuals**2) / (len(blocks) - 1)
    slope_variance = max(scatter, (_NOISE * time) ** 2 / len(blocks)) / variance
    error = math.sqrt(scatter + slope_variance * (wanted_work - work) ** 2)
    return _Fit(time - slope * work, slope, error)


def _own_mix(visits: Visits, block: Block, dies: np.ndarray) -> float:
    """The lines for each instruction of a block's groups, over those of what ran while they started.

    A sample climbs through a grid of growing groups far quicker than the launch does. Their cheap ends, in
    which few lanes are left, are then always still to come.
    """
    own_lines, own_work = (
        visits[field][block.start : block.end].reshape(-1, visits.dies)[:, dies].sum()
        for field in ("lines", "work")
    )
    lines, work = (
        visits.per_group(visits[field], block)[dies].sum() for field in ("lines_at_start", "work_at_start")
    )
    return float(own_lines * work / (own_work * lines)) if own_lines and own_work and lines else 1.0


def _end_of_long_groups(visits: Visits, survey: Survey, starts: Reals, pace: float) -> float:
    """A group that was left out can end after all of the sample, if one of its waves is very long."""
    last_end = 0.0
    for die in range(visits.dies):
        is_own, own = survey.long_groups % visits.dies == die, slice(die, None, visits.dies)
        long_starts = np.interp(survey.long_groups[is_own], visits["number"][own], starts[own])
        last_end = (long_starts + pace * survey.long_waves[is_own]).max(initial=last_end)
    return last_end
