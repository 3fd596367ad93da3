"""`wavelane occupancy`."""

from wavelane.cli.options import AsJson, OccupancyOptions, with_shared_options
from wavelane.report.json import write_json


@with_shared_options
def occupancy(options: OccupancyOptions, as_json: AsJson = False) -> None:
    """Show the waves per SIMD, what limits them, and what would gain one."""
    from wavelane.cli.occupancy import survey

    report = survey(options)
    if as_json:
        write_json(report.to_dict())
    else:
        report.show()
