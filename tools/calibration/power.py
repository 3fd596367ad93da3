"""python -m tools.calibration.power FOLDER [--fit]

The MI300X's sustained clock and throughput against gpu-benches' roofline. Every fourth row is fitted on.
"""

import argparse
import json
import os
import statistics
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import wavelane as wl
from tools.calibration.bench import Bench, load_of
from tools.calibration.benchmarks.long_streams import Roofline
from tools.calibration.measurements import Row, read_folder
from wavelane.chips import Chip, load_chip
from wavelane.timing.power import Load, power_of

FITTED = ("energy.cu_cycle", "energy.lane_result", "energy.dram_byte", "power.lowest_voltage", "power.knee")
_FIT_EVERY = 4
_SMALLEST_STEP = 0.002


def simulate(row: Row) -> Load:
    """At the boost clock, from two short parts as in `shortening.extrapolate`."""
    bench = Bench(row.chip)
    kernel, parts = Roofline(bench, row), []
    for first, count in ((0, kernel.window), (kernel.window, 2 * kernel.window)):
        bench.profile(kernel.part(0, 0))
        parts.append(load_of(bench.profile(kernel.part(first, count))))
    once, twice = parts

    def whole(short: float, long: float) -> float:
        return short + (long - short) * (kernel.ITERATIONS - kernel.window) / kernel.window

    kernel_seconds = whole(once.kernel_seconds, twice.kernel_seconds)
    return Load(
        whole(once.seconds, twice.seconds),
        kernel_seconds,
        min(kernel_seconds, whole(once.core_seconds, twice.core_seconds)),
        {event: whole(once.activity.get(event, 0), count) for event, count in twice.activity.items()},
    )


def errors_of(chip: Chip, row: Row, load: Load) -> tuple[float, float]:
    """Of the clock and of the throughput."""
    power = power_of(chip, load, load.seconds)
    assert row.clock_mhz
    gflops = Roofline.operations(row) / power.sustained_seconds / 1e9
    return power.sustained_clock_mhz / row.clock_mhz - 1, gflops / row.value - 1


def fit(chip: Chip, cases: Sequence[tuple[Row, Load]]) -> dict[str, float]:
    """Least squares, by trying one value, or two, up and down in ever smaller steps."""

    def cost(values: dict[str, float]) -> float:
        trial = chip.with_values(values)
        return sum(error**2 for case in cases for error in errors_of(trial, *case))

    def neighbours(values: dict[str, float], step: float) -> Iterator[dict[str, float]]:
        moves = [{key: values[key] * (1 + step) ** sign} for key in FITTED for sign in (1, -1)]
        trials = (values | first | second for first in moves for second in moves)
        return (each for each in trials if each["power.lowest_voltage"] <= 1 <= each["power.knee"])

    values, step = {key: float(chip.settings[key].value) for key in FITTED}, 0.3
    while step > _SMALLEST_STEP:
        best = min(neighbours(values, step), key=cost)
        values, step = (best, step) if cost(best) < 0.9999 * cost(values) else (values, step / 2)
    return values


def _loads(rows: list[Row], kept: Path | None, jobs: int) -> list[Load]:
    if kept and kept.exists():
        return [Load(*each) for each in json.loads(kept.read_text())]
    with ProcessPoolExecutor(jobs) as pool:
        loads = list(pool.map(simulate, rows))
    if kept:
        kept.write_text(json.dumps(loads))
    return loads


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m tools.calibration.power", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the measurements, as CSV files")
    parser.add_argument("--fit", action="store_true", help="find the chip file's values anew")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="for what was simulated, to reuse")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, metavar="N")
    options = parser.parse_args(words)
    try:
        rows = [row for row in read_folder(options.folder) if row.benchmark == "roofline"]
    except (wl.Error, OSError) as error:
        parser.error(str(error))
    if not rows or options.jobs < 1:
        parser.error("it needs gpubenches_roofline.csv in the folder, and at least one job")
    cases = list(zip(rows, _loads(rows, options.keep, options.jobs), strict=True))
    chip, fitted = load_chip(rows[0].chip), cases[::_FIT_EVERY]
    if options.fit:
        values = fit(chip, fitted)
        print(*(f"{key} = {value:.3g}" for key, value in values.items()), sep="\n")
        chip = chip.with_values(values)
    print("steps   clock  throughput")
    for case in cases:
        clock, throughput = errors_of(chip, *case)
        print(
            f"{case[0].count('fma_steps'):5}{clock:+8.1%}{throughput:+12.1%}{'  fitted' * (case in fitted)}"
        )
    for title, own in (("fitted", fitted), ("other", [case for case in cases if case not in fitted])):
        columns = zip(*(map(abs, errors_of(chip, *case)) for case in own), strict=True)
        for name, errors in zip(("clock", "throughput"), columns, strict=False):
            mean, worst = statistics.mean(errors), max(errors)
            print(f"{len(own)} {title} rows, {name}: mean {mean:.1%}, worst {worst:.1%}")
    return 0


if __name__ == "__main__":
    os.environ.setdefault("WAVELANE_ROCM", "none")  # an installed ROCm would change the kernel's code
    sys.exit(main())
