"""The chart of resident waves over time."""

from dataclasses import dataclass

import numpy as np

from wavelane.profiles.record import ProfileRecord
from wavelane.report.html.axes import LinearAxis

_MOST_STEPS = 1024


@dataclass(frozen=True)
class OccupancyChart:
    cycles: LinearAxis
    waves: LinearAxis
    outline: str  # an SVG path
    mean: float


def occupancy_chart(profile: ProfileRecord) -> OccupancyChart:
    series = np.array(profile.occupancy_over_time.waves_per_simd or (0.0,))
    parts = np.array_split(series, min(len(series), _MOST_STEPS))
    steps = [float(part.mean()) for part in parts]
    ends = np.cumsum([len(part) for part in parts]) * profile.occupancy_over_time.cycles_per_step
    cycles = LinearAxis(profile.cycles, 44, 1180)
    waves = LinearAxis(max(1, profile.occupancy.wave_slots, *steps), 190, 14)
    outline = "".join(
        f"V{waves.at(value)}H{cycles.at(min(end, profile.cycles))}"
        for value, end in zip(steps, ends.tolist(), strict=True)
    )
    simds = profile.chip.cus * profile.chip.simds_per_cu
    mean = profile.wave_cycles / max(1, profile.cycles * simds)
    return OccupancyChart(cycles, waves, f"M{cycles.first} {waves.first}{outline}V{waves.first}", mean)
