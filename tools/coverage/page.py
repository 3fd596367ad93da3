"""Writes docs/instructions.md."""

import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tools.coverage.census import Census, census
from wavelane.isa import TARGETS

PATH = Path(__file__).parents[2] / "docs" / "instructions.md"

_INTRODUCTION = """\
# Instructions by target

<!-- Written by `python -m tools.coverage page`. -->

Every instruction that LLVM 22 assembles is decoded and disassembled. Executing one is

- **exact**: it gives the bits that AMD's manuals define;
- **approximate**: the last bits may differ from the chip's. `result.inexact` names those that a launch ran;
- **unsupported**: a wave that reaches it raises `Unsupported`. `module.unsupported()` lists them beforehand.

Image, ray, interpolation and export instructions are counted apart, as graphics.
[Images and rays](images.md) run; interpolation and export do not.
Nothing here has been compared with a real chip. Where an operation makes a NaN, or has more than one NaN
input, the NaN's sign and payload may differ even in an exact instruction, and from one engine tier or host
to another.
"""


def _counts() -> Iterator[str]:
    yield "| Target | Also runs code for | Exact | Approximate | Unsupported | Graphics that run |"
    yield "|---|---|--:|--:|--:|--:|"
    for name, target in TARGETS.items():
        each = census(target)
        missing = f"{len(each.unsupported)} ({len(each.unsupported) / len(each.compute):.1%})"
        graphics = f"{len(each.graphics - each.unsupported_graphics)} of {len(each.graphics)}"
        counts = f"{len(each.exact)} | {len(each.inexact)} | {missing} | {graphics}"
        yield f"| {name} | {', '.join(target.relatives)} | {counts} |"


def _by_reason(title: str, reasons_of: Callable[[Census], Mapping[str, str | None]]) -> Iterator[str]:
    targets: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, target in TARGETS.items():
        for mnemonic, reason in reasons_of(census(target)).items():
            targets[reason or "not implemented"][mnemonic].append(name.removeprefix("gfx"))
    yield f"\n## {title}"
    for reason, mnemonics in sorted(targets.items()):
        yield f"\n{textwrap.fill(reason[0].upper() + reason[1:].removesuffix('.') + '.', 120)}\n"
        yield "| Targets (gfx) | Instructions |\n|---|---|"
        rows = defaultdict(list)
        for mnemonic, names in sorted(mnemonics.items()):
            rows["all" if len(names) == len(TARGETS) else ", ".join(names)].append(f"`{mnemonic}`")
        yield from (f"| {names} | {' '.join(listed)} |" for names, listed in rows.items())


def page() -> str:
    unsupported = _by_reason("Unsupported", lambda each: each.unsupported)
    return "\n".join(
        [_INTRODUCTION, *_counts(), *unsupported, *_by_reason("Approximate", lambda each: each.inexact), ""]
    )
