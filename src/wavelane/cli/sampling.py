"""Suggests `--sample` once it is clear that a full profile will take minutes."""

import sys
import time
from collections.abc import Callable

from wavelane.report.progress import Listener
from wavelane.results import Progress

# In seconds.
_FIRST_LOOK = 5
_LONG = 120
_WITHOUT_ANY_END = 20  # for which no group has finished, so that nothing tells how long it will take


def suggesting_sampling(listener: Listener | None, clock: Callable[[], float] = time.monotonic) -> Listener:
    started_at: float | None = None
    has_suggested = False

    def update(progress: Progress) -> None:
        nonlocal started_at, has_suggested
        if listener:
            listener(progress)
        if started_at is None:  # not before now, as the model may have had to be compiled
            started_at = clock()
        if not has_suggested and (outlook := _outlook(progress, clock() - started_at)):
            has_suggested = True
            print(f"wavelane: {outlook}; --sample estimates the time much sooner", file=sys.stderr)

    return update


def _outlook(progress: Progress, elapsed: float) -> str | None:
    if not progress.finished_groups:
        return "this may take minutes" if elapsed >= _WITHOUT_ANY_END else None
    whole = elapsed * progress.total_groups / progress.finished_groups
    is_long = elapsed >= _FIRST_LOOK and whole - elapsed >= _LONG
    return f"this will take about {whole / 60:,.0f} minutes" if is_long else None
