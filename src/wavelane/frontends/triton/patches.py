"""Changes to Triton and PyTorch that are undone afterwards."""

import contextlib
import functools
import sys
from collections.abc import Callable, Collection, Mapping
from types import ModuleType
from typing import Any

Function = Callable[..., Any]

# These must know where tensors really are. Only the program is told that they are on a GPU.
_INSIDERS = ("torch", "wavelane")


class Patches(contextlib.ExitStack):
    def set(self, owner: Any, name: str, value: Any) -> None:
        is_inherited = isinstance(owner, type) and name not in vars(owner)
        if is_inherited:
            self.callback(delattr, owner, name)
        else:
            old = vars(owner)[name] if isinstance(owner, type) else getattr(owner, name)
            self.callback(setattr, owner, name, old)
        setattr(owner, name, value)

    def wrap(self, owner: Any, name: str, wrapper: Function) -> None:
        """`wrapper` is given the original function before the arguments of each call."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def wrapped(*args: Any, **kwargs: Any) -> Any:
            return wrapper(original, *args, **kwargs)

        self.set(owner, name, wrapped)

    def disguise(self, module: ModuleType, stand_ins: Mapping[str, Any]) -> None:
        """The program gets these in place of the module's attributes, unless it sets its own."""
        real, shown = vars(module), dict(stand_ins)

        def attribute(name: str) -> property:
            def get(_: ModuleType) -> Any:
                return shown[name] if is_called_by_program() else real.get(name)

            return property(get, lambda _, value: shown.update({name: value}))

        disguised = type(type(module).__name__, (type(module),), {name: attribute(name) for name in shown})
        self.set(module, "__class__", disguised)


def is_called_by_program(insiders: Collection[str] = _INSIDERS) -> bool:
    """Of the function that calls this."""
    module = sys._getframe(2).f_globals.get("__name__") or ""
    return module.partition(".")[0] not in insiders
