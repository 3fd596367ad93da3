"""The debugger."""

from wavelane.runtime.debugging.debugger import Debugger
from wavelane.runtime.debugging.records import Breakpoint, Executed, Position, Stop

__all__ = ["Breakpoint", "Debugger", "Executed", "Position", "Stop"]
