"""A progress bar on standard error, for runs that are long enough to need one."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from wavelane.report.text import plain
from wavelane.results import Progress

_FIRST_DRAWN_AFTER = 0.5  # seconds
_REDRAWN_EVERY = 0.1

Listener = Callable[[Progress], None]


@contextlib.contextmanager
def progress_bar(name: str) -> Iterator[Listener | None]:
    """Gives the function to tell of progress, or None where nobody is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    with contextlib.ExitStack() as cleanup:
        draw: Listener | None = None
        due = time.monotonic() + _FIRST_DRAWN_AFTER

        def update(progress: Progress) -> None:
            nonlocal draw, due
            if time.monotonic() >= due:
                draw = draw or cleanup.enter_context(_bar(name))
                draw(progress)
                due = time.monotonic() + _REDRAWN_EVERY

        yield update


@contextlib.contextmanager
def _bar(name: str) -> Iterator[Listener]:
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", style="bold", markup=False),
        bars.BarColumn(bar_width=20),
        bars.TextColumn("{task.completed:,}/{task.total:,} groups"),
        bars.TextColumn("{task.fields[instructions]:,} instructions", style="dim"),
        bars.TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    task = display.add_task(plain(name), total=1, instructions=0)

    def draw(progress: Progress) -> None:
        done, total = progress.finished_groups, progress.total_groups
        display.update(task, completed=done, total=total, instructions=progress.instructions, refresh=True)

    with display:
        yield draw


@contextlib.contextmanager
def point_counter() -> Iterator[Callable[[int, int], None] | None]:
    """Likewise for a sweep: the function takes the points that are done, and their total."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.BarColumn(bar_width=20),
        "{task.completed:,}/{task.total:,} points",
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as display:
        task = display.add_task("", total=1)
        yield lambda done, total: display.update(task, completed=done, total=total)
