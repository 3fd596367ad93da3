"""Dependencies between instructions that the hardware leaves to software."""

from wavelane.checks.hazards.finder import Hazard, HazardFinder

__all__ = ["Hazard", "HazardFinder"]
