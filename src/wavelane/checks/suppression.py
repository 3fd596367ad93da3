"""Findings that the user does not want to see."""

import fnmatch
import re
from collections.abc import Iterable
from pathlib import PurePath
from typing import NamedTuple

from wavelane.errors import InputError, unknown_name
from wavelane.findings import KINDS, Finding, Site

_ANY = "*"
_LINES = re.compile(r"(?P<file>.+):(?P<first>\d+)(-(?P<last>\d+))?")
_ADDRESS = re.compile(r"0x[0-9a-f]+", re.IGNORECASE)


class Suppression(NamedTuple):
    kind: str
    place: str

    def covers(self, finding: Finding) -> bool:
        """A finding with two sides is covered at either."""
        if self.kind not in (_ANY, finding.kind):
            return False
        sites = [site for site in (finding, finding.related) if site]
        names = (finding.kernel, re.split(r"[(<]", finding.kernel)[0])
        return any(fnmatch.fnmatchcase(name, self.place) for name in names) or any(map(self._is_at, sites))

    def _is_at(self, site: Site) -> bool:
        if _ADDRESS.fullmatch(self.place):
            return site.pc == int(self.place, 16)
        if site.file is None:
            return False
        lines = _LINES.fullmatch(self.place)
        if lines and not int(lines["first"]) <= (site.line or 0) <= int(lines["last"] or lines["first"]):
            return False
        file = lines["file"] if lines else self.place
        return PurePath(file) == PurePath(site.file) or (
            bool(PurePath(file).parts) and PurePath(site.file).match(file)
        )


def parse_suppressions(texts: str | Iterable[str]) -> list[Suppression]:
    """Each is KIND or KIND@PLACE. A place is a kernel, FILE, FILE:LINE, FILE:FIRST-LAST or an address."""
    if not isinstance(texts, Iterable):
        raise InputError(f"suppress takes a list of strings, not {texts!r}")
    return [_parse(text) for text in ([texts] if isinstance(texts, str) else texts)]


def _parse(text: str) -> Suppression:
    if not isinstance(text, str):
        raise InputError(f"a suppression is a string such as 'lds-race@scan.hip:12', not {text!r}")
    kind, has_place, place = (part.strip() for part in text.partition("@"))
    if has_place and not place:
        raise InputError(f"the suppression {text!r} has no place after its @")
    if kind not in (*KINDS, _ANY):
        raise unknown_name("kind of finding", kind, KINDS)
    return Suppression(kind, place or _ANY)
