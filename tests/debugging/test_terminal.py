"""`wavelane debug` through a real terminal."""

import os
import re
import sys
from pathlib import Path

import pytest

from tests.support.assembly import kernel_source
from tests.support.command_line import wavelane
from wavelane.cli.debugging.console import PROMPT

pexpect = pytest.importorskip("pexpect")

BUGS = Path(__file__).parents[2] / "examples/bugs"
UP, TAB = "\x1b[A", "\t"


class Terminal:
    def __init__(self, *arguments):
        command = ["-m", "wavelane", "debug", *map(str, arguments)]
        environment = os.environ | {"TERM": "xterm", "INPUTRC": os.devnull}
        self.child = pexpect.spawn(sys.executable, command, env=environment, encoding="utf-8", timeout=180)
        self.greeting = self.answer()

    def answer(self):
        self.child.expect_exact(PROMPT)
        return re.sub(r"\x1b\[[?\d;]*[a-zA-Z]|\r", "", self.child.before)

    def type(self, keys):
        self.child.sendline(keys)
        return self.answer()

    def leave(self):
        self.child.sendeof()
        self.child.expect(pexpect.EOF)
        self.child.close()
        return self.child.exitstatus


def test_a_session_with_completion_history_and_mistakes():
    terminal = Terminal(BUGS / "row_max.toml", "--group", 2)
    assert "group (2, 0, 0), wave 0" in terminal.greeting
    assert "Watchpoint 1 on maxima[2]" in terminal.type(f"wat{TAB}max{TAB}\b[2]")
    assert "from 0 to 190" in terminal.type("c")
    assert "global_store" in terminal.type("reverse-stepi")
    assert "v_mov_b32" in terminal.type("")
    assert "did you mean 'print'" in terminal.type("prnit v1")
    assert "there is no v99" in terminal.type("p v99")
    assert "128  129  130" in terminal.type("x/3 x[128]")
    assert "128  129  130" in terminal.type(UP)
    assert terminal.leave() == 0

    terminal = Terminal(BUGS / "row_max.toml")
    assert "128  129  130" in terminal.type(UP)
    assert terminal.leave() == 0


def test_ctrl_c_stops_a_run_and_not_the_debugger(tmp_path):
    (source := tmp_path / "endless.s").write_text(kernel_source("gfx900", "loop: s_branch loop"))
    terminal = Terminal(source, "--gpu", "gfx900", "--groups", 1, "--group-size", 64, "--no-check")
    terminal.child.sendline("continue")
    terminal.child.expect_exact("continue")
    with pytest.raises(pexpect.TIMEOUT):
        terminal.child.expect_exact(PROMPT, timeout=1)
    terminal.child.sendintr()
    assert "Interrupted" in terminal.answer()
    terminal.child.sendintr()
    terminal.answer()
    assert "s_branch" in terminal.type("si")
    assert terminal.leave() == 0


def batch(example, *commands):
    return wavelane("debug", BUGS / example, "--batch", *(f"--ex={command}" for command in commands))


def test_a_batch_fails_for_a_finding_and_refuses_a_bad_command():
    outcome = batch("reverse.toml", *["continue"] * 3, "info findings")
    assert (outcome.status, outcome.out.count("lds-race: reverse")) == (1, 2)
    outcome = batch("reverse.toml", "re")
    assert outcome.status == 2
    assert "could be reverse-stepi, reverse-step" in outcome.err


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("p/d v0", "lane 48:  48  49"),
        ("p/t s2", "0" * 32),
        ("p exec", "0xffffffffffffffff"),
        ("p/u16 v0", "{63, 0}"),
        ("p/x x[1]", "0x3f800000"),
        ("p/2bf16 x[1]", "{0, 1}"),
        ("x/4xb x+4", "0x00  0x00  0x80  0x3f"),
        ("info registers", "exec  0xffffffffffffffff"),
        ("info waves", "wave 0  ready"),
        ("info args", "float32[4, 64]"),
        ("list 9", "maxima[blockIdx.x] = best"),
        ("disassemble", "=> 0x"),
        ("thread group 3", "group (3, 0, 0)"),
        ("advance 9", "row_max.hip:9"),
        ("trace 2", "v2={0x0, 0x1, 0x2, 0x3, ...}"),
        ("help si", "stepi [N]"),
    ],
)
def test_a_command(command, shown):
    assert shown in batch("row_max.toml", command).succeeded().out


def test_the_trace_of_one_wave():
    out = wavelane("trace", BUGS / "row_max.toml", "--group", 1).succeeded().out
    assert out.count("ds_bpermute_b32") == len([32, 16, 8, 4, 2])
    assert "v1={0x42800000, 0x42820000" in out  # 64.0 and 65.0
    assert out.rstrip().endswith("s_endpgm")
    wavelane("trace", BUGS / "row_max.toml", "--wave", 1).assert_refused("no wave 1")
