"""Numbers as a page shows them."""

from collections.abc import Callable, Sequence
from typing import Any


def _scaled(value: float, step: int, units: Sequence[str]) -> str:
    """To three digits, in the largest unit that leaves at least one."""
    power = 0
    while power < len(units) - 1 and abs(value) >= step - 0.5:
        value, power = value / step, power + 1
    return f"{significant(value)} {units[power]}".rstrip()


def significant(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def number(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def time(seconds: float) -> str:
    return _scaled(seconds * 1e9, 1000, ("ns", "µs", "ms", "s"))


def size(count: float) -> str:
    return _scaled(count, 1024, ("B", "KiB", "MiB", "GiB", "TiB"))


def metric(value: float, unit: str = "") -> str:
    return _scaled(value, 1000, [prefix + unit for prefix in ("", "k", "M", "G", "T", "P", "E")])


def shape(sizes: Sequence[int]) -> str:
    kept = list(sizes)
    while len(kept) > 1 and kept[-1] == 1:
        kept.pop()
    return " \N{MULTIPLICATION SIGN} ".join(f"{each:,}" for each in kept)


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


FILTERS: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (significant, number, percent, time, size, metric, shape, upper_first)
}
