"""Timelines in Perfetto's own trace format."""

from wavelane.report.perfetto.launch import trace_file
from wavelane.report.perfetto.schedule import schedule_trace

__all__ = ["schedule_trace", "trace_file"]
