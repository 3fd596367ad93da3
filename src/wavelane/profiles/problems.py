"""Names what holds a launch back.

Each rule weighs one thing that a programmer can change. Where none weighs much, the limit is a saturated
unit, or else whatever the waves wait for most.
"""

import collections
import dataclasses
import math
from collections.abc import Callable, Iterator

from wavelane.profiles.lines import blame, is_counter
from wavelane.profiles.parts import InstructionProfile, Problem
from wavelane.profiles.record import Measurements

_DECISIVE = 0.3
_WORTH_NAMING = 0.15
_SATURATED = 0.6
_MEMORY_PATH = ("vector cache", "array cache", "L2", "Infinity Cache", "DRAM", "PCIe", "page faults")
_ARITHMETIC = ("vector ALU", "integer ALU", "transcendental", "FP64", "matrix")
_ISSUE_REASONS = ("issuing", "dependency", "busy pipe", "lost arbitration")
_SUBJECTS = {
    "DRAM": "DRAM",
    "dispatch": "the dispatcher",
    "PCIe": "the link to the host's memory",
    **{unit: f"the {unit} pipe" for unit in ("transcendental", "FP64", "matrix")},
}
_LIFTABLE_LIMITERS = ("VGPRs", "SGPRs", "LDS", "barriers")

Weigh = Callable[[InstructionProfile], float]


def problems_of(profile: Measurements) -> tuple[Problem, ...]:
    rules = _Rules(profile)
    found = sorted(rules.particular(), key=lambda problem: -problem.weight)
    decisive = [problem for problem in found if problem.weight >= _DECISIVE]
    lesser = [problem for problem in found if _WORTH_NAMING <= problem.weight < _DECISIVE]
    general = rules.general()
    return (*decisive, *[general] * (not decisive or general.weight >= _SATURATED), *lesser, *rules.launch())


def excess_lines(instruction: InstructionProfile) -> float:
    """The share of an access's cache lines that perfect coalescing would save."""
    is_vector = instruction.unit == "vector cache" and instruction.cache_lines
    return 1 - instruction.fewest_lines / instruction.cache_lines if is_vector else 0


def _is_atomic(instruction: InstructionProfile) -> bool:
    return "_atomic_" in instruction.text.partition(" ")[0] or instruction.text.startswith("MEM_RAT ATOMIC")


