"""What `wavelane gpus` shows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from wavelane.report.terminal import Line, Styled, show, table

_GIB = 1 << 30
_PROVENANCE_STYLES = {"published": "green", "fitted": "cyan", "assumed": "yellow"}


class ChipSummary(NamedTuple):
    name: str
    title: str
    architecture: str
    target: str
    cus: int
    clock_mhz: float
    memory_bytes: int


class Parameter(NamedTuple):
    key: str
    value: object
    provenance: str


@dataclass(frozen=True)
class ChipList:
    chips: Sequence[ChipSummary]

    def to_dict(self) -> dict[str, Any]:
        return {"gpus": [chip._asdict() for chip in self.chips]}

    def show(self) -> None:
        rows = [_header("Chip", "Product", "Architecture", "Target", "CUs", "MHz", "Memory")]
        for chip in self.chips:
            figures = [str(chip.cus), f"{chip.clock_mhz:g}", f"{chip.memory_bytes / _GIB:g} GiB"]
            rows.append([Styled(chip.name, "cyan"), chip.title, chip.architecture, chip.target, *figures])
        show(table(rows, to_the_right=range(4, 7)))


@dataclass(frozen=True)
class ChipSheet:
    chip: ChipSummary
    parameters: Sequence[Parameter]

    def to_dict(self) -> dict[str, Any]:
        parameters = {
            each.key: {"value": each.value, "provenance": each.provenance} for each in self.parameters
        }
        return self.chip._asdict() | {"parameters": parameters}

    def show(self) -> None:
        rows = [_header("Parameter", "Value", "Provenance")]
        for each in self.parameters:
            provenance = Styled(each.provenance, _PROVENANCE_STYLES.get(each.provenance, ""))
            rows.append([each.key, str(each.value), provenance])
        show([[Styled(self.chip.name, "bold cyan")], [], *table(rows)])


def _header(*titles: str) -> Line:
    return [Styled(title, "bold") for title in titles]
