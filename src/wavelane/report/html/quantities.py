"""Numbers as a page shows them: the filters of the templates."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

from wavelane.report.quantities import energy, quantity, short_place, used_dimensions
from wavelane.report.text import counted

_PREFIXES = ("", "k", "M", "G", "T", "P", "E")


def significant(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def number(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) else f"{value:,.2f}"


def metric(value: float, unit: str = "") -> str:
    power = 0
    while power < len(_PREFIXES) - 1 and value >= 999.5:
        value, power = value / 1000, power + 1
    return f"{significant(value)} {_PREFIXES[power]}{unit}".rstrip()


def capacity(size: int) -> str:
    """Without the zeros that a measurement would keep."""
    amount, unit = quantity(size, "bytes").split()
    return f"{float(amount):g} {unit}"


def shape(sizes: Sequence[int]) -> str:
    return " \N{MULTIPLICATION SIGN} ".join(f"{each:,}" for each in used_dimensions(sizes))


def upper_first(text: str) -> str:
    return text[:1].upper() + text[1:]


FILTERS: dict[str, Callable[..., Any]] = {
    "time": functools.partial(quantity, kind="seconds"),
    "size": functools.partial(quantity, kind="bytes"),
    "percent": functools.partial(quantity, kind="share"),
    "ratio": functools.partial(quantity, kind="ratio"),
    **{
        each.__name__: each
        for each in (capacity, counted, energy, metric, number, quantity, shape, significant)
    },
    "short_place": short_place,
    "upper_first": upper_first,
}
