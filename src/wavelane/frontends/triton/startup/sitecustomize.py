"""Python imports this as it starts, because `wavelane exec` puts this folder on PYTHONPATH.

That may be any Python 3, without wavelane. So nothing happens until Triton or PyTorch has been imported.
"""

import importlib
import importlib.util
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

_VARIABLE = "WAVELANE_EXEC"
_ENTRY = "wavelane.frontends.triton.in_script"
_INPUT_ERROR = 2


class _Watcher:
    """A finder that finds nothing itself. It acts when the outermost import of either package is complete."""

    def __init__(self) -> None:
        self._is_searching, self._unfinished = False, 0

    def find_spec(self, name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
        if name not in ("torch", "triton") or self._is_searching:
            return None
        self._is_searching = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_searching = False
        if spec and spec.loader and spec.origin:
            self._watch(spec)
        return spec

    def _watch(self, spec: ModuleSpec) -> None:
        loader = spec.loader
        assert loader
        execute = loader.exec_module

        def execute_and_start(module: ModuleType) -> None:
            self._unfinished += 1
            try:
                execute(module)
            finally:
                self._unfinished -= 1
            if not self._unfinished and self in sys.meta_path and importlib.util.find_spec("triton"):
                sys.meta_path.remove(self)
                _start()

        loader.exec_module = execute_and_start  # type: ignore[method-assign]


def _start() -> None:
    try:
        if not importlib.util.find_spec("wavelane"):
            _borrow_wavelane()
        entry = importlib.import_module(_ENTRY)
    except ImportError as error:
        _fail(
            f"the program's Python ({sys.executable}) cannot load wavelane: {error}\n"
            f"  install it there: {sys.executable} -m pip install 'wavelane[triton]'"
        )
    try:
        entry.start()
    except sys.modules["wavelane"].Error as error:
        _fail(str(error))


def _borrow_wavelane() -> None:
    """From the environment of the command. The program's own packages come first."""
    import json

    settings = json.loads(os.environ[_VARIABLE])
    if settings["python"] != sys.implementation.cache_tag:
        raise ImportError(
            "it is {}, and wavelane is installed for {}".format(
                sys.implementation.cache_tag, settings["python"]
            )
        )
    sys.path += [entry for entry in settings["path"] if entry not in sys.path]


def _fail(message: str) -> None:
    sys.stderr.write("wavelane: " + message + "\n")
    raise SystemExit(_INPUT_ERROR)


def _import_the_one_that_this_hides() -> None:
    folder = os.path.dirname(__file__)  # noqa: PTH120  (pathlib is slow to import)
    sys.path[:] = [entry for entry in sys.path if entry != folder]
    this = sys.modules.pop(__name__)
    try:
        if importlib.util.find_spec(__name__):
            importlib.import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


if __name__ == "sitecustomize":
    if _VARIABLE in os.environ:
        sys.meta_path.insert(0, _Watcher())
    _import_the_one_that_this_hides()
