"""python -m tools.hazards --gpu mi300x --random 8 --weaken 100 examples/*.hip librocrand.so"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import wavelane as wl
from tools.hazards.listing import Listing
from tools.hazards.weakening import is_caught, waits_in
from tools.random_programs.device import Unit
from tools.random_programs.dialects import FAMILIES
from tools.random_programs.program import generate
from wavelane.binary import CodeObject
from wavelane.binary.selection import load_code_objects
from wavelane.isa import Instruction

_SOURCE_SUFFIXES = (".hip", ".cl", ".s", ".ll")


def main(arguments: Sequence[str] | None = None) -> int:
    """The status is 1 if the code has a hazard as it stands."""
    options = _parse(arguments)
    has_hazards = False
    for gpu in map(wl.Gpu, options.gpu):
        tally: Counter[str] = Counter()
        for name, code in _code_objects(gpu, options):
            tally += _examine(name, code, gpu, options)
        print(
            f"{gpu.chip.target.name}: {tally['hazards']} hazards in {tally['instructions']} instructions",
            end="",
        )
        print(
            f"; {tally['weakened'] - tally['missed']} of {tally['weakened']} weakened waits found", flush=True
        )
        has_hazards |= tally["hazards"] > 0
    return int(has_hazards)


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m tools.hazards", description=main.__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="sources, code objects or libraries")
    parser.add_argument("--gpu", action="append", required=True, help="a chip or target; may be repeated")
    parser.add_argument("--random", type=int, default=0, metavar="N", help="add this many random programs")
    parser.add_argument("--wave64", action="store_true", help="build the random programs for 64 lanes")
    parser.add_argument(
        "--weaken", type=int, default=0, metavar="N", help="waits to weaken in each code object"
    )
    parser.add_argument("--missed", action="store_true", help="show the waits whose weakening went unnoticed")
    return parser.parse_args(arguments)


def _code_objects(gpu: wl.Gpu, options: argparse.Namespace) -> Iterator[tuple[str, CodeObject]]:
    target = gpu.chip.target
    for path in options.files:
        try:
            build = gpu.compile(path).build if path.suffix in _SOURCE_SUFFIXES else None
            found = load_code_objects(build.code_object if build else path.read_bytes(), path.name, target)
        except wl.InputError as error:
            print(f"skipped {path} on {target.name}: {str(error).splitlines()[0]}", file=sys.stderr)
            continue
        yield from ((str(path), code) for code in found)
    dialect = FAMILIES[target.name].dialect(wave64=options.wave64)
    for seed in range(options.random):
        binary = Unit(target.name, [generate(seed, dialect)]).compile(gpu)
        yield f"seed {seed}", CodeObject(binary.code_object, "programs")


def _examine(name: str, code: CodeObject, gpu: wl.Gpu, options: argparse.Namespace) -> Counter[str]:
    listing = Listing(code, gpu.chip.target)
    hazards = listing.hazards()
    for later, hazard in hazards:
        print(f"{name} {hazard.message}\n{_line(hazard.earlier)}\n{_line(later)}")
    waits = [] if hazards else waits_in(listing)
    waits = random.Random(0).sample(waits, min(len(waits), options.weaken))
    missed = [wait for wait in waits if not is_caught(wait, listing)]
    for wait in missed if options.missed else ():
        around = [*listing.flow.predecessors(wait), wait, *listing.following(wait)]
        print(f"{name} can do with less at {wait.address:#x}", *map(_line, around), sep="\n")
    instructions = len(listing.flow.instructions)
    return Counter(instructions=instructions, hazards=len(hazards), weakened=len(waits), missed=len(missed))


def _line(instruction: Instruction) -> str:
    return f"  {instruction.address:6x}  {instruction.text}"


if __name__ == "__main__":
    sys.exit(main())
