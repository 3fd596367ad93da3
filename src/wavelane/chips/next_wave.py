"""The smallest change to a kernel that puts one more wave on a SIMD."""

import bisect
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from wavelane.chips.chip import Chip
from wavelane.chips.occupancy import Limiter, Placement
from wavelane.occupancy import Change, NextWave, Usage

VGPR_BLOCKS = (16, 32)  # with dynamic VGPRs

_RESOURCES = {Limiter.VGPRS: "vgprs", Limiter.SGPRS: "sgprs", Limiter.LDS: "lds"}


def next_wave(chip: Chip, usage: Usage) -> NextWave | None:
    """Another group size is proposed only where no saving of registers and LDS gains a wave."""
    waves = Placement(chip, usage).residency.waves_per_simd + 1
    better = _trimmed(chip, usage, waves) or _regrouped(chip, usage, waves)
    if better is None:
        return None
    return NextWave(_changes(usage, better), Placement(chip, better).residency.waves_per_simd)


def _changes(usage: Usage, better: Usage) -> tuple[Change, ...]:
    compared = (
        Change(resource, getattr(usage, resource), getattr(better, resource))
        for resource in ("group_size", *_RESOURCES.values())
    )
    return tuple(change for change in compared if change.to != change.now)


def _trimmed(chip: Chip, usage: Usage, waves: int) -> Usage | None:
    """With the most of each resource that leaves room for so many waves; None if no amount does."""
    placement = Placement(chip, usage)
    groups = placement.groups_for(waves)
    for limiter, allowed in placement.group_limits.items():
        if allowed < groups:
            most = _most(chip, usage, limiter, groups) if limiter in _RESOURCES else None
            if most is None:
                return None
            usage = _using(usage, limiter, most)
    return usage


def _using(usage: Usage, limiter: Limiter, amount: int) -> Usage:
    change: dict[str, Any] = {_RESOURCES[limiter]: amount}
    return replace(usage, **change)


def _most(chip: Chip, usage: Usage, limiter: Limiter, groups: int) -> int | None:
    def is_too_much(amount: int) -> bool:
        limits = Placement(chip, _using(usage, limiter, amount)).group_limits
        return limits.get(limiter, groups) < groups

    amounts = _amounts(chip, usage, limiter)
    fitting = bisect.bisect_left(amounts, True, key=is_too_much)
    return amounts[fitting - 1] if fitting else None


def _amounts(chip: Chip, usage: Usage, limiter: Limiter) -> Sequence[int]:
    if limiter is Limiter.LDS:
        return range(chip.max_lds_per_group + 1)
    if limiter is Limiter.SGPRS:
        return range(1, usage.sgprs)
    return VGPR_BLOCKS if usage.dynamic_vgprs else range(1, usage.vgprs)


def _regrouped(chip: Chip, usage: Usage, waves: int) -> Usage | None:
    def cost(better: Usage) -> tuple[int, ...]:
        placement = Placement(chip, better)
        resident_waves = placement.residency.groups * placement.group_waves
        is_odd_size = better.group_size.bit_count() > 1
        distance = abs(better.group_size - usage.group_size)
        return len(_changes(usage, better)), -resident_waves, is_odd_size, distance

    sizes = range(min(usage.wave_size, chip.max_group_size), chip.max_group_size + 1, usage.wave_size)
    candidates = (_trimmed(chip, replace(usage, group_size=size), waves) for size in sizes)
    return min(filter(None, candidates), key=cost, default=None)
