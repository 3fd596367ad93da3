"""Profiles, comparisons and timelines as HTML that needs nothing else."""

from wavelane.report.html.comparison import comparison_page
from wavelane.report.html.profile import notebook_view, profile_page
from wavelane.report.html.schedule import schedule_page

__all__ = ["comparison_page", "notebook_view", "profile_page", "schedule_page"]
