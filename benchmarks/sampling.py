"""Sampled timing against the full model, on the suite's kernels. The full runs take CPU minutes each."""

import argparse
import json
import math
import statistics
import time
from pathlib import Path
from typing import Any, NamedTuple

import wavelane as wl
from benchmarks.suite import CASES, CHIPS, Work

_FEWEST_INSTRUCTIONS = 50_000_000


class Timing(NamedTuple):
    seconds: float  # on the chip
    cpu_seconds: float


def _work(gpu: wl.Gpu, case: str, rounds: int) -> Work:
    """So many times the groups that the chip holds, or more if they are short."""
    unit = CASES[case](gpu, 1)
    instructions = unit.launch().instructions
    unit.launch("profile", trace_cus=())  # compiles what the timed runs need
    gpu.flush_caches()
    groups = math.prod(unit.groups) if isinstance(unit.groups, tuple) else unit.groups
    resident = unit.kernel.occupancy(unit.group_size, unit.lds).groups
    return CASES[case](
        gpu, max(rounds * resident / groups, min(_FEWEST_INSTRUCTIONS / instructions, 4 * rounds))
    )


def _profile(gpu: wl.Gpu, work: Work, **options: Any) -> tuple[wl.Profile, Timing]:
    gpu.flush_caches()
    start = time.process_time()
    profile = work.launch("profile", trace_cus=(), **options)
    return profile, Timing(profile.seconds, time.process_time() - start)


def _compare(chip: str, case: str, options: argparse.Namespace) -> float:
    gpu = wl.Gpu(chip, threads=1, overrides=dict(each.split("=") for each in options.set))
    work = _work(gpu, case, options.rounds)
    profile, sampled = _profile(gpu, work, sample=True, outputs=not options.timing_only)
    kept = options.keep and options.keep / f"{' '.join([chip, case, str(work.groups), *options.set])}.json"
    if kept and kept.exists():
        full = Timing(*json.loads(kept.read_text()))
    else:
        _, full = _profile(gpu, work)
        if kept:
            kept.write_text(json.dumps(full))
    error, claimed = sampled.seconds / full.seconds - 1, profile.sampling.error if profile.sampling else 0
    print(
        f"  {chip:10} {case:15}{profile.instructions / 1e6:7,.0f} M{error:+8.1%}{claimed:8.1%}"
        f"{full.cpu_seconds:7.1f} s{full.cpu_seconds / sampled.cpu_seconds:7.1f}",
        flush=True,
    )
    return abs(error)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.sampling", description=__doc__)
    parser.add_argument("--gpu", action="append")
    parser.add_argument("--case", choices=CASES, action="append")
    parser.add_argument("--rounds", type=int, default=100, help="of the groups that the chip holds")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--timing-only", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the full model's times, to reuse")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    print(
        "Instructions; the sampled time's error, and its own estimate of that; the full run, and the speed-up"
    )
    errors = [
        _compare(chip, case, options) for chip in options.gpu or CHIPS for case in options.case or CASES
    ]
    print(f"  mean error {statistics.mean(errors):.1%}, worst {max(errors):.1%}")


if __name__ == "__main__":
    main()
