"""What `wavelane exec` and the Python processes that it starts tell each other."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from wavelane.errors import Unsupported
from wavelane.findings import Finding, Related

VARIABLE = "WAVELANE_PYTHON"  # `startup/sitecustomize.py` knows this name too
FORMAT = 1
_STARTUP = Path(__file__).parent / "startup"
_PACKAGE_ROOT = Path(__file__).parents[3]
_RECORDS = "python-*.jsonl"


@dataclass(frozen=True)
class Launched:
    kernel: str
    seconds: float | None
    bottleneck: str | None
    findings: list[Finding]


def variables(
    environment: Mapping[str, str],
    folder: Path,
    *,
    chip: str,
    mode: str,
    threads: int | None = None,
    overrides: Mapping[str, object] | None = None,
    sample: bool = False,
) -> dict[str, str]:
    """What to add to a program's environment. It has no effect until a Python imports Triton or PyTorch."""
    installed = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    settings = {
        "format": FORMAT,
        "chip": str(Path(chip).resolve()) if Path(chip).is_file() else chip,
        "mode": mode,
        "threads": threads,
        "overrides": dict(overrides or {}),
        "sample": sample,
        "folder": str(folder.resolve()),
        # For a Python that has no wavelane of its own.
        "python": sys.implementation.cache_tag,
        "path": [str(_PACKAGE_ROOT), *installed],
    }
    search_path = filter(None, [str(_STARTUP), environment.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(search_path), VARIABLE: json.dumps(settings)}


def settings() -> dict[str, Any]:
    values: dict[str, Any] = json.loads(os.environ[VARIABLE])
    if values["format"] != FORMAT:
        raise Unsupported(f"{sys.executable} has another version of wavelane than the one that started it")
    return values


def record(folder: Path, launched: Launched) -> None:
    """At once and to a file of the process's own, so that a crash or a fork loses nothing."""
    with (folder / _RECORDS.replace("*", str(os.getpid()))).open("a") as file:
        file.write(json.dumps(asdict(launched)) + "\n")


def launches(folder: Path) -> list[Launched]:
    """Those of every process, under profile or check."""
    lines = (line for file in sorted(folder.glob(_RECORDS)) for line in file.read_text().splitlines(True))
    # A process that was killed may have written half of a line.
    records = (json.loads(line) for line in lines if line.endswith("\n"))
    return [Launched(**each | {"findings": list(map(_finding, each["findings"]))}) for each in records]


def _finding(fields: dict[str, Any]) -> Finding:
    if fields["related"]:
        fields["related"] = Related(**_with_tuples(fields["related"]))
    return Finding(**_with_tuples(fields))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
