"""Sweeps whose workers, or which themselves, are killed: locally, and on a Dask cluster on loopback."""

import contextlib
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import distributed
import psutil
import pytest

import wavelane as wl
from tests.support.command_line import wavelane

pytestmark = pytest.mark.thorough

SOURCE = Path(__file__).with_name("study.hip")
CUS = list(range(8, 104, 8))
OPTIONS = [
    "--gpu",
    "mi210",
    "--set",
    "cus=8..96+8",
    "-D",
    "LAPS=100",
    "--groups",
    "64",
    "--group-size",
    "256",
]
OPTIONS += ["--arg", "arange:u32:16384"]


@pytest.fixture(scope="module")
def expected():
    answer = wavelane("sweep", SOURCE, *OPTIONS, "--json")
    assert [(row["cus"], row["error"]) for row in answer.json["rows"]] == [(each, None) for each in CUS]
    return answer.json["rows"]


@contextlib.contextmanager
def started(*arguments, **keywords):
    command = [sys.executable, "-m", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **keywords) as process:
        try:
            yield process
        finally:
            process.kill()


@contextlib.contextmanager
def cluster(folder):
    """Gives its address, and its two workers."""
    with contextlib.ExitStack() as stack:
        options = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None, "n_workers": 0}
        address = stack.enter_context(distributed.LocalCluster(**options, processes=True)).scheduler_address
        worker = ["distributed.cli.dask_worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny"]
        worker += ["--no-dashboard", f"--local-directory={folder}"]
        workers = [stack.enter_context(started(*worker, stderr=subprocess.DEVNULL)) for _ in range(2)]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address, workers


def sweeping(folder, *options):
    """By a relative path, which means nothing where the workers are."""
    shutil.copy(SOURCE, folder)
    return started("wavelane", "sweep", SOURCE.name, *OPTIONS, "--out", "table.csv", *options, cwd=folder)


def saved_points(folder):
    journal = folder / "table.csv.journal"
    return journal.read_bytes().count(b'"key"') if journal.exists() else 0


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_complete(folder, expected):
    assert wl.SweepTable.load(folder / "table.csv").rows == expected
    assert saved_points(folder) == len(CUS)


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_cluster_loses_no_point_with_a_worker_or_with_the_sweep(tmp_path, expected):
    first, second = tmp_path / "sweep killed", tmp_path / "worker killed"
    first.mkdir()
    second.mkdir()
    with cluster(tmp_path) as (address, workers):
        with sweeping(first, "--scheduler", address):
            wait_until(lambda: saved_points(first) >= 2)
        assert saved_points(first) < len(CUS)
        with sweeping(first, "--scheduler", address) as sweep:
            assert sweep.wait(180) == 0
        assert_complete(first, expected)

        with sweeping(second, "--scheduler", address) as sweep:
            wait_until(lambda: saved_points(second) >= 2)
            workers[0].kill()
            assert saved_points(second) < len(CUS)
            assert sweep.wait(180) == 0
        assert_complete(second, expected)


@pytest.mark.parametrize(("cause", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_stopped_sweep_leaves_no_process_and_resumes(tmp_path, expected, cause, status):
    with sweeping(tmp_path, "--jobs", "1") as sweep:
        wait_until(lambda: saved_points(tmp_path) >= 2)
        second = wavelane("sweep", SOURCE, *OPTIONS, "--out", tmp_path / "table.csv")
        children = psutil.Process(sweep.pid).children(recursive=True)
        sweep.send_signal(cause)
        assert sweep.wait(60) == status
    assert "another sweep is writing" in second.err
    wait_until(lambda: all(map(is_gone, children)))
    with sweeping(tmp_path) as sweep:
        assert sweep.wait(180) == 0
    assert_complete(tmp_path, expected)


def test_a_local_worker_that_dies_is_replaced(tmp_path, expected):
    with sweeping(tmp_path, "--jobs", "1") as sweep:
        wait_until(lambda: saved_points(tmp_path) >= 2)
        max(psutil.Process(sweep.pid).children(), key=lambda each: each.memory_info().rss).kill()
        assert sweep.wait(180) == 0
    assert_complete(tmp_path, expected)


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr("wavelane.sweeps.workers._CONNECTION_SECONDS", 0.2)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{own.getsockname()[1]}"
        answer = wavelane("sweep", SOURCE, *OPTIONS, "--scheduler", address)
    assert answer.status == 2
    assert f"cannot reach a Dask scheduler at {address}" in answer.err
