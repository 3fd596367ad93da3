"""The examples' launch files, on small grids."""

import functools
import re
import tomllib
from pathlib import Path
from typing import Any

from wavelane.cli.launch import Launch, prepare
from wavelane.cli.options import LaunchOptions, over_launch_file

EXAMPLES = Path(__file__).parents[2] / "examples"


@functools.cache
def _table() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def examples_for(target: str) -> list[str]:
    return [name for name, row in _table().items() if re.fullmatch(row.get("targets", ".*"), target)]


def small_launch(example: str, chip: str) -> Launch:
    changes = {key: value for key, value in _table()[example].items() if key != "targets"}
    options = LaunchOptions(str(EXAMPLES / f"{example}.toml"), gpu=chip, threads="1", **changes)
    return prepare(over_launch_file(options))
