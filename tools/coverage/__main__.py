"""`page` rewrites docs/instructions.md. `tested FOLDER` counts, per target, the compute mnemonics that ran in
`pytest -p tools.coverage.recorder --record-mnemonics FOLDER`."""

import argparse
import json
import sys
from pathlib import Path

from tools.coverage import page
from tools.coverage.census import census
from wavelane.isa import TARGETS

LEAST_TESTED = 0.95


def report_tested(folder: Path) -> bool:
    records = [json.loads(path.read_text()) for path in folder.glob("*.json")]
    is_enough = True
    for name, target in TARGETS.items():
        counted = census(target)
        untested = counted.compute.difference(*(record.get(name, ()) for record in records))
        share = 1 - len(untested) / len(counted.compute)
        is_enough &= share >= LEAST_TESTED
        print(
            f"{name:8}{len(counted.compute) - len(untested):5} of {len(counted.compute):4} {share:6.1%}",
            end=" ",
        )
        print(*sorted(untested - counted.unsupported.keys())[:12])
    return is_enough


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.coverage", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("page")
    commands.add_parser("tested").add_argument("folder", type=Path)
    options = parser.parse_args()
    if options.command == "page":
        page.PATH.write_text(page.page())
    elif not report_tested(options.folder):
        sys.exit(f"less than {LEAST_TESTED:.0%} of some target's mnemonics are tested")


if __name__ == "__main__":
    main()
