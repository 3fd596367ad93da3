"""A profile as users hold it: its record, and the ways to show and keep it."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from wavelane.profiles.record import ProfileRecord, fields_of
from wavelane.profiles.timeline import NO_TIMELINE, Timeline
from wavelane.storage import write_output

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, kw_only=True)
class Profile(ProfileRecord):
    timeline: Timeline = field(default=NO_TIMELINE, repr=False, compare=False)  # a saved profile has none

    @classmethod
    def load(cls, path: PathLike) -> "Profile":
        """One that `save` or `wavelane profile --json` wrote."""
        from wavelane.profiles.stored import read_profile

        return cls(**fields_of(read_profile(Path(path))))

    def save(self, path: PathLike) -> None:
        write_output(path, json.dumps(self.to_dict()).encode())

    def save_html(self, path: PathLike) -> None:
        """One file that needs nothing else."""
        from wavelane.report.html import profile_page

        write_output(path, profile_page(self, self.timeline).encode())

    def save_trace(self, path: PathLike) -> None:
        """The timeline, for Perfetto."""
        from wavelane.report.perfetto import trace_file

        write_output(path, trace_file(self, self.timeline))

    def __str__(self) -> str:
        from wavelane.report.profile import profile_lines
        from wavelane.report.terminal import as_text

        return as_text(profile_lines(self))

    def _repr_html_(self) -> str:
        from wavelane.report.html import notebook_view

        return notebook_view(self, self.timeline)
