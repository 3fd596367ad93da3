"""python -m tools.mutation [--gpu gfx942]... [--filter PATTERN]"""

import argparse
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

import wavelane as wl
from tools.mutation.launches import examples_for, small_launch
from tools.mutation.mutants import ORIGINAL
from tools.mutation.trial import Trial

USUAL_TARGETS = ("gfx900", "gfx942", "gfx1100", "gfx1201")
_LEAST_CAUGHT = 0.95
_ROW = "{:<24} {:<8} {:>7} {:>7} {:>7}"


@dataclass
class _Tally:
    mutants: int = 0
    matter: int = 0
    misses: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # of kernels as they were compiled

    @property
    def caught(self) -> int:
        return self.matter - len(self.misses)

    def row(self, example: str, target: str) -> str:
        return _ROW.format(example, target, self.mutants, self.matter, self.caught)

    def add(self, other: "_Tally") -> None:
        self.mutants += other.mutants
        self.matter += other.matter
        self.misses += other.misses
        self.failures += other.failures


def main(words: Sequence[str] | None = None) -> int:
    """The status is 1 if too few mutants are caught, or if an unchanged kernel does not pass."""
    parser = argparse.ArgumentParser("python -m tools.mutation", description="Run the mutation test.")
    parser.add_argument("--gpu", action="append", help="a chip or a gfx target; may be repeated")
    parser.add_argument(
        "--filter", default="", help="a regular expression to look for in the examples' names"
    )
    options = parser.parse_args(words)
    try:
        targets = {chip: wl.Gpu(chip).chip.target.name for chip in options.gpu or USUAL_TARGETS}
        wanted = re.compile(options.filter)
    except (wl.Error, re.error) as error:
        parser.error(str(error))
    cases = [(name, chip) for chip in targets for name in examples_for(targets[chip]) if wanted.search(name)]
    if not cases:
        parser.error("no example has such a name")

    total = _Tally()
    print(_ROW.format("example", "target", "mutants", "matter", "caught"))
    for example, chip in cases:
        tally = _try(Trial(small_launch(example, chip)), f"{example} on {targets[chip]}")
        print(tally.row(example, targets[chip]), flush=True)
        total.add(tally)
    print(total.row("all", ""), *total.misses, *total.failures, sep="\n")
    return int(bool(total.failures) or total.caught < _LEAST_CAUGHT * total.matter)


def _try(trial: Trial, title: str) -> _Tally:
    if trial.matters(ORIGINAL):
        return _Tally(failures=[f"FAILED {title}: unchanged, it gives other results under the oracle"])
    if findings := trial.findings(ORIGINAL):
        return _Tally(failures=[f"FAILED {title}: unchanged, it has {finding}" for finding in findings])
    tally = _Tally(len(trial.mutants))
    for mutant in filter(trial.matters, trial.mutants):
        tally.matter += 1
        verdict = trial.verdict(mutant)
        if not verdict.is_caught:
            tally.misses.append(f"MISSED {title}, {mutant.description}: {verdict.detail}")
    return tally


if __name__ == "__main__":
    sys.exit(main())
