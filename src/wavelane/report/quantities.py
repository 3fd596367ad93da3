"""A profile's figures, written for people."""

from collections.abc import Mapping, Sequence

from wavelane.profiles.comparison import Kind
from wavelane.profiles.parts import Place

_TIME_UNITS = {"ns": 1e-9, "µs": 1e-6, "ms": 1e-3, "s": 1.0}
_ENERGY_UNITS = {"nJ": 1e-9, "µJ": 1e-6, "mJ": 1e-3, "J": 1.0}
_SIZE_UNITS = {"B": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "TiB": 1 << 40}


def quantity(value: float | str | None, kind: Kind) -> str:
    if value is None or isinstance(value, str):
        return "-" if value is None else value
    match kind:
        case "seconds":
            return _scaled(value, _TIME_UNITS)
        case "bytes":
            return _scaled(value, _SIZE_UNITS)
        case "share":
            return "<1%" if 0 < value < 0.005 else f"{value:.0%}"
        case "ratio":
            return f"{value:,.2f}x" if value >= 0.1 else f"{value:.2g}x"
    return f"{value:,.0f}"


def energy(joules: float) -> str:
    return _scaled(joules, _ENERGY_UNITS)


def _scaled(value: float, units: Mapping[str, float]) -> str:
    """To three figures, in the largest unit that leaves at least 1."""
    unit = next((name for name in reversed(list(units)) if value >= units[name]), next(iter(units)))
    number = value / units[unit]
    decimals = 0 if number >= 99.95 or unit == "B" or not number else 1 if number >= 9.995 else 2
    return f"{number:.{decimals}f} {unit}"


def short_place(place: Place) -> str:
    """Without its folder, which may be one of another system."""
    name = place.file.replace("\\", "/").rpartition("/")[-1]
    return f"{name}:{place.line}"


def used_dimensions(lengths: Sequence[int]) -> Sequence[int]:
    """Without those of length 1 at the end."""
    return used_dimensions(lengths[:-1]) if len(lengths) > 1 and lengths[-1] == 1 else lengths
