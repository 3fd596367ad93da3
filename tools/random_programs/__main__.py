"""python -m tools.random_programs --gpu vega64 --gpu mi300x --count 1000"""

import argparse
import gc
import sys
import tempfile
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import wavelane as wl
from tools.random_programs.disassembly import compare_with_objdump, objdump_is_installed
from tools.random_programs.sweep import Outcome, sweep

_PROGRESS_EVERY = 200
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # decoding makes many, and few are garbage


@dataclass
class _Tally:
    passed: int = 0
    failed_seeds: list[int] = field(default_factory=list)
    crashed_seeds: list[int] = field(default_factory=list)
    miscompiled_seeds: list[int] = field(default_factory=list)
    mnemonics: set[str] = field(default_factory=set)

    def add(self, outcome: Outcome) -> None:
        self.mnemonics |= outcome.mnemonics
        if outcome.compiler_crashed:
            self.crashed_seeds.append(outcome.program.seed)
        elif outcome.miscompilation:
            self.miscompiled_seeds.append(outcome.program.seed)
        elif outcome.failure:
            self.failed_seeds.append(outcome.program.seed)
        else:
            self.passed += 1

    def __str__(self) -> str:
        parts = [f"{self.passed} agree", f"{len(self.failed_seeds)} failed {sorted(self.failed_seeds) or ''}"]
        if self.crashed_seeds:
            parts.append(f"{len(self.crashed_seeds)} crashed the compiler {sorted(self.crashed_seeds)}")
        if self.miscompiled_seeds:
            parts.append(f"{len(self.miscompiled_seeds)} known miscompiled {sorted(self.miscompiled_seeds)}")
        return ", ".join([*map(str.strip, parts), f"{len(self.mnemonics)} mnemonics reached"])


def main(arguments: Sequence[str] | None = None) -> int:
    """The status is 1 if a program failed. The compiler's crashes and known mistakes are counted apart."""
    options = _parse(arguments)
    try:
        gpus = [wl.Gpu(chip, engine=options.engine, threads=options.threads) for chip in options.gpu]
    except wl.Error as error:
        print(error, file=sys.stderr)
        return 2
    tallies = {gpu: _Tally() for gpu in gpus}
    seeds = range(options.first_seed, options.first_seed + options.count)
    inspect = compare_with_objdump if options.objdump else None
    outcomes = sweep(gpus, seeds, wave64=options.wave64, inspect=inspect, check=options.check)
    for done, outcome in enumerate(outcomes, 1):
        tallies[outcome.gpu].add(outcome)
        if outcome.failure:
            options.keep = options.keep or Path(tempfile.mkdtemp(prefix="random-programs-"))
            print(outcome.report(options.keep), end="\n\n", flush=True)
        if done % _PROGRESS_EVERY == 0:
            agreeing = ", ".join(f"{gpu.chip.target.name} {tally.passed}" for gpu, tally in tallies.items())
            print(f"{done} of {len(seeds) * len(gpus)}; agreeing: {agreeing}", file=sys.stderr)
    for gpu, tally in tallies.items():
        reached = textwrap.fill(" ".join(sorted(tally.mnemonics)), 110)
        print(f"Reached on {gpu.chip.target.name}:\n{reached}\n")
    for gpu, tally in tallies.items():
        print(f"{gpu.chip.target.name}: {tally}")
    return int(any(tally.failed_seeds for tally in tallies.values()))


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m tools.random_programs",
        description="Run random C programs on GPUs and on the host, and compare the results bit for bit.",
    )
    parser.add_argument("--gpu", action="append", required=True, help="a chip or target; may be repeated")
    parser.add_argument("--count", type=int, default=100, help="programs for each GPU")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--wave64", action="store_true", help="on targets that have both wave sizes")
    parser.add_argument("--engine", choices=("auto", "handlers", "regions"), default="auto")
    parser.add_argument("--threads", type=int, help="host threads for each launch")
    parser.add_argument("--objdump", action="store_true", help="compare the disassembly with llvm-objdump's")
    parser.add_argument("--check", action="store_true", help="launch under the checker; a finding fails")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="where to keep the programs that fail")
    options = parser.parse_args(arguments)
    if options.count < 1 or options.first_seed < 0:
        parser.error("--count must be at least 1, and --first-seed at least 0")
    if options.objdump and not objdump_is_installed():
        parser.error("--objdump needs llvm-objdump-22")
    return options


if __name__ == "__main__":
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    sys.exit(main())
