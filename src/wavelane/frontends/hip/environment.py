"""Makes a program that is about to start find our library, and the library the simulator."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from wavelane.frontends.hip.library import install

_SIMULATORS = "simulator-*"
# It leaves the program's process tree, terminal and files before it imports anything slow.
_START = """\
import os, sys
if child := os.fork():
    open({record!r}.replace("*", str(child)), "w").close()
    os._exit(0)
os.setsid()
os.closerange(5, 1 << 20)
for fd in (0, 1):
    os.dup2(os.open(os.devnull, os.O_RDWR), fd)
sys.path[:] = {path!r}
from wavelane.cli.process import prepare
prepare()
from wavelane.frontends.hip.server import serve
serve()
"""


def variables(environment: Mapping[str, str], folder: Path) -> dict[str, str]:
    install(folder)
    path = [str(Path(entry).absolute()) for entry in sys.path]
    return {
        "LD_LIBRARY_PATH": os.pathsep.join(filter(None, [str(folder), environment.get("LD_LIBRARY_PATH")])),
        "WAVELANE_HIP_PYTHON": sys.executable,
        "WAVELANE_HIP_START": _START.format(record=str(folder / _SIMULATORS), path=path),
    }


def simulators(folder: Path) -> list[int]:
    """The process of each one that has been started."""
    return [int(file.name.rpartition("-")[2]) for file in folder.glob(_SIMULATORS)]
