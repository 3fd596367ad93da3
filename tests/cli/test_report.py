"""Text from a kernel cannot steer the terminal, and large arrays are summarised rightly."""

import sys

import numpy as np
import pytest

from wavelane.report.arrays import summarise
from wavelane.report.run import LaunchSummary, RunReport
from wavelane.results import RunResult


@pytest.mark.parametrize("is_terminal", [False, True])
def test_printed_text_stays_text(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    long_line = "word " * 50
    result = RunResult("k<[b]>", "chip", 1, printed=f"[red]a[/b] :smile:\x1b[2J\x9b\n{long_line}\n")
    RunReport(result, LaunchSummary("Chip", "gfx900", [1], [1], 64, None, [], {}, []), 0.1).show()
    out = capsys.readouterr().out
    assert "k<[b]>" in out
    assert f"\n[red]a[/b] :smile:\\x1b[2J\\x9b\n{long_line}\n" in out


def test_statistics_cover_a_large_array():
    array = np.random.default_rng(0).normal(size=700_000).astype(np.float16)
    array[:300_000] = np.nan
    contents = summarise(array)
    assert (contents.min, contents.max, contents.nans) == (np.nanmin(array), np.nanmax(array), 300_000)
    assert contents.mean == pytest.approx(np.nanmean(array, dtype=np.float64))


def test_large_integers_stay_exact():
    assert summarise(np.uint64([2**64 - 1, 1])).max == 2**64 - 1
