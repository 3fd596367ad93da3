"""Scales what the model counted in a sample up to the whole launch, in place."""

from collections.abc import Callable, Sequence

import numpy as np

from wavelane.native import Array
from wavelane.native.columns import column, words_of
from wavelane.native.structs import WORD_BYTES
from wavelane.timing.machine import Machine
from wavelane.timing.operations.loops import Described
from wavelane.timing.records import Launch
from wavelane.timing.records.operation import REASONS, Kind, Operation, Tally
from wavelane.timing.sampling.unseen_traffic import FIELDS, UnseenTraffic
from wavelane.timing.sampling.visits import Numbers, Reals

_TALLY_COLUMNS = {name: field.offset // WORD_BYTES for name, field in Tally.FIELDS.items()}
_CYCLES = slice(_TALLY_COLUMNS["cycles"], _TALLY_COLUMNS["cycles"] + REASONS)
_CAUSE_NUMBERS = slice(_TALLY_COLUMNS["causes"], None, 2)
_REQUESTS = [FIELDS.index("hits"), FIELDS.index("misses")]


def scale_counts(
    machine: Machine,
    launch: Launch,
    issued: Sequence[Described],
    traffic: UnseenTraffic,
    groups: int,
    instructions: float,
) -> None:
    cus = machine.chip.cus
    operations = [each.operation for each in issued]
    tallies = [words_of(Array(each.tally.address, Tally), 1)[0] for each in operations]
    before, by_groups = np.array(tallies), groups / launch.finished_groups
    after = _scaled(before, _factors(operations, by_groups, instructions)[:, None])
    after[:, _CAUSE_NUMBERS] = before[:, _CAUSE_NUMBERS]
    for tally, scaled in zip(tallies, after, strict=True):
        tally[:] = scaled
    kinds = np.array([each.kind for each in operations])

    def growth(field: str, kind: Kind | None = None) -> float:
        cells = slice(None) if kind is None else kinds == kind, _TALLY_COLUMNS[field]
        return float(after[cells].sum() / max(1, before[cells].sum()))

    _scale_traffic(traffic, growth)
    wave_cycles = int(after[:, _CYCLES].sum())
    for counts, factor in (
        (column(machine.cus, cus, "waves"), by_groups),
        (column(machine.cus, cus, "wave_cycles"), wave_cycles / launch.wave_cycles),
        (column(machine.cus, cus, "lds.busy"), growth("busy", Kind.LDS) or growth("issues")),
        (column(machine.cus, cus, "coalescer.busy"), growth("busy", Kind.VECTOR_MEMORY)),
        (column(machine.simds, machine.simd_count, "vector_cycles"), growth("issues", Kind.VECTOR)),
    ):
        counts[:] = _scaled(counts, factor)
    launch.set(
        wave_cycles=wave_cycles,
        atomic_waits=round(launch.atomic_waits * growth("latency", Kind.VECTOR_MEMORY)),
        started_waves=groups * launch.grid.waves,
        finished_groups=groups,
    )


def _scaled(counts: Numbers, factor: Reals | float) -> Numbers:
    return np.asarray(np.rint(counts * factor), np.int64)


def _factors(operations: Sequence[Operation], by_groups: float, instructions: float) -> Reals:
    """Code outside loops runs once in each group. If loops do most of the work, they make up the rest."""
    issues = np.array([each.tally.issues for each in operations], float)
    loops = [each.loop for each in operations]
    factors = np.ones(len(operations))
    for loop in set(loops):
        if loop and loop.skipped:
            is_inside = np.array([each == loop for each in loops])
            factors[is_inside] += loop.skipped / issues[is_inside].sum()
    is_looping, counts = np.array(list(map(bool, loops))), issues * factors
    in_loops = instructions - by_groups * counts[~is_looping].sum()
    if not is_looping.any() or in_loops < instructions / 2:
        return np.asarray(factors * instructions / counts.sum())
    return np.where(is_looping, factors * in_loops / counts[is_looping].sum(), by_groups)


def _scale_traffic(traffic: UnseenTraffic, growth: Callable[[str, Kind | None], float]) -> None:
    """The traffic of the ramp and of the last write-back counts only once."""
    counted, unseen = traffic.counted, traffic.unseen
    own_factors = {
        "instruction_cache": growth("issues", None),
        "scalar_cache": growth("lines", Kind.SCALAR_MEMORY),
    }
    missing = counted["vector_cache"][_REQUESTS].sum() * (growth("lines", Kind.VECTOR_MEMORY) - 1)
    estimated = unseen["vector_cache"][_REQUESTS].sum()
    for name, counts in counted.items():
        if name in own_factors:
            counts[:] = _scaled(counts, own_factors[name])
        elif estimated:
            counts += np.rint(unseen[name] * max(0, missing) / estimated).astype(np.int64)
        else:
            counts[:] = _scaled(counts, max(1, growth("lines", Kind.VECTOR_MEMORY)))
