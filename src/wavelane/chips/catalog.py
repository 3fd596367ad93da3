"""The built-in chips and their names."""

import re
from pathlib import Path

from wavelane.errors import InputError, unknown_name
from wavelane.isa.targets import ALL_TARGETS, TARGETS

DIRECTORY = Path(__file__).parent / "data"
SUFFIX = ".toml"

# The first of each is the target's usual chip.
_CHIPS = {
    "cayman": ("hd6970",),
    "gfx600": ("hd7970",),
    "gfx702": ("r9-290x",),
    "gfx803": ("r9-nano", "rx570", "rx580"),
    "gfx900": ("vega64",),
    "gfx906": ("mi50", "radeon-vii"),
    "gfx1010": ("rx5700xt",),
    "gfx1030": ("rx6900xt",),
    "gfx1100": ("rx7900xtx",),
    "gfx1151": ("radeon-8060s",),
    "gfx1201": ("rx9070xt",),
    "gfx908": ("mi100",),
    "gfx90a": ("mi210", "mi250x"),
    "gfx942": ("mi300x", "mi300a"),
    "gfx950": ("mi355x",),
    "gfx1250": ("mi455x",),
}
_WHAT_IFS = ("sm-turing", "sm-ada", "sm-hopper")
_IGNORED = re.compile(r"[\s_-]")
_BRAND = re.compile(r"^(amd)?(radeon|instinct)?(rx(?=vega))?")


def chip_names() -> list[str]:
    """The built-in chips, by family and then by age."""
    return [name for names in _CHIPS.values() for name in names] + list(_WHAT_IFS)


def find_built_in(name: str) -> Path | None:
    """The file for a chip's name, or for a gfx target's usual chip."""
    wanted = _plain(name)
    for spelling, chip in _spellings().items():
        if _plain(spelling) == wanted:
            return DIRECTORY / (chip + SUFFIX)
    return None


def unknown_chip(name: str) -> InputError:
    # The nearest name is found more reliably in the names' own case.
    return unknown_name("chip", name.lower(), TARGETS if _plain(name).startswith("gfx") else chip_names())


def _spellings() -> dict[str, str]:
    spellings = {name: name for name in chip_names()}
    for target, (usual, *_) in _CHIPS.items():
        for processor in (target, *ALL_TARGETS[target].relatives):
            spellings.setdefault(processor, usual)
    return spellings


def _plain(name: str) -> str:
    return _BRAND.sub("", _IGNORED.sub("", name.lower()))
