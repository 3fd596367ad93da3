"""The text of a profile's lines, and which of them another profile has too."""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelane.profiles.parts import Place
from wavelane.profiles.record import ProfileRecord

_MOST_LINES = 64  # every pair is looked at
_LONGEST_LINE = 200
_LEAST_LIKENESS = 0.8


def source_text(profile: ProfileRecord, place: Place | None) -> str:
    """Empty where the file could not be read."""
    if place is None:
        return ""
    lines = profile.sources.get(place.file, ())
    return " ".join(lines[place.line - 1].split()) if 0 < place.line <= len(lines) else ""


class TimedLine(NamedTuple):
    place: Place
    text: str
    seconds: float


def _timed_lines(profile: ProfileRecord) -> list[TimedLine]:
    """The hottest first."""
    per_cycle = profile.kernel_seconds / profile.wave_cycles
    return [
        TimedLine(line.place, source_text(profile, line.place), line.cycles * per_cycle)
        for line in profile.by_line[:_MOST_LINES]
        if line.place
    ]


def shared_lines(first: ProfileRecord, other: ProfileRecord) -> Iterator[tuple[TimedLine, TimedLine]]:
    """Pairs the most alike first, so that a line is found again after it was moved or slightly edited."""
    earlier, later = _timed_lines(first), _timed_lines(other)
    likeness = {(old, new): _likeness(old, new) for old in earlier for new in later}
    pairs = [pair for pair, value in likeness.items() if value >= _LEAST_LIKENESS]
    old_unpaired, new_unpaired = set(earlier), set(later)
    for old, new in sorted(pairs, key=likeness.__getitem__, reverse=True):
        if old in old_unpaired and new in new_unpaired:
            old_unpaired.remove(old)
            new_unpaired.remove(new)
            yield old, new


def _likeness(old: TimedLine, new: TimedLine) -> float:
    """Of lines with the same text, the nearest is the most alike. Those without words go by their place."""
    old_words, new_words = (re.findall(r"\w+|\S", each.text[:_LONGEST_LINE]) for each in (old, new))
    if not any(map(str.isalnum, old.text)) or not any(map(str.isalnum, new.text)):
        return old.place == new.place
    distance = abs(old.place.line - new.place.line)
    return difflib.SequenceMatcher(None, old_words, new_words).ratio() - distance * 1e-6
