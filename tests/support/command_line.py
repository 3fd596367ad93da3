"""Runs the `wavelane` command, in this process or as its own."""

import contextlib
import io
import json
import subprocess
import sys
from typing import NamedTuple

from wavelane.cli.app import execute

COMMAND = (sys.executable, "-m", "wavelane")


def _refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=_refuse_constant)

    def succeeded(self):
        assert self.status == 0, self.err
        return self

    def assert_refused(self, *phrases):
        """With status 2 and one line that holds each of `phrases`."""
        assert (self.status, self.out) == (2, ""), self
        assert self.err.startswith("wavelane: ")
        assert self.err.count("\n") == 1, self.err
        assert "internal error" not in self.err
        for phrase in phrases:
            assert phrase in self.err


def wavelane(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = execute([str(argument) for argument in arguments])
    return Outcome(status, out.getvalue(), err.getvalue())


def wavelane_process(*arguments, timeout=120, **options):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    done = subprocess.run([*COMMAND, *arguments], encoding="utf-8", timeout=timeout, **streams | options)
    return Outcome(done.returncode, done.stdout or "", done.stderr or "")


def launch(file, kernel, *args, groups=1, group_size=1):
    """The words of a `run` command."""
    shape = ["--groups", str(groups), "--group-size", str(group_size)]
    return [
        "run",
        str(file),
        "--kernel",
        kernel,
        *shape,
        *(word for arg in args for word in ("--arg", str(arg))),
    ]
