"""Reports that a command writes: checked before anything runs, and put in place together."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from wavelane.cli.options import LaunchOptions
from wavelane.errors import InputError
from wavelane.launches.spelling import names_array_file, parse_pair, split_wrapper
from wavelane.storage import replacing, writable_path, writing


def check_outputs(
    reports: Mapping[str, str | None],
    launches: Sequence[LaunchOptions],
    other_inputs: Iterable[str | None] = (),
) -> None:
    """`reports` has each option's path. Only `--save` may replace an input, and only an array."""
    code = [name for each in launches for name in (each.file, each.launch_file, each.gpu) if name]
    code += filter(None, other_inputs)
    arrays = [
        split_wrapper(text)[1] for each in launches for text in each.args or () if names_array_file(text)
    ]
    saves = [parse_pair(text, "--save", "INDEX=PATH") for each in launches for text in each.saves or ()]
    taken: dict[Path, str] = {}
    for _, name in saves:
        taken[_checked_path("--save", name, code)] = "--save"
    for option, report in reports.items():
        if report is not None:
            path = _checked_path(option, report, [*code, *arrays])
            if path in taken:
                raise InputError(f"{taken[path]} and {option} both name {report}")
            taken[path] = option


def _checked_path(option: str, name: str, inputs: Iterable[str]) -> Path:
    if not name:
        raise InputError(f"{option} needs a path")
    with writing(name):
        path = writable_path(name)
    for each in inputs:
        with contextlib.suppress(OSError, ValueError):
            if path.samefile(os.path.expanduser(each)):  # noqa: PTH111 (Path's raises for an unknown user)
                raise InputError(f"{option} would overwrite {each}, which is an input")
    return path


@contextlib.contextmanager
def writing_reports(contents: Mapping[str, bytes]) -> Iterator[None]:
    """No file is replaced until all are written and the block has ended."""
    with contextlib.ExitStack() as drafts:
        for name, content in contents.items():
            drafts.enter_context(writing(name))
            stream = drafts.enter_context(replacing(writable_path(name)))
            stream.write(content)
            stream.flush()
        yield
