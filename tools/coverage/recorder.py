"""A pytest plug-in that notes the mnemonics that passing tests under tests/instructions have executed."""

import json
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pytest

from wavelane.engine.dispatch import Dispatch, Worker

_FOLDER = "instructions"
_workers: list[tuple[Dispatch, Worker]] = []
_checked: dict[str, set[str]] = defaultdict(set)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--record-mnemonics", type=Path, metavar="FOLDER", help=__doc__)


@pytest.fixture(autouse=True)
def _watch_workers(request: pytest.FixtureRequest) -> Iterator[None]:
    create = Worker.__init__

    def create_and_remember(worker: Worker, dispatch: Dispatch) -> None:
        create(worker, dispatch)
        _workers.append((dispatch, worker))

    with pytest.MonkeyPatch.context() as patch:
        if request.path.parent.name == _FOLDER:
            patch.setattr(Worker, "__init__", create_and_remember)
        yield


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.when == "call":
        for dispatch, worker in _workers if report.passed else ():
            _checked[dispatch.program.target.name] |= dispatch.program.mnemonics_reached([worker.context])
        _workers.clear()


def pytest_sessionfinish(session: pytest.Session) -> None:
    folder = session.config.getoption("record_mnemonics")
    if folder and _checked:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{os.getpid()}.json").write_text(
            json.dumps({name: sorted(each) for name, each in _checked.items()})
        )
