"""`wavelane debug` and `wavelane trace`."""

import itertools
from typing import Annotated

import typer

from wavelane.cli.failures import Status
from wavelane.cli.options import LaunchOptions, option, with_shared_options
from wavelane.cli.suppressions import Suppress, SuppressionFile, gather_suppressions
from wavelane.launches.spelling import parse_coordinates, parse_count

Group = Annotated[str, option("--group", "X[,Y,Z]", "The group to begin with; the first by default.")]
Wave = Annotated[str, option("--wave", "N", "Its wave to begin with; the first by default.")]


@with_shared_options
def debug(
    options: LaunchOptions,
    group: Group = "0",
    wave: Wave = "0",
    commands: Annotated[
        list[str] | None, option("--ex", "COMMAND", "Begin with this. May be repeated.")
    ] = None,
    batch: Annotated[bool, typer.Option("--batch", help="Quit after the --ex commands.")] = False,
    check: Annotated[bool, typer.Option("--check/--no-check", help="Stop at the checker's findings.")] = True,
    suppress: Suppress = None,
    suppressions: SuppressionFile = None,
) -> None:
    """Step through a kernel, with gdb's commands."""
    from wavelane.cli.debugging.console import Console
    from wavelane.cli.launch import prepare
    from wavelane.cli.saving import write_saves

    chosen = parse_coordinates(group, "--group"), parse_count(wave, "--wave")
    left_out, launch = gather_suppressions(suppress, suppressions), prepare(options)
    shape = launch.groups, launch.group_size
    with launch.kernel.debug(
        *shape, launch.args, check=check, suppress=left_out, **launch.keywords
    ) as debugger:
        debugger.select(*chosen)
        is_clean = Console(debugger).converse(commands or [], is_batch=batch)
    write_saves(launch.saves, launch.contents)
    if batch and not is_clean:
        raise typer.Exit(Status.KERNEL_FAILED)


@with_shared_options
def trace(
    options: LaunchOptions,
    group: Group = "0",
    wave: Wave = "0",
    count: Annotated[str | None, option("--count", "N", "Stop after so many instructions.")] = None,
) -> None:
    """List the instructions that one wave executes, with their results."""
    from wavelane.cli.debugging.display import trace_lines
    from wavelane.cli.launch import prepare
    from wavelane.cli.saving import write_saves
    from wavelane.report.terminal import show

    chosen = parse_coordinates(group, "--group"), parse_count(wave, "--wave")
    most = None if count is None else min(parse_count(count, "--count", least=1), 1 << 62)
    launch = prepare(options)
    shape = launch.groups, launch.group_size
    with launch.kernel.debug(*shape, launch.args, check=False, **launch.keywords) as debugger:
        debugger.select(*chosen)
        show(trace_lines(itertools.islice(debugger.trace(), most), debugger.places.lines_of))
        if launch.saves and (error := debugger.resume().error):
            raise error
    write_saves(launch.saves, launch.contents)
