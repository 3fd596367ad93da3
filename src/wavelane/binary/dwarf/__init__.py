"""DWARF 4 and 5, as far as line tables and the types of parameters need."""

from wavelane.binary.dwarf.debug_info import DebugInfo

__all__ = ["DebugInfo"]
