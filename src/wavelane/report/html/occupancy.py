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
    steps = [float(part.mean()) for part in np.array_split(series, min(len(series), _MOST_STEPS))]
    cycles = LinearAxis(profile.cycles, 44, 1180)
    waves = LinearAxis(max(1, profile.occupancy.wave_slots, *steps), 190, 14)
    outline = "".join(
        f"V{waves.at(value)}H{cycles.at(profile.cycles * (index + 1) / len(steps))}"
        for index, value in enumerate(steps)
    )
    simds = profile.chip.cus * profile.chip.simds_per_cu
    mean = profile.wave_cycles / max(1, profile.cycles * simds)
    return OccupancyChart(cycles, waves, f"M{cycles.first} {waves.first}{outline}V{waves.first}", mean)
