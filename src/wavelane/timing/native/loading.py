"""Finds the compiled model in the engine's cache, or has it compiled."""

import ctypes
import functools
import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from wavelane.engine.jit import jit
from wavelane.errors import Unsupported

_PACKAGE = Path(__file__).parent.parent
_SOURCES = ("native/*.py", "blocks/*.py", "memory/*.py", "records/*.py")
_SHOWN_OF_FAILURE = 3000


@functools.cache
def compiled_model() -> Callable[[int, int], None]:
    """`blocks.clock.advance`, which takes the address of its record. Calling it releases the GIL."""
    sources = b"".join(path.read_bytes() for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern)))
    module = jit().request(f"cycle model {hashlib.sha256(sources).hexdigest()}", {}, lambda _: _compile())
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int64)(jit().address(module, "advance"))


def _compile() -> str:
    print("wavelane: compiling the cycle model; this happens once, and takes under a minute", file=sys.stderr)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    # Numba would optimise each function again within each of its callers.
    environment |= {"NUMBA_OPT": "0", "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", f"{__package__}.compiler"]
    process = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if process.returncode:
        raise Unsupported(f"Numba cannot compile the cycle model:\n{process.stderr[-_SHOWN_OF_FAILURE:]}")
    return process.stdout
