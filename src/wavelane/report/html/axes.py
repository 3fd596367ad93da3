"""Where values lie on a chart."""

import math
from dataclasses import dataclass

_MOST_TICKS = 8


@dataclass(frozen=True)
class LinearAxis:
    """From zero up to `high`, which lie at the coordinates `first` and `last`."""

    high: float
    first: float
    last: float

    def at(self, value: float) -> float:
        return round(self.first + (self.last - self.first) * value / self.high, 1)

    @property
    def ticks(self) -> list[int]:
        decade = 10 ** max(0, math.floor(math.log10(self.high / _MOST_TICKS)))
        step = next(decade * each for each in (1, 2, 5, 10) if self.high / (decade * each) <= _MOST_TICKS)
        return list(range(0, math.floor(self.high) + 1, step))


@dataclass(frozen=True)
class LogAxis:
    low: float
    high: float
    first: float
    last: float

    def at(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return round(self.first + (self.last - self.first) * share, 1)

    @property
    def ticks(self) -> list[float]:
        powers = range(math.ceil(math.log10(self.low)), math.floor(math.log10(self.high)) + 1)
        return [10.0**power for power in powers[:: 1 + len(powers) // _MOST_TICKS]]
