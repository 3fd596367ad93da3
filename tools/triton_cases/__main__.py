"""python -m tools.triton_cases --gpu gfx942 --gpu gfx1100"""

import argparse
import sys
from collections.abc import Sequence

import wavelane as wl
from tools.triton_cases.cases import run_case
from tools.triton_cases.kernels import KERNELS


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.triton_cases",
        description="Run the example Triton kernels and seeded ones, and compare with PyTorch.",
    )
    parser.add_argument("--gpu", action="append", required=True, help="a chip or target; may be repeated")
    parser.add_argument("--count", type=int, default=300, help="seeded cases for each GPU")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--no-examples", action="store_true", help="only the seeded cases")
    modes = parser.add_mutually_exclusive_group()
    for mode, meaning in (("check", "the checker, and fail on findings"), ("profile", "the cycle model")):
        modes.add_argument(f"--{mode}", action="store_const", dest="mode", const=mode, help=f"use {meaning}")
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.count)
    cases = [*([] if options.no_examples else KERNELS), *seeds]
    try:
        failures = [_sweep(wl.Gpu(chip), cases, options.mode or "run") for chip in options.gpu]
    except wl.Error as error:
        print(error, file=sys.stderr)
        return 2
    return int(any(failures))


def _sweep(gpu: wl.Gpu, cases: Sequence[int | str], mode: str) -> int:
    failures = 0
    for case in cases:
        outcome = run_case(gpu, case, mode)
        if outcome.failure:
            failures += 1
            print(outcome.description, outcome.failure, sep="\n", flush=True)
    print(f"{gpu.chip.target.name}: {len(cases) - failures} of {len(cases)} cases pass", flush=True)
    return failures


if __name__ == "__main__":
    sys.exit(main())
