"""The checker's state, as records in native memory."""

from wavelane.checks.records.shadow import Access, Line, Node, Region, Search, Span
from wavelane.checks.records.steps import Cache, Cause, Manner, Queue, Reach, Report, Role, Step, Use
from wavelane.checks.records.waves import Caller, Checker, Group, Meeting, Need, Wave

__all__ = [
    "Access",
    "Cache",
    "Caller",
    "Cause",
    "Checker",
    "Group",
    "Line",
    "Manner",
    "Meeting",
    "Need",
    "Node",
    "Queue",
    "Reach",
    "Region",
    "Report",
    "Role",
    "Search",
    "Span",
    "Step",
    "Use",
    "Wave",
]
