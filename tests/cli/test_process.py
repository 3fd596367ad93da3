"""What only a process of its own shows: signals, pipes, encodings, imports and the bytecode cache."""

import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.command_line import COMMAND, launch, wavelane_process

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and terminals")
PATIENCE = 60  # seconds


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], PATIENCE)[0], seen
        seen += os.read(terminal, 4096)
    return seen


def test_ctrl_c_ends_a_run_that_shows_progress(kernels):
    terminal, stderr = os.openpty()
    with subprocess.Popen(
        [*COMMAND, *launch(kernels, "endless", "zeros:i32:1", groups=2), "--save", "0=out.npy"],
        stdout=subprocess.PIPE,
        stderr=stderr,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
    ) as process:
        os.close(stderr)
        try:
            read_until(terminal, b"0/2 groups")
            process.send_signal(signal.SIGINT)
            assert b"Traceback" not in read_until(terminal, b"wavelane: interrupted")
            assert process.wait(PATIENCE) == 130
        finally:
            process.kill()
            os.close(terminal)
        assert process.stdout.read() == b""
    assert not list(Path().iterdir())


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_closed_pipe_is_no_error(unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    outcome = wavelane_process("gpus", stdout=writer, env=os.environ | {"PYTHONUNBUFFERED": unbuffered})
    os.close(writer)
    assert outcome == (0, "", "")


def test_output_that_cannot_be_written_is_an_error():
    Path("out").touch()
    with Path("out").open() as read_only:
        outcome = wavelane_process("gpus", stdout=read_only, env=os.environ | {"PYTHONUNBUFFERED": ""})
    outcome.assert_refused("cannot write the output")


def test_an_ascii_terminal_gets_escapes():
    Path("mine.toml").write_text('format = 1\nextends = "vega64"\ntitle = "Puce \\u00e9"')
    outcome = wavelane_process("gpus", "mine.toml", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert r"Puce \xe9" in outcome.succeeded().out


def imported_by(*arguments):
    outcome = wavelane_process(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).succeeded()
    return {line.rpartition("|")[2].strip() for line in outcome.err.splitlines()}


def test_commands_load_only_what_they_need(kernels):
    by_disasm = imported_by("disasm", kernels)
    assert "wavelane.binary" in by_disasm
    assert not by_disasm & {"wavelane.engine", "llvmlite", "numpy", "wavelane.toolchain"}
    assert not imported_by(*launch(kernels, "nothing", "null")) & {"wavelane.toolchain", "rich"}


def test_the_bytecode_cache_is_used_but_never_stale_or_trusted(tmp_path):
    script = """if True:
        import sys
        from wavelane.cli import bytecode
        bytecode.install()
        sys.addaudithook(lambda event, _: event == "compile" and print("compiled"))
        import sample
    """

    def run():
        environment = os.environ | {"WAVELANE_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-Bc", script], env=environment, text=True).split()

    Path("sample.py").write_text("print(1)")
    assert run() == ["compiled", "1"]
    assert run() == ["1"]
    Path("sample.py").write_text("print(2)")
    assert run() == ["compiled", "2"]
    (entry,) = Path("cache/bytecode").iterdir()
    entry.write_bytes(entry.read_bytes()[:-5])
    assert run() == ["compiled", "2"]
