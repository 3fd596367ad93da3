"""The options that leave findings out."""

from pathlib import Path
from typing import Annotated

from wavelane.checks.suppression import parse_suppressions
from wavelane.cli.options import option
from wavelane.errors import InputError
from wavelane.storage import read_text

_LARGEST_FILE = 1 << 20

Suppress = Annotated[
    list[str] | None,
    option("--suppress", "KIND[@PLACE]", "Leave out findings, as in lds-race@scan.hip:12. May be repeated."),
]
SuppressionFile = Annotated[str | None, option("--suppressions", "FILE", "The same, one on each line.")]
SarifPath = Annotated[str | None, option("--sarif", "PATH", "Write the findings as SARIF.")]


def gather_suppressions(given: list[str] | None, file: str | None) -> list[str]:
    texts = list(given or ())
    parse_suppressions(texts)
    lines = [] if file is None else read_text(Path(file), _LARGEST_FILE).splitlines()
    for number, line in enumerate(map(str.strip, lines), start=1):
        if line and not line.startswith("#"):
            try:
                parse_suppressions(line)
            except InputError as error:
                raise InputError(f"{file}:{number}: {error}") from None
            texts.append(line)
    return texts
