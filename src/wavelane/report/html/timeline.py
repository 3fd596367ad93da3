"""The timeline's events, as scripts/tracks.js reads them."""

import json
from typing import Any

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from wavelane.profiles.timeline import Timeline
from wavelane.report.html import reasons
from wavelane.report.html.packing import packed_within
from wavelane.report.html.rendering import clipped

MOST_EVENTS = 250_000
MOST_CUS = 16


def timeline_data(timeline: Timeline, budget: int) -> Markup | None:
    """A line of JSON, then the columns that it describes. If not all fits, the window ends earlier."""
    cus = timeline.cus[:MOST_CUS]
    events = timeline.events[np.flatnonzero(np.isin(timeline.events["cu"], cus))[: MOST_EVENTS + 1]]
    if not len(events):
        return None

    def encode(most: int) -> bytes:
        end = int(events["start"][most]) if most < len(events) else timeline.end
        kept = events[:most][events["start"][:most] < end]
        kept = kept[np.lexsort((kept["slot"], kept["simd"], kept["cu"]))]
        kept["end"] = np.minimum(kept["end"], end)
        columns = {name: _differences(kept[name]) for name in ("cu", "simd", "slot", "wave", "pc", "start")}
        columns |= {"what": kept["what"], "length": kept["end"] - kept["start"]}
        planes = {name: _byte_planes(column) for name, column in columns.items()}
        header = {
            "count": len(kept),
            "widths": {name: len(each) for name, each in planes.items()},
            "names": [clipped(name) for name in timeline.names],
            "colours": [reasons.colour(name) for name in timeline.names[: timeline.first_unit]],
            "firstUnit": timeline.first_unit,
            "cuUnits": timeline.cu_units,
            "cus": cus,
            "tracedCus": len(timeline.cus),
            "start": timeline.start,
            "end": end,
            "tracedEnd": timeline.end,
            "isCutShort": bool(timeline.is_cut_short),
        }
        return b"".join([json.dumps(header).encode(), b"\n", *(each.tobytes() for each in planes.values())])

    return packed_within(budget, min(len(events), MOST_EVENTS), encode)


def _differences(column: NDArray[Any]) -> NDArray[Any]:
    """From each value to the next, with the sign in the lowest bit."""
    steps = np.diff(column, prepend=0)
    return np.asarray(2 * np.abs(steps) + (steps < 0))


def _byte_planes(column: NDArray[Any]) -> NDArray[np.uint8]:
    """All the lowest bytes, then all the next, for as many as are used."""
    width = (int(column.max(initial=0)).bit_length() + 7) // 8
    return column.astype("<u8").view(np.uint8).reshape(-1, 8).T[:width]
