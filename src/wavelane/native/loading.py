"""Finds compiled functions in the engine's cache, or has them compiled."""

import functools
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from wavelane.engine.jit import jit
from wavelane.errors import Unsupported

_PACKAGE = Path(__file__).parent.parent
_SHOWN_OF_FAILURE = 3000


@functools.cache
def compiled(entries: tuple[Callable[..., None], ...], title: str, *sources: str) -> tuple[int, ...]:
    """The addresses of functions in native code. They take records and numbers, and return nothing.

    `sources` are patterns for the files of the package that hold what they use.
    """
    paths = [path for pattern in ("native/*.py", *sources) for path in sorted(_PACKAGE.glob(pattern))]
    key = f"{title} {hashlib.sha256(b''.join(path.read_bytes() for path in paths)).hexdigest()}"
    module = jit().request(key, {}, lambda _: _compile(entries, title))
    return tuple(jit().address(module, entry.__name__) for entry in entries)


def _compile(entries: Sequence[Callable[..., None]], title: str) -> str:
    print(f"wavelane: compiling {title}; this happens once, and takes under a minute", file=sys.stderr)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    # Numba would optimise each function again within each of its callers.
    environment |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    names = [f"{entry.__module__}:{entry.__name__}" for entry in entries]
    command = [sys.executable, "-P", "-m", f"{__package__}.compiler", *names]
    process = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if process.returncode:
        raise Unsupported(f"Numba cannot compile {title}:\n{process.stderr[-_SHOWN_OF_FAILURE:]}")
    return process.stdout
