"""`wavelane exec`."""

import contextlib
import json
import os
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from wavelane.cli.failures import Status
from wavelane.cli.options import option
from wavelane.cli.suppressions import SarifPath, Suppress, SuppressionFile, gather_suppressions
from wavelane.errors import InputError, Unsupported
from wavelane.launches.spelling import parse_count, parse_pair
from wavelane.results import RESULT_FORMAT

if TYPE_CHECKING:
    from wavelane.chips import Chip

_MOST_DEVICES = 64
_MOST_THREADS = 1024


def execute_program(
    command: Annotated[
        list[str],
        typer.Argument(metavar="-- PROGRAM [ARGUMENTS]...", help="A command, or a .hip file with a main."),
    ],
    gpu: Annotated[str, option("--gpu", "CHIP", "A chip, a gfx target or a chip file.")],
    profile: Annotated[
        bool, typer.Option("--profile", help="Time each launch, and end with a table.")
    ] = False,
    sample: Annotated[
        bool, typer.Option("--sample", help="With --profile: time large launches by sampling.")
    ] = False,
    check: Annotated[bool, typer.Option("--check", help="Check each launch, and fail on findings.")] = False,
    suppress: Suppress = None,
    suppressions: SuppressionFile = None,
    sarif: SarifPath = None,
    report: Annotated[
        str | None, option("--report", "PATH", "Write the table or the findings as JSON.")
    ] = None,
    html: Annotated[
        str | None, option("--html", "PATH", "With --profile: a page of a HIP program's streams over time.")
    ] = None,
    trace: Annotated[str | None, option("--trace", "PATH", "The same for Perfetto.")] = None,
    devices: Annotated[str, option("--devices", "N", "How many of the chip a HIP program sees.")] = "1",
    threads: Annotated[str | None, option("--threads", "N", "Host threads; all cores by default.")] = None,
    settings: Annotated[list[str] | None, option("--set", "KEY=VALUE", "Change a chip parameter.")] = None,
    options: Annotated[
        list[str] | None, option("--option", "TEXT", "An option of clang, for a .hip file.")
    ] = None,
) -> None:
    """Run an unmodified HIP program or Triton script on a simulated chip."""
    from wavelane.chips import load_chip
    from wavelane.cli.child import await_end, run_program
    from wavelane.cli.outputs import check_outputs
    from wavelane.frontends import programs
    from wavelane.frontends.hip import environment
    from wavelane.isa import Feature

    if sys.platform != "linux":
        raise Unsupported("`wavelane exec` needs Linux")
    if profile and check:
        raise InputError("choose --profile or --check; a launch runs under one of them")
    for name, is_given, need, has_need in (
        ("--sample", sample, "--profile", profile),
        ("--sarif, --suppress and --suppressions", sarif or suppress or suppressions, "--check", check),
        ("--html and --trace", html or trace, "--profile without --sample", profile and not sample),
        ("--report", report, "--profile or --check", profile or check),
    ):
        if is_given and not has_need:
            raise InputError(f"{need} is needed for {name}")
    left_out = gather_suppressions(suppress, suppressions)
    outputs = {"--sarif": sarif, "--report": report, "--html": html, "--trace": trace}
    check_outputs(outputs, [], [*command, gpu, suppressions])
    overrides = dict(parse_pair(text, "--set", "KEY=VALUE") for text in settings or ())
    chip = load_chip(gpu, overrides)
    if chip.target.has(Feature.CLAUSES):
        raise Unsupported(f"{chip.name} runs no HIP, only OpenCL C")
    if chip.caveat:
        print(f"wavelane: {chip.caveat}", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="wavelane-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        told = programs.Settings(
            chip=str(Path(gpu).resolve()) if Path(gpu).is_file() else gpu,
            mode="profile" if profile else "check" if check else "run",
            folder=name,
            threads=None if threads is None else _at_most(threads, "--threads", _MOST_THREADS),
            overrides=overrides,
            sample=sample,
            devices=_at_most(devices, "--devices", _MOST_DEVICES),
        )
        variables = (
            os.environ | programs.variables(os.environ, told) | environment.variables(os.environ, folder)
        )
        status = run_program([_runnable(command[0], chip, folder, options or []), *command[1:]], variables)
        await_end(environment.simulators(folder))
        if told.mode != "run" and _conclude(folder, told.mode, chip, left_out, sarif, report, command[0]):
            status = status or Status.HAS_FINDINGS
        if html or trace:
            _save_schedule(folder, html, trace)
    raise typer.Exit(status)


