"""What `wavelane profile` shows."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelane.profiles.comparison import overheads, time_by_activity
from wavelane.profiles.lines import blame
from wavelane.profiles.parts import Place, Problem, WhatIf
from wavelane.profiles.record import ProfileRecord
from wavelane.profiles.source_lines import source_text
from wavelane.report.quantities import energy, quantity, short_place
from wavelane.report.run import printed_lines, shaped, title_line
from wavelane.report.terminal import (
    WIDTH,
    Line,
    Styled,
    paragraphs,
    shortened,
    table,
    trimmed,
    width_of,
    wrapped,
)
from wavelane.report.text import counted

_INDENT = "  "
_BAR_WIDTH = 8
_LEAST_SHARE = 0.005  # of the waves' time, for a row to be shown
_MOST_HOT_SPOTS = 5
_MOST_OTHER_PROBLEMS = 2
_WIDEST_PLACE = 28
_NEARLY_SATURATED = 0.6
_GAIN_WORTH_HAVING = 1.05


def profile_lines(profile: ProfileRecord) -> list[Line]:
    """What the kernel printed comes first, so that it cannot push the rest off the screen."""
    return paragraphs(
        printed_lines(profile.printed),
        _heading(profile),
        _problems(profile),
        _side_by_side(_units(profile), _activities(profile)),
        _hot_spots(profile),
        _what_if(profile.what_if),
        _remarks(profile),
    )


def _heading(profile: ProfileRecord) -> Iterator[Line]:
    launch = profile.launch
    facts = {
        "launch": f"{shaped(launch.groups, 'group')} of {shaped(launch.group_size, 'work-item')}",
        "executed": f"{counted(profile.instructions, 'wave-instruction')}, "
        f"with {profile.lane_utilisation:.0%} of {launch.wave_size} lanes active",
        "bundles": profile.slots_summary,
        "occupancy": profile.occupancy.summary,
        "power": _power(profile),
        "changed": ", ".join(f"{key}={value}" for key, value in profile.chip.overrides.items()),
    }
    yield title_line(profile, profile.chip.title, profile.chip.target)
    yield from _time(profile)
    for name, fact in facts.items():
        if fact:
            yield from wrapped([_label(name)], fact)


def _power(profile: ProfileRecord) -> str:
    if (power := profile.power) is None:
        return ""
    spent = f"{energy(power.joules)} at {power.watts:,.0f} W{' (estimate)' * power.is_estimate}"
    if power.sustained_clock_mhz >= profile.clock_mhz:
        return f"{spent}; sustains the boost clock"
    each = quantity(power.sustained_seconds, "seconds")
    return f"{spent}; repeated, it settles at {power.sustained_clock_mhz:,.0f} MHz and {each}"


def _time(profile: ProfileRecord) -> Iterator[Line]:
    cycles = f"{counted(profile.cycles, 'cycle')} at {profile.clock_mhz:,g} MHz"
    others = [f"{quantity(time, 'seconds')} of {name}" for name, time in overheads(profile).items() if time]
    lead: Line = [_label("time"), Styled(quantity(profile.seconds, "seconds"), "bold")]
    if profile.sampling:
        yield [*lead, Styled(f" ({profile.sampling})", "yellow"), f": {cycles},"]
        yield [_label(""), " and ".join(others)]
    elif len(others) > 1:
        yield [*lead, f": {cycles},"]
        yield [_label(""), " and ".join(others)]
    else:
        yield [*lead, f": {', and '.join([cycles, *others])}"]


def _label(name: str) -> Styled:
    return Styled(f"{_INDENT}{name:<11}", "dim")


def _problems(profile: ProfileRecord) -> Iterator[Line]:
    first, *others = profile.problems
    yield [Styled("Bottleneck: ", "bold"), Styled(first.name, "bold red"), _at(first)]
    yield from wrapped([_INDENT], f"{first.sentence[:1].upper()}{first.sentence[1:]}.")
    for problem in others[:_MOST_OTHER_PROBLEMS]:
        lead: Line = [_INDENT, Styled("Also ", "dim"), Styled(problem.name, "yellow"), f"{_at(problem)}: "]
        yield from wrapped(lead, f"{problem.sentence}.", indent=2 * len(_INDENT))


def _at(problem: Problem) -> str:
    if problem.place:
        return f", at {_place(problem.place)}"
    return "" if problem.pc is None else f", at {problem.pc:#x}"


def _place(place: Place) -> str:
    text = short_place(place)
    return text if len(text) <= _WIDEST_PLACE else "..." + text[3 - _WIDEST_PLACE :]


def _bar(share: float, style: str) -> Styled:
    whole, half = divmod(round(2 * _BAR_WIDTH * min(1, share)), 2)
    return Styled(("█" * whole + "▌" * half).ljust(_BAR_WIDTH, "·"), style if whole or half else "dim")


def _units(profile: ProfileRecord) -> list[Line]:
    """Those that were used."""
    hit_rates = {level.name: level.hit_rate for level in profile.memory if level.hit_rate is not None}
    rows: list[Line] = [[Styled("Share of peak", "bold"), "", "", Styled("hits", "dim")]]
    for name, share in profile.utilisation.items():
        if share:
            bar = _bar(share, "red" if share >= _NEARLY_SATURATED else "cyan")
            hits = quantity(hit_rates[name], "share") if name in hit_rates else ""
            rows.append([_INDENT + name, bar, quantity(share, "share"), Styled(hits, "dim")])
    return list(table(rows, to_the_right={2, 3}))


def _activities(profile: ProfileRecord) -> list[Line]:
    rows: list[Line] = [
        [_INDENT + name, _bar(share, "green" if name == "issuing" else "yellow"), quantity(share, "share")]
        for name, share in time_by_activity(profile).items()
        if share >= _LEAST_SHARE
    ]
    return [[Styled("Waves' time", "bold")], *table(rows, to_the_right={2})]


def _side_by_side(left: Sequence[Line], right: Sequence[Line]) -> Iterator[Line]:
    column = max(map(width_of, left)) + len(_INDENT)
    for first, second in itertools.zip_longest(left, right, fillvalue=()):
        yield trimmed([*first, " " * (column - width_of(first)), *second])


class _Spot(NamedTuple):
    cycles: int
    place: str
    text: str


def _hot_spots(profile: ProfileRecord) -> Iterator[Line]:
    if any(line.place for line in profile.by_line):
        yield [Styled("Hottest lines", "bold")]
        spots = _line_spots(profile)
    else:
        yield [Styled("Hottest instructions", "bold"), Styled(" (the code has no line tables)", "dim")]
        blamed = blame(profile.by_instruction)
        spots = [
            _Spot(blamed[each.pc].total(), f"{each.pc:#x}", each.text) for each in profile.by_instruction
        ]
    hottest, *others = sorted(spots, key=lambda spot: -spot.cycles)[:_MOST_HOT_SPOTS]
    shown = [hottest, *(spot for spot in others if spot.cycles >= _LEAST_SHARE * profile.wave_cycles)]
    rows: list[Line] = [
        [
            f"{_INDENT}{quantity(spot.cycles / profile.wave_cycles, 'share'):>4}",
            Styled(spot.place, "cyan"),
            "",
        ]
        for spot in shown
    ]
    for lead, spot in zip(table(rows), shown, strict=True):
        yield [*lead, shortened(spot.text, WIDTH - width_of(lead))]


def _line_spots(profile: ProfileRecord) -> list[_Spot]:
    """A line whose source cannot be read is shown by its costliest instruction."""
    instructions = {each.pc: each.text for each in profile.by_instruction}
    return [
        _Spot(
            line.cycles,
            _place(line.place) if line.place else "no line",
            source_text(profile, line.place) or instructions[line.pcs[0]],
        )
        for line in profile.by_line
    ]


def _what_if(experiments: Sequence[WhatIf]) -> Iterator[Line]:
    if experiments:
        yield [Styled("What if", "bold")]
    rows: list[Line] = [
        [
            _INDENT + each.change,
            Styled(quantity(each.speed_up, "ratio"), "bold green" * (each.speed_up >= _GAIN_WORTH_HAVING)),
            quantity(each.seconds, "seconds"),
            Styled(_places(each), "cyan"),
        ]
        for each in experiments
    ]
    yield from table(rows, to_the_right={1, 2})


def _places(experiment: WhatIf) -> str:
    """Such as "sgemm.hip:31, 28"."""
    if not experiment.places:
        return ", ".join(f"{pc:#x}" for pc in experiment.pcs)
    first, *others = experiment.places
    return ", ".join(
        [_place(first), *(str(it.line) if it.file == first.file else _place(it) for it in others)]
    )


def _remarks(profile: ProfileRecord) -> Iterator[Line]:
    for note in profile.notes:
        yield from wrapped([Styled("note: ", "yellow")], note)
    for warning in profile.warnings:
        yield from wrapped([Styled("warning: ", "bold yellow")], warning)
