"""`wavelane check`."""

import time

import typer

from wavelane.cli.failures import Status
from wavelane.cli.options import AsJson, LaunchOptions, with_shared_options
from wavelane.cli.suppressions import SarifPath, Suppress, SuppressionFile, gather_suppressions
from wavelane.report.json import write_json


@with_shared_options
def check(
    options: LaunchOptions,
    suppress: Suppress = None,
    suppressions: SuppressionFile = None,
    sarif: SarifPath = None,
    as_json: AsJson = False,
) -> None:
    """Run a kernel and look for its bugs: bounds, unset values, waits, hazards, races and stale reads."""
    from wavelane.cli.launch import prepare
    from wavelane.cli.outputs import check_outputs, writing_reports
    from wavelane.cli.saving import write_saves
    from wavelane.report.findings import findings_report
    from wavelane.report.progress import progress_bar
    from wavelane.report.run import RunReport
    from wavelane.report.sarif import sarif_file
    from wavelane.runtime.source_files import read_lines

    left_out = gather_suppressions(suppress, suppressions)
    check_outputs({"--sarif": sarif}, [options], [suppressions])
    launch = prepare(options)
    with progress_bar(launch.kernel.name) as progress:
        start = time.perf_counter()
        result = launch.kernel.check(
            launch.groups,
            launch.group_size,
            launch.args,
            progress=progress,
            suppress=left_out,
            **launch.keywords,
        )
        seconds = time.perf_counter() - start
    with writing_reports({sarif: sarif_file(result.findings, options.file)} if sarif else {}):
        write_saves(launch.saves if result.is_complete else [], launch.contents)
    report = RunReport(result, launch.summary(has_saved=result.is_complete), seconds)
    if as_json:
        write_json(report.to_dict())
    else:
        report.show_with(findings_report(result.findings, result.suppressed, read_lines))
    if result.findings or not result.is_complete:
        raise typer.Exit(Status.HAS_FINDINGS)
