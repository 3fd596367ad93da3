"""Profiles and comparisons as HTML that needs nothing else."""

from wavelane.report.html.profile import notebook_view, profile_page

__all__ = ["notebook_view", "profile_page"]
