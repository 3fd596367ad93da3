"""The pytest plug-in: a `gpu` fixture, `--gpu` and `--gpu-check`.

Every project that has wavelane installed loads this, so it imports little and does nothing unasked.
"""

import contextlib
import itertools
import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from wavelane.errors import Error

if TYPE_CHECKING:
    from wavelane.frontends.pytest_chips import Chips
    from wavelane.runtime import Gpu

_DEFAULT_CHIP = "mi300x"
_CHIP_FIXTURE = "_wavelane_chip"
_UNCHECKED = "gpu_unchecked"
_GPU_PACKAGES = ("triton", "torch")
_CHIPS = pytest.StashKey["Chips"]()
_NAMES = pytest.StashKey[list[str]]()


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, Any, Any]:
    """A project may have a `--gpu` of its own, which is known only once its conftest.py is loaded. But that
    file may import code which expects a GPU to be there already."""
    with contextlib.ExitStack() as provisional:
        with contextlib.suppress(Error):
            if names := _chip_names(_values_of_gpu(args)):
                provisional.enter_context(_chips(early_config).running(names[0]))
        loaded = yield
    taken = {
        name
        for group in (parser._anonymous, *parser._groups)
        for each in group.options
        for name in each.names()
    }
    group = parser.getgroup("wavelane", "simulated AMD GPUs")
    if "--gpu" not in taken:
        group.addoption(
            "--gpu",
            action="append",
            dest="wavelane_chips",
            metavar="CHIP[,CHIP...]",
            help=f"run GPU tests on each of these chips (default: {_DEFAULT_CHIP})",
        )
    if "--gpu-check" not in taken:
        group.addoption(
            "--gpu-check",
            action="store_true",
            dest="wavelane_checks",
            help="run kernels under the checker, and fail the tests that have findings",
        )
    return loaded


def _values_of_gpu(args: list[str]) -> list[str]:
    apart = [value for option, value in itertools.pairwise(args) if option == "--gpu"]
    return apart + [each.removeprefix("--gpu=") for each in args if each.startswith("--gpu=")]


def _chip_names(values: list[str]) -> list[str]:
    return list(dict.fromkeys(name.strip() for value in values for name in value.split(",")))


def _chips(config: pytest.Config) -> "Chips":
    if _CHIPS not in config.stash:
        from wavelane.frontends.pytest_chips import Chips

        config.stash[_CHIPS] = Chips()
    return config.stash[_CHIPS]


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", f"{_UNCHECKED}: --gpu-check leaves this test's kernels alone")
    names = _chip_names(config.getoption("wavelane_chips", None) or [])
    config.stash[_NAMES] = names or [_DEFAULT_CHIP] * config.getoption("wavelane_checks", False)
    if not config.stash[_NAMES]:
        return
    chips, whole_run = _chips(config), contextlib.ExitStack()
    config.add_cleanup(whole_run.close)
    try:
        for name in names:
            chips.gpu(name)
    except Error as error:
        raise pytest.UsageError(f"--gpu: {error}") from None
    # For what test files do as they are imported.
    whole_run.enter_context(chips.running(config.stash[_NAMES][0]))
    if chips.trouble_with_triton:
        config.issue_config_time_warning(pytest.PytestWarning(chips.trouble_with_triton), stacklevel=2)


@pytest.fixture(scope="session", name=_CHIP_FIXTURE)
def _chip_name(request: pytest.FixtureRequest) -> str:
    return getattr(request, "param", _usual_chip(request.config))


@pytest.fixture(scope="session")
def gpu(request: pytest.FixtureRequest, _wavelane_chip: str) -> "Gpu":
    """The simulated `wavelane.Gpu` that the test runs on. Triton's launches go there too."""
    return _chips(request.config).gpu(_wavelane_chip)


def _usual_chip(config: pytest.Config) -> str:
    return next(iter(config.stash[_NAMES]), _DEFAULT_CHIP)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if not metafunc.config.getoption("wavelane_chips", None):
        return
    if _CHIP_FIXTURE not in metafunc.fixturenames:
        if not any(map(_is_gpu_code, vars(metafunc.module).values())):
            return
        metafunc.fixturenames.append(_CHIP_FIXTURE)
    metafunc.parametrize(_CHIP_FIXTURE, metafunc.config.stash[_NAMES], indirect=True, scope="session")


def _is_gpu_code(value: object) -> bool:
    """Whether it is Triton, PyTorch or a Triton kernel, or comes from a file that imports one of them."""
    if _belongs_to_gpu_package(value):
        return True
    home = value if isinstance(value, type(sys)) else sys.modules.get(str(getattr(value, "__module__", "")))
    is_ours = home is None or home.__name__.partition(".")[0] == "wavelane"
    return not is_ours and any(map(_belongs_to_gpu_package, list(vars(home).values())))


def _belongs_to_gpu_package(value: object) -> bool:
    name = value.__name__ if type(value) is type(sys) else type(value).__module__
    return str(name).partition(".")[0] in _GPU_PACKAGES


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, Any]:
    config = item.config
    if not config.stash[_NAMES] and _CHIP_FIXTURE not in getattr(item, "fixturenames", ()):
        return (yield)
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    checks = config.getoption("wavelane_checks", False) and not item.get_closest_marker(_UNCHECKED)
    with _chips(config).running(parameters.get(_CHIP_FIXTURE, _usual_chip(config)), checks=checks):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _failing_on_findings(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None, Any, Any]:
    return (yield from _failing_on_findings(item))


def _failing_on_findings(item: pytest.Item) -> Generator[None, Any, Any]:
    try:
        outcome = yield
    except Exception as error:
        if report := _report(item):
            error.add_note(report)  # it may well be why the test failed
        raise
    if report := _report(item):
        pytest.fail(report, pytrace=False)
    return outcome


def _report(item: pytest.Item) -> str:
    chips = item.config.stash.get(_CHIPS, None)
    return chips.take_report() if chips else ""
