"""`wavelane compare`."""

import math
import reprlib
import sys
from typing import Annotated

import typer

from wavelane.cli.failures import Status
from wavelane.cli.options import (
    AsJson,
    HtmlPath,
    LaunchOptions,
    Sample,
    TimingOnly,
    option,
    with_options_for_many_launches,
)
from wavelane.errors import InputError
from wavelane.launches.spelling import parse_number
from wavelane.report.json import write_json
from wavelane.report.terminal import show
from wavelane.report.text import plain


@with_options_for_many_launches
def compare(
    options: LaunchOptions,
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Each as for run, or a .json file from profile --json."),
    ],
    gpus: Annotated[list[str] | None, option("--gpu", "CHIP", "One for each chip to compare.")] = None,
    kernels: Annotated[
        list[str] | None, option("--kernel", "NAME", "One for each kernel to compare.")
    ] = None,
    sample: Sample = False,
    timing_only: TimingOnly = False,
    html: HtmlPath = None,
    fail_above: Annotated[
        str | None,
        option("--fail-above", "PERCENT", "Exit with 1 if any is slower than the first by more than this."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Put kernels, chips or saved profiles side by side."""
    from wavelane.cli.entries import entries_of, labels_of, profiles_of
    from wavelane.cli.outputs import check_outputs
    from wavelane.report import comparison as report
    from wavelane.report.run import saved_line

    percent = math.inf if fail_above is None else _percent(fail_above)
    entries = entries_of(files, gpus or (), kernels or (), options)
    check_outputs({"--html": html}, entries)
    profiles = profiles_of(entries, sample=sample or timing_only, outputs=not timing_only)
    comparison = report.compare(profiles, labels_of(entries, profiles))
    too_slow = comparison.slower_than(percent)
    if html:
        comparison.save_html(html)
    if as_json:
        write_json(comparison.to_dict() | {"too_slow": [each.label for each in too_slow]})
    else:
        show([*report.comparison_lines(comparison), *([[], saved_line("the page", html)] if html else [])])
    for each in too_slow:
        excess = (
            f"{each.percent_slower:.3g}%" if each.percent_slower < 100 else f"{each.percent_slower:,.0f}%"
        )
        verdict = (
            f"{each.label} is {excess} slower than {comparison.entries[0].label}; the limit is {percent:g}%"
        )
        print(f"wavelane: {plain(verdict)}", file=sys.stderr)
    if too_slow:
        raise typer.Exit(Status.TOO_SLOW)


def _percent(text: str) -> float:
    number = parse_number(text.removesuffix("%"))
    if number is None or isinstance(number, bool) or not 0 <= number < math.inf:
        raise InputError(f"--fail-above takes a percentage of at least 0, as in 5, not {reprlib.repr(text)}")
    return number
