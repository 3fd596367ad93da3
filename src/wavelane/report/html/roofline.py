"""The roofline: the launch's arithmetic against the bytes that each level of memory moved."""

import math
from dataclasses import dataclass

from wavelane.profiles.parts import Arithmetic
from wavelane.profiles.record import ProfileRecord
from wavelane.report.html.axes import LogAxis

_LEVEL_COLOURS = {"vector cache": "green", "L2": "purple", "Infinity Cache": "orange", "DRAM": "blue"}
_VECTOR_UNITS = ("vector ALU", "transcendental", "FP64", "matrix")


@dataclass(frozen=True)
class Slope:
    name: str
    colour: str
    bytes_per_second: float
    intensity: float | None  # operations for each byte; None if the level moved none


@dataclass(frozen=True)
class Roofline:
    work: Arithmetic
    unit: str
    achieved: float  # operations a second
    slopes: list[Slope]
    intensities: LogAxis
    rates: LogAxis

    @property
    def lowest_roof(self) -> Slope | None:
        """None if that is the arithmetic's own."""
        allowed = {each: each.intensity * each.bytes_per_second for each in self.slopes if each.intensity}
        lower = [each for each, rate in allowed.items() if rate < self.work.peak_per_second]
        return min(lower, key=allowed.__getitem__, default=None)


def working_seconds(profile: ProfileRecord) -> float:
    """Memory works on after the last wave. Without that time, its rates could exceed their peaks."""
    return profile.kernel_seconds + profile.write_back_seconds


def roofline(profile: ProfileRecord) -> Roofline | None:
    """For the precision that takes the longest at its peak rate. None without any vector arithmetic."""
    floating = [each for each in profile.arithmetic if each.operations > 0 and each.peak_per_second > 0]
    work = max(floating, key=lambda each: each.operations / each.peak_per_second, default=None)
    work = work or _lane_operations(profile)
    if work is None:
        return None
    slopes = []
    for level in profile.memory:
        if level.name in _LEVEL_COLOURS and level.peak_bytes_per_second > 0:
            moved = level.bytes_read + level.bytes_written
            intensity = work.operations / moved if moved > 0 else None
            slopes.append(
                Slope(level.name, _LEVEL_COLOURS[level.name], level.peak_bytes_per_second, intensity)
            )
    achieved, peak = work.operations / working_seconds(profile), work.peak_per_second
    marks = [peak / each.bytes_per_second for each in slopes]
    marks += [each.intensity for each in slopes if each.intensity]
    intensities = LogAxis(min(marks, default=1) / 8, max(marks, default=1) * 8, 64, 700)
    floor = 10 ** math.floor(math.log10(min(achieved / 2, peak / 50)))
    rates = LogAxis(floor, max(peak, achieved) * 2.5, 330, 10)
    unit = "FLOP" if floating and not work.name.startswith("matrix i") else "OP"
    return Roofline(work, unit, achieved, slopes, intensities, rates)


def _lane_operations(profile: ProfileRecord) -> Arithmetic | None:
    """The peak is that of the same mix of instructions, with every lane active and every SIMD busy."""
    vector = [each for each in profile.by_instruction if each.unit in _VECTOR_UNITS]
    lanes, busy = sum(each.active_lanes for each in vector), sum(each.busy for each in vector)
    if not lanes or not busy:
        return None
    per_cycle = sum(each.issues for each in vector) * profile.launch.wave_size / busy
    simds = profile.chip.cus * profile.chip.simds_per_cu
    return Arithmetic("vector lanes", lanes, per_cycle * simds * profile.clock_mhz * 1e6)
