"""What `wavelane exec` and the processes that it starts tell each other."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from wavelane.errors import Unsupported
from wavelane.findings import CheckResult, Finding, Related
from wavelane.profiles.schedule import Schedule
from wavelane.results import Launched, RunResult
from wavelane.storage import write_output

VARIABLE = "WAVELANE_EXEC"  # `triton/startup/sitecustomize.py` knows this name too
FORMAT = 1
_STARTUP = Path(__file__).parent / "triton/startup"
_PACKAGE_ROOT = Path(__file__).parents[2]
_RECORDS, _SCHEDULES = "launches-*.jsonl", "schedule-*.json"


@dataclass(frozen=True)
class Settings:
    chip: str
    mode: str
    folder: str
    threads: int | None = None
    overrides: Mapping[str, object] = field(default_factory=dict)
    sample: bool = False
    devices: int = 1


def variables(environment: Mapping[str, str], settings: Settings) -> dict[str, str]:
    """What to add to a program's environment. A Python takes no notice until it imports Triton or PyTorch."""
    installed = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    told = {
        "format": FORMAT,
        "settings": asdict(settings),
        # For a Python that has no wavelane of its own.
        "python": sys.implementation.cache_tag,
        "path": [str(_PACKAGE_ROOT), *installed],
    }
    search_path = filter(None, [str(_STARTUP), environment.get("PYTHONPATH")])
    return {"PYTHONPATH": os.pathsep.join(search_path), VARIABLE: json.dumps(told)}


def settings() -> Settings:
    told = json.loads(os.environ[VARIABLE])
    if told["format"] != FORMAT:
        raise Unsupported(f"{sys.executable} has another version of wavelane than the one that started it")
    return Settings(**told["settings"])


def record(settings: Settings, result: RunResult, seconds: float | None = None) -> None:
    """At once and to a file of the process's own, so that a crash or a fork loses nothing."""
    launched = Launched(
        result.kernel,
        seconds or getattr(result, "seconds", None),
        getattr(result, "bottleneck", None),
        getattr(result, "sampling", None) is not None,
    )
    findings = [finding.to_dict() for finding in result.findings] if isinstance(result, CheckResult) else []
    with Path(settings.folder, _RECORDS.replace("*", str(os.getpid()))).open("a") as file:
        file.write(json.dumps({"launch": launched, "findings": findings}) + "\n")


def record_schedule(settings: Settings, device: int, schedule: Schedule) -> None:
    name = _SCHEDULES.replace("*", f"{os.getpid()}-{device}")
    write_output(Path(settings.folder, name), json.dumps(schedule.to_dict()).encode())


def recorded_schedules(folder: Path) -> list[Schedule]:
    """One for each device of each process that has used HIP and ended in order. The longest comes first."""
    schedules = [Schedule.from_dict(json.loads(file.read_text())) for file in sorted(folder.glob(_SCHEDULES))]
    return sorted(schedules, key=lambda each: -each.seconds)


def recorded(folder: Path) -> tuple[list[Launched], list[Finding]]:
    """By every process, under profile or check."""
    lines = (line for file in sorted(folder.glob(_RECORDS)) for line in file.read_text().splitlines(True))
    # A process that was killed may have written half of a line.
    records = [json.loads(line) for line in lines if line.endswith("\n")]
    findings = [_finding(fields) for each in records for fields in each["findings"]]
    return [Launched(*each["launch"]) for each in records], findings


def _finding(fields: dict[str, Any]) -> Finding:
    if fields["related"]:
        fields["related"] = Related(**_with_tuples(fields["related"]))
    return Finding(**_with_tuples(fields))


def _with_tuples(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
