"""A profile's cycles, given to the instructions and source lines that are to blame for them."""

import collections
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from wavelane.profiles.parts import InstructionProfile, Place


@dataclass(frozen=True)
class LineProfile:
    place: Place | None  # None for the code that has no line
    cycles: int  # a wait for memory counts on the line of the access
    by_reason: Mapping[str, int]
    issues: int
    pcs: tuple[int, ...]  # the costliest first


def is_counter(reason: str) -> bool:
    return reason.endswith("cnt")


def blame(instructions: Sequence[InstructionProfile]) -> dict[int, collections.Counter[str]]:
    """Cycles by pc and reason. Those of a wait go to the accesses that it waited for."""
    blamed = {each.pc: collections.Counter(each.cycles) for each in instructions}
    for each in instructions:
        waits = collections.Counter({name: count for name, count in each.cycles.items() if is_counter(name)})
        for cause in each.waited_for:
            owed = cause.cycles if cause.pc in blamed else 0
            for name, count in waits.most_common():
                moved = min(owed, count)
                if moved:
                    owed, waits[name] = owed - moved, count - moved
                    blamed[each.pc][name] -= moved
                    blamed[cause.pc][name] += moved
    return blamed


def by_line(instructions: Sequence[InstructionProfile]) -> list[LineProfile]:
    blamed, members = blame(instructions), collections.defaultdict(list)
    for each in sorted(instructions, key=lambda each: -blamed[each.pc].total()):
        members[each.place].append(each)
    lines = []
    for place, own in members.items():
        reasons = sum((blamed[each.pc] for each in own), collections.Counter[str]())
        issues, pcs = sum(each.issues for each in own), tuple(each.pc for each in own)
        lines.append(LineProfile(place, reasons.total(), dict(reasons.most_common()), issues, pcs))
    return sorted(lines, key=lambda line: -line.cycles)
