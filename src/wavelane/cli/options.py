"""The options that commands share. A launch file fills in the same records."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import typer

from wavelane.cli import examples

LAUNCH_FILE_SUFFIX = ".toml"
# The command line adds to these, and replaces all other options of a launch file.
_CUMULATIVE = ("compiler_options", "settings")


def _option(name: str, metavar: str, meaning: str) -> Any:
    return typer.Option(name, metavar=metavar, help=meaning, show_default=False)


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on standard output.")]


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
    gpu: Annotated[str | None, _option("--gpu", "CHIP", "A chip, a gfx target or a chip file.")] = None
    kernel: Annotated[str | None, _option("--kernel", "NAME", "A kernel's name or symbol.")] = None
    language: Annotated[str | None, _option("--language", "NAME", "hip, opencl, asm or llvm.")] = None
    compiler: Annotated[str | None, _option("--compiler", "PATH", "Your own clang or ROCm folder.")] = None
    defines: Annotated[list[str] | None, _option("-D", "NAME[=VALUE]", "Define a macro.")] = None
    includes: Annotated[list[str] | None, _option("-I", "FOLDER", "Look for headers here too.")] = None
    optimization: Annotated[str | None, _option("-O", "LEVEL", "The compiler's optimisation level.")] = None
    compiler_options: Annotated[list[str] | None, _option("--option", "TEXT", "Any option of clang.")] = None

    @property
    def compiler_flags(self) -> list[str]:
        flags = list(self.compiler_options or ())
        flags += [f"-D{macro}" for macro in self.defines or ()]
        flags += [f"-I{folder}" for folder in self.includes or ()]
        return [*flags, f"-O{self.optimization}"] if self.optimization else flags


@dataclass(frozen=True)
class LaunchOptions(CodeOptions):
    groups: Annotated[str | None, _option("--groups", "X[,Y,Z]", "Work-groups in the grid.")] = None
    group_size: Annotated[str | None, _option("--group-size", "X[,Y,Z]", "Work-items in a group.")] = None
    args: Annotated[
        list[str] | None,
        _option(
            "--arg",
            "VALUE",
            "One for each parameter: 2, f32:2, null, local:BYTES, a .npy file, or zeros, ones, arange or "
            "random with a type and a shape, as in random:f16:256x256.",
        ),
    ] = None
    seed: Annotated[str | None, _option("--seed", "N", "Fixes the random arrays; 0 by default.")] = None
    saves: Annotated[
        list[str] | None,
        _option("--save", "INDEX=PATH", "Afterwards, write an argument, counted from 0, as a .npy file."),
    ] = None
    lds: Annotated[str | None, _option("--lds", "BYTES", "Dynamic LDS for each group.")] = None
    stack: Annotated[str | None, _option("--stack", "BYTES", "Each lane's stack for recursion.")] = None
    max_instructions: Annotated[
        str | None, _option("--max-instructions", "N", "Give up after so many wave-instructions.")
    ] = None
    threads: Annotated[str | None, _option("--threads", "N", "Host threads; all cores by default.")] = None
    engine: Annotated[str | None, _option("--engine", "NAME", "auto, handlers or regions.")] = None
    settings: Annotated[list[str] | None, _option("--set", "KEY=VALUE", "Change a chip parameter.")] = None


@dataclass(frozen=True)
class OccupancyOptions(CodeOptions):
    group_size: Annotated[
        str | None,
        _option("--group-size", "X[,Y,Z]", "Work-items in a group; by default the required size, or 256."),
    ] = None
    lds: Annotated[str | None, _option("--lds", "BYTES", "Dynamic LDS for each group.")] = None
    args: Annotated[list[str] | None, _option("--arg", "VALUE", "As for run; only local:BYTES counts.")] = (
        None
    )
    settings: Annotated[list[str] | None, _option("--set", "KEY=VALUE", "Change a chip parameter.")] = None


Options = TypeVar("Options", bound=CodeOptions)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of a command's first parameter, one of the records above, in its place."""
    first, *own = inspect.signature(command).parameters.values()
    shared = inspect.signature(first.annotation).parameters

    @functools.wraps(command)
    def gather(**values: Any) -> None:
        options = first.annotation(**{name: values.pop(name) for name in shared})
        command(_over_launch_file(options), **values)

    parameters = [*shared.values(), *own]
    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather


def _over_launch_file(options: Options) -> Options:
    if options.file.startswith(examples.PREFIX):
        launch_file = examples.launch_file_of(options.file.removeprefix(examples.PREFIX))
        options = dataclasses.replace(options, file=str(launch_file))
    if not options.file.lower().endswith(LAUNCH_FILE_SUFFIX):
        return options
    from wavelane.cli.launch_file import read_launch_file

    stored = read_launch_file(options.file)
    merged = {"file": stored.pop("file")}
    for name, given in dataclasses.asdict(options).items():
        if name in stored and (given is None or name in _CUMULATIVE):
            merged[name] = stored[name] + given if given else stored[name]
    return dataclasses.replace(options, **merged)
