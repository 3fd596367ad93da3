"""python -m tools.calibration FOLDER [--part fit] [--gpu CHIP] [--benchmark NAME] [--rows]"""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import wavelane as wl
from tools.calibration import report
from tools.calibration.measurements import Part, Row, read_folder
from tools.calibration.running import simulate_all
from tools.calibration.selection import others, select
from wavelane.chips import load_chip
from wavelane.errors import unknown_name

_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "python -m tools.calibration", description="Compare the cycle model with measurements of real chips."
    )
    add = parser.add_argument
    add("folder", type=Path, help="holds the measurements, as CSV files")
    add("--part", choices=("fit", "validation", "all"), default="all", help="all by default")
    add("--gpu", action="append", default=[], metavar="CHIP", help="only this chip; repeatable")
    add("--benchmark", action="append", default=[], metavar="NAME", help="only this benchmark; repeatable")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="change a chip parameter")
    add("--rows", action="store_true", help="print each row")
    add("--jobs", type=int, default=os.cpu_count() or 1, metavar="N", help="processes; all cores by default")
    add("--quick", action="store_true", help="do not lengthen the shortened runs until they converge")
    add("--others", type=int, metavar="N", help="N rows of each microbenchmark that were not fitted on")
    add("--save", type=Path, metavar="FILE", help="write each row's result as CSV")
    add("--plots", type=Path, metavar="DIR", help="draw model against hardware")
    return parser


def main(words: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(words)
    try:
        measured = read_folder(options.folder)
        rows = _filtered(
            others(measured, max(1, options.others)) if options.others else select(measured), options
        )
        overrides = _overrides(options.set, rows)
        if options.jobs < 1:
            raise wl.InputError("--jobs must be at least 1")
        # Find out now, rather than after the simulation, whether the results can be written.
        if options.save:
            options.save.open("a").close()
        if options.plots:
            options.plots.mkdir(parents=True, exist_ok=True)
    except (wl.Error, OSError) as error:
        parser.error(str(error))

    outcomes = []
    for outcome in simulate_all(rows, overrides, not options.quick, options.jobs):
        outcomes.append(outcome)
        if options.rows:
            print(report.row_line(outcome), flush=True)
        elif sys.stderr.isatty():
            print(f"{len(outcomes)} of {len(rows)} rows", end="\r", file=sys.stderr)
    print("", *report.summary(outcomes), sep="\n")
    if options.save:
        report.save(outcomes, options.save)
    if options.plots:
        from tools.calibration.plots import draw

        draw(outcomes, measured, options.plots)
    return int(any(outcome.failure for outcome in outcomes))


def _names(row: Row) -> set[str]:
    return {row.family, row.benchmark, row.source}


def _filtered(rows: list[Row], options: argparse.Namespace) -> list[Row]:
    known = set().union(*map(_names, rows))
    for name in options.benchmark:
        if name not in known:
            raise unknown_name("benchmark", name, sorted(known))
    chips = {load_chip(name).name for name in options.gpu}
    kept = [
        row
        for row in rows
        if options.part in ("all", "fit" if row.part is Part.FIT else "validation")
        and (not chips or row.chip in chips)
        and (not options.benchmark or _names(row).intersection(options.benchmark))
    ]
    if not kept:
        raise wl.InputError("no measurement matches --part, --gpu and --benchmark together")
    return kept


def _overrides(settings: list[str], rows: list[Row]) -> dict[str, str]:
    overrides = {}
    for setting in settings:
        key, equals, value = setting.partition("=")
        if not equals:
            raise wl.InputError(f"--set takes KEY=VALUE, not {setting!r}")
        overrides[key] = value
    for chip in sorted({row.chip for row in rows}):
        load_chip(chip, overrides)
    return overrides


if __name__ == "__main__":
    os.environ.setdefault("WAVELANE_ROCM", "none")  # an installed ROCm would change the kernels' code
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
