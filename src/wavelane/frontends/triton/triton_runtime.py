"""What has to change in Triton's runtime beyond its driver."""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import triton
from triton.compiler import CompiledKernel
from triton.runtime.autotuner import Autotuner

from wavelane.frontends.triton.benchmarking import patch_benchmarks
from wavelane.frontends.triton.driver import Driver
from wavelane.frontends.triton.numpy_arguments import adapted
from wavelane.frontends.triton.patches import Function, Patches
from wavelane.frontends.triton.session import Binary, Session, current_session
from wavelane.frontends.triton.source_files import patch_cache_key

# Each autotuner's choices, by what they were timed on.
_choices = weakref.WeakKeyDictionary[Any, dict[object, dict[Any, Any]]]()


def patch_triton(patches: Patches) -> None:
    driver = Driver()
    patches.set(triton.runtime.driver, "_default", driver)
    patches.set(triton.runtime.driver, "_active", driver)
    patches.wrap(CompiledKernel, "_init_handles", _load)
    patches.wrap(triton.JITFunction, "run", _run_with_numpy)
    patches.wrap(Autotuner, "run", _run_tuned)
    patches.wrap(Autotuner, "_bench", _try_configuration)
    patches.set(Autotuner, "check_disk_cache", _tune_without_disk)
    patch_benchmarks(patches)
    patch_cache_key(patches)


def _load(load: Function, compiled: Any) -> None:
    try:
        load(compiled)
    finally:
        if isinstance(compiled.module, Binary):
            # Or, whenever it is collected, it would ask the driver of the day to unload it.
            compiled._module_pid = None


def _run_with_numpy(run: Function, function: Any, /, *args: Any, grid: Any, **kwargs: Any) -> Any:
    keywords = {name: adapted(value) for name, value in kwargs.items()}
    return run(function, *map(adapted, args), grid=grid, **keywords)


def _run_tuned(run: Function, tuner: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Triton would reuse the choice that it made for one chip on every other."""
    tuner.cache = _choices.setdefault(tuner, {}).setdefault(_subject(current_session()), {})
    return _run_with_numpy(run, tuner, *args, **kwargs)


@functools.lru_cache(maxsize=1)
def _subject(session: Session) -> str:
    return repr((session.gpu.chip.hardware, session.sample))


def _try_configuration(bench: Function, /, *args: Any, **kwargs: Any) -> Any:
    with current_session().tuning():
        return bench(*args, **kwargs)


def _tune_without_disk(tuner: Any, key: object, configurations: object, tune: Callable[[], None]) -> bool:
    """Triton's files know only the target, so they would mix up chips, real and simulated."""
    tune()
    return False
