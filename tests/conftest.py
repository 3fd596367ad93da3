import collections
import os
import re
import signal
from pathlib import Path

# An installed ROCm or Triton would change the code that every test compiles.
os.environ["WAVELANE_ROCM"] = "none"
# A shell's background job ignores Ctrl-C, and so would the programs to which tests send it.
signal.signal(signal.SIGINT, signal.default_int_handler)

USUAL_TARGETS = {"gfx942", "gfx1100"}
SWEEPS = [Path(__file__).parent / name for name in ("instructions", "images")]


def pytest_addoption(parser):
    parser.addoption(
        "--thorough", action="store_true", help="test on all fifteen targets, and run the slow tests too"
    )
    parser.addoption("--exhaustive", action="store_true", help="and those for which CI has no time")
    parser.addoption(
        "--engine", default="auto", help="of each Gpu that names none; regions forces the second tier"
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "thorough: runs only with --thorough")
    config.addinivalue_line("markers", "exhaustive: runs only with --exhaustive")
    if (engine := config.getoption("--engine")) != "auto":
        from wavelane import Gpu

        Gpu.__init__.__kwdefaults__["engine"] = engine


def pytest_collection_modifyitems(config, items):
    if config.getoption("--exhaustive"):
        return
    left_out = {item for item in items if item.get_closest_marker("exhaustive")}
    if not config.getoption("--thorough"):
        left_out |= {item for item in items if item.get_closest_marker("thorough")} | on_other_targets(items)
    config.hook.pytest_deselected(items=list(left_out))
    items[:] = [item for item in items if item not in left_out]


def on_other_targets(items):
    """A test that sweeps the targets runs on the usual ones, or on its first if it has none of those."""
    sweeps, others = collections.defaultdict(list), set()
    for item in items:
        target = re.search(r"gfx\w+", item.name.partition("[")[2])
        if target and any(item.path.is_relative_to(path) for path in SWEEPS):
            sweeps[item.path, item.originalname].append((target[0], item))
    for cases in sweeps.values():
        targets = [target for target, _ in cases]
        kept = USUAL_TARGETS.intersection(targets) or {targets[0]}
        others.update(item for target, item in cases if target not in kept)
    return others
