"""python -m tools.piglit --gpu gfx942 [--filter PATTERN] [--check] [FOLDER]"""

import argparse
import collections
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import wavelane as wl
from tools.piglit.known import explained
from tools.piglit.programs import FOLDER_VARIABLE, default_folder, find_files
from tools.piglit.running import Outcome, Verdict, run_file


def main(words: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m tools.piglit", description="Run piglit's OpenCL tests.")
    parser.add_argument(
        "folder", nargs="?", type=Path, default=default_folder(), help=f"${FOLDER_VARIABLE}, or Debian's"
    )
    parser.add_argument("--gpu", required=True, help="a chip or a gfx target")
    parser.add_argument("--filter", default="", help="a regular expression to look for in the files' names")
    parser.add_argument("--engine", choices=("auto", "handlers", "regions"), default="auto")
    parser.add_argument("--check", action="store_true", help="launch under the checker; a finding fails")
    options = parser.parse_args(words)
    try:
        gpu, files = (
            wl.Gpu(options.gpu, threads=1, engine=options.engine),
            find_files(options.folder, options.filter),
        )
    except (wl.Error, re.error) as error:
        parser.error(str(error))
    if not files:
        parser.error(f"found no such tests in {options.folder}; Debian's package of them is piglit")
    outcomes = _sweep(gpu, files, options.check)
    _print_counts(gpu.chip.target.name, len(files), outcomes)
    return int(any(outcome.verdict is Verdict.FAILED for outcome in outcomes))


def _sweep(gpu: wl.Gpu, files: dict[str, Path], check: bool) -> list[Outcome]:
    outcomes = []
    for name, file in files.items():
        for outcome in run_file(gpu, name, file, check=check):
            outcomes.append(explained(outcome, gpu.chip.target.name))
            if outcomes[-1].verdict is Verdict.FAILED:
                print(f"FAILED {name} [{outcome.case}]: {outcome.detail}", flush=True)
    return outcomes


def _print_counts(target: str, files: int, outcomes: list[Outcome]) -> None:
    print(f"{target}: {len(outcomes):,} cases in {files:,} files")
    for verdict in Verdict:
        details = collections.Counter(outcome.detail for outcome in outcomes if outcome.verdict is verdict)
        print(f"{details.total():7,} {verdict.value}")
        if verdict in (Verdict.NOT_COMPILED, Verdict.BEYOND, Verdict.LEFT):
            for cause, count in details.most_common():
                print(f"{count:13,} {cause}")


if __name__ == "__main__":
    sys.exit(main())
