"""GPU models, each described by a TOML file, and how many work-groups they hold at once."""

from wavelane.chips.catalog import chip_names
from wavelane.chips.chip import Chip
from wavelane.chips.loading import load_chip
from wavelane.chips.next_wave import VGPR_BLOCKS, next_wave
from wavelane.chips.occupancy import (
    Limiter,
    Placement,
    Residency,
    residency,
    sgprs_taken,
    usable_hosts,
    vgpr_bytes,
    waves_per_simd,
)
from wavelane.chips.settings import Provenance, Setting

__all__ = [
    "VGPR_BLOCKS",
    "Chip",
    "Limiter",
    "Placement",
    "Provenance",
    "Residency",
    "Setting",
    "chip_names",
    "load_chip",
    "next_wave",
    "residency",
    "sgprs_taken",
    "usable_hosts",
    "vgpr_bytes",
    "waves_per_simd",
]
