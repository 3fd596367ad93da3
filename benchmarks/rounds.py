"""Times actions that take turns."""

from collections.abc import Callable

REPEATS = 25


def timed_rounds(
    clock: Callable[[], float], *actions: Callable[[], object], repeats: int = REPEATS
) -> list[list[float]]:
    """The actions take turns, so that all see the same machine."""

    def timed(action: Callable[[], object]) -> float:
        start = clock()
        action()
        return clock() - start

    return [[timed(action) for action in actions] for _ in range(repeats)]


def best_times(
    clock: Callable[[], float], *actions: Callable[[], object], repeats: int = REPEATS
) -> list[float]:
    return [min(times) for times in zip(*timed_rounds(clock, *actions, repeats=repeats), strict=True)]
