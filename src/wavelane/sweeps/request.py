"""Lays what a sweep was given over its launch file."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from wavelane.errors import InputError
from wavelane.launches.code import named_target, source_language
from wavelane.launches.examples import launch_file_named
from wavelane.launches.launch_file import read_launch_file
from wavelane.launches.spelling import parse_bytes, parse_count, parse_pair
from wavelane.sweeps.axes import Axes, parameter_values, shapes_of, values_of
from wavelane.sweeps.study import Code, Study


def study_of(
    file: str | os.PathLike[str],
    given: Mapping[str, Any],
    options: Sequence[str],
    overrides: Mapping[str, Any],
    defines: Mapping[str, Any],
    variables: Mapping[str, Any],
) -> Study:
    """In `given`, None leaves a key of the launch file as it is."""
    if isinstance(options, str) or isinstance(given["args"], str):
        raise InputError("options and args are lists, with one item for each")
    launch_file = launch_file_named(os.fspath(file))
    launch: dict[str, Any] = read_launch_file(launch_file) if launch_file else {"file": file}
    launch |= {key: value for key, value in given.items() if value is not None}
    path = Path(launch["file"])
    code = Code(
        path,
        launch.get("language") or source_language(path),
        [*launch.get("compiler_options", ()), *options],
        launch.get("compiler"),
    )
    stored = dict(parse_pair(text, "set", "KEY=VALUE") for text in launch.get("settings", ()))
    axes = Axes(
        gpus=values_of("gpu", launch["gpu"] if "gpu" in launch else named_target(path, code.language)),
        kernels=values_of("kernel", launch.get("kernel")),
        group_sizes=shapes_of("a group size", launch.get("group_size")),
        groups=shapes_of("a number of groups", launch.get("groups")),
        defines={name: values_of(name, values) for name, values in defines.items()},
        variables={name: values_of(name, values) for name, values in variables.items()},
        overrides={key: parameter_values(key, values) for key, values in {**stored, **overrides}.items()},
    )
    keywords = {"sample": launch["sample"], "outputs": launch["outputs"]}
    for name, parse in (("stack", parse_bytes), ("max_instructions", parse_count)):
        if name in launch:
            keywords[name] = parse(str(launch[name]), name)
    seed = parse_count(str(launch.get("seed", 0)), "the seed")
    return Study(axes, code, launch.get("args", ()), str(launch.get("lds", 0)), seed, keywords)
