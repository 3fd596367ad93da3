"""The entries of a comparison: each file, kernel and chip, and the profile of each."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath

from wavelane.cli.launch import Launch, plan
from wavelane.cli.options import LaunchOptions, over_launch_file
from wavelane.errors import Error, InputError
from wavelane.profiles.comparison import labels_from
from wavelane.report.progress import progress_bar
from wavelane.runtime import Profile

_PROFILE_SUFFIX = ".json"


def entries_of(
    files: Sequence[str], gpus: Sequence[str], kernels: Sequence[str], shared: LaunchOptions
) -> list[LaunchOptions]:
    """Every kernel on every chip, file by file. A saved profile is one entry."""
    if all(map(_is_saved, files)) and (gpus or kernels or shared != LaunchOptions(shared.file)):
        raise InputError(
            "saved profiles are not run again, so they take no --gpu, --kernel or launch options"
        )
    entries = []
    for file in files:
        if _is_saved(file):
            entries.append(LaunchOptions(file))
            continue
        launch = over_launch_file(replace(shared, file=file))
        for each in [replace(launch, kernel=kernel) for kernel in kernels] or [launch]:
            entries += [replace(each, gpu=gpu) for gpu in gpus] or [each]
    if len(entries) < 2:
        raise InputError(
            "a comparison needs at least two entries: give another FILE, or --gpu or --kernel twice"
        )
    return entries


def profiles_of(entries: Sequence[LaunchOptions], **keywords: bool) -> list[Profile]:
    """All are loaded or compiled before the first is run. Each has a chip and arrays of its own."""
    pending: list[Profile | Callable[[], Launch]] = []
    for entry in entries:
        with _naming(entry):
            pending.append(Profile.load(entry.file) if _is_saved(entry.file) else plan(entry))
    profiles = []
    for entry in entries:
        # Popped, so that a chip's memory is freed before the next one runs.
        ready = pending.pop(0)
        with _naming(entry):
            profiles.append(ready if isinstance(ready, Profile) else _timed(ready(), keywords))
    return profiles


def labels_of(entries: Sequence[LaunchOptions], profiles: Sequence[Profile]) -> list[str]:
    """A saved profile's file says more about it than its kernel does."""
    files = [entry.launch_file or entry.file for entry in entries]
    names = [PurePath(file).name for file in files]
    if len(set(names)) < len(set(files)):
        names = files
    has_saved = any(map(_is_saved, files))
    return labels_from(
        [
            [name, each.kernel, each.gpu] if has_saved else [each.kernel, each.gpu, name]
            for name, each in zip(names, profiles, strict=True)
        ]
    )


def _is_saved(file: str) -> bool:
    return file.lower().endswith(_PROFILE_SUFFIX)


def _timed(launch: Launch, keywords: dict[str, bool]) -> Profile:
    with progress_bar(f"{launch.kernel.name} on {launch.gpu.chip.name}") as progress:
        return launch.profile(progress, trace_cus=(), **keywords)


@contextlib.contextmanager
def _naming(entry: LaunchOptions) -> Iterator[None]:
    """Says in an error which of the entries it is about."""
    try:
        yield
    except Error as error:
        name = entry.launch_file or entry.file
        if entry.gpu or name not in str(error):
            error.args = (f"{name}{f' on {entry.gpu}' if entry.gpu else ''}: {error}",)
        raise
