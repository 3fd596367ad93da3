"""Energy from what the model counted, and the clock at which a load stays within the board's limit."""

import collections
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from wavelane.chips import Chip
from wavelane.isa import Instruction, Unit
from wavelane.profiles.parts import Power
from wavelane.timing.machine import Machine
from wavelane.timing.operations.loops import Described
from wavelane.timing.readings import Readings
from wavelane.timing.records.operation import Kind

# Events by their names in the chip file's [energy], and the parts of a profile that they go to.
Activity = collections.Counter[str]
CLOCKS = "clocks"
_CORE_PARTS = {
    "cu_cycle": CLOCKS,
    "instruction": "instruction issue",
    "lane_result": "vector ALU",
    "matrix_cycle": "matrix",
    "lds_cycle": "LDS",
    "cache_byte": "upper caches",
    "l2_byte": "L2",
}
_OUTER_PARTS = {"infinity_cache_byte": "Infinity Cache", "dram_byte": "DRAM", "pcie_byte": "PCIe"}
_LEVELS = {
    **dict.fromkeys(("instruction_cache", "scalar_cache", "vector_cache", "array_cache"), "cache_byte"),
    "l2": "l2_byte",
    "infinity_cache": "infinity_cache_byte",
}
_UNITS_ON_OTHER_CLOCKS = ("Infinity Cache", "DRAM", "PCIe", "page faults")
_BISECTIONS = 30


class Load(NamedTuple):
    """One of many launches that are queued back to back, at the boost clock."""

    seconds: float
    kernel_seconds: float  # of those, with waves on the chip
    core_seconds: float  # what those would be if memory were as fast as need be
    activity: Mapping[str, float]

    def seconds_at(self, slowdown: float, knee: float) -> float:
        """The longer of the core's time and memory's, with the corner between them rounded."""
        growth = (1 + (self.core_seconds / self.kernel_seconds) ** knee * (slowdown**knee - 1)) ** (1 / knee)
        return float(self.seconds + self.kernel_seconds * (growth - 1))


def activity_of_instructions(described: Iterable[Described]) -> Activity:
    activity = Activity()
    for instruction, operation in described:
        tally = operation.tally
        activity["instruction"] += tally.issues
        if instruction.unit is Unit.MATRIX:
            activity["matrix_cycle"] += tally.busy
        elif operation.kind == Kind.VECTOR:
            activity["lane_result"] += tally.lanes * _result_dwords(instruction)
        elif operation.kind == Kind.LDS:
            activity["lds_cycle"] += tally.busy
    return activity


def _result_dwords(instruction: Instruction) -> int:
    return sum(
        max((each.dwords for each in part.operands if each.role == "vdst"), default=1)
        for part in instruction.parts or [instruction]
    )


def activity_of_memory(machine: Machine) -> Activity:
    """Since the chip last woke."""
    activity, memory = Activity(), machine.gpu.memory
    for level, event in _LEVELS.items():
        if level in machine.hierarchy.levels:
            traffic = machine.hierarchy.levels[level].traffic
            activity[event] += traffic.bytes_read + traffic.bytes_written
    activity["dram_byte"] = memory.dram.traffic.bytes_read + memory.dram.traffic.bytes_written
    activity["pcie_byte"] = memory.pcie.inward.bytes + memory.pcie.outward.bytes
    return activity


def joules_of(chip: Chip, activity: Mapping[str, float]) -> dict[str, float]:
    """By part, at full voltage."""
    energy = chip.hardware.energy
    return {
        part: activity.get(event, 0) * getattr(energy, event) * 1e-12 * scale
        for parts, scale in ((_CORE_PARTS, energy.core_scale), (_OUTER_PARTS, 1))
        for event, part in parts.items()
    }


def at_clock(chip: Chip, joules: Mapping[str, float], mhz: float, pace: float = 1) -> dict[str, float]:
    """The same work at the voltage of a clock. `pace` multiplies the core's part of it."""
    power = chip.hardware.power
    height = max(0, mhz - power.lowest_mhz) / (power.full_voltage_mhz - power.lowest_mhz)
    voltage = power.lowest_voltage + (1 - power.lowest_voltage) * height
    core = _CORE_PARTS.values()
    return {part: each * (voltage**2 * pace if part in core else 1) for part, each in joules.items()}


def highest_clock(chip: Chip, watts_at: Callable[[float], float]) -> float:
    """At which the board is within its limit; or the lowest, if it never is."""
    limit, high = chip.hardware.power.limit_watts, chip.clock_mhz
    low = min(chip.hardware.power.lowest_mhz, high)
    if watts_at(high) <= limit:
        return high
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        low, high = (middle, high) if watts_at(middle) <= limit else (low, middle)
    return low


def core_seconds(kernel_seconds: float, utilisation: Mapping[str, float]) -> float:
    """The busier of core and memory sets the time, and the other has slack in proportion."""
    outer = max(utilisation.get(unit, 0) for unit in _UNITS_ON_OTHER_CLOCKS)
    core = max(share for unit, share in utilisation.items() if unit not in _UNITS_ON_OTHER_CLOCKS)
    return kernel_seconds * core / outer if outer > core else kernel_seconds


def load_of(readings: Readings) -> Load:
    activity = activity_of_instructions(readings.described) + activity_of_memory(readings.machine)
    activity["cu_cycle"] = readings.cycles * readings.used_cus
    seconds = readings.cycles / (readings.machine.chip.clock_mhz * 1e6)
    return Load(readings.queued_seconds, seconds, core_seconds(seconds, readings.utilisation), activity)


def power_of(chip: Chip, load: Load, seconds: float) -> Power:
    """`seconds` is the time of one launch alone."""
    power, boost, at_boost = chip.hardware.power, chip.clock_mhz, joules_of(chip, load.activity)

    def watts_at(mhz: float) -> float:
        longer = load.seconds_at(boost / mhz, power.knee)
        cycles = (load.kernel_seconds + longer - load.seconds) / load.kernel_seconds * mhz / boost
        joules = {**at_boost, CLOCKS: at_boost[CLOCKS] * cycles}
        return power.idle_watts + sum(at_clock(chip, joules, mhz).values()) / longer

    parts = {"idle": power.idle_watts * seconds, **at_clock(chip, at_boost, boost)}
    mhz = highest_clock(chip, watts_at)
    return Power(
        joules=sum(parts.values()),
        watts=sum(parts.values()) / seconds,
        limit_watts=power.limit_watts,
        sustained_clock_mhz=mhz,
        sustained_seconds=load.seconds_at(boost / mhz, power.knee),
        sustained_watts=watts_at(mhz),
        is_estimate=not power.measured,
        joules_by_part={part: joules for part, joules in parts.items() if joules},
        activity={event: count for event, count in load.activity.items() if count},
    )
