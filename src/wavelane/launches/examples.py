"""The example launches that come with wavelane."""

from pathlib import Path

from wavelane.errors import unknown_name

PREFIX = "example:"
_PACKAGE = Path(__file__).parent.parent


def launch_file_named(file: str) -> str | None:
    """The one that a command's FILE stands for, if it is not code."""
    if file.startswith(PREFIX):
        return str(launch_file_of(file.removeprefix(PREFIX)))
    return file if file.lower().endswith(".toml") else None


def launch_file_of(name: str) -> Path:
    """A wheel carries the examples inside the package. A checkout has them beside `src`."""
    installed = _PACKAGE / "examples"
    folder = installed if installed.is_dir() else _PACKAGE.parent.parent / "examples"
    launch_files = {path.stem: path for path in folder.glob("*.toml")}
    if name not in launch_files:
        raise unknown_name("example", name, launch_files)
    return launch_files[name]
