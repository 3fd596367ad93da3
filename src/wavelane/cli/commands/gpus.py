"""`wavelane gpus`."""

from typing import TYPE_CHECKING, Annotated

import typer

from wavelane.cli.options import AsJson
from wavelane.report.chips import ChipList, ChipSheet, ChipSummary, Parameter
from wavelane.report.json import write_json

if TYPE_CHECKING:
    from wavelane.chips import Chip


def gpus(
    chip: Annotated[
        str | None, typer.Argument(metavar="[CHIP]", help="A chip, a gfx target or a chip file.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the chips, or the parameters of one."""
    from wavelane.chips import chip_names, load_chip

    report: ChipList | ChipSheet
    if chip is None:
        report = ChipList([_summary(load_chip(name)) for name in chip_names()])
    else:
        report = _sheet(load_chip(chip))
    if as_json:
        write_json(report.to_dict())
    else:
        report.show()


def _summary(chip: "Chip") -> ChipSummary:
    return ChipSummary(
        chip.name,
        chip.title,
        chip.architecture,
        chip.target.name,
        chip.cus,
        chip.clock_mhz,
        chip.memory_bytes,
    )


def _sheet(chip: "Chip") -> ChipSheet:
    parameters = [Parameter(each.key, each.value, each.provenance.value) for each in chip.parameters()]
    return ChipSheet(_summary(chip), parameters)
