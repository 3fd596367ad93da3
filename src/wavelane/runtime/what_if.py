"""Measures what lifting one limit at a time would gain, by running the launch again on a changed chip."""

import collections
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wavelane.chips import Chip
from wavelane.profiles.parts import InstructionProfile, Place, WhatIf
from wavelane.profiles.problems import excess_lines
from wavelane.profiles.record import ProfileRecord
from wavelane.runtime.profiling import Profiler
from wavelane.timing.machine import Experiment

_MOST_PLACES = 3
_LEAST_SHARE = 0.1  # of the most affected line's, for a line to be named


class Trial(NamedTuple):
    change: str
    profiler: Profiler
    weigh: Callable[[InstructionProfile], float]  # how much an instruction has to do with it


def trials_for(profile: ProfileRecord, chip: Chip) -> Iterator[Trial]:
    """Those that could change anything."""
    hardware, occupancy = chip.hardware, profile.occupancy

    def waited(each: InstructionProfile) -> float:
        return each.latency

    candidates = [
        Trial(
            "no bank conflicts",
            Profiler(chip, Experiment(has_no_bank_conflicts=True)),
            lambda each: each.lds_conflicts,
        ),
        Trial(
            "perfect coalescing",
            Profiler(chip, Experiment(coalesces_perfectly=True)),
            lambda each: excess_lines(each) * each.cache_lines,
        ),
        Trial("all hits in L2", Profiler(chip, Experiment(always_hits_l2=True)), lambda each: each.l2_misses),
        Trial(
            "twice the bandwidth",
            Profiler(chip.with_values(_doubled_bandwidth(chip))),
            lambda each: each.l2_misses,
        ),
    ]
    yield from (trial for trial in candidates if any(map(trial.weigh, profile.by_instruction)))
    if occupancy.waves_per_simd < occupancy.wave_slots and profile.counters["SQ_WAVES"] > 1:
        slots = hardware.simd.wave_slots
        roomy = {
            "simd.vgpr_file": hardware.simd.vgpr_file * slots,
            "simd.sgprs": hardware.simd.sgprs * slots,
            "lds.per_cu": hardware.lds.per_cu * slots * hardware.cu.simds,
            "cu.barriers": slots * hardware.cu.simds,
        }
        limiting = {
            "VGPRs": "simd.vgpr_file",
            "SGPRs": "simd.sgprs",
            "LDS": "lds.per_cu",
            "barriers": "cu.barriers",
        }
        lifted = {
            key: roomy[key] for name, key in limiting.items() if occupancy.limits.get(name, slots) < slots
        }
        if lifted:
            yield Trial("more waves resident", Profiler(chip.with_values(lifted)), waited)


def _doubled_bandwidth(chip: Chip) -> dict[str, object]:
    """Of all that lies beyond the L2, with twice the room for requests on their way there."""
    hardware = chip.hardware
    last = hardware.infinity_cache
    return {
        "memory.gb_per_s": 2 * hardware.memory.gb_per_s,
        "memory.write_batch": 2 * hardware.memory.write_batch,
        "infinity_cache.read_gb_per_s": 2 * last.read_gb_per_s,
        "infinity_cache.write_gb_per_s": 2 * last.write_gb_per_s,
        "infinity_cache.misses": 2 * last.misses,
        "l2.misses": 2 * hardware.l2.misses,
    }


def measure(profile: ProfileRecord, trial: Trial, seconds: float, baseline_seconds: float) -> WhatIf:
    instructions = sorted(filter(trial.weigh, profile.by_instruction), key=trial.weigh, reverse=True)
    weights = collections.defaultdict[Place, float](float)
    for each in instructions:
        if each.place:
            weights[each.place] += trial.weigh(each)
    places = sorted(weights, key=weights.__getitem__, reverse=True)[:_MOST_PLACES]
    named = tuple(place for place in places if weights[place] >= _LEAST_SHARE * weights[places[0]])
    pcs = tuple(each.pc for each in instructions[:_MOST_PLACES])
    return WhatIf(trial.change, seconds, baseline_seconds, named, pcs)