def _save_schedule(folder: Path, html: str | None, trace: str | None) -> None:
    from wavelane.frontends.programs import recorded_schedules
    from wavelane.report.html import schedule_page
    from wavelane.report.perfetto import schedule_trace
    from wavelane.storage import write_output

    schedules = recorded_schedules(folder)
    if not schedules:
        print(
            "wavelane: no timeline was written; that takes a HIP program that ends normally", file=sys.stderr
        )
        return
    if len(schedules) > 1:
        print(f"wavelane: the timeline is of the busiest of {len(schedules)} devices", file=sys.stderr)
    if html:
        write_output(html, schedule_page(schedules[0]).encode())
    if trace:
        write_output(trace, schedule_trace(schedules[0]))


def _at_most(text: str, name: str, most: int) -> int:
    if (count := parse_count(text, name, least=1)) > most:
        raise InputError(f"{name} can be at most {most}, not {count}")
    return count


def _runnable(program: str, chip: "Chip", folder: Path, options: list[str]) -> str:
    """A source file is built first."""
    from wavelane.toolchain import language_of

    if language_of(Path(program)) != "hip":
        if options:
            raise InputError(f"--option is for a HIP source file, and {program} is none")
        return program
    from wavelane.cli.code_file import show_compiler_warnings
    from wavelane.toolchain.programs import build_program

    executable = folder / "program" / Path(program).stem
    show_compiler_warnings(build_program(chip.target, Path(program), options, folder, executable))
    return str(executable)


def _conclude(
    folder: Path,
    mode: str,
    chip: "Chip",
    suppressions: list[str],
    sarif: str | None,
    report: str | None,
    program: str,
) -> bool:
    """Whether there are findings. Standard output belongs to the program."""
    from wavelane.checks.suppression import parse_suppressions
    from wavelane.cli.outputs import writing_reports
    from wavelane.frontends.programs import recorded
    from wavelane.report.findings import findings_report
    from wavelane.report.program import folded, time_lines, totals_by_time
    from wavelane.report.sarif import sarif_file
    from wavelane.report.terminal import show
    from wavelane.runtime.source_files import read_lines

    (launches, found), parsed = recorded(folder), parse_suppressions(suppressions)
    findings = [each for each in folded(found) if not any(one.covers(each) for one in parsed)]
    totals, suppressed = totals_by_time(launches), len(folded(found)) - len(findings)
    with contextlib.redirect_stdout(sys.stderr):
        if not launches:
            print("wavelane: the program finished no kernel")
        else:
            show(
                [
                    [],
                    *(
                        time_lines(totals, chip.title)
                        if mode == "profile"
                        else findings_report(findings, suppressed, read_lines)
                    ),
                ]
            )
    document = {
        "format": RESULT_FORMAT,
        "gpu": chip.name,
        "kernels": [each._asdict() | ({} if mode == "profile" else {"seconds": None}) for each in totals],
        "findings": [each.to_dict() for each in findings],
        "suppressed": suppressed,
    } | ({"caveat": chip.caveat} if chip.caveat else {})
    files = {sarif: sarif_file(findings, program)} if sarif else {}
    with writing_reports(files | ({report: json.dumps(document, indent=2).encode()} if report else {})):
        return bool(findings)
