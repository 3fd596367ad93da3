"""The engine's own native routines, as Python sees them. Calling one releases the GIL."""

import functools
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_uint64, c_void_p
from typing import Any

from wavelane.engine.codegen.dispatch import emit_library
from wavelane.engine.jit import jit
from wavelane.engine.state import Context


class Library:
    """`codegen/dispatch.py` says what each does."""

    def __init__(self) -> None:
        self._module = jit().request("library", {}, lambda _: emit_library())
        self.unbound = self.address("unbound")
        self.resume = self._function("resume", c_void_p, c_void_p, c_uint64)
        self.start_group = self._function("start_group", c_void_p, c_void_p, c_uint64)
        self.release_barrier = self._function("release_barrier", c_void_p, c_void_p)
        self.run_round = self._function("run_round", c_void_p, c_void_p, c_void_p)
        self.run_worker = self._function("run_worker", c_void_p, c_void_p, c_uint64)
        self._for_handlers = {
            name: self.address(name) for name in ("resume", "search_windows", "transfer", "locate_atomics")
        }

    def connect(self, context: Context) -> None:
        for name, address in self._for_handlers.items():
            setattr(context, name, address)

    def address(self, name: str) -> int:
        return jit().address(self._module, name)

    def _function(self, name: str, *parameters: Any) -> Callable[..., None]:
        return CFUNCTYPE(None, *parameters)(self.address(name))


library = functools.cache(Library)
