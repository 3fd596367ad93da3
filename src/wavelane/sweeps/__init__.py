"""Profiles of every combination of chips, parameters, defines and launch shapes, as one table."""

from wavelane.sweeps.driver import sweep
from wavelane.sweeps.table import SweepTable

__all__ = ["SweepTable", "sweep"]
