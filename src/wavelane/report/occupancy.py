"""What `wavelane occupancy` shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wavelane.occupancy import Occupancy
from wavelane.report.terminal import Line, Styled, show, table
from wavelane.report.text import counted
from wavelane.results import RESULT_FORMAT

_INDENT = "  "


@dataclass(frozen=True)
class KernelOccupancy:
    symbol: str
    occupancy: Occupancy
    is_group_size_assumed: bool

    def to_dict(self) -> dict[str, Any]:
        return self.occupancy.to_dict() | {
            "symbol": self.symbol,
            "group_size_assumed": self.is_group_size_assumed,
        }


@dataclass(frozen=True)
class OccupancyReport:
    gpu: str
    title: str  # the chip's
    target: str
    kernels: Sequence[KernelOccupancy]

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": RESULT_FORMAT,
            "gpu": self.gpu,
            "target": self.target,
            "kernels": [kernel.to_dict() for kernel in self.kernels],
        }

    def show(self) -> None:
        show([line for kernel in self.kernels for line in ([], *self._section(kernel))][1:])

    def _section(self, kernel: KernelOccupancy) -> Iterator[Line]:
        occupancy = kernel.occupancy
        yield [
            Styled(occupancy.kernel, "bold cyan"),
            " on ",
            Styled(self.title, "bold"),
            Styled(f" ({self.gpu}, {self.target})", "dim"),
        ]
        facts = [("occupancy", occupancy.summary), ("groups", _groups(occupancy))]
        facts += [("next wave", occupancy.advice), *(("note", note) for note in occupancy.notes)]
        yield from ([_INDENT, *line] for line in table([[Styled(name, "dim"), fact] for name, fact in facts]))
        yield []
        yield from ([_INDENT, *line] for line in table(list(_resources(occupancy)), to_the_right={2}))


def _groups(occupancy: Occupancy) -> str:
    usage = occupancy.usage
    return (
        f"{occupancy.groups:,} at once, of {counted(usage.group_size, 'work-item')} "
        f"in waves of {usage.wave_size}{', in WGP mode' * usage.wgp_mode}"
    )


def _resources(occupancy: Occupancy) -> Iterator[Line]:
    usage = occupancy.usage
    used = {
        "wave slots": f"{-(-usage.group_size // usage.wave_size):,} a group",
        "LDS": f"{counted(usage.lds, 'byte')} a group",
        "barriers": "1 a group",
        "VGPRs": f"{usage.vgprs:,} a wave",
        "SGPRs": f"{usage.sgprs} a wave",
        "group size": f"{usage.group_size:,}",
    }
    yield [Styled(heading, "dim") for heading in ("resource", "used", "waves allowed")]
    for limiter, waves in occupancy.limits.items():
        style = "bold" if waves == occupancy.waves_per_simd else ""
        yield [Styled(cell, style) for cell in (limiter, used[limiter], f"{waves:,}")]