class _Rules:
    def __init__(self, profile: Measurements) -> None:
        self._profile, self._blamed = profile, blame(profile.by_instruction)
        self._used = sum(load.waves > 0 for load in profile.by_cu) / len(profile.by_cu)
        self._faulting = profile.utilisation.get("page faults", 0)
        self._busiest = max(profile.utilisation, key=profile.utilisation.__getitem__)

    def particular(self) -> Iterator[Problem]:
        for rule in (self._groups, self._banks, self._strides, self._atomics, self._divergence, self._chain):
            yield from rule()
        yield from self._chase()
        yield from self._slots()
        yield from self._occupancy()
        if 0 < self._faulting < _SATURATED:
            yield self._faults()

    def _share(self, instruction: InstructionProfile, *reasons: str) -> float:
        """Of all the waves' time, that for which an instruction is to blame."""
        cycles = self._blamed[instruction.pc]
        return (
            sum(cycles[each] for each in reasons) if reasons else cycles.total()
        ) / self._profile.wave_cycles

    def _total(self, weigh: Weigh) -> float:
        return sum(map(weigh, self._profile.by_instruction))

    def _busy(self, *units: str) -> float:
        """The busiest of some units, on the CUs that had work."""
        return min(1, max(self._profile.utilisation.get(unit, 0) for unit in units) / self._used)

    def _waiting(self) -> float:
        stalls = self._profile.stalls
        return sum(cycles for name, cycles in stalls.items() if is_counter(name)) / self._profile.wave_cycles

    def _problem(self, name: str, sentence: str, weight: float, weigh: Weigh) -> Problem:
        """On the line that weighs most."""
        lines = collections.defaultdict(list)
        for each in self._profile.by_instruction:
            lines[each.place or each.pc].append(each)
        worst = max(max(lines.values(), key=lambda members: sum(map(weigh, members))), key=weigh)
        return Problem(name, sentence, min(1.0, weight), worst.pc, worst.place)

    def _groups(self) -> Iterator[Problem]:
        profile = self._profile
        groups, idle = math.prod(profile.launch.groups), sum(load.waves == 0 for load in profile.by_cu)
        if idle and groups < profile.occupancy.groups:
            sentence = f"{idle} of {len(profile.by_cu)} CUs get no work from a grid of {groups:,}"
            yield Problem("too few groups", sentence, (1 - self._used) * (1 - self._faulting))
        elif groups < profile.occupancy.groups:
            # Every CU has work, so this is only why something else shows.
            sentence = (
                f"the grid has {groups:,} groups, where the chip could hold {profile.occupancy.groups:,}"
            )
            room = min(1 - groups / profile.occupancy.groups, 1 - profile.utilisation[self._busiest])
            yield Problem("too few groups", sentence, room * _DECISIVE)

    def _banks(self) -> Iterator[Problem]:
        conflicts = self._total(lambda each: each.lds_conflicts)
        if conflicts:
            share = min(1, conflicts / max(1, self._profile.counters["SQ_LDS_IDX_ACTIVE"]))
            stalled = self._total(lambda each: self._share(each) * (each.unit == "LDS"))
            sentence = f"{share:.0%} of the LDS's cycles go to lanes that want the same bank"
            weight = share * max(self._busy("LDS"), stalled)
            yield self._problem("bank conflicts", sentence, weight, lambda each: each.lds_conflicts)

    def _strides(self) -> Iterator[Problem]:
        def wasted(each: InstructionProfile) -> float:
            return excess_lines(each) * each.cache_lines * (not _is_atomic(each))

        lines = self._total(lambda each: each.cache_lines * (each.unit == "vector cache"))
        if self._total(wasted):
            share = self._total(wasted) / lines
            sentence = (
                f"scattered addresses take {1 / (1 - share):.1f} times the cache lines that the data needs"
            )
            # The lines cost time in the coalescer, and on the way down as far as they miss.
            slowed = self._total(lambda each: each.scatter_cycles) / self._total(
                lambda each: each.busy * (each.unit == "vector cache")
            )
            hit_rate = next(
                level.hit_rate or 0 for level in self._profile.memory if level.name == "vector cache"
            )
            in_the_cu = max(slowed, share * (1 - hit_rate)) * self._busy("vector cache")
            yield self._problem(
                "strided access", sentence, max(in_the_cu, share * self._busy(*_MEMORY_PATH[1:])), wasted
            )

    def _atomics(self) -> Iterator[Problem]:
        def delayed(each: InstructionProfile) -> float:
            return each.latency * _is_atomic(each)

        count = self._total(lambda each: each.issues * _is_atomic(each))
        if count and self._profile.counters["ATOMIC_QUEUE_CYCLES"]:
            queued = min(1, self._profile.counters["ATOMIC_QUEUE_CYCLES"] / self._total(delayed))
            stalled = self._total(lambda each: self._share(each) * _is_atomic(each))
            sentence = (
                f"atomics queue for the same addresses, and take {self._total(delayed) / count:,.0f} cycles"
            )
            is_spread = self._profile.utilisation["DRAM"] >= _SATURATED
            yield self._problem("contended atomics", sentence, queued * stalled * (not is_spread), delayed)

    def _divergence(self) -> Iterator[Problem]:
        def idle_cycles(each: InstructionProfile) -> float:
            lanes = each.issues * self._profile.launch.wave_size
            return each.busy * (1 - each.active_lanes / lanes) * (each.unit in _ARITHMETIC)

        if self._total(idle_cycles):
            idle = self._total(idle_cycles) / self._total(lambda each: each.busy * (each.unit in _ARITHMETIC))
            computing = self._total(
                lambda each: self._share(each, *_ISSUE_REASONS) * (each.unit in _ARITHMETIC)
            )
            sentence = (
                f"only {self._profile.lane_utilisation:.0%} of the lanes are active in vector instructions"
            )
            yield self._problem(
                "divergence", sentence, idle * max(self._busy(*_ARITHMETIC), computing), idle_cycles
            )

    def _chain(self) -> Iterator[Problem]:
        def stalled(each: InstructionProfile) -> float:
            return self._share(each, "dependency")

        share = self._total(stalled)
        if share:
            sentence = f"waves spend {share:.0%} of their time waiting for their own last results"
            weight = min(share / _SATURATED, 1 - self._busy(*_ARITHMETIC, "scalar ALU")) * min(
                1, share / _DECISIVE
            )
            yield self._problem("dependent chain", sentence, weight, stalled)

    def _slots(self) -> Iterator[Problem]:
        def empty(each: InstructionProfile) -> float:
            return each.issues * (each.bundle.slots - each.bundle.filled) if each.bundle else 0

        if self._total(empty):
            share = self._total(empty) / self._total(
                lambda each: each.issues * (each.bundle.slots if each.bundle else 0)
            )
            computing = self._total(lambda each: self._share(each, *_ISSUE_REASONS) * bool(each.bundle))
            problem = self._problem(
                "empty slots", "", share * max(self._busy("vector ALU"), computing), empty
            )
            worst = next(each.bundle for each in self._profile.by_instruction if each.pc == problem.pc)
            sentence = (
                f"{share:.0%} of the bundles' slots are empty; one of the worst has {worst and worst.summary}"
            )
            yield dataclasses.replace(problem, sentence=sentence)

    def _chase(self) -> Iterator[Problem]:
        def stalled(each: InstructionProfile) -> float:
            return self._share(each) * each.chases

        share = self._total(stalled)
        if share:
            sentence = (
                f"waves spend {share:.0%} of their time on loads whose addresses come from earlier loads"
            )
            weight = share * (1 - self._busy(*_MEMORY_PATH, "LDS"))
            yield self._problem("dependent chain", sentence, weight, stalled)

    def _occupancy(self) -> Iterator[Problem]:
        profile, occupancy = self._profile, self._profile.occupancy
        if occupancy.limiter in _LIFTABLE_LIMITERS and math.prod(profile.launch.groups) > occupancy.groups:
            room = min(
                1 - occupancy.waves_per_simd / occupancy.wave_slots, 1 - profile.utilisation[self._busiest]
            )
            sentence = f"{occupancy.summary}, are too few to hide latency. {occupancy.advice}".removesuffix(
                "."
            )
            yield Problem("low occupancy", sentence, room)

    def _faults(self) -> Problem:
        counters = self._profile.counters
        cure = "it does not all fit the device" if counters["PAGE_EVICTIONS"] else "prefetch it"
        faults = f"{counters['PAGE_FAULTS']:,} faults on managed memory"
        sentence = f"{self._faulting:.0%} of the time goes to {faults}; {cure}"
        return self._problem("page faults", sentence, self._faulting, lambda each: each.latency)

    def launch(self) -> Iterator[Problem]:
        share = 1 - (self._profile.kernel_seconds + self._profile.write_back_seconds) / self._profile.seconds
        if share >= _SATURATED:
            yield Problem("launch overhead", f"{share:.0%} of the time goes to launching the kernel", share)

    def general(self) -> Problem:
        unit, share = self._busiest, self._profile.utilisation[self._busiest]
        if share >= _SATURATED:
            return self._saturated(unit, share)
        stalls = self._profile.stalls
        fetching = "instruction fetch" if self._profile.slots_filled is None else "clause switches"
        shares = {
            "memory latency": self._waiting(),
            "barriers": stalls["barrier"] / self._profile.wave_cycles,
            fetching: stalls["fetch"] / self._profile.wave_cycles,
            "instruction issue": sum(stalls[name] for name in _ISSUE_REASONS) / self._profile.wave_cycles,
        }
        name = max(shares, key=shares.__getitem__)
        reasons = {
            "barriers": ["barrier"],
            fetching: ["fetch"],
            "instruction issue": _ISSUE_REASONS,
        }
        chosen = reasons.get(name) or [reason for reason in stalls if is_counter(reason)]
        sentence = f"no unit is saturated, and {shares[name]:.0%} of the waves' time goes to {name}"
        return self._problem(
            name, sentence, min(shares[name], _SATURATED / 2), lambda each: self._share(each, *chosen)
        )

    def _saturated(self, unit: str, share: float) -> Problem:
        last_cache = next((level for level in self._profile.memory if level.name == "Infinity Cache"), None)
        dram = self._profile.utilisation["DRAM"]
        if (
            last_cache
            and unit == last_cache.name
            and dram >= _DECISIVE
            and last_cache.misses > last_cache.hits
        ):
            sentence = f"DRAM runs at {dram:.0%} of its rate, and the Infinity Cache before it at {share:.0%}"
            return self._problem("DRAM", sentence, share, lambda each: each.l2_misses)
        sentence = f"{_SUBJECTS.get(unit, f'the {unit}')} runs at {share:.0%} of its peak rate"
        if unit == "page faults":
            return self._faults()
        if unit == "PCIe":
            return self._problem(unit, sentence, share, lambda each: each.latency)
        if unit in ("dispatch", "instruction cache", "issue port"):
            return Problem(unit, sentence, share)
        if unit in ("Infinity Cache", "DRAM"):
            return self._problem(unit, sentence, share, lambda each: each.l2_misses)
        if unit in ("array cache", "L2", "scalar cache"):
            return self._problem(unit, sentence, share, lambda each: each.cache_lines)
        return self._problem(unit, sentence, share, lambda each: each.busy * (each.unit == unit))
