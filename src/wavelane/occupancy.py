"""A plain record of how many waves of a kernel a chip holds, and of what would gain the next one."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wavelane.results import RESULT_FORMAT

_WORDING = {
    "vgprs": "at most {:,} VGPRs",
    "sgprs": "at most {:,} SGPRs",
    "lds": "at most {:,} bytes of LDS",
    "group_size": "a group size of {:,}",
}


@dataclass(frozen=True)
class Usage:
    """Registers are those of one wave, as its descriptor counts them."""

    vgprs: int
    sgprs: int
    lds: int  # a group's, static and dynamic together, in bytes
    group_size: int  # work-items
    wave_size: int
    wgp_mode: bool = False
    dynamic_vgprs: bool = False  # `vgprs` is then the block that a wave starts with


@dataclass(frozen=True)
class Change:
    resource: str  # a field of `Usage`
    now: int
    to: int

    def __str__(self) -> str:
        return f"{_WORDING[self.resource].format(self.to)} (now {self.now:,})"


@dataclass(frozen=True)
class NextWave:
    changes: tuple[Change, ...]  # all of them are needed
    waves_per_simd: int  # after them


@dataclass(frozen=True)
class Occupancy:
    kernel: str
    gpu: str
    groups: int  # on the whole chip; zero if not even one fits
    waves_per_simd: int  # on the fullest SIMD
    wave_slots: int  # of one SIMD
    limiter: str
    usage: Usage
    limits: Mapping[str, int]  # for each limiter in play, the waves per SIMD that it alone would allow
    next_wave: NextWave | None  # None if no change to the kernel gains one
    notes: tuple[str, ...] = ()

    @property
    def advice(self) -> str:
        if self.next_wave is None:
            if self.waves_per_simd == self.wave_slots:
                return "The wave slots are full."
            return "No change of registers, LDS or group size gains a wave."
        *others, last = map(str, self.next_wave.changes)
        changes = f"{', '.join(others)} and {last}" if others else last
        return f"For {_waves(self.next_wave.waves_per_simd)} per SIMD, use {changes}."

    @property
    def summary(self) -> str:
        if not self.groups:
            return f"no group fits, limited by {self.limiter}"
        return f"{self.waves_per_simd} of {_waves(self.wave_slots)} per SIMD, limited by {self.limiter}"

    def __str__(self) -> str:
        usage = self.usage
        lines = [
            f"{self.kernel} on {self.gpu}: {self.summary}",
            f"Uses {usage.vgprs:,} VGPRs, {usage.sgprs} SGPRs and {usage.lds:,} bytes of LDS, "
            f"in groups of {usage.group_size:,}.",
            f"Each alone allows: {', '.join(f'{name} {waves:,}' for name, waves in self.limits.items())}.",
        ]
        return "\n  ".join([*lines, self.advice, *self.notes])

    def to_dict(self) -> dict[str, Any]:
        next_wave = self.next_wave and {
            "changes": [dataclasses.asdict(change) for change in self.next_wave.changes],
            "waves_per_simd": self.next_wave.waves_per_simd,
        }
        return {
            "format": RESULT_FORMAT,
            **dataclasses.asdict(self),
            "next_wave": next_wave,
            "advice": self.advice,
            "notes": list(self.notes),
        }


def _waves(count: int) -> str:
    return f"{count} wave{'s' * (count != 1)}"
