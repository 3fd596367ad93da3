"""The page of one profile, and its form in a notebook."""

from typing import Any

from markupsafe import escape

from wavelane.profiles.record import ProfileRecord
from wavelane.profiles.timeline import Timeline
from wavelane.report.html.chip import MOST_DRAWN_CUS, dies_of
from wavelane.report.html.code import code_data
from wavelane.report.html.files import SourceNames
from wavelane.report.html.occupancy import occupancy_chart
from wavelane.report.html.rendering import render, render_page
from wavelane.report.html.roofline import roofline, working_seconds
from wavelane.report.html.timeline import timeline_data

# Characters for the code, and as many for the timeline. A notebook keeps every output in its own file.
_PAGE_BUDGET = 2_000_000
_NOTEBOOK_BUDGET = 300_000
_SCRIPTS = ("data", "rows", "details", "code", "tracks", "bins", "painter", "timeline", "chip", "profile")


def profile_page(profile: ProfileRecord, timeline: Timeline) -> str:
    return _page(profile, timeline, _PAGE_BUDGET)


def notebook_view(profile: ProfileRecord, timeline: Timeline) -> str:
    """A summary without scripts or style sheets, then the page in a frame that isolates it."""
    page = escape(_page(profile, timeline, _NOTEBOOK_BUDGET))
    return render("notebook", page=page, **_summary(profile))


def _summary(profile: ProfileRecord) -> dict[str, Any]:
    levels = {level.name for level in profile.memory} - {"LDS"}
    stalls = sorted(profile.stalls.items(), key=lambda item: -item[1])
    return {
        "profile": profile,
        "names": SourceNames(profile),
        "units": {name: share for name, share in profile.utilisation.items() if name not in levels},
        "levels": {name: share for name, share in profile.utilisation.items() if name in levels},
        "stalls": {name: cycles / profile.wave_cycles for name, cycles in stalls if cycles},
        "notes": [*profile.warnings, *profile.notes],
    }


def _page(profile: ProfileRecord, timeline: Timeline, budget: int) -> str:
    summary = _summary(profile)
    return render_page(
        "profile",
        styles=["summary", "code", "timeline", "charts", "chip"],
        scripts=_SCRIPTS,
        instructions={each.pc: each for each in profile.by_instruction},
        code_data=code_data(profile, summary["names"], budget),
        timeline_data=timeline_data(timeline, budget),
        residents=occupancy_chart(profile),
        roofline=roofline(profile),
        working_seconds=working_seconds(profile),
        dies=dies_of(profile.by_cu),
        most_cus=MOST_DRAWN_CUS,
        **summary,
    )
