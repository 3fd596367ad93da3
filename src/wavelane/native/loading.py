"""Finds a compiled function in the engine's cache, or has it compiled."""

import ctypes
import functools
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from wavelane.engine.jit import jit
from wavelane.errors import Unsupported

_PACKAGE = Path(__file__).parent.parent
_SHOWN_OF_FAILURE = 3000


@functools.cache
def compiled(entry: Callable[[Any, int], None], title: str, *sources: str) -> Callable[[int, int], None]:
    """`entry` as native code, which takes the address of its record. Calling it releases the GIL.

    `sources` are patterns for the files of the package that hold its functions and records.
    """
    paths = [path for pattern in ("native/*.py", *sources) for path in sorted(_PACKAGE.glob(pattern))]
    key = f"{title} {hashlib.sha256(b''.join(path.read_bytes() for path in paths)).hexdigest()}"
    module = jit().request(key, {}, lambda _: _compile(entry, title))
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(jit().address(module, entry.__name__))


def _compile(entry: Callable[..., None], title: str) -> str:
    print(f"wavelane: compiling {title}; this happens once, and takes under a minute", file=sys.stderr)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    # Numba would optimise each function again within each of its callers.
    environment |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", f"{__package__}.compiler", entry.__module__, entry.__name__]
    process = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if process.returncode:
        raise Unsupported(f"Numba cannot compile {title}:\n{process.stderr[-_SHOWN_OF_FAILURE:]}")
    return process.stdout
