"""Short names for a profile's source files."""

import collections
import re

from wavelane.profiles.parts import Place
from wavelane.profiles.record import ProfileRecord


class SourceNames:
    """Files are numbered from the hottest on. A folder is shown only where two have the same name."""

    def __init__(self, profile: ProfileRecord) -> None:
        paths = dict.fromkeys(line.place.file for line in profile.by_line if line.place)
        self.numbers = {path: number for number, path in enumerate(paths)}
        self._namesakes = collections.Counter(map(_last_part, paths))

    def name(self, path: str) -> str:
        return path if self._namesakes[_last_part(path)] > 1 else _last_part(path)

    def label(self, place: Place) -> str:
        return f"{self.name(place.file)}:{place.line}"

    def anchor(self, place: Place) -> str:
        return f"#line-{self.numbers.get(place.file, 0)}-{place.line}"


def _last_part(path: str) -> str:
    return re.split(r"[/\\]", path)[-1] or path
