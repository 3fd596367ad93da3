"""Opens a session for the whole life of a Python process that `wavelane exec` has started."""

import contextlib
from pathlib import Path

from wavelane.findings import CheckResult
from wavelane.frontends.triton import scripts
from wavelane.frontends.triton.session import Session
from wavelane.frontends.triton.support import require_triton
from wavelane.results import RunResult
from wavelane.runtime import Gpu, Profile

_for_ever = contextlib.ExitStack()


def start() -> None:
    settings = scripts.settings()
    require_triton()
    from wavelane.frontends.triton.activation import activated

    def keep(result: RunResult) -> None:
        if isinstance(result, CheckResult):
            scripts.record(folder, scripts.Launched(result.kernel, None, None, result.findings))
        elif isinstance(result, Profile) and settings["mode"] == "profile" and not session.is_tuning:
            scripts.record(folder, scripts.Launched(result.kernel, result.seconds, result.bottleneck, []))

    folder = Path(settings["folder"])
    gpu = Gpu(settings["chip"], threads=settings["threads"], overrides=settings["overrides"])
    session = Session(gpu, settings["mode"], keep, sample=settings["sample"])
    _for_ever.enter_context(activated(session))
