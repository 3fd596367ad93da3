"""`wavelane profile`."""

import reprlib
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from wavelane.cli.options import (
    AsJson,
    HtmlPath,
    LaunchOptions,
    Sample,
    TimingOnly,
    option,
    with_shared_options,
)
from wavelane.errors import InputError
from wavelane.launches.spelling import parse_count
from wavelane.report.json import write_json
from wavelane.report.terminal import show

if TYPE_CHECKING:
    from wavelane.runtime import Profile


@with_shared_options
def profile(
    options: LaunchOptions,
    sample: Sample = False,
    timing_only: TimingOnly = False,
    what_if: Annotated[
        bool,
        typer.Option("--what-if", help="Run it again with one limit lifted at a time, and rank the gains."),
    ] = False,
    html: HtmlPath = None,
    trace: Annotated[str | None, option("--trace", "PATH", "Write the timeline, for Perfetto.")] = None,
    trace_cus: Annotated[
        str | None, option("--trace-cus", "N[,N...]", "The CUs in the timeline; the first by default.")
    ] = None,
    trace_cycles: Annotated[
        str | None,
        option("--trace-cycles", "START:END", "The cycles in the timeline; either may be left out."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Time a kernel on the cycle model, and say what holds it back."""
    from wavelane.cli.launch import prepare
    from wavelane.cli.outputs import check_outputs, writing_reports
    from wavelane.cli.saving import write_saves
    from wavelane.report.profile import profile_lines
    from wavelane.report.progress import progress_bar
    from wavelane.report.run import saved_line

    cus, cycles = _cus(trace_cus), _cycles(trace_cycles)
    if html is None and trace is None and (cus or cycles):
        raise InputError(
            "--trace-cus and --trace-cycles choose what --trace or --html shows; give one of those"
        )
    if timing_only and options.saves:
        raise InputError("--timing-only leaves the outputs incomplete, so use --sample to save them")
    check_outputs({"--html": html, "--trace": trace}, [options])
    launch = prepare(options)
    with progress_bar(launch.kernel.name) as progress:
        result = launch.profile(
            progress,
            sample=sample or timing_only,
            outputs=not timing_only,
            what_if=what_if,
            trace_cus=cus,
            trace_cycles=cycles,
        )
    with writing_reports(_reports(result, html, trace)):
        write_saves(launch.saves, launch.contents)
    if as_json:
        write_json(result.to_dict())
    else:
        saved = [saved_line(f"argument {save.argument}", save.name) for save in launch.saves]
        saved += [saved_line(what, name) for what, name in (("the page", html), ("the trace", trace)) if name]
        show([*profile_lines(result), *[[]] * bool(saved), *saved])
    if trace or cus or cycles:
        _explain_missing_events(result)


def _cus(text: str | None) -> list[int] | None:
    return None if text is None else [parse_count(each, "each of --trace-cus") for each in text.split(",")]


def _cycles(text: str | None) -> tuple[int, int] | None:
    from wavelane.profiles.timeline import END_OF_TIME

    if text is None:
        return None
    if text.count(":") != 1:
        raise InputError(f"--trace-cycles takes START:END, as in 0:5000, not {reprlib.repr(text)}")
    start, end = text.split(":")
    return (
        parse_count(start, "the start of --trace-cycles") if start else 0,
        parse_count(end, "the end of --trace-cycles") if end else END_OF_TIME,
    )


def _reports(result: "Profile", html: str | None, trace: str | None) -> dict[str, bytes]:
    reports = {}
    if html:
        from wavelane.report.html import profile_page

        reports[html] = profile_page(result, result.timeline).encode()
    if trace:
        from wavelane.report.perfetto import trace_file

        reports[trace] = trace_file(result, result.timeline)
    return reports


def _explain_missing_events(result: "Profile") -> None:
    timeline = result.timeline
    if result.sampling and timeline.is_cut_short:
        remark = f"ends at cycle {timeline.end:,} of {result.cycles:,}; later ones need a full profile"
    elif not len(timeline.events):
        remark = f"is empty: no wave ran on those CUs in those cycles, of {result.cycles:,} in all"
    elif timeline.is_cut_short:
        remark = f"is full at cycle {timeline.end:,} of {result.cycles:,}; choose others with --trace-cycles"
    else:
        return
    print(f"wavelane: the timeline {remark}", file=sys.stderr)
