"""The commands, and running one of them."""

import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from wavelane.cli.commands.check import check
from wavelane.cli.commands.compare import compare
from wavelane.cli.commands.debug import debug, trace
from wavelane.cli.commands.disasm import disasm
from wavelane.cli.commands.exec import execute_program
from wavelane.cli.commands.gpus import gpus
from wavelane.cli.commands.occupancy import occupancy
from wavelane.cli.commands.profile import profile
from wavelane.cli.commands.run import run
from wavelane.cli.commands.sweep import sweep
from wavelane.cli.failures import Status, report_failure
from wavelane.errors import InputError

app = typer.Typer(
    add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]}
)
for command in (run, profile, check, debug, trace, compare, sweep, disasm, occupancy, gpus):
    app.command()(command)
app.command("exec", context_settings={"allow_interspersed_args": False})(execute_program)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        print(f"wavelane {version('wavelane')}")
        raise typer.Exit


@app.callback(invoke_without_command=True)
def _before_any_command(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """An AMD GPU in software: runs real GCN, RDNA and CDNA machine code on a CPU."""
    if context.invoked_subcommand is None:
        print(context.get_help())
        raise typer.Exit(Status.BAD_INPUT)


def execute(arguments: Sequence[str]) -> int:
    """Run a command line, without the program's name, and return the exit status."""
    try:
        status = _invoke(arguments)
        sys.stdout.flush()
    except (Exception, KeyboardInterrupt) as cause:
        return report_failure(cause, arguments)
    return status


def _invoke(arguments: Sequence[str]) -> int:
    """Typer's own `main` would answer Ctrl-C and a closed pipe in its own way."""
    group = typer.main.get_command(app)
    try:
        with group.make_context("wavelane", list(arguments)) as context:
            group.invoke(context)
    except typer.Exit as early_exit:
        return early_exit.exit_code
    except typer.TyperException as misuse:
        raise InputError(misuse.format_message()) from None
    return Status.DONE
