"""python -m tools.calibration.split_reads FOLDER

clpeak's read bandwidth against the model's, if a compiler reads wide vectors a part at a time.
"""

import argparse
import os
from dataclasses import replace
from pathlib import Path

import wavelane as wl
from tools.calibration.measurements import Row, read_folder, series
from tools.calibration.running import simulate

_BEFORE_LLVM = ("hd6970", "hd7970", "r9-nano")  # their logs are from AMD's earlier compiler
_PART_WIDTHS = (4, 2)


def _error(row: Row, part_width: int) -> str:
    in_passes = replace(row, parameters={**row.parameters, "part_width": str(part_width)})
    outcome = simulate(in_passes, {}, convergence=True)
    return outcome.failure or f"{outcome.error:+7.1%}"


def main() -> None:
    parser = argparse.ArgumentParser("python -m tools.calibration.split_reads", description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the measurements, as CSV files")
    try:
        rows = read_folder(parser.parse_args().folder)
    except (wl.Error, OSError) as error:
        parser.error(str(error))
    for reads in series([row for row in rows if row.benchmark == "global_read" and row.chip in _BEFORE_LLVM]):
        print(f"{reads[0].chip + ' at width':24}", *(f"{row.count('width'):7}" for row in reads))
        for floats in _PART_WIDTHS:
            print(f"{f'  parts of {floats} floats':24}", *(_error(row, floats) for row in reads), flush=True)


if __name__ == "__main__":
    os.environ.setdefault("WAVELANE_ROCM", "none")  # an installed ROCm would change the kernel's code
    main()
