"""`wavelane sweep`."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wavelane.cli.failures import Status
from wavelane.cli.options import (
    AsJson,
    LaunchOptions,
    Sample,
    TimingOnly,
    option,
    over_launch_file,
    with_options_for_sweeps,
)
from wavelane.launches.spelling import parse_count, parse_pair
from wavelane.report.json import write_json
from wavelane.report.terminal import WIDTH, Line, Styled, shortened, show, table
from wavelane.report.text import counted

if TYPE_CHECKING:
    from wavelane.sweeps import SweepTable

_MOST_ROWS_SHOWN = 30
Texts = list[str] | None


@with_options_for_sweeps
def sweep(
    options: LaunchOptions,
    file: Annotated[str, typer.Argument(metavar="FILE", help="As for run.")],
    gpus: Annotated[Texts, option("--gpu", "CHIP[,CHIP…]", "The chips.")] = None,
    kernels: Annotated[Texts, option("--kernel", "NAME", "One for each kernel.")] = None,
    settings: Annotated[
        Texts, option("--set", "KEY=VALUES", "A chip parameter: 8,16 or 64..304+16 or 1MiB..16MiB*2.")
    ] = None,
    defines: Annotated[Texts, option("-D", "NAME=VALUES", "A macro's values.")] = None,
    variables: Annotated[
        Texts, option("--let", "NAME=VALUES", "A name for formulas such as {N/TILE} in shapes and arguments.")
    ] = None,
    groups: Annotated[Texts, option("--groups", "X[,Y,Z]", "One for each grid.")] = None,
    group_sizes: Annotated[Texts, option("--group-size", "X[,Y,Z]", "One for each group size.")] = None,
    out: Annotated[
        str | None, option("--out", "PATH", "A .csv or .parquet table. A rerun resumes it.")
    ] = None,
    plot: Annotated[str | None, option("--plot", "PATH", "A .png, .svg or .pdf picture.")] = None,
    plot_x: Annotated[str | None, option("--plot-x", "COLUMN", "By default, the longest axis.")] = None,
    plot_y: Annotated[str, option("--plot-y", "COLUMN", "By default, seconds.")] = "seconds",
    jobs: Annotated[str | None, option("--jobs", "N", "Local processes; one a core by default.")] = None,
    scheduler: Annotated[str | None, option("--scheduler", "ADDRESS", "Run on this Dask cluster.")] = None,
    sample: Sample = False,
    timing_only: TimingOnly = False,
    as_json: AsJson = False,
) -> None:
    """Profile every combination of chips, parameters, defines and launch shapes."""
    from wavelane import sweeps
    from wavelane.cli.outputs import check_outputs
    from wavelane.report.progress import point_counter
    from wavelane.report.run import saved_line
    from wavelane.sweeps.plot import image_format
    from wavelane.sweeps.table import FORMAT

    chips = [name.strip() for text in gpus or () for name in text.split(",")]
    check_outputs({"--out": out, "--plot": plot}, [over_launch_file(replace(options, file=file))], chips)
    if plot:
        image_format(plot)
    with point_counter() as progress:
        results = sweeps.sweep(
            file,
            gpu=chips or None,
            kernel=kernels or None,
            overrides=_axes("--set", settings),
            defines=_axes("-D", [each if "=" in each else f"{each}=1" for each in defines or ()]),
            variables=_axes("--let", variables),
            groups=groups or None,
            group_size=group_sizes or None,
            args=options.args or None,
            language=options.language,
            options=options.compiler_flags,
            compiler=options.compiler,
            seed=options.seed,
            lds=options.lds,
            stack=options.stack,
            max_instructions=options.max_instructions,
            sample=sample or timing_only,
            outputs=not timing_only,
            out=out,
            jobs=None if jobs is None else parse_count(jobs, "--jobs", least=1),
            scheduler=scheduler,
            progress=progress,
        )
    has_any = len(results.failed) < len(results)
    if as_json:
        write_json({"format": FORMAT, "rows": results.rows})
    else:
        show([*_lines(results), *([saved_line("the table", out)] if out else [])])
    if plot and has_any:
        results.plot(plot, x=plot_x, y=plot_y)
        show([] if as_json else [saved_line("the plot", plot)])
    if results.failed:
        print(
            f"wavelane: {len(results.failed):,} of {counted(len(results), 'point')} failed", file=sys.stderr
        )
    if not has_any:
        raise typer.Exit(Status.KERNEL_FAILED)


def _axes(flag: str, texts: Sequence[str] | None) -> dict[str, list[Any]]:
    """A name that is given twice has the values of both."""
    from wavelane.sweeps.axes import parse_values

    axes: dict[str, list[Any]] = {}
    for name, values in (parse_pair(text, flag, "NAME=VALUES") for text in texts or ()):
        axes.setdefault(name, []).extend(parse_values(name, values))
    return axes


def _lines(results: "SweepTable") -> Iterator[Line]:
    from wavelane.report.quantities import quantity
    from wavelane.sweeps.plot import label

    rows: list[dict[str, Any]] = results.rows
    axes = results.axes or ["gpu", "kernel"]
    if len(rows) > _MOST_ROWS_SHOWN:
        rows = sorted(rows, key=lambda row: (row["seconds"] is None, row["seconds"]))[:_MOST_ROWS_SHOWN]
        yield [f"The fastest {len(rows)} of {len(results):,} points"]
    lines: list[Line] = [[Styled(name, "bold") for name in (*axes, "time", "bottleneck")]]
    for row in rows:
        sampled = "" if row["sampling_error"] is None else f" (sampled, ±{row['sampling_error']:.1%})"
        outcome: str | Styled = f"{row['bottleneck']}{sampled}"
        if row["error"] is not None:
            outcome = Styled(shortened(" ".join(row["error"].split()), WIDTH), "red")
        lines.append(
            [*(label(name, row[name]) for name in axes), quantity(row["seconds"], "seconds"), outcome]
        )
    yield from table(lines, to_the_right=[len(axes)])
    for note in dict.fromkeys(row["notes"] for row in rows if row["notes"]):
        yield [Styled("note: ", "yellow"), note]
