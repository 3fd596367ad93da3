"""The options that commands share. A launch file fills in the same records."""

import dataclasses
import functools
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import typer

from wavelane.launches import examples

# The command line adds to these, and replaces all other options of a launch file.
_CUMULATIVE = ("compiler_options", "settings")


def option(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False)


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]
Sample = Annotated[
    bool, typer.Option("--sample", help="Simulate a part of a long launch; estimate the rest.")
]
TimingOnly = Annotated[
    bool, typer.Option("--timing-only", help="As --sample, without computing the outputs.")
]
HtmlPath = Annotated[str | None, option("--html", "PATH", "Write a page that needs no other file.")]


@dataclass(frozen=True)
class CodeOptions:
    """Which code, for which chip. None stands for an option that was not given."""

    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="Source, a code object, a bundle, a host program, a .toml launch file, or example:saxpy.",
        ),
    ]
    gpu: Annotated[str | None, option("--gpu", "CHIP", "A chip, a gfx target or a chip file.")] = None
    kernel: Annotated[str | None, option("--kernel", "NAME", "A kernel's name or symbol.")] = None
    language: Annotated[str | None, option("--language", "NAME", "hip, opencl, asm or llvm.")] = None
    compiler: Annotated[str | None, option("--compiler", "PATH", "Your own clang or ROCm folder.")] = None
    defines: Annotated[list[str] | None, option("-D", "NAME[=VALUE]", "Define a macro.")] = None
    includes: Annotated[list[str] | None, option("-I", "FOLDER", "Look for headers here too.")] = None
    optimization: Annotated[str | None, option("-O", "LEVEL", "The compiler's optimisation level.")] = None
    compiler_options: Annotated[list[str] | None, option("--option", "TEXT", "Any option of clang.")] = None
    launch_file: str | None = None  # no option: the FILE that was given, if `file` came out of it

    @property
    def compiler_flags(self) -> list[str]:
        flags = list(self.compiler_options or ())
        flags += [f"-D{macro}" for macro in self.defines or ()]
        flags += [f"-I{folder}" for folder in self.includes or ()]
        return [*flags, f"-O{self.optimization}"] if self.optimization else flags


@dataclass(frozen=True)
class LaunchOptions(CodeOptions):
    groups: Annotated[str | None, option("--groups", "X[,Y,Z]", "Work-groups in the grid.")] = None
    group_size: Annotated[str | None, option("--group-size", "X[,Y,Z]", "Work-items in a group.")] = None
    args: Annotated[
        list[str] | None,
        option(
            "--arg",
            "VALUE",
            "One for each parameter: 2, f32:2, null, local:BYTES, sampler:OPTIONS, a .npy or .png file, or "
            "zeros, ones, arange or random with a type and a shape, as in random:f16:256x256.",
        ),
    ] = None
    seed: Annotated[str | None, option("--seed", "N", "Fixes the random arrays; 0 by default.")] = None
    saves: Annotated[
        list[str] | None,
        option(
            "--save", "INDEX=PATH", "Afterwards, write an argument, counted from 0, as a .npy or .png file."
        ),
    ] = None
    lds: Annotated[str | None, option("--lds", "BYTES", "Dynamic LDS for each group.")] = None
    stack: Annotated[str | None, option("--stack", "BYTES", "Each lane's stack for recursion.")] = None
    max_instructions: Annotated[
        str | None, option("--max-instructions", "N", "Give up after so many wave-instructions.")
    ] = None
    threads: Annotated[str | None, option("--threads", "N", "Host threads; all cores by default.")] = None
    engine: Annotated[str | None, option("--engine", "NAME", "auto, handlers or regions.")] = None
    settings: Annotated[list[str] | None, option("--set", "KEY=VALUE", "Change a chip parameter.")] = None


@dataclass(frozen=True)
class OccupancyOptions(CodeOptions):
    group_size: Annotated[
        str | None,
        option("--group-size", "X[,Y,Z]", "Work-items in a group; by default the required size, or 256."),
    ] = None
    lds: Annotated[str | None, option("--lds", "BYTES", "Dynamic LDS for each group.")] = None
    args: Annotated[list[str] | None, option("--arg", "VALUE", "As for run; only local:BYTES counts.")] = None
    settings: Annotated[list[str] | None, option("--set", "KEY=VALUE", "Change a chip parameter.")] = None


Options = TypeVar("Options", bound=CodeOptions)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's first parameter, one of the records above, in its place."""
    return _with_fields(command, (), lambda record, values: over_launch_file(record(**values)))


def with_options_for_many_launches(command: Callable[..., None]) -> Callable[..., None]:
    """Likewise, for a command that fills in the file, the chip and the kernel itself."""
    left_out = ("file", "gpu", "kernel", "saves")
    return _with_fields(command, left_out, lambda record, values: record(file="", **values))


def with_options_for_sweeps(command: Callable[..., None]) -> Callable[..., None]:
    """Likewise, without all that can be an axis."""
    axes = ("gpu", "kernel", "defines", "settings", "groups", "group_size")
    left_out = ("file", *axes, "saves", "threads", "engine")
    return _with_fields(command, left_out, lambda record, values: record(file="", **values))


def _with_fields(
    command: Callable[..., None],
    left_out: Collection[str],
    make: Callable[[Any, dict[str, Any]], CodeOptions],
) -> Callable[..., None]:
    first, *own = inspect.signature(command).parameters.values()
    fields = inspect.signature(first.annotation).parameters.values()
    shared = [each for each in fields if each.name not in (*left_out, "launch_file")]

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        options = make(first.annotation, {each.name: values.pop(each.name) for each in shared})
        command(options, **values)

    # The help lists first those that name the file.
    parameters = [*own, *shared] if "file" in left_out else [*shared, *own]
    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather


def over_launch_file(options: Options) -> Options:
    if not (launch_file := examples.launch_file_named(options.file)):
        return options
    from wavelane.launches.launch_file import read_launch_file

    stored = read_launch_file(launch_file)
    merged = {"file": stored.pop("file"), "launch_file": launch_file}
    for name, given in dataclasses.asdict(options).items():
        if name in stored and (given is None or name in _CUMULATIVE):
            merged[name] = stored[name] + given if given else stored[name]
    return dataclasses.replace(options, **merged)
