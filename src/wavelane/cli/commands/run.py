"""`wavelane run`."""

import time

from wavelane.cli.options import AsJson, LaunchOptions, with_shared_options
from wavelane.report.json import write_json


@with_shared_options
def run(options: LaunchOptions, as_json: AsJson = False) -> None:
    """Run a kernel, and show what it computed."""
    from wavelane.cli.launch import prepare
    from wavelane.cli.saving import write_saves
    from wavelane.report.progress import progress_bar
    from wavelane.report.run import RunReport

    launch = prepare(options)
    with progress_bar(launch.kernel.name) as progress:
        start = time.perf_counter()
        result = launch.kernel.run(
            launch.groups, launch.group_size, launch.args, progress=progress, **launch.keywords
        )
        seconds = time.perf_counter() - start
    report = RunReport(result, launch.summary(), seconds)
    write_saves(launch.saves, launch.contents)
    if as_json:
        write_json(report.to_dict())
    else:
        report.show()
