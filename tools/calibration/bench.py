"""A simulated chip, set up to repeat one measurement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import wavelane as wl
from wavelane.timing.power import Load, core_seconds, power_of

KERNELS = Path(__file__).parent / "kernels"
Shape = int | tuple[int, ...]


@dataclass(frozen=True)
class Launch:
    kernel: wl.Kernel
    groups: Shape
    group_size: Shape
    args: Sequence[Any]
    lds: int = 0

    def run(self) -> None:
        """For its results alone."""
        self.kernel.run(self.groups, self.group_size, self.args, lds=self.lds)


class Bench:
    def __init__(self, chip: str, overrides: Mapping[str, object] | None = None, stretch: int = 1) -> None:
        """`stretch` multiplies every shortened length."""
        self._chip = chip
        self._overrides = dict(overrides or {})
        self._stretch = stretch
        self.gpu = wl.Gpu(chip, threads=1, overrides=self._overrides)
        self._whole_chip = self.gpu.chip
        self.is_shortened = False
        self.instructions = 0

    @property
    def hardware(self) -> Any:
        return self.gpu.chip.hardware

    @property
    def hertz(self) -> float:
        return self.hardware.clock_mhz * 1e6

    @property
    def cache_bytes(self) -> int:
        """Of the caches that stay warm from one launch to the next."""
        return self.hardware.l2.size + self.hardware.infinity_cache.size

    def keep_one_unit_per_engine(self) -> None:
        """Cuts the chip down, for kernels in which CUs share nothing."""
        cus = self.hardware.shader_engines * self.hardware.cu.per_wgp
        self.gpu = wl.Gpu(self._chip, threads=1, overrides={**self._overrides, "cus": cus})

    def kernel(self, file: str, name: str, *options: str, **macros: object) -> wl.Kernel:
        defines = [f"-D{macro.upper()}={value}" for macro, value in macros.items()]
        return self.gpu.compile(KERNELS / file, options=[*options, *defines])[name]

    def shortened(self, length: int) -> int:
        """Marks a length that stands in for a longer one."""
        self.is_shortened = True
        return length * self._stretch

    def profile(self, launch: Launch) -> Any:
        profile = launch.kernel.profile(launch.groups, launch.group_size, launch.args, lds=launch.lds)
        self.instructions += profile.instructions
        return profile

    def seconds(self, *launches: Launch, queued: bool = False) -> float:
        """What a pair of events around the launches reports or, if `queued`, their share of a long queue."""
        *earlier, last = [self.profile(launch) for launch in launches]
        waited = sum(profile.queued_seconds for profile in earlier)
        return waited + (last.queued_seconds if queued else last.seconds)

    def throttling(self, launch: Launch) -> float:
        """The factor by which the power limit lengthens a long run of such work on the whole chip."""
        load, copies = load_of(self.profile(launch)), self._whole_chip.hardware.cus / self.hardware.cus
        activity = {event: count * copies for event, count in load.activity.items()}
        whole = load._replace(seconds=load.kernel_seconds, activity=activity)
        return power_of(self._whole_chip, whole, whole.seconds).sustained_seconds / whole.seconds

    def seconds_in_a_queue(self, launches: Sequence[Launch]) -> float:
        """From the start of the last but one to that of the last. Those before warm the caches."""
        with self.gpu.timeline():
            queue = self.gpu.queue()
            queued = [queue.launch(each.kernel, each.groups, each.group_size, each.args) for each in launches]
        self.instructions += sum(each.result.instructions for each in queued)
        return queued[-1].start - queued[-2].start

    def warm_seconds(self, *launches: Launch, queued: bool = False) -> float:
        """After one untimed repetition."""
        self.seconds(*launches)
        return self.seconds(*launches, queued=queued)


def load_of(profile: wl.Profile) -> Load:
    assert profile.power
    core = core_seconds(profile.kernel_seconds, profile.utilisation)
    return Load(profile.queued_seconds, profile.kernel_seconds, core, profile.power.activity)


def blocks(amount: int, block: int) -> int:
    return -(-amount // block)
