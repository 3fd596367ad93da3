"""Opens a session for the whole life of a Python process that `wavelane exec` has started."""

import contextlib

from wavelane.frontends import programs
from wavelane.frontends.triton.session import Session
from wavelane.frontends.triton.support import require_triton
from wavelane.results import RunResult
from wavelane.runtime import Gpu

_for_ever = contextlib.ExitStack()


def start() -> None:
    settings = programs.settings()
    require_triton()
    from wavelane.frontends.triton.activation import activated

    def keep(result: RunResult) -> None:
        if settings.mode == "check" or (settings.mode == "profile" and not session.is_tuning):
            programs.record(settings, result)

    gpu = Gpu(settings.chip, threads=settings.threads, overrides=settings.overrides)
    session = Session(gpu, settings.mode, keep, sample=settings.sample)
    _for_ever.enter_context(activated(session))
