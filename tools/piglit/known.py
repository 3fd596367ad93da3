"""The cases that are known not to pass, each with its cause."""

import functools
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from tools.piglit.running import Outcome, Verdict


@dataclass(frozen=True)
class Known:
    """Every field but the cause is a regular expression that must match in full."""

    cause: str
    file: str
    symptom: str
    case: str = ".*"
    target: str = ".*"

    def covers(self, outcome: Outcome, target: str) -> bool:
        return bool(
            re.fullmatch(self.file, outcome.file)
            and re.fullmatch(self.case, outcome.case)
            and re.fullmatch(self.target, target)
            and re.fullmatch(self.symptom, outcome.detail)
        )


@functools.cache
def _known() -> list[Known]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return [Known(**row) for row in table.get("known", [])]


def explained(outcome: Outcome, target: str) -> Outcome:
    """Gives a case that is on the list its cause. Any other that did not pass has failed."""
    if outcome.verdict in (Verdict.PASSED, Verdict.IMAGES, Verdict.BEYOND):
        return outcome
    for known in _known():
        if known.covers(outcome, target):
            verdict = Verdict.LEFT if outcome.verdict is Verdict.FAILED else outcome.verdict
            return outcome._replace(verdict=verdict, detail=known.cause)
    return outcome._replace(verdict=Verdict.FAILED)
