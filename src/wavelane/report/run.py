"""What `wavelane run` shows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wavelane.report.arrays import ArraySummary, Contents, number_text
from wavelane.report.quantities import used_dimensions
from wavelane.report.terminal import Line, Styled, paragraphs, show, table
from wavelane.report.text import counted, duration
from wavelane.results import RunResult

_INDENT = "  "
_VALUES_WIDTH = 72
_MOST_INEXACT_NAMED = 4


@dataclass(frozen=True)
class LaunchSummary:
    title: str  # the chip's
    target: str
    groups: Sequence[int]
    group_size: Sequence[int]
    wave_size: int
    build: str | None
    arrays: Sequence[ArraySummary]
    saved: Mapping[str, int]  # the argument that each path holds
    notes: Sequence[str]  # warnings about the launch, beside those of the kernel

    @property
    def waves(self) -> int:
        return math.prod(self.groups) * -(-math.prod(self.group_size) // self.wave_size)


@dataclass(frozen=True)
class RunReport:
    result: RunResult
    launch: LaunchSummary
    host_seconds: float

    def to_dict(self) -> dict[str, Any]:
        launch = self.launch
        return self.result.to_dict() | {
            "warnings": self._warnings,
            "target": launch.target,
            "groups": launch.groups,
            "group_size": launch.group_size,
            "wave_size": launch.wave_size,
            "waves": launch.waves,
            "host_seconds": self.host_seconds,
            "build": launch.build,
            "arrays": [array.to_dict() for array in launch.arrays],
            "saved": [{"argument": index, "path": path} for path, index in launch.saved.items()],
        }

    def show(self) -> None:
        changed = [_array(array, array.contents) for array in self.launch.arrays if array.contents]
        if self.launch.arrays and not changed:
            changed = [[[Styled("No array changed.", "dim")]]]
        show(paragraphs(self._heading(), *changed, printed_lines(self.result.printed), self._remarks()))

    def show_with(self, findings: Sequence[Line]) -> None:
        show(paragraphs(self._heading(), printed_lines(self.result.printed), self._remarks(), findings))

    @property
    def _warnings(self) -> list[str]:
        return [*self.launch.notes, *self.result.warnings]

    def _heading(self) -> Iterator[Line]:
        result, launch = self.result, self.launch
        yield title_line(result, launch.title, launch.target)
        groups, group_size = shaped(launch.groups, "group"), shaped(launch.group_size, "work-item")
        executed = counted(result.instructions, "wave-instruction")
        facts = {
            "launch": f"{groups} of {group_size}, in {counted(launch.waves, 'wave')} of {launch.wave_size}",
            "executed": f"{executed} in {duration(self.host_seconds)} of host time",
            "code": launch.build,
        }
        for line in table([[Styled(label, "dim"), fact] for label, fact in facts.items() if fact]):
            yield [_INDENT, *line]

    def _remarks(self) -> Iterator[Line]:
        yield from map(warning_line, self._warnings)
        if inexact := list(self.result.inexact):
            others = len(inexact) - _MOST_INEXACT_NAMED
            named = ", ".join(inexact[:_MOST_INEXACT_NAMED]) + f" and {others} more" * (others > 0)
            yield [Styled("inexact: ", "yellow"), f"{named} may differ from the chip in the last bits"]
        for path, index in self.launch.saved.items():
            yield saved_line(f"argument {index}", path)


def title_line(result: RunResult, chip_title: str, target: str) -> Line:
    return [
        Styled(result.kernel, "bold cyan"),
        " on ",
        Styled(chip_title, "bold"),
        Styled(f" ({result.gpu}, {target})", "dim"),
    ]


def printed_lines(printed: str) -> Iterator[Line]:
    if printed:
        yield [Styled("The kernel printed:", "bold")]
        yield from ([line] for line in printed.replace("\r\n", "\n").removesuffix("\n").split("\n"))


def warning_line(warning: str) -> Line:
    return [Styled("warning: ", "bold yellow"), warning]


def saved_line(what: str, path: str) -> Line:
    return [Styled("saved: ", "green"), f"{what} to {path}"]


def shaped(lengths: Sequence[int], noun: str) -> str:
    """Such as "8 x 8 groups"."""
    shape = " x ".join(f"{length:,}" for length in used_dimensions(lengths))
    return f"{shape} {noun}" + "s" * (math.prod(lengths) != 1)


def _array(array: ArraySummary, contents: Contents) -> list[Line]:
    label = f"argument {array.argument}"
    name: Line = [Styled(array.name, "bold"), f" ({label})"] if array.name else [Styled(label, "bold")]
    lines: list[Line] = [[*name, Styled(f"  {array.type}[{', '.join(map(str, array.shape))}]", "dim")]]
    size = math.prod(array.shape)
    if contents.first:
        lines.append([_INDENT, _first_values(contents.first, size)])
    if contents.first and size > 1:
        lines.append(list(_statistics(contents)))
    return lines


def _first_values(values: Sequence[float], size: int) -> str:
    texts = [number_text(value) for value in values]
    while len("  ".join(texts)) > _VALUES_WIDTH:
        texts.pop()
    return "  ".join(texts) + "  ..." * (len(texts) < size)


def _statistics(contents: Contents) -> Iterator[str | Styled]:
    for label, value in {"min": contents.min, "max": contents.max, "mean": contents.mean}.items():
        if value is not None:
            yield from (Styled(f"{_INDENT}{label} ", "dim"), number_text(value))
    if contents.nans:
        yield Styled(_INDENT + counted(contents.nans, "NaN"), "bold yellow")
