"""One call of `Kernel.profile`: the launch, and the experiments on it."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wavelane.errors import InputError
from wavelane.occupancy import Occupancy
from wavelane.profiles.parts import WhatIf
from wavelane.profiles.timeline import END_OF_TIME
from wavelane.results import Progress
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.launch import Launch
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.profile import Profile
from wavelane.runtime.profiling import NO_TRACE, Profiler, Timed
from wavelane.runtime.snapshot import MemorySnapshot
from wavelane.runtime.summary import summarise
from wavelane.runtime.what_if import measure, trials_for
from wavelane.timing.launching import TraceRequest
from wavelane.timing.sampling.simulation import SampleRequest

DEFAULT_EVENTS = 50_000
MOST_EVENTS = 2_000_000


class TimedLaunch(NamedTuple):
    new_launch: Callable[[], Launch]
    code: LoadedCode
    occupancy_of: Callable[[Launch], Occupancy]
    max_instructions: int | None
    progress: Callable[[Progress], None] | None
    sample: SampleRequest | None

    def profile(self, profiler: Profiler, trace: TraceRequest, *, what_if: bool) -> Profile:
        with self.new_launch() as launch:
            was_warm, occupancy = profiler.is_warm, self.occupancy_of(launch)
            homes = launch.launcher.device.memory.homes
            inputs = MemorySnapshot(launch.lasting_windows, homes) if what_if else None
            timed = self._time(profiler, launch, trace)
            profile = summarise(timed, self.code, launch.shape, occupancy, trace)
            if inputs is None:
                return profile
            outputs = MemorySnapshot(launch.lasting_windows, homes)
            try:
                cold = self._seconds(Profiler(profiler.chip), inputs) if was_warm else profile.seconds
                return dataclasses.replace(
                    profile, what_if=self._experiments(profile, profiler, inputs, cold)
                )
            finally:
                outputs.restore()

    def _experiments(
        self, profile: Profile, profiler: Profiler, inputs: MemorySnapshot, cold: float
    ) -> tuple[WhatIf, ...]:
        trials = trials_for(profile, profiler.chip)
        results = [measure(profile, trial, self._seconds(trial.profiler, inputs), cold) for trial in trials]
        return tuple(sorted(results, key=lambda each: each.seconds))

    def _seconds(self, profiler: Profiler, inputs: MemorySnapshot) -> float:
        inputs.restore()
        with self.new_launch() as launch:
            seconds = self._time(profiler, launch, NO_TRACE).readings.seconds
        profiler.flush_caches()
        return seconds

    def _time(self, profiler: Profiler, launch: Launch, trace: TraceRequest) -> Timed:
        usage = self.occupancy_of(launch).usage
        return profiler.time(launch, usage, self.max_instructions, self.progress, trace, self.sample)


def checked_trace(cus: Any, cycles: Any, chip_cus: int) -> TraceRequest:
    """With neither given, a little of the first CU is recorded."""
    listed = [0] if cus is None else list(cus) if isinstance(cus, Sequence | set) else [cus]
    numbers = sorted({whole_number(cu, "trace_cus", least=0) for cu in listed})
    if numbers and numbers[-1] >= chip_cus:
        raise InputError(f"there is no CU {numbers[-1]} to trace: the chip has CUs 0 to {chip_cus - 1}")
    if cycles is None:
        return TraceRequest(numbers, 0, END_OF_TIME, DEFAULT_EVENTS if cus is None else MOST_EVENTS)
    if not isinstance(cycles, tuple | list) or len(cycles) != 2:
        raise InputError("trace_cycles takes a first cycle and an end, as in (0, 5000)")
    start, end = (min(END_OF_TIME, whole_number(edge, "trace_cycles", least=0)) for edge in cycles)
    if end <= start:
        raise InputError(f"the window to trace is empty: it runs from cycle {start} to {end}")
    return TraceRequest(numbers, start, end, MOST_EVENTS)
