"""Finds piglit's test files, and reads the configuration in each."""

import os
import re
import sysconfig
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tools.piglit.arguments import Argument, FormatError, parse_argument

FOLDER_VARIABLE = "WAVELANE_PIGLIT"
_SUITES = ("tests/cl/program/execute", "generated_tests/cl")
_COMMENT = re.compile(r"/\*!(.*?)!\*/", re.DOTALL)


@dataclass(frozen=True)
class Case:
    name: str
    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...] | None
    global_offset: tuple[int, ...]
    inputs: list[Argument]
    outputs: list[Argument]

    @property
    def needs_images(self) -> bool:
        return any(each.image_shape or each.sampler for each in self.inputs + self.outputs)


@dataclass(frozen=True)
class Program:
    source: Path
    options: list[str]
    cases: list[Case]


@dataclass
class _Section:
    settings: dict[str, str] = field(default_factory=dict)
    arguments: dict[str, list[str]] = field(default_factory=lambda: {"arg_in": [], "arg_out": []})


def default_folder() -> Path:
    """Where Debian installs piglit, unless the environment names another place."""
    debian = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/piglit"
    return Path(os.environ.get(FOLDER_VARIABLE) or debian)


def find_files(folder: Path, pattern: str = "") -> dict[str, Path]:
    """The files whose names match, by name: the path within their suite, without the suffix."""
    files = {
        file.relative_to(folder / suite).with_suffix("").as_posix(): file
        for suite in _SUITES
        for file in sorted((folder / suite).rglob("*"))
        if file.suffix in (".cl", ".program_test")
    }
    return {name: file for name, file in files.items() if re.search(pattern, name)}


def read_program(file: Path) -> Program:
    text = file.read_text(encoding="utf-8", errors="replace")
    if file.suffix == ".cl":
        comment = _COMMENT.search(text)
        text = comment[1] if comment else "[config]"
    config, *tests = _sections(text)
    return Program(
        source=file.with_name(config.settings.get("program_source_file", file.name)),
        options=config.settings.get("build_options", "").split(),
        cases=[_case(test, config) for test in tests],
    )


def _lines(text: str) -> Iterator[str]:
    joined = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text))
    return filter(None, map(str.strip, joined.splitlines()))


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = []
    for line in _lines(text):
        key, colon, value = map(str.strip, line.partition(":"))
        if line == ("[test]" if sections else "[config]"):
            sections.append(_Section())
        elif not (sections and colon):
            raise FormatError(f"cannot read the line {line!r}")
        elif key in sections[-1].arguments:
            sections[-1].arguments[key].append(value)
        else:
            sections[-1].settings[key] = value
    if not sections:
        raise FormatError("there is no [config] section")
    return sections


def _case(test: _Section, config: _Section) -> Case:
    settings = config.settings | {"name": ""} | test.settings
    inputs, outputs = test.arguments["arg_in"], test.arguments["arg_out"]

    def size(key: str, default: str) -> tuple[int, ...]:
        return tuple(map(int, settings.get(key, default).split()[: int(settings.get("dimensions", 1))]))

    return Case(
        name=settings["name"],
        kernel=settings.get("kernel_name", ""),
        global_size=size("global_size", "1 1 1"),
        local_size=size("local_size", "") or None,
        global_offset=size("global_offset", "0 0 0"),
        inputs=list(map(parse_argument, inputs)),
        outputs=list(map(parse_argument, outputs)),
    )
