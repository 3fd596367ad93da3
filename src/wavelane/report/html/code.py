"""The instructions and source lines, as scripts/code.js reads them."""

import heapq
import json
from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from wavelane.profiles.lines import LineProfile, blame
from wavelane.profiles.parts import InstructionProfile
from wavelane.profiles.record import ProfileRecord
from wavelane.report.html import reasons
from wavelane.report.html.files import SourceNames
from wavelane.report.html.packing import packed_within
from wavelane.report.html.rendering import clipped

MOST_ROWS = 30_000  # of instructions, and of source
_LONGEST_ROW = 240
_CONTEXT_LINES = 3
_COUNTS = (
    "pc",
    "issues",
    "active_lanes",
    "busy",
    "lds_conflicts",
    "cache_lines",
    "fewest_lines",
    "l2_misses",
    "latency",
)


def code_data(profile: ProfileRecord, names: SourceNames, budget: int) -> Markup:
    """If not all fits, the instructions that cost the most, and the lines around theirs."""
    blamed = blame(profile.by_instruction)
    named = {problem.pc for problem in profile.problems} | {pc for gain in profile.what_if for pc in gain.pcs}

    def rank(each: InstructionProfile) -> tuple[bool, int]:
        return each.pc in named, max(each.total_cycles, blamed[each.pc].total())

    def encode(most: int) -> bytes:
        chosen = {each.pc for each in heapq.nlargest(most, profile.by_instruction, key=rank)}
        kept = [each for each in profile.by_instruction if each.pc in chosen]
        document = {
            "waveSize": profile.launch.wave_size,
            "waveCycles": profile.wave_cycles,
            "bottleneckPc": profile.problems[0].pc,
            "executed": len(profile.by_instruction),
            "reasons": [
                {"name": clipped(name), "colour": reasons.colour(name), "meaning": reasons.meaning(name)}
                for name in profile.stalls
            ],
            "columns": _columns(kept, list(profile.stalls), names),
            "files": _files(profile, kept, names, most),
        }
        return json.dumps(document, separators=(",", ":")).encode()

    rows = max(len(profile.by_instruction), sum(map(len, profile.sources.values())))
    return packed_within(budget, min(rows, MOST_ROWS), encode)


def _by_reason(cycles: Mapping[str, int], order: Sequence[str]) -> list[int]:
    return [cycles.get(name, 0) for name in order]


def _columns(kept: Sequence[InstructionProfile], order: Sequence[str], names: SourceNames) -> dict[str, Any]:
    """Columns deflate better than rows."""
    return {name: [getattr(each, name) for each in kept] for name in _COUNTS} | {
        "text": [clipped(each.text, _LONGEST_ROW) for each in kept],
        "bundle": [each.bundle and clipped(each.bundle.summary, _LONGEST_ROW) for each in kept],
        "unit": [clipped(each.unit) for each in kept],
        "file": [each.place and names.numbers[each.place.file] for each in kept],
        "line": [each.place and each.place.line for each in kept],
        "cycles": [_by_reason(each.cycles, order) for each in kept],
        "waited_for": [[vars(cause) for cause in each.waited_for] for each in kept],
    }


def _files(
    profile: ProfileRecord, kept: Sequence[InstructionProfile], names: SourceNames, most: int
) -> dict[int, Any]:
    places, order = {each.place for each in kept}, list(profile.stalls)
    costs: dict[str, dict[int, LineProfile]] = {}
    for line in profile.by_line:
        if line.place and line.place in places:
            costs.setdefault(line.place.file, {})[line.place.line] = line
    files = {}
    for path, own in costs.items():
        text = profile.sources.get(path, ())
        numbers = _shown_lines(len(text), list(own), most)
        most -= len(numbers)
        files[names.numbers[path]] = {
            "name": clipped(names.name(path)),
            "length": len(text),
            "numbers": numbers,
            "text": [clipped(text[number - 1].expandtabs(4), _LONGEST_ROW) for number in numbers],
            "costs": {
                number: {"issues": line.issues, "cycles": _by_reason(line.by_reason, order)}
                for number, line in own.items()
            },
        }
    return files


def _shown_lines(length: int, hottest_first: Sequence[int], most: int) -> list[int]:
    if length <= most:
        return list(range(1, length + 1))
    around = range(-_CONTEXT_LINES, _CONTEXT_LINES + 1)
    near = dict.fromkeys(
        line + step for line in hottest_first for step in around if 0 < line + step <= length
    )
    return sorted(list(near)[:most])
